//! What is kept of a run's events. However long the run, it is bounded by the size of the program, or by a limit.

use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use patas::bytecode::Position;
use patas::heap::CollectionKind;
use patas::vm::{Code, CodeId};
use patas::{Event, Location};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::archive::{Archive, Entry};
use crate::report::EventKind;
use crate::widenings::Widenings;

/// Of each kind, on the timeline.
const MOST_EVENTS: usize = 10_000;
/// Of compiles, and of each sort of thing that is noted by place. Only a program that makes code without end has more.
pub const MOST_RECORDS: usize = 50_000;

/// A place that can be hashed. Something else must keep its source alive.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Spot {
    pub source: usize,
    pub position: Position,
}

impl From<&Location> for Spot {
    fn from(location: &Location) -> Self {
        Self { source: Arc::as_ptr(&location.source).addr(), position: location.position }
    }
}

/// Where a function starts, and its name. A script starts where its first function may.
pub type FunctionKey = (Spot, Arc<str>);

pub fn key_of(function: &Location) -> FunctionKey {
    (function.into(), function.function.clone())
}

pub type Ordered<K, V> = IndexMap<K, V, FxBuildHasher>;

pub struct Compiled {
    pub function: Location,
    pub end: Position,
    pub tier: &'static str,
    pub loop_header: Option<Location>,
    pub at: Instant,
    pub duration: Duration,
    pub bytes: usize,
    pub discarded: Option<String>,
}

/// How one function has fared.
pub struct History {
    pub function: Location,
    /// By place and cause, with a count. These are the ones that are the program's doing.
    pub bailouts: Ordered<(Spot, patas::mir::Cause), (Location, usize)>,
    /// By reason, with a count.
    pub discards: Ordered<String, usize>,
    /// When it first left its code, by either.
    pub troubled_since: Option<Instant>,
    pub refusals: Vec<(&'static str, String)>,
    /// Indices of compiles.
    pub compiles: Vec<usize>,
}

pub struct Megamorphic {
    pub at: Location,
    pub site: String,
    pub shapes: Vec<String>,
}

/// The events of one kind. Whenever there are too many, every other one goes, so the rest still span the run.
#[derive(Default)]
pub struct Lane {
    pub kept: Vec<Timed>,
    pub count: usize,
    halvings: u32,
}

impl Lane {
    fn add(&mut self, event: impl FnOnce() -> Timed) {
        if self.count == MOST_EVENTS << self.halvings {
            self.kept = std::mem::take(&mut self.kept).into_iter().step_by(2).collect();
            self.halvings += 1;
        }
        self.kept.extend(self.count.is_multiple_of(1 << self.halvings).then(event));
        self.count += 1;
    }
}

pub struct Timed {
    pub at: Instant,
    pub event: Event,
    pub compile: Option<usize>,
}

#[derive(Default)]
pub struct Log {
    pub archive: Archive,
    pub compiles: Vec<Compiled>,
    pub histories: Ordered<FunctionKey, History>,
    pub megamorphic: Ordered<Spot, Megamorphic>,
    pub widenings: Widenings,
    /// The latest remark on each call that was not inlined.
    pub not_inlined: Ordered<Spot, (Location, String)>,
    pub events: Ordered<EventKind, Lane>,
    pub is_full: bool,
    /// The compile that is being installed: its stages and remarks come first, then its code, then its event.
    entry: Entry,
    code: Option<(CodeId, Position)>,
    by_code: FxHashMap<CodeId, usize>,
}

/// The value for `key`, unless there is none and no room for one.
pub fn bounded<'a, K: std::hash::Hash + Eq, V>(
    (map, is_full): (&'a mut Ordered<K, V>, &mut bool),
    key: K,
    new: impl FnOnce() -> V,
) -> Option<&'a mut V> {
    let has_room = map.len() < MOST_RECORDS || map.contains_key(&key);
    *is_full |= !has_room;
    has_room.then(|| map.entry(key).or_insert_with(new))
}

impl Log {
    pub fn compile_of(&self, code: CodeId) -> Option<usize> {
        self.by_code.get(&code).copied()
    }

