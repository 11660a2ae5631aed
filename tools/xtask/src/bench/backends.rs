//! Our backend beside Cranelift: how long each takes over the same MIR, and how fast its code is.

use anyhow::{Context, Result};

use super::duel;
use super::rounds::Rounds;
use super::stages::stage_milliseconds;
use super::table::{self, figure, verdict};
use crate::engine::Engine;
use crate::octane;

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
    let sides = [("Ours", "native"), ("Cranelift", "cranelift")]
        .map(|(name, backend)| (name, patas.with_flags(&format!("--backend {backend}"))));
    duel::run("Scores of the code", programs, &sides, SPEED_TARGET, rounds)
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
