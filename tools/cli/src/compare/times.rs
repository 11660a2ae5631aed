//! Times both sides in turn, so that a machine that changes speed slows them alike.

use std::io;
use std::num::NonZero;
use std::time::{Duration, Instant};

use patas::Builder;

use crate::failure::Failure;
use crate::list::columns;
use crate::programs::Programs;
use crate::stats::Stats;

struct Measured {
    time: Duration,
    stats: Stats,
}

impl Measured {
    fn run(builder: &Builder, programs: &Programs) -> Result<Self, Failure> {
        let mut engine = builder.build(programs.language)?;
        engine.set_output(io::sink());
        let stats = Stats::attach(&mut engine);
        let started = Instant::now();
        programs.run(&mut engine)?;
        Ok(Self { time: started.elapsed(), stats: stats.take() })
    }

    fn stage(&self, name: &str) -> f64 {
        let found = self.stats.stages.iter().find(|(stage, _)| *stage == name);
        found.map_or(0.0, |(_, timings)| milliseconds(timings.total))
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

pub fn table(
    builders: &[Builder; 2],
    programs: &Programs,
    rounds: NonZero<usize>,
) -> Result<String, Failure> {
    let mut runs = [Vec::new(), Vec::new()];
    for round in 0..rounds.get() {
        for side in [round % 2, 1 - round % 2] {
            runs[side].push(Measured::run(&builders[side], programs)?);
        }
    }

    let mut rows = vec![[&format!("Median of {rounds}"), "A", "B", "B/A"].map(str::to_owned).to_vec()];
    let mut add = |name: &str, decimals: usize, read: &dyn Fn(&Measured) -> f64| {
        let [a, b] = runs.each_ref().map(|runs| median(runs.iter().map(read).collect()));
        let ratio = if a > 0.0 { format!("{:.2}", b / a) } else { String::new() };
        rows.push(vec![name.to_owned(), format!("{a:.decimals$}"), format!("{b:.decimals$}"), ratio]);
    };
    add("run time, ms", 2, &|run| milliseconds(run.time));
    add("compile time, ms", 2, &|run| milliseconds(run.stats.compiles.values().map(|it| it.total).sum()));
    let mut stages = Vec::new();
    for &(stage, _) in runs.iter().flatten().flat_map(|run| &run.stats.stages) {
        if !stages.contains(&stage) {
            stages.push(stage);
            add(&format!("  {stage}"), 2, &|run| run.stage(stage));
        }
    }
    add("code, bytes", 0, &|run| run.stats.code_bytes.values().sum::<usize>() as f64);
    add("bailouts", 0, &|run| run.stats.bailouts.values().sum::<u64>() as f64);
    Ok(columns(&rows))
}

/// Of two in the middle, the lower: noise only ever adds time.
fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers[(numbers.len() - 1) / 2]
}
