//! Checks passes against the reference evaluator.

use std::ops::{AddAssign, Range};

use patas::Pipeline;
use patas::mir::Module;

use crate::passes::Trail;
use crate::{Error, Passes, model, programs};

/// Runs `mir` before and after the passes, on generated inputs, and compares all that it does.
pub fn check_mir<Sort>(passes: impl Passes<Sort>, mir: &str) -> Result<Coverage, Error> {
    Checker::default().module(passes, Module::parse(mir)?)
}

/// Runs the passes on generated programs, and compares each with an interpreter.
pub fn check_programs<Sort>(passes: impl Passes<Sort>) -> Result<Coverage, Error> {
    Checker::default().programs(passes)
}

/// The checks, with a choice of seeds. A seed gives one input for a module, or one program.
///
/// ```
/// let coverage = patas_testing::Checker { seeds: 0..10 }.programs("fold,gvn")?;
/// assert!(coverage.changed > 0 && coverage.returns > 0);
/// # Ok::<(), patas_testing::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Checker {
    /// The default is `0..200`.
    pub seeds: Range<u64>,
}

impl Default for Checker {
    fn default() -> Self {
        Self { seeds: 0..200 }
    }
}

/// How much a check that passed has seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// Runs of optimised code that returned, and were right.
    pub returns: usize,
    /// Runs that took an exit, by themselves or by force, and were right.
    pub exits: usize,
    /// Graphs that the passes changed. If there are none, the check says nothing about the passes.
    pub changed: usize,
}

impl AddAssign for Coverage {
    fn add_assign(&mut self, more: Self) {
        self.returns += more.returns;
        self.exits += more.exits;
        self.changed += more.changed;
    }
}

impl Checker {
    /// Like [`check_mir`], for a module that may have been made with the builder.
    pub fn module<Sort>(&self, passes: impl Passes<Sort>, module: Module) -> Result<Coverage, Error> {
        model::check(&Trail::new(module).then(&passes.into_builder()?.passes)?, self.seeds.clone())
    }

    /// Like [`check_programs`]. Some of the standard passes go first, more for one seed than for another, so
    /// that these passes meet raw MIR, clean MIR and all that lies between.
    pub fn programs<Sort>(&self, passes: impl Passes<Sort>) -> Result<Coverage, Error> {
        let (passes, standard) = (passes.into_builder()?.passes, patas::passes::standard());
        let steps = standard.steps().iter();
        let optional = steps.take_while(|step| !step.passes().iter().any(|pass| pass.is_required));
        let names: Vec<_> = optional.map(ToString::to_string).collect();
        self.each_seed(|seed| {
            let count = (seed % (names.len() as u64 + 1)) as usize;
            programs::check(seed, &standard.clone().only(&names[..count])?, &passes)
        })
    }

    /// Checks each seed's program under a pipeline of its own, with nothing in front. This is for orders of
    /// passes that are drawn from the seed.
    pub fn pipelines(&self, pipeline: impl Fn(u64) -> Pipeline) -> Result<Coverage, Error> {
        self.each_seed(|seed| programs::check(seed, &Pipeline::new(), &pipeline(seed)))
    }

    fn each_seed(&self, check: impl Fn(u64) -> Result<Coverage, Error>) -> Result<Coverage, Error> {
        let mut coverage = Coverage::default();
        for seed in self.seeds.clone() {
            coverage += check(seed)?;
        }
        Ok(coverage)
    }
}
