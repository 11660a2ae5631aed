//! Arguments objects.
//!
//! One that aliases nothing is an ordinary object with dense elements. A mapped one keeps the arguments in
//! a list of its own, and reads the first few from the function's environment instead. It has a real element
//! only once a program defines one, and while the list still has that index the element only gives the
//! attributes.

use patas_js_compiler::Mode;
use patas_vm::{Attributes, Elements, Environment, Object, Result, Shape, Slot, Value, Vm};

use super::{Accessor, OwnProperty};
use crate::class::slot::{ARGUMENTS_ENVIRONMENT, ARGUMENTS_LIST, ARGUMENTS_MAPPED};
use crate::{builtins, globals};

/// CreateUnmappedArgumentsObject, whose `callee` throws if it is strict.
pub(crate) fn new(vm: &mut Vm, arguments: Elements, callee: Value, mode: Mode) -> Result<Object> {
    let (shape, callee) = unmapped(vm, callee, mode)?;
    with_shape(vm, shape, arguments, callee)
}

/// The shape of an unmapped arguments object, and what it stores as its `callee`.
pub(crate) fn unmapped(vm: &mut Vm, callee: Value, mode: Mode) -> Result<(Shape, Value)> {
    let globals = globals(vm);
    Ok(match mode {
        Mode::Sloppy => (globals.shapes.sloppy_arguments, callee),
        Mode::Strict => {
            let thrower = builtins::function::THROWER.get(vm).into();
            (globals.shapes.strict_arguments, Accessor::new(vm, thrower, thrower)?.value())
        }
    })
}

/// An arguments object with a copy of `arguments` as its elements.
fn with_shape(vm: &mut Vm, shape: Shape, arguments: Elements, callee: Value) -> Result<Object> {
    let elements = arguments.slice(vm, 0..arguments.len())?;
    let object = Object::with_elements(vm, shape, elements);
    let first = u32::from(shape.spec().reserved);
    object.set_slot(vm, Slot::Inline(first), Value::int32(arguments.len() as i32));
    object.set_slot(vm, Slot::Inline(first + 1), callee);
    let values = builtins::array::iterator::VALUES.get(vm);
    object.set_slot(vm, Slot::Inline(first + 2), values.into());
    Ok(object)
}

/// CreateMappedArgumentsObject.
pub(crate) fn new_mapped(
    vm: &mut Vm,
    arguments: Elements,
    callee: Value,
    environment: Value,
    parameter_count: u32,
) -> Result<Object> {
    let mapped = parameter_count.min(arguments.len());
    if mapped == 0 {
        return new(vm, arguments, callee, Mode::Sloppy);
    }
    let object = with_shape(vm, globals(vm).shapes.mapped_arguments, arguments, callee)?;
    object.set_reserved(vm, ARGUMENTS_ENVIRONMENT, environment);
    object.set_reserved(vm, ARGUMENTS_MAPPED, Value::int32(mapped as i32));
    object.set_reserved(vm, ARGUMENTS_LIST, object.elements().into());
    object.set_elements(vm, vm.empty_elements());
    object.make_sparse(vm)?;
    Ok(object)
}

fn list(object: Object) -> Elements {
    Elements::from_value(object.reserved(ARGUMENTS_LIST)).expect("mapped arguments have a list")
}

/// The environment whose variable `index` the argument aliases, if it does.
fn alias(object: Object, index: u32) -> Option<Environment> {
    let mapped = object.reserved(ARGUMENTS_MAPPED).as_int32()? as u32;
    Environment::from_value(object.reserved(ARGUMENTS_ENVIRONMENT)).filter(|_| index < mapped)
}

/// The value of an argument that is still in the list.
pub(crate) fn listed(object: Object, index: u32) -> Option<Value> {
    let value = list(object).get(index)?;
    Some(alias(object, index).map_or(value, |environment| environment.get(index)))
}

pub(super) fn listed_indices(object: Object) -> impl Iterator<Item = u32> {
    (0..list(object).len()).filter(move |&index| list(object).get(index).is_some())
}

pub(super) fn property(object: Object, index: u32) -> Option<OwnProperty> {
    let attributes = object.element(index).map_or(Attributes::PLAIN, |(_, attributes)| attributes);
    listed(object, index).map(|value| OwnProperty { value, attributes })
}

pub(super) fn write(vm: &Vm, object: Object, index: u32, value: Value) {
    match alias(object, index) {
        Some(environment) => environment.set(vm, index, value),
        None => list(object).set(vm, index, value),
    }
}

pub(super) fn unlist(vm: &Vm, object: Object, index: u32) {
    list(object).set(vm, index, Value::HOLE);
}

/// Does what defining a listed argument does, besides storing the element.
pub(super) fn redefine(vm: &Vm, object: Object, index: u32, property: OwnProperty) {
    if property.accessor().is_none() {
        write(vm, object, index, property.value);
    }
    if !property.is_writable() {
        unlist(vm, object, index);
    }
}
