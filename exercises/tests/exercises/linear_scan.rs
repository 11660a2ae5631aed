use std::process::Command;

use anyhow::{Result, anyhow, ensure};
use exercises::given::allocator::{LiveInterval, Scan, check_scan};
use patas::backend::regalloc2::{PReg, RegClass};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// It has more live values than registers, in both classes, across calls and at a bailout.
const PROGRAM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/exercises/crowded.js");

pub fn check(scan: Scan, allocator: &str) -> Result<()> {
    let small =
        |pairs: &[(usize, usize)]| pairs.iter().map(|&(start, end)| LiveInterval { start, end }).collect();
    let chosen = [
        (small(&[(0, 1), (2, 3)]), 1),
        (small(&[(0, 2), (2, 3)]), 1),
        (small(&[(0, 9), (1, 2), (3, 4)]), 1),
        (small(&[(0, 3), (1, 9), (4, 5)]), 1),
    ];
    for (intervals, registers) in chosen.into_iter().chain((0..300).map(random_problem)) {
        check_problem(scan, &intervals, registers)?;
    }
    check_program(allocator)
}

fn random_problem(seed: u64) -> (Vec<LiveInterval>, usize) {
    let mut random = SmallRng::seed_from_u64(seed);
    let mut start = 0;
    let intervals = (0..seed % 10).map(|_| {
        start += random.random_range(0..3);
        LiveInterval { start, end: start + random.random_range(0..9) }
    });
    (intervals.collect(), random.random_range(1..=3))
}

/// Tries every set of intervals to spill.
fn fewest_spills(intervals: &[LiveInterval], registers: usize) -> usize {
    let fits = |spilled: &u32| {
        let kept = intervals.iter().enumerate().filter(|(index, _)| spilled >> index & 1 == 0);
        let live_at = |at| kept.clone().filter(|(_, it)| (it.start..=it.end).contains(&at)).count();
        intervals.iter().all(|interval| live_at(interval.start) <= registers)
    };
    (0..1 << intervals.len()).filter(fits).map(u32::count_ones).min().unwrap_or_default() as usize
}

fn check_problem(scan: Scan, intervals: &[LiveInterval], count: usize) -> Result<()> {
    let registers: Vec<_> = (0..count).map(|number| PReg::new(number, RegClass::Int)).collect();
    let homes = scan(intervals, &registers);
    let rows = intervals.iter().zip(&homes).map(|(&LiveInterval { start, end }, home)| {
        let home = home.map_or("spilled".to_owned(), |register| register.to_string());
        format!("{start:2} to {end:2}  {home:8}{}{}\n", " ".repeat(start), "#".repeat(end - start + 1))
    });
    let picture = format!(
        "With {count} to choose from, your scan gave these registers:\n\n{}",
        rows.collect::<String>()
    );
    check_scan(intervals, &registers, &homes).map_err(|why| anyhow!("{picture}\nBut {why}."))?;
    let (expected, yours) =
        (fewest_spills(intervals, count), homes.iter().filter(|home| home.is_none()).count());
    ensure!(yours == expected, "{picture}\nThe number of spills:\nexpected {expected}\nyours    {yours}");
    Ok(())
}

/// Gives standard output and standard error.
fn command(arguments: &[&str]) -> Result<[String; 2]> {
    let done = Command::new(env!("CARGO_BIN_EXE_exercises")).args(arguments).output()?;
    let [output, log] = [done.stdout, done.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    ensure!(done.status.success(), "`exercises {}` failed ({})\n{log}", arguments.join(" "), done.status);
    Ok([output, log])
}

/// `--verify` has regalloc2's checker prove each allocation right.
fn check_program(allocator: &str) -> Result<()> {
    let [expected, _] = command(&["run", PROGRAM, "--tiers=interpreter"])?;
    let options = ["--regalloc", allocator, "--verify", "--eager", "--trace-opt", "--trace-deopt"];
    let [yours, log] = command(&[&["run", PROGRAM], &options[..]].concat())?;
    ensure!(yours == expected, "{PROGRAM} printed\nexpected {expected}yours    {yours}");
    ensure!(!log.contains("gave up"), "a compile failed:\n{log}");
    ensure!(log.contains("bailout in crowded"), "the optimised code of `crowded` never ran:\n{log}");
    Ok(())
}
