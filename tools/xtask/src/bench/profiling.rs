//! What watching a program costs, and how soon its report opens.

use std::process::Command;

use anyhow::{Context, Result};

use super::rounds::{Rounds, Trial, median};
use super::table;
use crate::engine::Engine;
use crate::{libraries, npm, octane, process, workspace};

/// The most that sampling may add to a run.
const TARGET_COST: f64 = 1.05;
const TARGET_OPENING_MS: f64 = 3000.0;
const LARGE_PROGRAM: &str = "typescript";

pub fn names() -> Vec<String> {
    [LARGE_PROGRAM, "acorn", "richards", "raytrace", "splay"].map(|name| format!("profiling/{name}")).into()
}

pub fn run(names: &[String], patas: &Engine, rounds: &mut Rounds) -> Result<()> {
    let output = workspace::scratch()?.join("profile.json");
    let mut rows = vec![
        ["Program", "ms", "× with --cpu-prof", "× with --heap-prof", "Target"].map(str::to_owned).into(),
    ];
    let mut large_script = None;
    for name in names.iter().map(|name| name.trim_start_matches("profiling/")) {
        let script = if libraries::names().contains(&name) {
            libraries::timing_script(name)
        } else {
            octane::timing_script(name)
        }?;
        let [cpu, heap] =
            ["--cpu-prof", "--heap-prof"].map(|option| format!("{option} {}", output.display()));
        let trials = ["", &cpu, &heap].map(|flags| Trial {
            benchmark: format!("{name} {}", flags.split(' ').next().unwrap_or_default()),
            engine: patas.with_flags(flags),
            script: script.clone(),
        });
        let readings = rounds.alternate(&trials, |finished| Ok(finished.time.as_secs_f64() * 1000.0));
        let plain = readings[0].map(|reading| reading.value);
        let [cpu, heap] = [1, 2].map(|index| Some(readings[index]?.value / plain?));
        let verdict = table::verdict(cpu.zip(heap).map(|(cpu, heap)| cpu.max(heap) < TARGET_COST));
        let figures = [table::figure(plain, 0), table::figure(cpu, 3), table::figure(heap, 3)];
        rows.push([name.to_owned()].into_iter().chain(figures).chain([verdict.to_owned()]).collect());
        large_script = large_script.or((name == LARGE_PROGRAM).then_some(script));
    }
    table::print(&format!("The whole process, writing included. The target is under {TARGET_COST}."), &rows);
    large_script.map_or(Ok(()), |script| time_opening(patas, &script, rounds.count))
}

fn time_opening(patas: &Engine, script: &std::path::Path, rounds: usize) -> Result<()> {
    let page = workspace::scratch()?.join(format!("{LARGE_PROGRAM}.html"));
    let mut inspect = Command::new(&patas.program);
    inspect.arg("inspect").arg(script).arg("--output").arg(&page);
    let made_in = process::run(inspect)?.time;
    let folder = npm::browser_tools()?;
    let open = |_| {
        let mut node = Command::new("node");
        node.arg(folder.join("time-opening.mjs")).arg(&page);
        process::run(node)?.output.trim().parse::<f64>().context("the browser gave no time")
    };
    let opening = median((0..rounds).map(open).collect::<Result<_>>()?);
    println!(
        "\nThe report on {LARGE_PROGRAM} has {:.1} MB, is made in {made_in:.1?} with the run, and opens in {opening:.0} ms.",
        page.metadata()?.len() as f64 / 1e6
    );
    println!(
        "Target, opening in under {TARGET_OPENING_MS} ms: {}",
        table::verdict(Some(opening < TARGET_OPENING_MS))
    );
    Ok(())
}
