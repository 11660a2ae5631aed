//! A report as plain data. Its JSON has these fields in camel case, and the variants of enums in kebab case.
//!
//! Times are in milliseconds. A *time* is processor time of the program's thread, as samples estimate it; an `at` or a
//! *duration* is by the wall clock. One part refers to another by its index in a list of the [`Report`].

mod detail;

use std::collections::BTreeMap;
use std::io::{self, Write};

pub use detail::*;
use patas::mir::entity::{PrimaryMap, entity_impl};
use serde::{Serialize, Serializer};

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
        pub struct $name(u32);
        entity_impl!($name);
    )*};
}

indices! {
    /// Indexes [`Report::sources`].
    SourceId;
    /// Indexes [`Report::places`].
    PlaceId;
    /// Indexes [`Report::functions`].
    FunctionId;
    /// Indexes [`Report::compiles`].
    CompileId;
    /// Indexes [`Report::states`].
    StateId;
}

fn as_list<K: patas::mir::entity::EntityRef, V: Serialize, S: Serializer>(
    map: &PrimaryMap<K, V>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(map.values())
}

/// Milliseconds, to the microsecond.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize)]
pub struct Milliseconds(pub f64);

impl From<std::time::Duration> for Milliseconds {
    fn from(duration: std::time::Duration) -> Self {
        Self(duration.as_micros() as f64 / 1000.0)
    }
}

/// All that was recorded of one run.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// [`Report::VERSION`].
    pub version: u32,
    /// Such as the names of the programs.
    pub title: String,
    /// As it calls itself.
    pub language: &'static str,
    /// Of the whole run.
    pub duration: Milliseconds,
    /// That of all samples. For the rest of the duration, the thread waited.
    pub time: Milliseconds,
    /// How many there were.
    pub samples: usize,
    /// What has been left out to keep the report small, each as a sentence.
    pub omissions: Vec<String>,
    /// The dearest first.
    pub findings: Vec<Finding>,
    /// The tiers, slowest first, and then `runtime`, `collector`, `compiler` and `host`.
    #[serde(serialize_with = "as_list")]
    pub states: PrimaryMap<StateId, StateTime>,
    /// What happened when.
    pub timeline: Timeline,
    /// In the order of their installing.
    #[serde(serialize_with = "as_list")]
    pub compiles: PrimaryMap<CompileId, Compile>,
    /// For the compiles that were not left out. [`write_json`](Self::write_json) has them by index, in an object.
    #[serde(skip)]
    pub details: BTreeMap<CompileId, Detail>,
    /// The most bytes first.
    pub allocators: Vec<Allocator>,
    /// Those that were sampled, compiled or named by an event.
    #[serde(serialize_with = "as_list")]
    pub functions: PrimaryMap<FunctionId, Function>,
    /// Those that anything else refers to, and all that have time.
    #[serde(serialize_with = "as_list")]
    pub places: PrimaryMap<PlaceId, Place>,
    /// Those that have a place.
    #[serde(serialize_with = "as_list")]
    pub sources: PrimaryMap<SourceId, Source>,
}

impl Report {
    /// It changes when a field goes or changes its meaning, and not when one is added.
    pub const VERSION: u32 = 1;

    /// Writes it as JSON.
    pub fn write_json(&self, output: impl Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Whole<'a> {
            #[serde(flatten)]
            report: &'a Report,
            details: &'a BTreeMap<CompileId, Detail>,
        }
        Ok(serde_json::to_writer(output, &Whole { report: self, details: &self.details })?)
    }

    /// Such as `main.js:12`.
    pub fn file_and_line(&self, place: PlaceId) -> String {
        format!("{}:{}", self.sources[self.places[place].source].name, self.places[place].line)
    }
}

/// A program's text.
#[derive(Serialize)]
pub struct Source {
    /// Usually a path.
    pub name: String,
    /// `None` if it has been left out. A line ends at `\n`, `\r\n` or `\r`, and a byte order mark is no column.
    pub text: Option<String>,
}

/// One point in a source.
#[derive(Serialize)]
pub struct Place {
    /// The one that it is in.
    pub source: SourceId,
    /// From 1.
    pub line: usize,
    /// From 1, in code points.
    pub column: usize,
    /// While it was the innermost place, inlined or not. That includes its stubs, built-ins and collections.
    pub time: Milliseconds,
}

