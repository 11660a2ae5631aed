//! Resolving a promise, which may mean following another.

use patas_vm::{Arguments, Object, Result, Value, Vm};

use super::{CONSTRUCTOR, Outcome, Reaction, THEN, as_promise, catch, derive, status};
use crate::error::type_error;
use crate::function::{self, species_constructor};
use crate::library::{Builtin, builtin, record};
use crate::value::{UNDEFINED, is_callable};
use crate::{globals, jobs, object};

/// A pair of these shares one variable: the promise, until either is called.
static RESOLVE: Builtin = Builtin::function(builtin("", 1, |vm, it| use_function(vm, it, Ok(it.get(0)))));
static REJECT: Builtin = Builtin::function(builtin("", 1, |vm, it| use_function(vm, it, Err(it.get(0)))));

/// Fulfils `promise` with `value`, or has it follow `value` if that has a `then`, whose getter may run guest code. Only
/// the first call of this or [`reject`] counts.
pub fn resolve(vm: &mut Vm, promise: Object, value: Value) {
    settle(vm, promise, Ok(value));
}

/// Only the first call of this or [`resolve`] counts.
pub fn reject(vm: &mut Vm, promise: Object, reason: Value) {
    settle(vm, promise, Err(reason));
}

/// [`resolve`] or [`reject`].
pub fn settle(vm: &mut Vm, promise: Object, outcome: Outcome) {
    if status::claim(vm, promise) {
        adopt(vm, promise, outcome);
    }
}

/// What a resolving function does when it is the first of its pair to be called.
pub(super) fn adopt(vm: &mut Vm, promise: Object, outcome: Outcome) {
    let Some(resolution) = outcome.ok().and_then(Object::from_value) else {
        return status::finish(vm, promise, outcome);
    };
    let then = catch(vm, |vm| match resolution == promise {
        true => Err(type_error(vm, "a promise cannot be resolved with itself")),
        false => object::get(vm, resolution, globals(vm).names.then),
    });
    match then {
        Ok(then) if is_callable(then) => jobs::enqueue(vm, follow, [promise.into(), resolution.into(), then]),
        _ => status::finish(vm, promise, then.and(outcome)),
    }
}

/// The job of NewPromiseResolveThenableJob.
fn follow(vm: &mut Vm, [promise, thenable, then]: [Value; 3]) -> Result<()> {
    let promise = record::object(promise);
    let Some(leader) = as_promise(thenable).filter(|_| THEN.is(vm, then)) else {
        return lend_functions(vm, promise, |vm, functions| function::call(vm, then, thenable, &functions));
    };
    match catch(vm, |vm| species_constructor(vm, leader, &CONSTRUCTOR)) {
        Ok(species) if CONSTRUCTOR.is(vm, species) => Reaction::forward(promise).subscribe(vm, leader),
        Ok(species) => lend_functions(vm, promise, |vm, functions| derive(vm, leader, species, functions)),
        Err(exception) => {
            status::finish(vm, promise, Err(exception));
            Ok(())
        }
    }
}

/// CreateResolvingFunctions.
pub(super) fn functions(vm: &mut Vm, promise: Object) -> [Value; 2] {
    let shared = record::new(vm, [promise.into()]);
    [&RESOLVE, &REJECT].map(|function| function.with_environment(vm, shared).into())
}

/// Gives `borrower` new resolving functions, and calls the second with what it throws.
pub(super) fn lend_functions(
    vm: &mut Vm,
    promise: Object,
    borrower: impl FnOnce(&mut Vm, [Value; 2]) -> Result<Value>,
) -> Result<()> {
    let [resolve, reject] = functions(vm, promise);
    catch(vm, |vm| borrower(vm, [resolve, reject]))
        .or_else(|exception| function::call(vm, reject, UNDEFINED, &[exception]))
        .map(drop)
}

fn use_function(vm: &mut Vm, arguments: Arguments, outcome: Outcome) -> Result<Value> {
    let shared = arguments.closure().environment();
    if let Some(promise) = Object::from_value(shared.get(0)) {
        shared.set(vm, 0, UNDEFINED);
        status::claim(vm, promise);
        adopt(vm, promise, outcome);
    }
    Ok(UNDEFINED)
}
