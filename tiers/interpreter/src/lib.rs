//! The first tier: portable Rust that needs no executable memory.
//!
//! It runs number operations inline, runs the commonest stubs by their [`Pattern`](patas_vm::Pattern) and
//! evaluates the rest, and records the feedback that the other tiers live on. A call to another interpreted
//! function pushes a frame and stays in the same loop. Bailouts end here too.
//!
//! [`Interpreter`] is the tier. `patas::Builder::standard` puts it in an engine.

mod cursor;
mod execute;
mod sites;

use patas_layout::Value;
use patas_vm::{Action, Activation, Function, InterpreterEntry, Result, Resumption, Thrown, Tier, Vm};

use crate::cursor::{Cursor, Saved};

/// The [`Tier`] that an engine has first. It has no state or settings of its own.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interpreter;

impl Tier for Interpreter {
    fn name(&self) -> &'static str {
        "interpreter"
    }

    fn as_interpreter(&self) -> Option<InterpreterEntry> {
        Some(InterpreterEntry { call, resume })
    }
}

fn call(vm: &mut Vm, function: Function) -> Result<Value> {
    let body = function.body().expect("an interpreted function has a body");
    let cursor = Cursor::enter(vm, function, body, vm.top(), None)?;
    let activation = Activation::interpreter();
    vm.activate(&activation, |vm| match execute::execute(vm, &activation, cursor.save()) {
        Err(Thrown) => unwind(vm, &activation),
        result => result,
    })
}

fn resume(vm: &mut Vm, resumption: Resumption) -> Result<Value> {
    let activation = Activation::interpreter();
    vm.activate(&activation, |vm| {
        let cursor = take_over(vm, &activation, resumption);
        cursor
            .and_then(|cursor| execute::execute(vm, &activation, cursor))
            .or_else(|Thrown| unwind(vm, &activation))
    })
}

/// Makes rebuilt frames the innermost, and gives the place to go on from.
fn take_over(
    vm: &mut Vm,
    activation: &Activation,
    Resumption { innermost, action }: Resumption,
) -> Result<Saved> {
    // SAFETY: a resumption's frames are complete, each with its pc.
    let mut cursor = unsafe { Saved::new(innermost) }.load();
    cursor.make_innermost(vm, activation);
    if let Action::Complete(outcome) = action {
        cursor.complete(outcome?);
    }
    Ok(cursor.save())
}

/// An exception is pending. Pops frames until one has a handler and runs on from there, as often as it takes.
#[cold]
fn unwind(vm: &mut Vm, activation: &Activation) -> Result<Value> {
    while let Some(frame) = activation.innermost() {
        // SAFETY: the innermost frame saved its pc before it threw, and its callers did before they called.
        let mut cursor = unsafe { Saved::new(frame) }.load();
        let Some(handler) = cursor.body().handler_at(cursor.pc()).filter(|_| !vm.is_interrupted()) else {
            cursor.leave(vm, activation);
            continue;
        };
        cursor.jump(handler);
        cursor.make_innermost(vm, activation);
        if let Ok(result) = execute::execute(vm, activation, cursor.save()) {
            return Ok(result);
        }
    }
    Err(Thrown)
}