/// One piece of source, or one built-in.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Function {
    /// `<anonymous>` if it has none.
    pub name: String,
    /// Its start and its end. `None` for a built-in.
    pub extent: Option<[PlaceId; 2]>,
    /// By state, while it was the innermost function.
    pub own_time: Vec<Milliseconds>,
    /// While it was anywhere on the stack.
    pub total_time: Milliseconds,
}

/// The time in one state.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StateTime {
    /// A tier's, or one of the four others.
    pub name: &'static str,
    /// Whether it is a tier's.
    pub is_tier: bool,
    /// In the whole run.
    pub time: Milliseconds,
}

/// A cause of slowness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// A function keeps leaving its optimised code.
    Bailouts,
    /// A site has seen too many cases to have a stub for each.
    Megamorphic,
    /// Optimised code makes a call that it might have inlined.
    NotInlined,
    /// An array has had to take a wider form.
    ElementKind,
    /// A hot function does not reach the top tier.
    LowTier,
}

/// Something that made the program slower, in plain words.
#[derive(Serialize)]
pub struct Finding {
    /// Which sort it is.
    pub cause: Cause,
    /// One line. Here and in the other texts of a finding, code stands between backticks, and two stand for a real one.
    pub title: String,
    /// The line to look at.
    pub place: PlaceId,
    /// What is at stake: all the time of the code that it slows. Mending it saves a part of that.
    pub time: Milliseconds,
    /// What happened, and why that costs.
    pub explanation: String,
    /// Such as the shapes that were seen, or the places of other bailouts.
    pub evidence: Vec<Evidence>,
    /// What to change.
    pub advice: &'static str,
    /// The compile that has most of the place's time.
    pub compile: Option<CompileId>,
}

/// One fact behind a finding.
#[derive(Serialize)]
pub struct Evidence {
    /// One line.
    pub text: String,
    /// Where it is to be seen.
    pub place: Option<PlaceId>,
}

/// The run, cut into slices of equal duration.
#[derive(Serialize)]
pub struct Timeline {
    /// The duration of each.
    pub slice: Milliseconds,
    /// By slice and then by state.
    pub times: Vec<Vec<Milliseconds>>,
    /// In order of `at`.
    pub events: Vec<Event>,
}

/// What sort of thing happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum EventKind {
    /// Code for a function's entry was installed.
    Compile,
    /// Code was installed that takes over running frames at a loop.
    Replacement,
    /// A tier gave up on a function.
    Refusal,
    /// Compiled code handed a call to the interpreter.
    Bailout,
    /// Code was discarded.
    Invalidation,
    /// A collection of the young cells.
    MinorCollection,
    /// A collection of all cells.
    MajorCollection,
}

/// One thing that happened.
#[derive(Serialize)]
pub struct Event {
    /// Its sort.
    pub kind: EventKind,
    /// When it ended.
    pub at: Milliseconds,
    /// Of a compile, on whichever thread, or of a collection.
    pub duration: Milliseconds,
    /// One line.
    pub text: String,
    /// `None` for a collection.
    pub place: Option<PlaceId>,
    /// The one that it made, left or discarded, if that is known.
    pub compile: Option<CompileId>,
    /// For a collection, the bytes in use before and after.
    pub bytes: Option<[usize; 2]>,
}

/// One piece of machine code.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Compile {
    /// The outermost, if others were inlined.
    pub function: FunctionId,
    /// The one that made it.
    pub tier: StateId,
    /// When it was installed.
    pub at: Milliseconds,
    /// How long it took to make.
    pub duration: Milliseconds,
    /// Of machine code.
    pub bytes: usize,
    /// The loop where it takes over, unless calls can enter it.
    pub loop_header: Option<PlaceId>,
    /// While it had the innermost guest frame.
    pub time: Milliseconds,
    /// Why it was discarded, if it was.
    pub discarded: Option<String>,
}

/// The allocations of one sort of cell at one place, as samples estimate them.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Allocator {
    /// The class of the cells, or what they are.
    pub sort: String,
    /// That of the innermost guest call.
    pub place: Option<PlaceId>,
    /// The stack that allocated most, innermost first.
    pub stack: Vec<(FunctionId, Option<PlaceId>)>,
    /// The bytes that died before they grew old.
    pub died_young: u64,
    /// Those that died later.
    pub died_old: u64,
    /// Those that were alive at the end.
    pub survived: u64,
    /// By slice of the timeline, the bytes that were allocated.
    pub allocated: Vec<u64>,
    /// By slice, those that no collection had yet found dead.
    pub alive: Vec<u64>,
}
