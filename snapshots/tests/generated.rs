//! Generated programs give the same results whichever passes run, in whatever order.

use patas::passes::{Level, Pipeline, Place, standard};
use patas_testing::{Checker, Error};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

/// Each test has programs of its own.
const SEEDS_PER_TEST: u64 = 300;

fn check(test: u64, pipeline: impl Fn(&mut SmallRng) -> Pipeline) -> Result<(), Error> {
    let checker = Checker { seeds: test * SEEDS_PER_TEST..(test + 1) * SEEDS_PER_TEST };
    let coverage = checker.pipelines(|seed| pipeline(&mut SmallRng::seed_from_u64(!seed)))?;
    assert!(coverage.returns.min(coverage.exits) > SEEDS_PER_TEST as usize, "{coverage:?}");
    Ok(())
}

fn names() -> Vec<&'static str> {
    standard().passes().filter(|pass| pass.level() == Level::Mir).map(|pass| pass.name).collect()
}

#[test]
fn with_no_passes() -> Result<(), Error> {
    check(0, |_| Pipeline::new())
}

#[test]
fn with_the_standard_passes() -> Result<(), Error> {
    check(1, |_| standard())
}

#[test]
fn with_some_passes_left_out() -> Result<(), Error> {
    check(2, |rng| {
        let kept: Vec<_> = names().into_iter().filter(|_| rng.random_bool(0.7)).collect();
        standard().only(&kept).unwrap()
    })
}

#[test]
fn with_the_passes_shuffled() -> Result<(), Error> {
    check(3, |rng| standard().shuffled(|count| rng.random_range(0..count)))
}

#[test]
fn with_a_standard_start_and_a_random_end() -> Result<(), Error> {
    check(4, |rng| {
        let names = names();
        let start = standard().only(&names[..rng.random_range(4..names.len() - 2)]).unwrap();
        (0..20).fold(start, |pipeline, _| {
            let longer = pipeline.clone().add(names.choose(rng).unwrap(), Place::Last).unwrap();
            if longer.check().is_ok() { longer } else { pipeline }
        })
    })
}

/// Few loops are worth peeling, but it must be right for all.
#[test]
fn with_every_loop_peeled_twice() -> Result<(), Error> {
    check(5, |_| {
        let twice = standard().add("peel", Place::after("licm")).unwrap();
        twice.set("peel.small_size", "200").unwrap()
    })
}

#[test]
fn with_algebra_outside_loops_too() -> Result<(), Error> {
    check(5, |_| standard().set("egg.loops_only", "false").unwrap())
}

/// Otherwise the tests above would say nothing about it.
#[test]
fn the_programs_give_every_pass_something_to_do() -> Result<(), Error> {
    let mut idle = Vec::new();
    for pass in standard().known().into_iter().filter(|pass| pass.level() == Level::Mir) {
        let fires = |seed| Checker { seeds: seed..seed + 1 }.programs(pass.name).map(|it| it.changed > 0);
        let mut firings = (0..SEEDS_PER_TEST).map(fires).filter(|fired| !matches!(fired, Ok(false)));
        if firings.next().transpose()?.is_none() {
            idle.push(pass.name);
        }
    }
    assert_eq!(idle, [""; 0]);
    Ok(())
}
