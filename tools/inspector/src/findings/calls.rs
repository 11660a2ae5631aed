//! Sites that have seen too many cases, and calls that optimised code still makes.

use std::time::Duration;

use patas::vm::{CallTarget, Vm};
use rustc_hash::FxHashMap;

use super::{Suspect, verbatim};
use crate::log::{Log, Megamorphic, Ordered, Spot};
use crate::report::Cause;
use crate::times::{CallTimes, Times};

pub fn megamorphic_sites(log: &Log, times: &Times) -> Vec<Suspect> {
    let suspect = |(&spot, Megamorphic { at, site, shapes }): (&Spot, &Megamorphic)| {
        let mut counts = Ordered::<_, usize>::default();
        shapes.iter().for_each(|shape| *counts.entry(shape).or_default() += 1);
        let (cases, advice) = match (shapes.len(), counts.len()) {
            (..=1, _) => (
                "keys or kinds of value",
                "Use a map or an array for keys that vary, or split the code by kind.",
            ),
            (_, 1) => (
                "shapes",
                "Make these objects from one class or prototype, and not each from one of its own.",
            ),
            _ => (
                "shapes",
                "Give these objects the same properties in the same order, or each sort its own copy of this code.",
            ),
        };
        let line = |(shape, count): (&String, usize)| match count {
            1 => (verbatim(shape), None),
            _ => (
                format!("{count} × {}, which differ in their prototypes or their layouts", verbatim(shape)),
                None,
            ),
        };
        Suspect {
            cause: Cause::Megamorphic,
            title: format!(
                "`{}` in `{}` is megamorphic: it has seen too many {cases}",
                verbatim(site),
                verbatim(at.name())
            ),
            at: at.clone(),
            time: times.direct_at(spot),
            explanation: format!(
                "It cannot check for each, so it looks every one up, and optimised code learns nothing from it.{}",
                if shapes.is_empty() { "" } else { " These were the first shapes:" },
            ),
            evidence: counts.into_iter().map(line).collect(),
            advice,
            compile: None,
        }
    };
    log.megamorphic.iter().map(suspect).collect()
}

/// What each call that has run has called. It is good until the next collection.
fn targets(vm: &Vm) -> FxHashMap<Spot, CallTarget> {
    let mut targets = FxHashMap::default();
    for function in vm.guest_functions() {
        let Some(body) = function.body() else { continue };
        let calls = body
            .bytecode
            .instructions
            .iter()
            .filter_map(|(pc, it)| Some((pc, body.calls[it.call()?].target())));
        let reached = calls.filter(|&(_, target)| target != CallTarget::Unreached);
        targets.extend(reached.map(|(pc, target)| (Spot::from(&function.location_at(pc)), target)));
    }
    targets
}

/// Why a call was not inlined, and what to do about it. `remark` is the reason that a pass gave.
fn reason(vm: &Vm, remark: Option<&str>, target: Option<CallTarget>) -> Option<(String, &'static str)> {
    const SHRINK: &str =
        "Move the callee's rare cases to a function of their own, or move the loop into the callee.";
    let callee = match target {
        Some(CallTarget::Closure(closure)) => Some(closure.function()),
        Some(CallTarget::Function(function)) => Some(function),
        _ => None,
    };
    let size = callee.and_then(|callee| Some(callee.body()?.bytecode.instructions.len()));
    let limit = vm.options.thresholds.candidates.largest;
    Some(match (remark, size) {
        // No pass is shown a function past this limit, so none can give the reason.
        (_, Some(size)) if size > limit => {
            (format!("too large, with {size} instructions where {limit} are allowed"), SHRINK)
        }
        // A function cannot be inlined into itself for ever.
        (Some("recursive"), _) => return None,
        (Some(why), _) if why.starts_with("too large") => (why.to_owned(), SHRINK),
        (Some(why), _) => {
            (why.to_owned(), "Give the hot loop a small function of its own, with few calls in it.")
        }
        (None, _) if target == Some(CallTarget::Many) => (
            "it calls many different functions".to_owned(),
            "Have each call site see one function: sort the work by callee, or give each its own loop.",
        ),
        (None, _) => return None,
    })
}

pub fn calls_not_inlined(vm: &Vm, log: &Log, times: &Times) -> Vec<Suspect> {
    let targets = targets(vm);
    let suspect = |(spot, CallTimes { at, entering }): (&Spot, &CallTimes)| {
        let remark =
            log.not_inlined.get(spot).and_then(|(_, text)| Some(text.split_once("not inlined: ")?.1));
        let target = targets.get(spot).copied();
        let (why, advice) = reason(vm, remark, target)?;
        let callee = match entering.keys().next().filter(|_| entering.len() == 1) {
            Some(name) if target != Some(CallTarget::Many) => format!("The call of `{}`", verbatim(name)),
            _ => "A call".to_owned(),
        };
        // The time of a megamorphic lookup at the same place is that finding's.
        let own = if log.megamorphic.contains_key(spot) { Duration::ZERO } else { times.direct_at(*spot) };
        let callees = entering.keys().filter(|_| entering.len() > 1);
        Some(Suspect {
            cause: Cause::NotInlined,
            title: format!("{callee} in `{}` is not inlined: {}", verbatim(at.name()), verbatim(why)),
            at: at.clone(),
            time: own + entering.values().sum(),
            explanation:
                "At each such call, optimised code must save its registers, box the arguments and check \
                          the result. It cannot keep what it knows across one."
                    .to_owned(),
            evidence: callees.map(|name| (format!("calls `{}`", verbatim(name)), None)).collect(),
            advice,
            compile: None,
        })
    };
    times.calls.iter().filter_map(suspect).collect()
}
