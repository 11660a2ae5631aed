//! Arrays that have had to take a wider form.
//!
//! The change itself is cheap. What costs is each later access, so a change is charged with the lines whose sites
//! show by their feedback that they have met such an array. Changes of one sort share those lines.

use std::time::Duration;

use patas::Location;
use patas::bytecode::counted;
use patas::layout::{Kinds, Value};
use patas::vm::{ElementsForm, Pattern, Site, Vm, describe_form};
use rustc_hash::FxHashMap;

use super::Suspect;
use crate::log::{Log, Ordered, Spot, Widening};
use crate::report::Cause;
use crate::times::Times;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Harm {
    /// Numbers are among other values, so each must be checked.
    Boxed,
    /// Some arrays have int32s and others doubles.
    Mixed,
    /// Holes are met.
    Holes,
    Sparse,
}

impl Harm {
    fn of_change(Widening { from, to, .. }: &Widening) -> Self {
        match *to - *from {
            gained if gained.contains(ElementsForm::SPARSE) => Self::Sparse,
            gained if gained.contains(ElementsForm::TAGGED) => Self::Boxed,
            gained if gained.contains(ElementsForm::DOUBLE) => Self::Mixed,
            _ => Self::Holes,
        }
    }

    /// Those that a site which loads elements shows.
    fn of_site(site: &Site) -> Vec<Self> {
        let load = site.stubs().find_map(|stub| match stub.pattern {
            Pattern::LoadElement(form) => Some(form),
            _ => None,
        });
        let (form, results) = (load.unwrap_or(ElementsForm::INT32), site.results.get());
        let has_other_cases = load.is_some() && (site.stubs().count() > 1 || site.unhandled() > 0);
        let signs = [
            (Self::Boxed, form.contains(ElementsForm::TAGGED) && results.intersects(Kinds::NUMBER)),
            (Self::Mixed, form.contains(ElementsForm::TAGGED) && results == Kinds::NUMBER),
            (Self::Holes, form.contains(ElementsForm::HOLEY) && has_other_cases),
            (Self::Sparse, site.input_count() == 2 && site.key == Value::HOLE && site.unhandled() > 0),
        ];
        signs.into_iter().filter_map(|(harm, shows)| shows.then_some(harm)).collect()
    }
}

/// The address of a source, and a line of it.
type Line = (usize, usize);

fn line_of(at: &Location) -> Line {
    (Spot::from(at).source, at.source.line_and_column(at.position).0)
}

pub fn suspects(vm: &Vm, log: &Log, times: &Times) -> Vec<Suspect> {
    if log.widenings.is_empty() {
        return Vec::new();
    }
    let mut by_line = FxHashMap::<Line, Duration>::default();
    times
        .places
        .iter()
        .for_each(|(&spot, (at, _))| *by_line.entry(line_of(at)).or_default() += times.direct_at(spot));
    let mut victims = FxHashMap::<Harm, Ordered<Line, (Location, Duration)>>::default();
    for function in vm.guest_functions() {
        for site in function.body().into_iter().flat_map(|body| body.sites.values()) {
            for harm in Harm::of_site(site) {
                let at = function.location_at(site.pc);
                let Some(&time) = by_line.get(&line_of(&at)) else { continue };
                victims.entry(harm).or_default().insert(line_of(&at), (at, time));
            }
        }
    }
    victims.values_mut().for_each(|lines| lines.sort_by(|_, left, _, right| right.1.cmp(&left.1)));
    let mut culprits = FxHashMap::<Harm, u32>::default();
    log.widenings.values().for_each(|change| *culprits.entry(Harm::of_change(change)).or_default() += 1);

    let suspect = |change: &Widening| {
        let (harm, Widening { at, from, to, count }) = (Harm::of_change(change), change);
        let lines = || victims.get(&harm).into_iter().flat_map(Ordered::values);
        let (cost, advice) = match harm {
            Harm::Boxed => (
                "each number that is read from it must be checked and unboxed",
                "Keep only numbers in it, and mark a missing one with NaN or -1.",
            ),
            Harm::Mixed => (
                "code that sees both forms must check each element",
                "Use a typed array, or start it with a fraction in it.",
            ),
            Harm::Holes => (
                "each read must check for a hole, and look further if it finds one",
                "Fill it in order from index 0, and delete no elements.",
            ),
            Harm::Sparse => (
                "each element must be looked up in a hash table",
                "Keep the indices close together, or use a map.",
            ),
        };
        let shared = match culprits[&harm] - 1 {
            0 => String::new(),
            others => format!(
                " Their time is shared with {} of this sort.",
                counted(others, "other change", "other changes")
            ),
        };
        Suspect {
            cause: Cause::ElementKind,
            title: format!(
                "An array in `{}` changed its element kind from {} to {}",
                at.name(),
                describe_form(*from),
                describe_form(*to)
            ),
            at: at.clone(),
            time: lines().map(|&(_, time)| time).sum::<Duration>() / culprits[&harm],
            explanation: format!(
                "That happened here {}. An array never changes back, so {cost}. The lines below read such arrays.{shared}",
                counted(count, "time", "times"),
            ),
            evidence: lines()
                .map(|(at, time)| (format!("`{}` spent {time:.0?} here", at.name()), Some(at.clone())))
                .collect(),
            advice,
            compile: lines().next().and_then(|(worst, _)| {
                let on_line = times.places.iter().filter(|(_, (at, _))| line_of(at) == line_of(worst));
                times.hottest_compile(*on_line.max_by_key(|(_, (_, time))| time)?.0)
            }),
        }
    };
    log.widenings.values().map(suspect).collect()
}
