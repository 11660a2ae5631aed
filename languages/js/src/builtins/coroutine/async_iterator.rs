//! What async iterators inherit, and how one is made of an iterator that is not async.

use patas_js_compiler::coroutine::Signal;
use patas_vm::{Arguments, Object, Result, Value, Vm};

use crate::builtins::promise::{self, Reaction, catch, outcome_given};
use crate::builtins::support::this_object;
use crate::error::type_error;
use crate::function::{self, get_method};
use crate::iterator::{self, Iter, require_object};
use crate::library::{Builtin, builtin, record};
use crate::symbol::WellKnown;
use crate::value::{UNDEFINED, describe, is_nullish};
use crate::{class, globals, object};

pub static PROTOTYPE: Builtin = Builtin::object(&[
    builtin("", 0, |_, it| Ok(it.receiver())).at(WellKnown::AsyncIterator),
    builtin("", 0, dispose).at(WellKnown::AsyncDispose),
]);

static FROM_SYNC: Builtin = Builtin::object(&[
    builtin("next", 0, |vm, it| pass_on(vm, it, Signal::Next)),
    builtin("return", 0, |vm, it| pass_on(vm, it, Signal::Return)),
    builtin("throw", 0, |vm, it| pass_on(vm, it, Signal::Throw)),
])
.inheriting(Some(&PROTOTYPE))
.for_instances(class::ASYNC_FROM_SYNC_ITERATOR);

/// The slots of an Async-from-Sync iterator.
const ITERATOR: u8 = 0;
const NEXT: u8 = 1;

/// It closes over a promise, which it settles without the value that it has waited for.
static DISPOSED: Builtin = Builtin::function(builtin("", 2, |vm, it| {
    let [promise] = record::captured(it);
    promise::settle(vm, record::object(promise), outcome_given(it).and(Ok(UNDEFINED)));
    Ok(UNDEFINED)
}));

/// It closes over the promise for a result, its `done`, and the iterator to close if its value is rejected.
static UNWRAP: Builtin = Builtin::function(builtin("", 2, |vm, it| {
    let ([promise, done, open], outcome) = (record::captured(it), outcome_given(it));
    if let (Err(_), Some(open)) = (outcome, Object::from_value(open)) {
        _ = catch(vm, |vm| iterator::close(vm, open));
    }
    let outcome = outcome.map(|value| iterator::result(vm, value, done == Value::bool(true)).into());
    promise::settle(vm, record::object(promise), outcome);
    Ok(UNDEFINED)
}));

/// GetIterator for `for await`, without the look at `next`.
pub fn of(vm: &mut Vm, iterable: Value) -> Result<Object> {
    let found = if is_nullish(iterable) { None } else { find(vm, iterable)? };
    found.ok_or_else(|| type_error(vm, format_args!("{} is not async iterable", describe(iterable))))
}

/// `None` if it has neither method.
pub(super) fn find(vm: &mut Vm, iterable: Value) -> Result<Option<Object>> {
    if let Some(method) = get_method(vm, iterable, WellKnown::AsyncIterator.key(vm))? {
        let iterator = function::call(vm, method, iterable, &[])?;
        return require_object(vm, iterator).map(Some);
    }
    let Some(method) = get_method(vm, iterable, WellKnown::Iterator.key(vm))? else { return Ok(None) };
    let (inner, outer) = (Iter::from_method(vm, iterable, method)?, FROM_SYNC.create(vm));
    outer.set_reserved(vm, ITERATOR, inner.object.into());
    outer.set_reserved(vm, NEXT, inner.next);
    Ok(Some(outer))
}

/// Calls the iterator's `return` if it has one, and gives what is to be awaited.
pub(super) fn call_return(vm: &mut Vm, iterator: Value) -> Result<Option<Value>> {
    let method = get_method(vm, iterator, globals(vm).names.return_)?;
    method.map(|method| function::call(vm, method, iterator, &[])).transpose()
}

fn dispose(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    Ok(promise::begin(vm, |vm, promise| {
        let Some(result) = call_return(vm, arguments.receiver())? else {
            promise::resolve(vm, promise, UNDEFINED);
            return Ok(());
        };
        Reaction::continue_in(DISPOSED.close_over(vm, [promise.into()])).wait_for(vm, result)
    }))
}

/// The three methods of an Async-from-Sync iterator.
fn pass_on(vm: &mut Vm, arguments: Arguments, signal: Signal) -> Result<Value> {
    let outer = this_object(vm, arguments, class::ASYNC_FROM_SYNC_ITERATOR)?;
    let (inner, names) = (record::object(outer.reserved(ITERATOR)), &globals(vm).names);
    Ok(promise::begin(vm, |vm, promise| {
        let method = match signal {
            Signal::Next => Some(outer.reserved(NEXT)),
            Signal::Return => get_method(vm, inner.into(), names.return_)?,
            Signal::Throw => get_method(vm, inner.into(), names.throw)?,
        };
        match method {
            Some(method) => {
                let result = function::call_with(vm, method, inner.into(), arguments.iter().take(1))?;
                unwrap_later(vm, promise, result, (signal != Signal::Return).then_some(inner))
            }
            None if signal == Signal::Return => {
                let result = iterator::result(vm, arguments.get(0), true);
                promise::resolve(vm, promise, result.into());
                Ok(())
            }
            None => {
                iterator::close(vm, inner)?;
                Err(type_error(vm, "the iterator of yield* has no throw method"))
            }
        }
    }))
}

/// AsyncFromSyncIteratorContinuation. `source` is closed if the value is rejected, unless it is done.
fn unwrap_later(vm: &mut Vm, promise: Object, result: Value, source: Option<Object>) -> Result<()> {
    let (result, names) = (require_object(vm, result)?, &globals(vm).names);
    let done = object::get(vm, result, names.done).map(|done| vm.is_truthy(done))?;
    let (value, open) = (object::get(vm, result, names.value)?, source.filter(|_| !done));
    let rest =
        UNWRAP.close_over(vm, [promise.into(), Value::bool(done), open.map_or(UNDEFINED, Value::from)]);
    Reaction::continue_in(rest)
        .wait_for(vm, value)
        .map_err(|thrown| open.map_or(thrown, |open| iterator::close_after_throw(vm, open)))
}
