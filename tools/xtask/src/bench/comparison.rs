//! The same scripts on every engine: what each measured, how Patas compares, and the memory that it took.

use std::iter::once;
use std::path::PathBuf;

use anyhow::Result;

use super::rounds::{Reading, Rounds, Trial};
use super::table::{self, figure};
use crate::engine::Engine;
use crate::process::Finished;

pub const MEGABYTE: f64 = 1e6;

#[derive(Clone, Copy)]
pub enum Measure {
    /// The script prints a score.
    Score,
    /// The script prints the seconds that its work took.
    WorkTime,
    /// From the start of the process to its end.
    ProcessTime,
}

impl Measure {
    fn read(self, finished: &Finished) -> Result<f64> {
        match self {
            Self::Score | Self::WorkTime => finished.result(),
            Self::ProcessTime => Ok(finished.time.as_secs_f64() * 1e3),
        }
    }

    fn speedup(self, ours: f64, theirs: f64) -> f64 {
        match self {
            Self::Score => ours / theirs,
            Self::WorkTime | Self::ProcessTime => theirs / ours,
        }
    }

    fn unit_and_decimals(self) -> (&'static str, usize) {
        match self {
            Self::Score => ("Score", 0),
            Self::WorkTime => ("Seconds", 3),
            Self::ProcessTime => ("Milliseconds", 1),
        }
    }
}

pub struct Comparison<'a> {
    measure: Measure,
    /// Patas first.
    engines: &'a [Engine],
    /// A benchmark's name, and its reading on each engine.
    pub rows: Vec<(&'a str, Vec<Option<Reading>>)>,
}

impl<'a> Comparison<'a> {
    pub fn measure(
        measure: Measure,
        scripts: &[(&'a str, PathBuf)],
        engines: &'a [Engine],
        rounds: &mut Rounds,
    ) -> Self {
        let rows = scripts.iter().map(|&(name, ref script)| {
            let trial = |engine| Trial { benchmark: name.to_owned(), engine, script: script.clone() };
            let trials: Vec<_> = engines.iter().cloned().map(trial).collect();
            (name, rounds.alternate(&trials, |finished| measure.read(finished)))
        });
        Self { measure, engines, rows: rows.collect() }
    }

    pub fn print(&self) {
        let (unit, decimals) = self.measure.unit_and_decimals();
        let names = || once("").chain(self.engines.iter().map(Engine::name)).map(str::to_owned);

        let mut speeds = vec![names().chain(names().skip(2).map(|peer| format!("× {peer}"))).collect()];
        for (name, values) in self.figures(|reading| reading.value) {
            let speedups = values[1..].iter().map(|&peer| Some(self.measure.speedup(values[0]?, peer?)));
            let cells = values.iter().map(|&value| figure(value, decimals));
            speeds.push(once(name).chain(cells).chain(speedups.map(|ratio| figure(ratio, 2))).collect());
        }
        table::print(&format!("{unit}, and Patas's speed as a multiple of each peer's"), &speeds);

        let mut peaks = vec![names().collect()];
        for (name, values) in self.figures(|reading| reading.peak_bytes / MEGABYTE) {
            peaks.push(once(name).chain(values.into_iter().map(|peak| figure(peak, 1))).collect());
        }
        table::print("Peak resident memory in MB", &peaks);
    }

    /// One figure of every reading, with a last row of means if there are several benchmarks.
    fn figures(&self, pick: impl Fn(Reading) -> f64) -> Vec<(String, Vec<Option<f64>>)> {
        let mut rows: Vec<(_, Vec<_>)> = (self.rows.iter())
            .map(|(name, readings)| (name.to_string(), readings.iter().map(|it| it.map(&pick)).collect()))
            .collect();
        if rows.len() > 1 {
            let mean = |engine: usize| geometric_mean(rows.iter().map(|(_, values)| values[engine]));
            rows.push(("geometric mean".to_owned(), (0..self.engines.len()).map(mean).collect()));
        }
        rows
    }
}

/// There is none if a number is missing, since leaving out a failure would flatter the engine.
pub fn geometric_mean(numbers: impl ExactSizeIterator<Item = Option<f64>>) -> Option<f64> {
    let count = numbers.len() as f64;
    let logarithms: f64 = numbers.map(|number| number.map(f64::ln)).sum::<Option<_>>()?;
    Some((logarithms / count).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mean_is_geometric_and_needs_every_number() {
        assert!((geometric_mean([Some(2.0), Some(32.0)].into_iter()).unwrap() - 8.0).abs() < 1e-9);
        assert_eq!(geometric_mean([Some(2.0), None].into_iter()), None);
    }

    #[test]
    fn above_one_always_means_that_patas_is_faster() {
        assert_eq!([Measure::Score.speedup(6.0, 3.0), Measure::WorkTime.speedup(3.0, 6.0)], [2.0, 2.0]);
    }
}
