//! `--stats`: the event stream, added up.
//!
//! Its last table answers the first question about a slow program: did the hot functions get to the top tier,
//! and stay there? Optimised code counts nothing, so a function that did has a count near the tiers'
//! thresholds, and one that did not stands out at the head of the table.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use patas::bytecode::Position;
use patas::heap::CollectionKind;
use patas::{Engine, Event, Location, Source};

const FUNCTIONS_SHOWN: usize = 25;

#[derive(Default)]
pub struct Stats {
    /// By tier.
    pub compiles: BTreeMap<&'static str, Timings>,
    pub code_bytes: BTreeMap<&'static str, usize>,
    /// In the order that they first ran.
    pub stages: Vec<(&'static str, Timings)>,
    /// By cause.
    pub bailouts: BTreeMap<String, u64>,
    minor_collections: Timings,
    major_collections: Timings,
    functions: HashMap<FunctionKey, FunctionStats>,
}

#[derive(Default)]
pub struct Timings {
    count: u64,
    pub total: Duration,
    longest: Duration,
}

/// The source's address is unique, because [`FunctionStats`] keeps the source alive.
type FunctionKey = (*const Source, Position, Arc<str>);

struct FunctionStats {
    location: Location,
    /// `None` for a function that was collected before the end.
    tier: Option<&'static str>,
    ticks: u64,
    compiles: u64,
    bailouts: u64,
    discards: u64,
}

impl Stats {
    pub fn attach(engine: &mut Engine) -> Rc<RefCell<Self>> {
        let stats = Rc::<RefCell<Self>>::default();
        let shared = stats.clone();
        engine.listen(move |event| shared.borrow_mut().record(event));
        stats
    }

    fn record(&mut self, event: &Event) {
        match event {
            Event::Compiled { function, tier, time, bytes, .. } => {
                self.compiles.entry(tier).or_default().add(*time);
                *self.code_bytes.entry(tier).or_default() += bytes;
                self.function(function).compiles += 1;
            }
            Event::Bailout { function, cause, .. } => {
                *self.bailouts.entry(cause.to_string()).or_default() += 1;
                self.function(function).bailouts += 1;
            }
            Event::HandedBack { tier, .. } => {
                *self.bailouts.entry(format!("{tier} handed back to the interpreter")).or_default() += 1;
            }
            Event::Discarded { function, .. } => self.function(function).discards += 1,
            Event::Collected(collection) => match collection.kind {
                CollectionKind::Minor => self.minor_collections.add(collection.pause),
                CollectionKind::Major => self.major_collections.add(collection.pause),
            },
            Event::Stage { name, time, .. } => {
                let index = self.stages.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
                    self.stages.push((name, Timings::default()));
                    self.stages.len() - 1
                });
                self.stages[index].1.add(*time);
            }
            Event::Fault(_)
            | Event::CompileFailed { .. }
            | Event::StubFailed { .. }
            | Event::Standalone { .. }
            | Event::Remark { .. }
            | Event::TooManyCases { .. }
            | Event::Widened { .. }
            | Event::Site { .. } => {}
        }
    }

    /// Adds where each function stands at the end.
    pub fn finish(mut self, engine: &mut Engine) -> Self {
        for function in engine.functions() {
            let row = self.function(&function.location);
            // Twins of one function share a row, which shows the tier of the one that has run the most.
            if row.tier.is_none() || function.ticks > row.ticks {
                row.tier = Some(function.tier);
            }
            row.ticks += function.ticks;
        }
        self
    }

    fn function(&mut self, location: &Location) -> &mut FunctionStats {
        let key = (Arc::as_ptr(&location.source), location.position, location.function.clone());
        self.functions.entry(key).or_insert_with(|| FunctionStats {
            location: location.clone(),
            tier: None,
            ticks: 0,
            compiles: 0,
            bailouts: 0,
            discards: 0,
        })
    }

    fn write_functions(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows: Vec<_> = self.functions.values().collect();
        rows.sort_by_key(|row| (Reverse(row.ticks), &row.location.source.name, row.location.position));
        writeln!(f, "Hottest functions, by the calls and loop iterations that they ran unoptimised")?;
        writeln!(f, "  unoptimised  ended in     compiles  bailouts  discards  function")?;
        for FunctionStats { location, tier, ticks, compiles, bailouts, discards } in
            rows.iter().take(FUNCTIONS_SHOWN)
        {
            let tier = tier.unwrap_or("(collected)");
            writeln!(f, "  {ticks:11}  {tier:11}  {compiles:8}  {bailouts:8}  {discards:8}  {location}")?;
        }
        if rows.len() > FUNCTIONS_SHOWN {
            writeln!(f, "  and {} more", rows.len() - FUNCTIONS_SHOWN)?;
        }
        Ok(())
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Compiles: {}", self.compiles.values().map(|timings| timings.count).sum::<u64>())?;
        for (tier, timings) in &self.compiles {
            writeln!(f, "  {tier}: {timings}, {} bytes of code", self.code_bytes[tier])?;
        }
        if !self.stages.is_empty() {
            writeln!(f, "Stages of optimising")?;
            self.stages.iter().try_for_each(|(name, timings)| writeln!(f, "  {name}: {timings}"))?;
        }

        writeln!(f, "Bailouts: {}", self.bailouts.values().sum::<u64>())?;
        let mut causes: Vec<_> = self.bailouts.iter().collect();
        causes.sort_by_key(|&(_, count)| Reverse(count));
        for (cause, count) in causes {
            writeln!(f, "  {cause}: {count}")?;
        }

        writeln!(f, "Collections: {}", self.minor_collections.count + self.major_collections.count)?;
        for (kind, timings) in [("minor", &self.minor_collections), ("major", &self.major_collections)] {
            if timings.count > 0 {
                writeln!(f, "  {kind}: {timings}")?;
            }
        }
        self.write_functions(f)
    }
}

impl Timings {
    fn add(&mut self, time: Duration) {
        self.count += 1;
        self.total += time;
        self.longest = self.longest.max(time);
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in {:.2?}, the longest {:.2?}", self.count, self.total, self.longest)
    }
}
