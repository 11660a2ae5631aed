//! What each pass buys, which is how much longer programs take without it, and what it costs to run.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::comparison::geometric_mean;
use super::rounds::{Rounds, Trial, median};
use super::table::{self, figure};
use crate::engine::Engine;
use crate::{octane, passes};

pub fn run(patas: &Engine, rounds: &mut Rounds) -> Result<()> {
    let octane = octane::PROGRAMS.iter().map(|&name| Ok((name.to_owned(), octane::timing_script(name)?)));
    let octane: Vec<_> = octane.collect::<Result<_>>()?;
    let programs = [octane.clone(), passes::small_programs(&["js"])?].concat();

    // The first row is a control: it shows how far noise alone moves a figure.
    let mut variants = vec![("nothing".to_owned(), String::new())];
    variants.extend(
        passes::optional(patas)?.into_iter().map(|pass| (pass.clone(), format!("--without-pass {pass}"))),
    );
    variants.push(("every pass".to_owned(), "--passes=".to_owned()));
    variants.push(("ion".to_owned(), "--regalloc fastalloc".to_owned()));

    let mut slowdowns = vec![Vec::new(); variants.len()];
    for (name, script) in &programs {
        let trial = |flags: &str| Trial {
            benchmark: format!("{name} {flags}"),
            engine: patas.with_flags(flags),
            script: script.clone(),
        };
        let trials: Vec<_> =
            [trial("")].into_iter().chain(variants.iter().map(|(_, flags)| trial(flags))).collect();
        let readings = rounds.alternate(&trials, |finished| Ok(finished.time.as_secs_f64() * 1e3));
        for (column, reading) in slowdowns.iter_mut().zip(&readings[1..]) {
            column.push(reading.zip(readings[0]).map(|(without, with)| without.value / with.value));
        }
    }

    let costs = stage_milliseconds(patas, &octane, rounds.count)?;
    let total: f64 = costs.values().sum();
    let heading = ["Without", "Octane", "Small programs", "Most slowed", "Cost, ms", "Share"];
    let mut rows = vec![heading.map(str::to_owned).to_vec()];
    for ((name, _), slowdowns) in variants.iter().zip(slowdowns) {
        let (large, small) = slowdowns.split_at(octane.len());
        let named = programs.iter().zip(&slowdowns).filter_map(|((name, _), &ratio)| Some((name, ratio?)));
        let worst = named.max_by(|a, b| a.1.total_cmp(&b.1));
        let cost = costs.get(name).copied();
        rows.push(vec![
            name.clone(),
            figure(geometric_mean(large.iter().copied()), 2),
            figure(geometric_mean(small.iter().copied()), 2),
            worst.map_or("-".to_owned(), |(name, ratio)| {
                format!("{} {ratio:.2}", name.trim_end_matches(".js"))
            }),
            figure(cost, 1),
            cost.map_or("-".to_owned(), |cost| format!("{:.1}%", 100.0 * cost / total)),
        ]);
    }
    let title = format!(
        "Time without a stage, as a multiple of the time with it. Optimising Octane takes {total:.0} ms."
    );
    table::print(&title, &rows);
    Ok(())
}

/// For each stage, the sum over the programs of its median time.
fn stage_milliseconds(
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
