//! The time of each stage of optimising, as `--stats` gives it.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::rounds::median;
use crate::engine::Engine;

/// For each stage, the sum over the programs of its median time.
pub fn stage_milliseconds(
    patas: &Engine,
    programs: &[(String, PathBuf)],
    rounds: usize,
) -> Result<HashMap<String, f64>> {
    let mut sums = HashMap::new();
    for (_, script) in programs {
        let mut times: HashMap<String, Vec<f64>> = HashMap::new();
        for _ in 0..rounds {
            for (stage, time) in read_stages(&patas.with_flags("--stats").run(script)?.output)? {
                times.entry(stage).or_default().push(time);
            }
        }
        times.into_iter().for_each(|(stage, times)| *sums.entry(stage).or_default() += median(times));
    }
    Ok(sums)
}

fn read_stages(stats: &str) -> Result<Vec<(String, f64)>> {
    let read = |line: &str| {
        let (stage, rest) = line.trim().split_once(": ")?;
        let time = rest.split_once(" in ")?.1.split_once(',')?.0;
        let units = [("ns", 1e-6), ("µs", 1e-3), ("ms", 1.0), ("s", 1e3)];
        let (number, scale) =
            units.iter().find_map(|(unit, scale)| Some((time.strip_suffix(unit)?, scale)))?;
        Some((stage.to_owned(), number.parse::<f64>().ok()? * scale))
    };
    let (_, section) = stats.split_once("Stages of optimising\n").context("nothing was optimised")?;
    let lines = section.lines().take_while(|line| line.starts_with(' '));
    lines.map(|line| read(line).with_context(|| format!("cannot read `{line}`"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stage_times_are_read_in_any_unit() {
        let stats = "Stages of optimising\n  gvn: 2 in 500.00µs, the longest 1ms\n  ion: 9 in 1.50s, the longest 1s\nBailouts: 0";
        assert_eq!(read_stages(stats).unwrap(), [("gvn".to_owned(), 0.5), ("ion".to_owned(), 1500.0)]);
    }
}
