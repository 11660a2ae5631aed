//! Arrays that have had to take a wider form.
//!
//! The change itself is cheap. What costs is each later access, so a change is charged with the sites that have had
//! no stub for one of its arrays, if their feedback shows that they are the worse for it.

use std::cmp::Reverse;
use std::time::Duration;

use patas::Location;
use patas::bytecode::counted;
use patas::layout::{Kinds, Value};
use patas::vm::{ElementsForm, Site, Vm, describe_form};
use rustc_hash::FxHashMap;

use super::{Suspect, verbatim};
use crate::log::{Log, Spot};
use crate::report::Cause;
use crate::times::Times;
use crate::widenings::Widening;

#[derive(Clone, Copy)]
enum Harm {
    /// Numbers are among other values, so each must be checked.
    Boxed,
    /// Some arrays have int32s and others doubles.
    Mixed,
    Holes,
    Sparse,
}

impl Harm {
    fn of(Widening { from, to, .. }: &Widening) -> Self {
        match *to - *from {
            gained if gained.contains(ElementsForm::SPARSE) => Self::Sparse,
            gained if gained.contains(ElementsForm::TAGGED) => Self::Boxed,
            gained if gained.contains(ElementsForm::DOUBLE) => Self::Mixed,
            _ => Self::Holes,
        }
    }

    fn shows_at(self, site: &Site) -> bool {
        let (is_indexed, results) = (site.key == Value::HOLE, site.results.get());
        match self {
            Self::Boxed => is_indexed && results.intersects(Kinds::NUMBER),
            Self::Mixed => is_indexed && results == Kinds::NUMBER,
            Self::Holes => is_indexed && (site.stubs().count() > 1 || site.unhandled() > 0),
            Self::Sparse => true,
        }
    }

    fn cost_and_advice(self) -> (&'static str, &'static str) {
        match self {
            Self::Boxed => (
                "each number that is read from it must be checked and unboxed",
                "Keep only numbers in it, and mark a missing one with NaN or -1.",
            ),
            Self::Mixed => (
                "code that sees both forms must check each element",
                "Use a typed array, or start it with a fraction in it.",
            ),
            Self::Holes => (
                "each read must check for a hole, and look further if it finds one",
                "Fill it in order from index 0, and delete no elements.",
            ),
            Self::Sparse => (
                "each element must be looked up in a hash table",
                "Fill it in order from index 0 and do not freeze it, or use a map.",
            ),
        }
    }
}

/// A site that some changes have harmed.
struct Victim {
    at: Location,
    /// Its own, and that of the next instruction, which is the one to check what it gives.
    time: Duration,
    culprits: Vec<usize>,
}

fn victims(vm: &Vm, log: &Log, times: &Times) -> Vec<Victim> {
    let (changes, mut tripped) = (&log.widenings.all, FxHashMap::<Spot, Vec<usize>>::default());
    for (index, change) in changes.values().enumerate() {
        change.victims.iter().for_each(|&spot| tripped.entry(spot).or_default().push(index));
    }
    let mut victims = Vec::new();
    for function in vm.guest_functions() {
        for site in function.body().into_iter().flat_map(|body| body.sites.values()) {
            let at = function.location_at(site.pc);
            let Some(mut culprits) = tripped.remove(&Spot::from(&at)) else { continue };
            culprits.retain(|&index| Harm::of(&changes[index]).shows_at(site));
            let next = Some(function.location_at(site.pc.next())).filter(|next| next.position != at.position);
            let time = next.iter().chain([&at]).map(|it| times.direct_at(it.into())).sum();
            victims.push(Victim { at, time, culprits });
        }
    }
    victims.retain(|victim| !victim.time.is_zero());
    victims.sort_by_key(|victim| Reverse(victim.time));
    victims
}

pub fn suspects(vm: &Vm, log: &Log, times: &Times) -> Vec<Suspect> {
    let (victims, mut by_change) = (victims(vm, log, times), vec![Vec::new(); log.widenings.all.len()]);
    victims.iter().for_each(|victim| victim.culprits.iter().for_each(|&index| by_change[index].push(victim)));
    let suspect = |(change, victims): (&Widening, Vec<&Victim>)| {
        let (Widening { at, from, to, count, .. }, (cost, advice)) =
            (change, Harm::of(change).cost_and_advice());
        let (from, to) = (describe_form(*from), describe_form(*to));
        let evidence = |it: &&Victim| {
            (format!("`{}` spent {:.0?} here", verbatim(it.at.name()), it.time), Some(it.at.clone()))
        };
        Suspect {
            cause: Cause::ElementKind,
            title: format!(
                "An array in `{}` changed its element kind from {from} to {to}",
                verbatim(at.name())
            ),
            at: at.clone(),
            time: victims.iter().map(|victim| victim.time / victim.culprits.len() as u32).sum(),
            explanation: format!(
                "That happened here {}. From then on, {cost}. These places have met one of them:",
                counted(count, "time", "times"),
            ),
            evidence: victims.iter().map(evidence).collect(),
            advice,
            compile: victims.iter().find_map(|victim| times.hottest_compile((&victim.at).into())),
        }
    };
    log.widenings.all.values().zip(by_change).map(suspect).collect()
}
