//! Checks passes on generated programs.
//!
//! A pass may move, add or drop a check, so two graphs need not exit at the same place. What must agree is the
//! end result. So the programs are in a toy language with an interpreter of its own: an optimised graph runs
//! under the evaluator, and if it exits the interpreter goes on from the frames that it rebuilt. Few runs take
//! any one exit, so each is repeated with an exit forced.

mod build;
mod code;
mod expressions;
mod generate;
mod interpreter;
mod program;
mod world;

use patas::Pipeline;
use patas::mir::Module;
use patas::mir::eval::{self, Outcome};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::passes::{Trail, code_of};
use crate::{Coverage, Difference, Error};
use world::World;

const RUNS_PER_PROGRAM: usize = 8;
const MAX_BLOCKS: usize = 100_000;

/// Checks one seed's program after the passes of `start`, and then those of `subject`.
pub fn check(seed: u64, start: &Pipeline, subject: &Pipeline) -> Result<Coverage, Error> {
    let mut rng = SmallRng::seed_from_u64(seed);
    let program = generate::program(&mut rng);
    let trail = Trail::new(build::module(&program)).then(start)?;
    let before = code_of(trail.result());
    let trail = trail.then(subject)?;

    let mut coverage =
        Coverage { changed: usize::from(before != code_of(trail.result())), ..Coverage::default() };
    for _ in 0..RUNS_PER_PROGRAM {
        let (world, luck) = (World::new(&program, &mut rng), rng.random());
        let test = |module: &Module| check_run(module, &world, luck);
        coverage +=
            test(trail.result()).map_err(|difference| trail.blame(seed, difference, |it| test(it).err()))?;
    }
    Ok(coverage)
}

/// `luck` picks the exit to force.
fn check_run(module: &Module, start: &World, luck: u32) -> Result<Coverage, Difference> {
    let mut coverage = Coverage::default();
    let mut interpreted = start.clone();
    let Some(result) = interpreted.call(0, &start.arguments) else { return Ok(coverage) };
    let expected = interpreted.finish(result);

    let mut run = |forced: Option<usize>| {
        let mut world = start.clone();
        world.forced = forced;
        let outcome = eval::run(&module.graph, &start.entry_parameters(), &mut world, MAX_BLOCKS);
        let (result, how) = match &outcome {
            Outcome::Returned(value) => (Some(*value), "returns".to_owned()),
            Outcome::Exited { reason, frames } => {
                let why = if forced.is_some() { "by force".to_owned() } else { format!("because {reason}") };
                (world.resume(frames), format!("exits at {}{} {why}", frames[0].function, frames[0].pc))
            }
            Outcome::Stuck => (None, "gets stuck".to_owned()),
        };
        let (exits, actual) =
            (world.exits_passed, result.map_or("no end\n".to_owned(), |it| world.finish(it)));
        if actual != expected {
            let summary = format!("{how}, and the program does not end as it does in the interpreter");
            return Err(Difference {
                summary,
                inputs: format!("{start}\n{}", start.program),
                expected: expected.clone(),
                actual,
            });
        }
        match outcome {
            Outcome::Returned(_) => coverage.returns += 1,
            _ => coverage.exits += 1,
        }
        Ok(exits)
    };
    if let Some(exit) = (luck as usize).checked_rem(run(None)?) {
        run(Some(exit))?;
    }
    Ok(coverage)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The two checks judge in different ways, so each is a test of the other.
    #[test]
    fn the_model_finds_no_fault_with_programs_that_the_standard_passes_get_right() -> Result<(), Error> {
        let mut coverage = Coverage::default();
        for seed in 0..100 {
            let module = build::module(&generate::program(&mut SmallRng::seed_from_u64(seed)));
            match crate::model::check(&Trail::new(module).then(&patas::passes::standard())?, 0..12) {
                Err(Error::NothingChecked(_)) => {}
                result => coverage += result?,
            }
        }
        assert!(coverage.returns > 50 && coverage.exits > 500, "{coverage:?}");
        Ok(())
    }
}
