//! The register allocators that can be chosen.
//!
//! Any allocator takes its problem and gives its answer in regalloc2's terms, so regalloc2's checker can prove
//! each answer right, whoever found it.

use regalloc2::{Algorithm, MachineEnv, Output, RegAllocError, RegallocOptions};

use crate::Problem;

/// Gives each virtual register of a function a physical register or a spill slot.
///
/// Read the [`Problem`] through [`regalloc2::Function`]. `patas::Builder::allocator` adds one to an engine, and has
/// an example.
pub trait Allocator: Send + Sync {
    /// What `--regalloc` calls it, and the name of its stage in timings.
    fn name(&self) -> &'static str;

    /// One line on how it works.
    fn description(&self) -> &'static str;

    /// Finds a place for each operand, and the moves between them. No move may go from slot to slot: the machine
    /// has a scratch register of each class for that. With `verify`, it may check its input and itself.
    fn allocate(&self, problem: &Problem, machine: &MachineEnv, verify: bool) -> Result<Output, String>;
}

/// regalloc2's backtracking allocator.
#[derive(Clone, Copy, Debug)]
pub struct Ion;

/// regalloc2's single-pass allocator.
#[derive(Clone, Copy, Debug)]
pub struct Fastalloc;

impl Allocator for Ion {
    fn name(&self) -> &'static str {
        "ion"
    }

    fn description(&self) -> &'static str {
        "Splits and evicts live ranges until the best of them have registers"
    }

    fn allocate(&self, problem: &Problem, machine: &MachineEnv, verify: bool) -> Result<Output, String> {
        run(Algorithm::Ion, problem, machine, verify).map_err(|error| error.to_string())
    }
}

impl Allocator for Fastalloc {
    fn name(&self) -> &'static str {
        "fastalloc"
    }

    fn description(&self) -> &'static str {
        "Goes backward once, and keeps values in the frame between blocks"
    }

    fn allocate(&self, problem: &Problem, machine: &MachineEnv, verify: bool) -> Result<Output, String> {
        match run(Algorithm::Fastalloc, problem, machine, verify) {
            // It has given its registers to values that could have been anywhere.
            Err(RegAllocError::TooManyLiveRegs) => {
                run(Algorithm::Fastalloc, &problem.with_exits_reading_the_frame(), machine, verify)
            }
            answer => answer,
        }
        .map_err(|error| error.to_string())
    }
}

fn run(
    algorithm: Algorithm,
    problem: &Problem,
    machine: &MachineEnv,
    verify: bool,
) -> Result<Output, RegAllocError> {
    let options = RegallocOptions { algorithm, validate_ssa: verify, ..RegallocOptions::default() };
    regalloc2::run(problem, machine, &options)
}
