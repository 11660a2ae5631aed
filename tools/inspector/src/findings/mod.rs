//! What made the program slow. Events say what went wrong, and samples say whether it mattered.

mod calls;
mod elements;
mod tiers;

use std::cmp::Reverse;
use std::time::Duration;

use indexmap::map::Entry;
use patas::Location;
use patas::mir::entity::EntityRef;
use patas::vm::Vm;

use crate::log::{Log, Ordered, Spot};
use crate::report::{Cause, CompileId, Evidence, Finding};
use crate::tables::Tables;
use crate::times::Times;

const MOST_FINDINGS: usize = 40;
const MOST_EVIDENCE: usize = 10;
/// A finding needs one part in so many of all time, and so many samples.
const SMALLEST_SHARE: u32 = 500;
const FEWEST_SAMPLES: u32 = 3;

/// A finding that has yet to be ranked.
struct Suspect {
    cause: Cause,
    title: String,
    at: Location,
    time: Duration,
    explanation: String,
    evidence: Vec<(String, Option<Location>)>,
    advice: &'static str,
    /// If the place's own time does not point to one.
    compile: Option<usize>,
}

pub fn find(
    vm: &Vm,
    log: &Log,
    times: &Times,
    tables: &mut Tables,
    omissions: &mut Vec<String>,
) -> Vec<Finding> {
    let mut suspects = tiers::suspects(vm, log, times);
    suspects.extend(calls::megamorphic_sites(log, times));
    suspects.extend(calls::calls_not_inlined(vm, log, times));
    suspects.extend(elements::suspects(vm, log, times));
    let mut suspects = one_for_each_place(suspects);
    let floor = (times.total / SMALLEST_SHARE).max(times.profile.pace.last * FEWEST_SAMPLES);
    suspects.retain(|suspect| suspect.time >= floor);
    suspects.sort_by_key(|suspect| Reverse(suspect.time));
    if suspects.len() > MOST_FINDINGS {
        omissions
            .push(format!("Only the dearest {MOST_FINDINGS} of {} findings are listed.", suspects.len()));
    }

    let finding = |suspect: Suspect| {
        let Suspect { cause, title, at, time, explanation, mut evidence, advice, compile } = suspect;
        if evidence.len() > MOST_EVIDENCE {
            let more = evidence.split_off(MOST_EVIDENCE - 1).len();
            evidence.push((format!("and {more} more"), None));
        }
        let (place, compile) = (tables.place(&at), compile.or_else(|| times.hottest_compile((&at).into())));
        let evidence =
            evidence.into_iter().map(|(text, at)| Evidence { text, place: at.map(|at| tables.place(&at)) });
        let (evidence, compile) = (evidence.collect(), compile.map(CompileId::new));
        Finding { cause, title, place, time: time.into(), explanation, evidence, advice, compile }
    };
    suspects.into_iter().take(MOST_FINDINGS).map(finding).collect()
}

/// One fault troubles each function that its line is inlined in. The dearest speaks for them all.
fn one_for_each_place(mut suspects: Vec<Suspect>) -> Vec<Suspect> {
    suspects.sort_by_key(|suspect| Reverse(suspect.time));
    let mut merged = Ordered::<_, Suspect>::default();
    for suspect in suspects {
        match merged.entry((suspect.cause, Spot::from(&suspect.at))) {
            Entry::Vacant(entry) => _ = entry.insert(suspect),
            Entry::Occupied(entry) => {
                let dearest = entry.into_mut();
                dearest.time += suspect.time;
                dearest.evidence.push((format!("Also: {}", suspect.title), None));
            }
        }
    }
    merged.into_values().collect()
}

/// Text that may come from the program, for [prose](Finding::title), in which a single backtick starts or ends code.
fn verbatim(text: impl std::fmt::Display) -> String {
    text.to_string().replace('`', "``")
}
