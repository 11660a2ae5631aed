//! Making objects.

use patas_vm::{Class, Object, Result, Shape, ShapeSpec, Str, Value, Vm};

use super::exotic;
use crate::class::{self, slot};
use crate::globals;

/// The shape that an object of `class` starts with. `prototype` is an object or null.
pub fn root_shape(vm: &mut Vm, class: Class, prototype: Value) -> Shape {
    exotic::note_prototype(vm, prototype);
    Shape::root(vm, class::spec(class, prototype))
}

/// The root shape of a bound function. It gets its `length` and `name` at once, and so is not [lazy](super::lazy).
pub(crate) fn bound_function_shape(vm: &mut Vm, prototype: Value) -> Shape {
    exotic::note_prototype(vm, prototype);
    Shape::root(vm, ShapeSpec { flags: class::flag::BOUND, ..class::spec(class::FUNCTION, prototype) })
}

/// `{}`.
#[inline]
pub fn new(vm: &mut Vm) -> Object {
    Object::new(vm, globals(vm).shapes.object)
}

/// OrdinaryObjectCreate. `prototype` is an object or null.
pub fn create(vm: &mut Vm, prototype: Value) -> Object {
    let shape = root_shape(vm, class::OBJECT, prototype);
    Object::new(vm, shape)
}

/// StringCreate. `shape` is a root shape of [`class::STRING`].
pub(crate) fn wrap_string(vm: &mut Vm, shape: Shape, string: Str) -> Result<Object> {
    let wrapper = Object::new(vm, shape);
    wrapper.set_reserved(vm, slot::PRIMITIVE, string.into());
    wrapper.make_sparse(vm)?;
    Ok(wrapper)
}
