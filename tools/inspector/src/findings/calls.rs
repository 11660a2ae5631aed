//! Sites that have seen too many cases, and calls that optimised code still makes.

use std::time::Duration;

use patas::vm::{CallTarget, Vm};
use rustc_hash::FxHashSet;

use super::Suspect;
use crate::log::{Log, Megamorphic, Spot};
use crate::report::Cause;
use crate::times::{CallTimes, Times};

pub fn megamorphic_sites(log: &Log, times: &Times) -> Vec<Suspect> {
    let suspect = |(&spot, Megamorphic { at, site, shapes }): (&Spot, &Megamorphic)| {
        let is_by_shape = shapes.iter().collect::<FxHashSet<_>>().len() > 1 || shapes.len() > 2;
        let (cases, advice) = match is_by_shape {
            true => (
                "shapes of object",
                "Give these objects the same properties in the same order, from one class, or give each sort its own copy of this code.",
            ),
            false => ("kinds of key and value", "Split the code, so that each part sees few kinds."),
        };
        Suspect {
            cause: Cause::Megamorphic,
            title: format!("`{site}` in `{}` is megamorphic", at.name()),
            at: at.clone(),
            time: times.direct_at(spot),
            explanation: format!(
                "It has seen too many {cases} to check for each, so it looks every one up, and optimised code learns nothing \
                 from it.{}",
                if shapes.is_empty() { "" } else { " These were the first:" },
            ),
            evidence: shapes.iter().map(|shape| (shape.clone(), None)).collect(),
            advice,
            compile: None,
        }
    };
    log.megamorphic.iter().map(suspect).collect()
}

/// The calls that have had more than one function as their callee.
fn calls_of_many(vm: &Vm) -> FxHashSet<Spot> {
    let mut spots = FxHashSet::default();
    for function in vm.guest_functions() {
        let Some(body) = function.body() else { continue };
        let calls =
            body.bytecode.instructions.iter().filter_map(|(pc, instruction)| Some((pc, instruction.call()?)));
        let of_many = calls.filter(|&(_, call)| body.calls[call].target() == CallTarget::Many);
        spots.extend(of_many.map(|(pc, _)| Spot::from(&function.location_at(pc))));
    }
    spots
}

pub fn calls_not_inlined(vm: &Vm, log: &Log, times: &Times) -> Vec<Suspect> {
    let of_many = calls_of_many(vm);
    let suspect = |(spot, CallTimes { at, entering }): (&Spot, &CallTimes)| {
        let remark = log.not_inlined.get(spot).and_then(|(_, text)| text.split_once("not inlined: "));
        let (why, advice) = match remark {
            // A function cannot be inlined into itself for ever.
            Some((_, "recursive")) => return None,
            Some((_, why)) => (
                why,
                "Move the callee's rare cases to a function of their own, or move the loop into the callee.",
            ),
            None if of_many.contains(spot) => (
                "it calls many different functions",
                "Have each call site see one function: sort the work by callee, or give each its own loop.",
            ),
            None => return None,
        };
        let callee = match entering.keys().next().filter(|_| entering.len() == 1) {
            Some(name) if remark.is_some() => format!("The call of `{name}`"),
            _ => "A call".to_owned(),
        };
        // The time of a megamorphic lookup at the same place is that finding's.
        let own = if log.megamorphic.contains_key(spot) { Duration::ZERO } else { times.direct_at(*spot) };
        Some(Suspect {
            cause: Cause::NotInlined,
            title: format!("{callee} in `{}` is not inlined: {why}", at.name()),
            at: at.clone(),
            time: own + entering.values().sum(),
            explanation: "Optimised code must save its registers, box the arguments and check the result at each such call, and \
                          cannot keep what it knows across one."
                .to_owned(),
            evidence: entering.keys().filter(|_| entering.len() > 1).map(|name| (format!("calls `{name}`"), None)).collect(),
            advice,
            compile: None,
        })
    };
    times.calls.iter().filter_map(suspect).collect()
}
