//! `cargo xtask limits`: programs that go past every limit. Each must end as `limits.txt` says, and never by a signal.
//!
//! How long each took and how much it held is printed, and judged only for memory.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::checks::report;
use crate::engine::Engine;
use crate::process::{self, Finished};
use crate::{script, workspace};

const CASES: &str = include_str!("../limits.txt");
const MEGABYTE: u64 = 1 << 20;
/// Under `--max-heap`, a built-in may use as much again while it works, and the collector has a nursery and tables.
const MOST_TIMES_THE_HEAP: u64 = 4;

#[derive(clap::Args)]
pub struct Options {
    /// Run only the cases that contain this, or whose heading does
    #[arg(default_value = "")]
    filter: String,
    /// Test this binary, and build nothing
    #[arg(long, value_name = "PATH")]
    patas: Option<std::path::PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let patas = Engine::patas(options.patas.clone().map_or_else(|| workspace::build_patas("release"), Ok)?);
    let mut failures = 0;
    // First, since a child's peak is never less than what this process has held.
    if "compiled evals".contains(&options.filter) {
        failures += usize::from(!report("compiled evals", "", check_evals(&patas)));
    }
    for section in CASES.split("\n== ").skip(1) {
        let (heading, cases) = section.split_once('\n').unwrap_or_default();
        let (call, usual) = heading.split_once(" ⇒ ").context("a heading says what is expected")?;
        let (extension, flags) = call.split_once(' ').unwrap_or((call, ""));
        let (mut slowest, mut largest) = ((Duration::ZERO, ""), (0, ""));
        let is_wanted = |line: &&str| heading.contains(&options.filter) || line.contains(&options.filter);
        for line in cases.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).filter(is_wanted)
        {
            let (code, expected) = line.split_once(" ⇒ ").unwrap_or((line, usual));
            let finished = run_case(&patas.with_flags(flags), extension, code)?;
            (slowest, largest) =
                (slowest.max((finished.time, code)), largest.max((finished.peak_resident_bytes, code)));
            let figures = format!("({:.1?}, {} MB)", finished.time, finished.peak_resident_bytes / MEGABYTE);
            failures += usize::from(!report(code, &figures, judge(&finished, expected, flags)));
        }
        if largest.0 > 0 {
            println!("With `{call}`, the slowest took {:.2?}: {}", slowest.0, slowest.1);
            println!("With `{call}`, the largest held {} MB: {}\n", largest.0 / MEGABYTE, largest.1);
        }
    }
    ensure!(failures == 0, "{failures} cases failed");
    Ok(())
}

fn run_case(patas: &Engine, extension: &str, code: &str) -> Result<Finished> {
    let parts = code.split(['«', '»']).zip([1, 1_000_000].into_iter().cycle());
    let file = workspace::scratch()?.join(format!("limit.{extension}"));
    fs::write(&file, parts.map(|(part, times)| part.repeat(times)).collect::<String>())?;
    process::run_to_any_end(patas.command(&file))
}

fn judge(finished: &Finished, expected: &str, flags: &str) -> Result<()> {
    let first_line: String = finished.output.lines().next().unwrap_or_default().chars().take(200).collect();
    ensure!(matches!(finished.status.code(), Some(0 | 1 | 65 | 70)), "{}: {first_line}", finished.status);
    ensure!(
        expected.split(" | ").any(|part| first_line.contains(part)),
        "it printed `{first_line}`, not `{expected}`"
    );
    let heap =
        flags.split_once("--max-heap=").and_then(|(_, rest)| rest.split('M').next()?.parse::<u64>().ok());
    let most = heap.map_or(u64::MAX, |megabytes| megabytes * MEGABYTE * MOST_TIMES_THE_HEAP);
    ensure!(finished.peak_resident_bytes <= most, "it held more than {} MB", most / MEGABYTE);
    Ok(())
}

/// Code and shapes are collected too, so ten times the `eval` calls need no more memory.
fn check_evals(patas: &Engine) -> Result<()> {
    let peak = |count: u32| {
        let script = script::assemble(
            "evals",
            &serde_json::json!({ "count": count }),
            &[workspace::driver("evals.js")],
        )?;
        let finished = patas.with_flags("--test-hooks --main-thread").run(&script)?;
        ensure!(
            finished.result()? == f64::from(count),
            "not all of the code was compiled\n{}",
            finished.output
        );
        Ok(finished.peak_resident_bytes as f64 / MEGABYTE as f64)
    };
    let (few, many) = (peak(100_000)?, peak(1_000_000)?);
    println!("100,000 compiled evals held {few:.1} MB, and a million {many:.1} MB");
    ensure!(many < few * 1.25, "memory grows with the number of evals");
    Ok(())
}
