//! What waits for a promise.

use patas_js_compiler::coroutine::Signal;
use patas_vm::{Arguments, Elements, Environment, Object, Result, Value, Vm};

use super::{Capability, Outcome, as_promise, catch, coerce, resolution};
use crate::builtins::coroutine::Frame;
use crate::value::{UNDEFINED, is_callable};
use crate::{function, jobs};

/// The type of its value says which sort it is, so that only `then` has to allocate one.
#[derive(Clone, Copy)]
pub struct Reaction(pub(super) Value);

impl Reaction {
    /// Resumes a call that awaits.
    pub fn resume(frame: Frame) -> Self {
        Self(frame.value())
    }

    /// Calls a built-in closure that no program can reach. It reads its arguments with [`outcome_given`].
    pub fn continue_in(closure: Object) -> Self {
        Self(closure.into())
    }

    /// Passes the outcome on to a promise that has been resolved with this one.
    pub(super) fn forward(follower: Object) -> Self {
        Self(follower.into())
    }

    /// Calls one of two handlers, and settles `derived` with what comes of that.
    pub(super) fn handlers(vm: &mut Vm, handlers: [Value; 2], derived: Option<Capability>) -> Result<Self> {
        let [on_fulfilled, on_rejected] = handlers.map(|it| if is_callable(it) { it } else { UNDEFINED });
        let derived = derived.map_or(UNDEFINED, Capability::value);
        Ok(Self(Elements::from_values(vm, &[on_fulfilled, on_rejected, derived])?.value()))
    }

    /// Await. If this throws, the reaction never runs.
    #[inline]
    pub fn wait_for(self, vm: &mut Vm, value: Value) -> Result<()> {
        if !value.is_object() {
            self.enqueue(vm, Ok(value));
            return Ok(());
        }
        let promise = coerce(vm, value)?;
        self.subscribe(vm, promise)
    }

    pub(super) fn enqueue(self, vm: &Vm, outcome: Outcome) {
        let [result, is_fulfilled] = pack(outcome);
        let work: jobs::Work =
            |vm, [reaction, result, is_fulfilled]| Self(reaction).run(vm, unpack(result, is_fulfilled));
        jobs::enqueue(vm, work, [self.0, result, is_fulfilled]);
    }

    fn run(self, vm: &mut Vm, outcome: Outcome) -> Result<()> {
        if Environment::from_value(self.0).is_some() {
            let (Ok(result) | Err(result)) = outcome;
            let signal = if outcome.is_ok() { Signal::Next } else { Signal::Throw };
            Frame::from_value(self.0).resume(vm, signal, result).map(drop)
        } else if let Some(handlers) = Elements::from_value(self.0) {
            run_handler(vm, handlers, outcome)
        } else if let Some(follower) = as_promise(self.0) {
            resolution::adopt(vm, follower, outcome);
            Ok(())
        } else {
            function::call(vm, self.0, UNDEFINED, &pack(outcome)).map(drop)
        }
    }
}

fn pack(outcome: Outcome) -> [Value; 2] {
    let (Ok(result) | Err(result)) = outcome;
    [result, Value::bool(outcome.is_ok())]
}

fn unpack(result: Value, is_fulfilled: Value) -> Outcome {
    if is_fulfilled == Value::bool(true) { Ok(result) } else { Err(result) }
}

/// What the closure of [`Reaction::continue_in`] has been waiting for.
pub fn outcome_given(arguments: Arguments) -> Outcome {
    unpack(arguments.get(0), arguments.get(1))
}

/// The job of NewPromiseReactionJob.
fn run_handler(vm: &mut Vm, handlers: Elements, outcome: Outcome) -> Result<()> {
    let [on_fulfilled, on_rejected, derived] =
        [0, 1, 2].map(|index| handlers.get(index).unwrap_or(UNDEFINED));
    let (handler, result) = match outcome {
        Ok(value) => (on_fulfilled, value),
        Err(reason) => (on_rejected, reason),
    };
    let call = |vm: &mut Vm| function::call(vm, handler, UNDEFINED, &[result]);
    match (Capability::from_value(derived), handler != UNDEFINED) {
        (Some(derived), true) => {
            let outcome = catch(vm, call);
            derived.settle(vm, outcome)
        }
        (Some(derived), false) => derived.settle(vm, outcome),
        (None, true) => call(vm).map(drop),
        (None, false) => Ok(()),
    }
}

/// PerformPromiseThen with no promise for the result, so what a handler throws comes out of
/// [`run_jobs`](jobs::run_jobs). A handler that cannot be called is ignored.
pub fn then(vm: &mut Vm, promise: Object, on_fulfilled: Value, on_rejected: Value) -> Result<()> {
    Reaction::handlers(vm, [on_fulfilled, on_rejected], None)?.subscribe(vm, promise)
}