    pub fn add_code(&mut self, code: Code) {
        self.archive.fill(&mut self.entry, code);
        self.code = Some((code.id, code.function.declaration.source.end));
    }

    fn history(&mut self, function: &Location) -> Option<&mut History> {
        bounded((&mut self.histories, &mut self.is_full), key_of(function), || {
            let (bailouts, discards, troubled_since, refusals, compiles) = Default::default();
            History { function: function.clone(), bailouts, discards, troubled_since, refusals, compiles }
        })
    }

    pub fn add(&mut self, event: &Event) {
        let Some((kind, compile)) = self.note(event) else { return };
        self.events.entry(kind).or_default().add(|| Timed {
            at: Instant::now(),
            event: event.clone(),
            compile,
        });
    }

    /// Gives what the timeline needs, if the event belongs there.
    fn note(&mut self, event: &Event) -> Option<(EventKind, Option<usize>)> {
        match event {
            Event::Stage { name, time, .. } => self.entry.stages.push((name, *time)),
            Event::Remark { pass, at, text } => {
                self.entry.remarks.push((pass, at.clone(), text.clone()));
                if text.contains("not inlined") {
                    let new = || (at.clone(), String::new());
                    bounded((&mut self.not_inlined, &mut self.is_full), at.into(), new)?.1.clone_from(text);
                }
            }
            Event::Compiled { function, tier, loop_header, time, bytes } => {
                let ((code, end), entry) = (self.code.take()?, std::mem::take(&mut self.entry));
                let index = self.compiles.len();
                if index == MOST_RECORDS {
                    self.is_full = true;
                    return None;
                }
                self.history(function)?.compiles.push(index);
                self.by_code.insert(code, index);
                self.archive.keep(index, entry);
                let kind = if loop_header.is_some() { EventKind::Replacement } else { EventKind::Compile };
                let (function, loop_header, at) = (function.clone(), loop_header.clone(), Instant::now());
                let (duration, bytes) = (*time, *bytes);
                self.compiles.push(Compiled {
                    function,
                    end,
                    tier,
                    loop_header,
                    at,
                    duration,
                    bytes,
                    discarded: None,
                });
                return Some((kind, Some(index)));
            }
            Event::CompileFailed { function, tier, why } => {
                self.entry = Entry::default();
                self.history(function)?.refusals.push((tier, why.clone()));
                return Some((EventKind::Refusal, None));
            }
            Event::Bailout { function, at, cause, code } => {
                use patas::mir::Reason::{Forced, Interrupt, Outgrown};
                if !matches!(cause.reason, Forced | Interrupt | Outgrown) {
                    let history = self.history(function)?;
                    history.troubled_since.get_or_insert_with(Instant::now);
                    history.bailouts.entry((at.into(), *cause)).or_insert_with(|| (at.clone(), 0)).1 += 1;
                }
                return Some((EventKind::Bailout, self.compile_of(*code)));
            }
            Event::HandedBack { .. } => return Some((EventKind::Bailout, None)),
            Event::Discarded { function, why, code, .. } => {
                self.entry = Entry::default();
                let history = self.history(function)?;
                history.troubled_since.get_or_insert_with(Instant::now);
                *history.discards.entry(why.clone()).or_default() += 1;
                let compile = code.and_then(|code| self.compile_of(code));
                compile.into_iter().for_each(|index| self.compiles[index].discarded = Some(why.clone()));
                return Some((EventKind::Invalidation, compile));
            }
            Event::Collected(collection) => {
                let is_major = collection.kind == CollectionKind::Major;
                return Some((
                    if is_major { EventKind::MajorCollection } else { EventKind::MinorCollection },
                    None,
                ));
            }
            Event::TooManyCases { at, site, shapes } => {
                let new = || Megamorphic { at: at.clone(), site: site.clone(), shapes: shapes.clone() };
                bounded((&mut self.megamorphic, &mut self.is_full), at.into(), new);
            }
            Event::Widened { at, from, to } => self.widenings.add(at, *from, *to, &mut self.is_full),
            Event::Site { .. } | Event::StubFailed { .. } | Event::Standalone { .. } | Event::Fault(_) => {}
        }
        None
    }
}
