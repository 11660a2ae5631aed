//! Functions that keep leaving the top tier, or never reach it.

use std::cmp::Reverse;
use std::time::Duration;

use patas::Location;
use patas::bytecode::counted;
use patas::mir::Reason;
use patas::profile::State;
use patas::vm::{TierId, Vm};

use super::{Suspect, verbatim};
use crate::log::{FunctionKey, History, Log, Ordered, Spot, key_of};
use crate::report::Cause;
use crate::times::Times;

/// Any function may guess wrongly a few times while it settles.
const USUAL_SETBACKS: usize = 3;
/// A function that nothing has kept from the top tier is stuck only if it has run for so long without it.
const PATIENCE: Duration = Duration::from_millis(50);

/// The time that one function has spent elsewhere than in its best code.
struct Lost {
    function: Location,
    /// By tier.
    below: Ordered<TierId, Duration>,
    /// Below the top tier, in bailouts, or compiling, since it first had trouble.
    troubled: Duration,
}

pub fn suspects(vm: &Vm, log: &Log, times: &Times) -> Vec<Suspect> {
    let mut functions = Ordered::<FunctionKey, Lost>::default();
    for sample in times.profile.samples.iter().filter(|it| times.is_direct(it) || it.state == State::Compiler)
    {
        let Some(call) = times.guest_call(sample) else { continue };
        // Trouble goes by the function that the code was made for.
        let host =
            times.profile.stacks.walk(sample.stack).find(|call| call.tier.is_some() && !call.is_inlined);
        let (Some(function), Some(tier)) = (host.and_then(|host| times.start_of(host)), call.tier) else {
            continue;
        };
        let history = log.histories.get(&key_of(&function));
        let new = || Lost { function: function.clone(), below: Ordered::default(), troubled: Duration::ZERO };
        let lost = functions.entry(key_of(&function)).or_insert_with(new);
        if tier < times.top_tier && sample.state != State::Compiler {
            *lost.below.entry(tier).or_default() += sample.busy;
        }
        let is_troubled = history
            .and_then(|it| it.troubled_since)
            .is_some_and(|since| times.profile.started + sample.at > since);
        let is_at_exit = || {
            let spot = times.location_of(call).as_ref().map(Spot::from);
            history.is_some_and(|history| history.bailouts.keys().any(|&(at, _)| Some(at) == spot))
        };
        if is_troubled && (tier < times.top_tier || (sample.state != State::Tier(tier) && is_at_exit())) {
            lost.troubled += sample.busy;
        }
    }
    let judge = |(key, lost): (FunctionKey, Lost)| {
        let history = log.histories.get(&key);
        history
            .and_then(|history| bailing_out(history, &lost))
            .or_else(|| stuck(vm, log, times, history, &lost))
    };
    functions.into_iter().filter_map(judge).collect()
}

fn bailing_out(history: &History, lost: &Lost) -> Option<Suspect> {
    let mut bailouts: Vec<_> =
        history.bailouts.iter().map(|(&(_, cause), (at, count))| (cause, at, *count)).collect();
    bailouts.sort_by_key(|&(.., count)| Reverse(count));
    let (left, discarded) =
        (bailouts.iter().map(|it| it.2).sum::<usize>(), history.discards.values().sum::<usize>());
    if left.max(discarded) <= USUAL_SETBACKS {
        return None;
    }
    let (name, worst) = (verbatim(history.function.name()), bailouts.first());
    let advice = match worst.map(|(cause, ..)| cause.reason) {
        Some(Reason::Thrown) => "Return a value for what happens often, and throw only for what is rare.",
        Some(Reason::Invalidated) | None => {
            "Finish changing prototypes, methods and globals before the hot code starts."
        }
        Some(Reason::Unreached) => {
            "Move the rare cases to a function of their own, so that meeting one costs only that."
        }
        Some(_) => {
            "Give each variable and property one kind of value from the start, or split the function by kind."
        }
    };
    let title = match worst {
        Some((cause, at, _)) if verbatim(at.name()) != name => {
            format!(
                "`{name}` keeps bailing out where it has inlined `{}`: {}",
                verbatim(at.name()),
                cause.reason
            )
        }
        Some((cause, ..)) => format!("`{name}` keeps bailing out: {}", cause.reason),
        None => format!("`{name}` keeps losing its optimised code"),
    };
    let given_up =
        history.refusals.last().map(|(tier, why)| format!(" Then {tier} gave up on it: {}.", verbatim(why)));
    let explanation = format!(
        "It went back to the interpreter {}, and its code was discarded {}. Each time, it ran in a slower tier until it could \
         enter optimised code again.{}",
        counted(left, "time", "times"),
        counted(discarded, "time", "times"),
        given_up.unwrap_or_default(),
    );
    let exits = bailouts
        .iter()
        .map(|&(cause, at, count)| (format!("{count} × {}", verbatim(cause)), Some(at.clone())));
    let is_news = |why: &String| !bailouts.iter().any(|(cause, ..)| why.contains(&cause.reason.to_string()));
    let discards = history.discards.iter().filter(|(why, _)| is_news(why));
    Some(Suspect {
        cause: Cause::Bailouts,
        title,
        at: worst.map_or(&history.function, |&(_, at, _)| at).clone(),
        time: lost.troubled,
        explanation,
        evidence: exits
            .chain(discards.map(|(why, count)| (format!("{count} × discarded: {}", verbatim(why)), None)))
            .collect(),
        advice,
        compile: history.compiles.last().copied(),
    })
}

fn stuck(vm: &Vm, log: &Log, times: &Times, history: Option<&History>, lost: &Lost) -> Option<Suspect> {
    let (top, time) = (vm.tier(times.top_tier).name(), lost.below.values().sum());
    let (&tier, _) = lost.below.iter().max_by_key(|&(_, time)| time)?;
    let compiles = history.map_or(&[][..], |history| &history.compiles);
    let (explanation, advice) = match history.and_then(|history| history.refusals.last()) {
        Some((refuser, why)) => (
            format!("The tier {refuser} gave up on it: {}.", verbatim(why)),
            "Move its hot loop to a small function of its own.",
        ),
        None if time >= PATIENCE && compiles.iter().all(|&index| log.compiles[index].tier != top) => (
            format!(
                "It never got code from {top}: it made too few calls and loop iterations, or the compile came too late."
            ),
            "Move its hot part to a function of its own, or lower the tier's threshold with --set.",
        ),
        None => return None,
    };
    Some(Suspect {
        cause: Cause::LowTier,
        title: format!(
            "`{}` is hot, but stuck in the {} tier",
            verbatim(lost.function.name()),
            vm.tier(tier).name()
        ),
        at: lost.function.clone(),
        time,
        explanation,
        evidence: Vec::new(),
        advice,
        compile: compiles.last().copied(),
    })
}
