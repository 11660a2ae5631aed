//! Generated programs give the same results whichever passes run, in whatever order.
//!
//! A pass may move, add or drop a check, so two graphs need not exit at the same place. What must agree is the
//! end result. So the programs are in a toy language with an interpreter of its own: an optimised graph runs
//! under `eval::run`, and if it exits the interpreter goes on from the frames that it rebuilt.

mod build;
mod generate;
mod program;
mod world;

use patas_mir::Module;
use patas_mir::eval::{self, Outcome};
use patas_passes::{Pipeline, Place, standard};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::support;
use program::Program;
use world::World;

const SEEDS: u64 = 400;
const RUNS_PER_PROGRAM: usize = 6;

/// Checks one run, and says whether it finished in compiled code.
fn check(program: &Program, module: &Module, rng: &mut SmallRng, seed: u64) -> bool {
    let mut expected = World::new(program, rng);
    let mut actual = expected.clone();
    let arguments = generate::arguments(rng);
    let Some(result) = expected.call(0, &arguments) else { return false };

    let bits: Vec<_> = arguments.iter().map(|value| value.bits()).collect();
    let outcome = eval::run(&module.graph, &[&[0; 3], &bits[..]].concat(), &mut actual, 100_000);
    let got = match &outcome {
        Outcome::Returned(value) => Some(*value),
        Outcome::Exited { frames, .. } => actual.resume(frames),
        Outcome::Stuck => None,
    };
    assert_eq!(
        got.map(|got| actual.observable(got)),
        Some(expected.observable(result)),
        "seed {seed}, arguments {arguments:?}, {outcome:?}\n{program:#?}\n{module}"
    );
    matches!(outcome, Outcome::Returned(_))
}

fn check_programs(pipeline: impl Fn(&mut SmallRng) -> Pipeline) {
    let mut compiled_runs = 0;
    for seed in 0..SEEDS {
        let rng = &mut SmallRng::seed_from_u64(seed);
        let program = generate::program(rng);
        let mut module = build::module(&program);
        support::run(&pipeline(rng), &mut module);
        compiled_runs += (0..RUNS_PER_PROGRAM).filter(|_| check(&program, &module, rng, seed)).count();
    }
    assert!(compiled_runs > SEEDS as usize, "only {compiled_runs} runs stayed in compiled code");
}

#[test]
fn with_no_passes() {
    check_programs(|_| Pipeline::new());
}

#[test]
fn with_the_standard_passes() {
    check_programs(|_| standard());
}

#[test]
fn with_some_passes_left_out() {
    check_programs(|rng| {
        let kept: Vec<_> =
            standard().passes().map(|pass| pass.name).filter(|_| rng.random_bool(0.7)).collect();
        standard().only(&kept).unwrap()
    });
}

#[test]
fn with_the_passes_shuffled() {
    check_programs(|rng| standard().shuffled(|count| rng.random_range(0..count)));
}

#[test]
fn with_a_standard_start_and_a_random_end() {
    check_programs(|rng| {
        let names: Vec<_> = standard().passes().map(|pass| pass.name).collect();
        let start = standard().only(&names[..rng.random_range(4..names.len() - 2)]).unwrap();
        (0..20).fold(start, |pipeline, _| pipeline.add(names.choose(rng).unwrap(), Place::Last).unwrap())
    });
}
