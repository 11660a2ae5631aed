//! `Iterator`, and the methods that every built-in iterator inherits.

mod combine;
mod consume;
pub mod helper;
mod transform;
mod wrapper;
mod zip;

use patas_vm::{Arguments, Draft, Key, Object, Result, Value, Vm};

use super::support::{require_new, require_object, text};
use crate::error::type_error;
use crate::function::{self, get_method};
use crate::globals;
use crate::iterator::{self, Iter};
use crate::library::{Builtin, Table, accessor, builtin, link};
use crate::object::{self, Refusal};
use crate::symbol::WellKnown;
use crate::value::UNDEFINED;

pub const GLOBALS: Table = &[link("Iterator", &CONSTRUCTOR)];

static CONSTRUCTOR: Builtin =
    Builtin::constructor(builtin("Iterator", 0, construct), Some(&PROTOTYPE), FUNCTIONS);

pub static PROTOTYPE: Builtin = Builtin::object(METHODS);

const FUNCTIONS: Table = &[
    builtin("concat", 0, combine::concat),
    builtin("from", 1, wrapper::from),
    builtin("zip", 1, zip::zip),
    builtin("zipKeyed", 1, zip::zip_keyed),
];

const METHODS: Table = &[
    accessor(
        "constructor",
        |vm, _| Ok(CONSTRUCTOR.get(vm).into()),
        |vm, it| shadow(vm, it, globals(vm).names.constructor),
    ),
    builtin("chunks", 1, transform::chunks),
    builtin("drop", 1, transform::drop),
    builtin("every", 1, consume::every),
    builtin("filter", 1, transform::filter),
    builtin("find", 1, consume::find),
    builtin("flatMap", 1, combine::flat_map),
    builtin("forEach", 1, consume::for_each),
    builtin("includes", 1, consume::includes),
    builtin("map", 1, transform::map),
    builtin("reduce", 1, consume::reduce),
    builtin("some", 1, consume::some),
    builtin("take", 1, transform::take),
    builtin("toArray", 0, consume::to_array),
    builtin("windows", 1, transform::windows),
    builtin("", 0, dispose).at(WellKnown::Dispose),
    builtin("", 0, |_, it| Ok(it.receiver()))
        .at(WellKnown::Iterator)
        .with_intrinsic(|_, _| Some(Draft::write(1, |w| w.input(0)))),
    accessor("", |vm, _| text(vm, "Iterator"), |vm, it| shadow(vm, it, WellKnown::ToStringTag.key(vm)))
        .at(WellKnown::ToStringTag),
];

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let new_target = require_new(vm, arguments)?;
    if new_target == arguments.callee() {
        return Err(type_error(vm, "Iterator is abstract: only a class that extends it can be constructed"));
    }
    PROTOTYPE.create_for(vm, new_target).map(Value::from)
}

/// SetterThatIgnoresPrototypeProperties.
fn shadow(vm: &mut Vm, arguments: Arguments, key: Key) -> Result<Value> {
    let target = require_object(vm, arguments.receiver())?;
    if PROTOTYPE.is(vm, target) {
        return Err(Refusal::ReadOnly.throw(vm, "set", key));
    }
    let is_own = object::get_own_property(vm, target, key)?.is_some();
    let store = if is_own { object::set } else { object::create_data_property };
    store(vm, target, key, arguments.get(0)).map(|()| UNDEFINED)
}

fn dispose(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    if let Some(method) = get_method(vm, arguments.receiver(), globals(vm).names.return_)? {
        function::call(vm, method, arguments.receiver(), &[])?;
    }
    Ok(UNDEFINED)
}

/// How each method begins. It checks its arguments before it reads `next`, and closes the receiver if they are wrong.
fn open<T>(vm: &mut Vm, arguments: Arguments, check: impl FnOnce(&mut Vm) -> Result<T>) -> Result<(Iter, T)> {
    let object = require_object(vm, arguments.receiver())?;
    let checked = check(vm).map_err(|_| iterator::close_after_throw(vm, object))?;
    Ok((Iter::direct(vm, object)?, checked))
}

fn open_with_callback(vm: &mut Vm, arguments: Arguments) -> Result<(Iter, Value)> {
    open(vm, arguments, |vm| function::require_callable(vm, arguments.get(0)))
}

/// GetIteratorFlattenable, once the caller has refused what primitives it must.
fn flattenable(vm: &mut Vm, source: Value) -> Result<Iter> {
    match get_method(vm, source, WellKnown::Iterator.key(vm))? {
        Some(method) => Iter::from_method(vm, source, method),
        None => iterator::require_object(vm, source).and_then(|object| Iter::direct(vm, object)),
    }
}

/// GetIteratorFlattenable, which refuses every primitive.
fn flattenable_object(vm: &mut Vm, source: Value) -> Result<Iter> {
    require_object(vm, source).and_then(|source| flattenable(vm, source.into()))
}

/// IteratorCloseAll, last first. After the first exception, which `outcome` may be, any other is dropped.
fn close_all(
    vm: &mut Vm,
    iterators: impl DoubleEndedIterator<Item = Object>,
    outcome: Result<()>,
) -> Result<()> {
    let mut outcome = outcome;
    for object in iterators.rev() {
        outcome = match outcome {
            Ok(()) => iterator::close(vm, object),
            Err(_) => Err(iterator::close_after_throw(vm, object)),
        };
    }
    outcome
}
