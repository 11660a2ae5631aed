//! Running rivals in turn, and taking medians.

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::Result;

use crate::engine::Engine;
use crate::process::Finished;

/// One benchmark on one engine.
pub struct Trial {
    pub benchmark: String,
    pub engine: Engine,
    pub script: PathBuf,
}

#[derive(Clone, Copy)]
pub struct Reading {
    pub value: f64,
    pub peak_bytes: f64,
}

pub struct Rounds {
    pub count: usize,
    pub failures: Vec<String>,
}

impl Rounds {
    pub fn new(count: NonZero<usize>) -> Self {
        Self { count: count.get(), failures: Vec::new() }
    }

    /// Each trial's medians. A trial that fails even once is reported, and has none.
    pub fn alternate(
        &mut self,
        trials: &[Trial],
        read: impl Fn(&Finished) -> Result<f64>,
    ) -> Vec<Option<Reading>> {
        let mut readings = vec![Some(Vec::new()); trials.len()];
        for round in 0..self.count {
            for index in (0..trials.len()).map(|turn| (round + turn) % trials.len()) {
                let (trial, Some(so_far)) = (&trials[index], &mut readings[index]) else { continue };
                let outcome = trial.engine.run(&trial.script).and_then(|finished| {
                    Ok(Reading { value: read(&finished)?, peak_bytes: finished.peak_resident_bytes as f64 })
                });
                let label = format!("{} on {}", trial.benchmark, trial.engine.name());
                match outcome {
                    Ok(reading) => {
                        eprintln!("round {}: {label}: {:.2}", round + 1, reading.value);
                        so_far.push(reading);
                    }
                    Err(error) => {
                        eprintln!("round {}: {label} FAILED: {error:#}", round + 1);
                        self.failures.push(label);
                        readings[index] = None;
                    }
                }
            }
        }
        let medians = |all: Vec<Reading>| Reading {
            value: median(all.iter().map(|reading| reading.value).collect()),
            peak_bytes: median(all.iter().map(|reading| reading.peak_bytes).collect()),
        };
        readings.into_iter().map(|all| all.map(medians)).collect()
    }
}

pub fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers[(numbers.len() - 1) / 2].midpoint(numbers[numbers.len() / 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_ignores_outliers() {
        assert_eq!(
            [vec![7.0], vec![900.0, 1.0, 3.0], vec![4.0, 900.0, 1.0, 2.0]].map(median),
            [7.0, 3.0, 3.0]
        );
    }

    #[test]
    fn a_failed_trial_is_recorded_once_and_spares_the_others() {
        let trial = |program: &str| Trial {
            benchmark: program.to_owned(),
            engine: Engine::patas(program.into()),
            script: PathBuf::new(),
        };
        let mut rounds = Rounds::new(NonZero::new(3).unwrap());
        let readings = rounds.alternate(&[trial("false"), trial("true")], |_| Ok(5.0));
        assert_eq!(readings.iter().map(|it| it.map(|it| it.value)).collect::<Vec<_>>(), [None, Some(5.0)]);
        assert_eq!(rounds.failures, ["false on Patas"]);
    }
}
