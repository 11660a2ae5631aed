//! Our backend beside Cranelift: how long each takes over the same MIR, and how fast its code is.

use anyhow::{Context, Result};

use super::comparison::geometric_mean;
use super::rounds::{Rounds, Trial};
use super::stages::stage_milliseconds;
use super::table::{self, figure, verdict};
use crate::engine::Engine;
use crate::octane;
use crate::process::Finished;

const COMPILE_TARGET: f64 = 1.5;
const SPEED_TARGET: f64 = 1.0;

/// The stages of each column. What we do to feed Cranelift is not held against it.
const COLUMNS: [(&str, &[&str]); 3] = [
    ("Ours", &["lower", "ion", "emit"]),
    ("Cranelift", &["cranelift"]),
    ("Its input and linking", &["clif-lower", "clif-translate", "clif-link"]),
];

pub fn run(programs: &[String], patas: &Engine, rounds: &mut Rounds) -> Result<()> {
    compile_times(programs, patas, rounds)?;
    scores(programs, patas, rounds)
}

fn compile_times(programs: &[String], patas: &Engine, rounds: &Rounds) -> Result<()> {
    let both = patas.with_flags("--backend native --time-backend cranelift");
    let row = |name: &str, times: [f64; 3]| {
        let figures = times.map(|time| figure(Some(time), 1));
        [&[name.to_owned()], &figures[..], &[figure(Some(times[1] / times[0]), 2)]].concat()
    };
    let heading = [""].into_iter().chain(COLUMNS.map(|(name, _)| name)).chain(["× Cranelift"]);
    let (mut rows, mut totals) = (vec![heading.map(str::to_owned).collect()], [0.0; 3]);
    for name in programs {
        let stages =
            stage_milliseconds(&both, &[(name.clone(), octane::timing_script(name)?)], rounds.count)?;
        let time =
            |&stage: &&str| stages.get(stage).with_context(|| format!("{name} has no stage `{stage}`"));
        let mut times = [0.0; 3];
        for (column, (_, stages)) in COLUMNS.iter().enumerate() {
            times[column] = stages.iter().map(time).sum::<Result<f64>>()?;
            totals[column] += times[column];
        }
        rows.push(row(name, times));
    }
    rows.push(row("total", totals));
    let verdict = verdict(Some(totals[1] / totals[0] >= COMPILE_TARGET));
    let title =
        format!("Milliseconds from the same MIR to code. The target of {COMPILE_TARGET}× is {verdict}.");
    table::print(&title, &rows);
    Ok(())
}

fn scores(programs: &[String], patas: &Engine, rounds: &mut Rounds) -> Result<()> {
    let mut scores = Vec::new();
    for name in programs {
        let script = octane::scoring_script(name)?;
        let trials = ["native", "cranelift"].map(|backend| Trial {
            benchmark: format!("{name} with {backend}"),
            engine: patas.with_flags(&format!("--backend {backend}")),
            script: script.clone(),
        });
        let readings = rounds.alternate(&trials, Finished::result);
        scores.push((name.as_str(), [0, 1].map(|side| readings[side].map(|reading| reading.value))));
    }
    let means = [0, 1].map(|side| geometric_mean(scores.iter().map(|(_, pair)| pair[side])));
    scores.push(("geometric mean", means));

    let ratio = |[ours, theirs]: [Option<f64>; 2]| Some(ours? / theirs?);
    let mut rows = vec![["", "Ours", "Cranelift", "× Cranelift"].map(str::to_owned).to_vec()];
    rows.extend(scores.into_iter().map(|(name, pair)| {
        vec![name.to_owned(), figure(pair[0], 0), figure(pair[1], 0), figure(ratio(pair), 2)]
    }));
    let verdict = verdict(ratio(means).map(|ratio| ratio >= SPEED_TARGET));
    table::print(&format!("Scores of the code. The target of {SPEED_TARGET}× is {verdict}."), &rows);
    Ok(())
}
