//! Feedback that says anything may happen, so that the code built from it has no guess to get wrong.
//!
//! Each site runs its inline cache, each call is of an unknown callee, and each number operation has its path
//! for any numbers and its site for the rest. Only an exception or an interrupt leaves such code.

use std::sync::Arc;

use patas_bytecode::{Arithmetic, Instruction};
use patas_jit::feedback::{CallProfile, Feedback, Profile, Target};
use patas_layout::{Integers, Kinds};
use patas_vm::NumbersSeen;

/// Replaces all that `feedback` has seen of its function.
pub(crate) fn generalise(feedback: &mut Feedback) {
    feedback.callbacks.clear();
    feedback.guesses.pass_failures = 0;
    let profile = feedback.profiles[feedback.function].as_mut().and_then(Arc::get_mut);
    let Profile { bytecode, sites, calls, parameters, .. } = profile.expect("a fresh copy is not shared");

    parameters.fill(Kinds::ANY);
    for call in calls.values_mut() {
        *call = CallProfile { target: Target::Many, intrinsics: Vec::new(), results: Kinds::ANY };
    }
    for site in sites.values_mut() {
        site.stubs.clear();
        (site.is_reached, site.results, site.numbers) = (true, Kinds::ANY, NumbersSeen::DOUBLES);
    }
    for instruction in bytecode.instructions.values() {
        if let Instruction::Arithmetic { op, site, .. } = *instruction {
            sites[site].numbers = all_that_it_can_see(op, feedback.conventions.integers);
        }
    }
}

fn all_that_it_can_see(op: Arithmetic, integers: Integers) -> NumbersSeen {
    let can_overflow = !op.is_bitwise() || op == Arithmetic::ShiftRightUnsigned;
    let operands = match integers {
        Integers::FormOfDouble => NumbersSeen::DOUBLES,
        Integers::OwnType if op.is_bitwise() => NumbersSeen::INTEGERS,
        Integers::OwnType => NumbersSeen::INTEGERS | NumbersSeen::DOUBLES | NumbersSeen::MIXED,
    };
    if can_overflow { operands | NumbersSeen::OVERFLOW } else { operands }
}
