//! What a call costs when it is not inlined: within each tier beside V8's matching tier, and between tiers.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::rounds::{Rounds, Trial};
use super::table::{self, figure, verdict};
use crate::engine::{Engine, Peer, Shell};
use crate::process::Finished;
use crate::{script, workspace};

/// Within a tier, the target is this multiple of V8's cost.
const WITHIN_TIER_FACTOR: f64 = 1.2;
/// Between tiers, it is this multiple of our own cost within the slower one.
const BETWEEN_TIERS_FACTOR: f64 = 2.0;

/// Slowest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Interpreter,
    Baseline,
    Warp,
}

impl Tier {
    const ALL: [Self; 3] = [Self::Interpreter, Self::Baseline, Self::Warp];

    fn name(self) -> &'static str {
        match self {
            Self::Interpreter => "interpreter",
            Self::Baseline => "baseline",
            Self::Warp => "warp",
        }
    }

    /// V8's matching tier, and the flags that make it the last one and keep it from inlining.
    fn in_v8(self) -> (&'static str, &'static str) {
        match self {
            Self::Interpreter => ("ignition", "--jitless"),
            Self::Baseline => ("sparkplug", "--sparkplug --no-opt --no-maglev"),
            Self::Warp => ("turbofan", "--no-turbo-inlining --no-maglev-inlining"),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Case {
    Patas { caller: Tier, callee: Tier },
    V8(Tier),
}

impl Case {
    /// Ours, with those within one tier first.
    fn all() -> impl Iterator<Item = Self> {
        let pairs = Tier::ALL.into_iter().flat_map(|caller| Tier::ALL.map(|callee| (caller, callee)));
        let (within, between): (Vec<_>, Vec<_>) = pairs.partition(|(caller, callee)| caller == callee);
        within.into_iter().chain(between).map(|(caller, callee)| Self::Patas { caller, callee })
    }

    fn tier_names(self) -> (&'static str, &'static str) {
        match self {
            Self::Patas { caller, callee } => (caller.name(), callee.name()),
            Self::V8(tier) => (tier.in_v8().0, tier.in_v8().0),
        }
    }

    fn name(self) -> String {
        let (caller, callee) = self.tier_names();
        format!("{caller}-to-{callee}")
    }

    /// The case that this one is held against, and how many times as much it may cost.
    fn target(self) -> Option<(Self, f64)> {
        let Self::Patas { caller, callee } = self else { return None };
        let slower = caller.min(callee);
        Some(if caller == callee {
            (Self::V8(caller), WITHIN_TIER_FACTOR)
        } else {
            (Self::Patas { caller: slower, callee: slower }, BETWEEN_TIERS_FACTOR)
        })
    }

    /// `None` if its engine is not installed.
    fn trial(self, engines: &[Engine]) -> Result<Option<Trial>> {
        let (shell, flags, drivers): (_, _, &[&str]) = match self {
            Self::Patas { .. } => (Shell::Patas, "--test-hooks --without-pass inline".into(), &["calls.js"]),
            Self::V8(tier) => {
                let flags = format!("--allow-natives-syntax {}", tier.in_v8().1);
                (Shell::Peer(Peer::Node), flags, &["calls-v8.js", "calls.js"])
            }
        };
        let Some(engine) = engines.iter().find(|engine| engine.shell == shell) else { return Ok(None) };
        let (caller, callee) = self.tier_names();
        let parts: Vec<PathBuf> = drivers.iter().copied().map(workspace::driver).collect();
        let script = script::assemble(&self.name(), &json!({ "caller": caller, "callee": callee }), &parts)?;
        Ok(Some(Trial { benchmark: self.name(), engine: engine.with_flags(&flags), script }))
    }
}

pub fn names() -> Vec<String> {
    Case::all().map(Case::name).collect()
}

pub fn run(names: &[String], engines: &[Engine], rounds: &mut Rounds) -> Result<()> {
    let chosen = Case::all().filter(|case| names.contains(&case.name()));
    let chosen: Vec<_> = chosen.filter_map(|case| Some((case, case.target()?))).collect();
    let mut trials = BTreeMap::new();
    for case in chosen.iter().flat_map(|&(case, (reference, _))| [case, reference]) {
        trials.extend(case.trial(engines)?.map(|trial| (case, trial)));
    }
    let (cases, trials): (Vec<_>, Vec<_>) = trials.into_iter().unzip();
    let readings: BTreeMap<_, _> =
        cases.into_iter().zip(rounds.alternate(&trials, Finished::result)).collect();
    let cost = |case| Some(readings.get(&case)?.as_ref()?.value);

    let mut rows = vec![["", "ns", "against", "ns", "ratio", "at most", "target"].map(str::to_owned).into()];
    for (case, (reference, factor)) in chosen {
        let ratio = cost(case).zip(cost(reference)).map(|(ours, theirs)| ours / theirs);
        rows.push(vec![
            case.name(),
            figure(cost(case), 2),
            if matches!(reference, Case::V8(_)) { "V8's " } else { "" }.to_owned() + &reference.name(),
            figure(cost(reference), 2),
            figure(ratio, 2),
            figure(Some(factor), 2),
            verdict(ratio.map(|ratio| ratio <= factor)).to_owned(),
        ]);
    }
    table::print("The time that one call adds to a loop", &rows);
    Ok(())
}
