//! Checks any MIR, by running it before and after the passes in a model of the world.
//!
//! There is no interpreter to go on after an exit, and the two graphs need not exit at the same place, because
//! a pass may move, add or drop a check. So the original is the yardstick. Each of its nodes that could exit
//! shows a *state*: the frames that it would rebuild, the heap, and the calls so far. Then:
//!
//! - if the optimised code returns, the original must too, with the same result, heap and calls;
//! - if it exits, its state must be one that the original passes through.
//!
//! An added or hoisted check exits in an earlier state, which is allowed. A guard that was wrongly dropped lets
//! the code run on into states that the original never reaches, which is not. A failed conversion does not stop
//! the original, which goes on with the [exact number](wide), since a pass may drop one that no use can tell.
//!
//! An input on which the original does something undefined, or does not end soon, is passed over.
//!
//! Few inputs take any one exit, so the optimised code is also run with exits forced.

mod calls;
mod inputs;
mod memory;
mod wide;
mod wishes;
mod world;

use std::ops::Range;

use patas::mir::Module;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use crate::passes::{Trail, code_of};
use crate::{Coverage, Difference, Error};
use inputs::Inputs;
use wishes::Wishes;
use world::{End, Role, Run, World};

const FORCED_EXITS_PER_INPUT: usize = 2;

pub fn check(trail: &Trail, seeds: Range<u64>) -> Result<Coverage, Error> {
    let original = Subject::new(&trail.original, Role::Original);
    let result = Subject::new(trail.result(), Role::Optimised);
    let changed = usize::from(code_of(&trail.original) != code_of(trail.result()));
    let (mut coverage, mut excuse) = (Coverage { changed, ..Coverage::default() }, None);
    for seed in seeds {
        let mut inputs = Inputs::new(seed);
        let expected = original.run(&mut inputs, None);
        if let End::Undefined(why) = expected.end {
            excuse = Some(why);
            continue;
        }
        let test = |optimised: &Subject| {
            let (inputs, coverage) = (inputs.clone(), Coverage::default());
            Judge { original: &original, expected: &expected, inputs, coverage }.try_out(optimised, seed)
        };
        coverage += test(&result).map_err(|difference| {
            trail.blame(seed, difference, |module| test(&Subject::new(module, Role::Optimised)).err())
        })?;
    }
    match excuse {
        Some(why) if coverage.returns + coverage.exits == 0 => Err(Error::NothingChecked(why)),
        _ => Ok(coverage),
    }
}

/// A module to be run.
struct Subject<'a> {
    module: &'a Module,
    wishes: Wishes,
    role: Role,
}

impl<'a> Subject<'a> {
    fn new(module: &'a Module, role: Role) -> Self {
        Self { module, wishes: Wishes::new(module), role }
    }

    /// With `forced`, the run takes that one of the exits that it passes.
    fn run(&self, inputs: &mut Inputs, forced: Option<usize>) -> Run {
        World::new(self, inputs, forced).run()
    }
}

/// Weighs optimised code against a run of the original, on one set of inputs.
struct Judge<'a> {
    original: &'a Subject<'a>,
    expected: &'a Run,
    inputs: Inputs,
    coverage: Coverage,
}

impl Judge<'_> {
    fn try_out(mut self, optimised: &Subject, seed: u64) -> Result<Coverage, Difference> {
        let actual = optimised.run(&mut self.inputs, None);
        self.weigh(&actual, "")?;

        let mut exits: Vec<_> = (0..actual.passed.len()).collect();
        exits.shuffle(&mut SmallRng::seed_from_u64(seed));
        for exit in exits.into_iter().take(FORCED_EXITS_PER_INPUT) {
            let forced = optimised.run(&mut self.inputs, Some(exit));
            self.weigh(&forced, ", when an exit is forced")?;
        }
        Ok(self.coverage)
    }

    /// The original's exits that may have the state of the one that was taken. Most exits stay on the turn of
    /// their loop, so those that are about as far into the run come first.
    fn candidates(&self, actual: &Run) -> Vec<usize> {
        let is_alike = |site: &_| Some(site) == actual.passed.last();
        let alike = |run: &Run| (0..run.passed.len()).filter(|&exit| is_alike(&run.passed[exit])).collect();
        let (taken, offered): (Vec<_>, Vec<_>) = (alike(actual), alike(self.expected));
        let mut ranked: Vec<_> = offered.into_iter().enumerate().collect();
        ranked.sort_by_key(|(rank, _)| rank.abs_diff(taken.len() - 1));
        ranked.into_iter().map(|(_, exit)| exit).collect()
    }

    fn weigh(&mut self, actual: &Run, circumstance: &str) -> Result<(), Difference> {
        let mut closest = self.expected.end.clone();
        let summary = match (&self.expected.end, &actual.end) {
            (End::Returned(expected), End::Returned(state)) if expected == state => {
                self.coverage.returns += 1;
                return Ok(());
            }
            (End::Returned(_), End::Returned(_)) => "returns in a different state",
            (_, End::Returned(_)) => "runs past a check at which the original exits",
            (_, End::Undefined(_)) => "goes wrong where the original does not",
            (_, End::Exited(state)) => {
                for exit in self.candidates(actual) {
                    let candidate = self.original.run(&mut self.inputs, Some(exit)).end;
                    if candidate.likeness(state) > closest.likeness(state) || candidate == actual.end {
                        closest = candidate;
                    }
                    if closest == actual.end {
                        self.coverage.exits += 1;
                        return Ok(());
                    }
                }
                "exits in a state that the original never has"
            }
        };
        Err(Difference {
            summary: format!("{summary}{circumstance}"),
            inputs: self.inputs.to_string(),
            expected: closest.to_string(),
            actual: actual.end.to_string(),
        })
    }
}
