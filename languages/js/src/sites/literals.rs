//! Object, array and regular expression literals.

use patas_js_compiler::Site as Js;
use patas_vm::{Attributes, Closure, Inputs, Object, Result, Shape, ShapeSpec, Site, Str, Value, Vm};

use super::{as_list, as_object, as_string, key, kind};
use crate::object::{self, Descriptor, array, attribute};
use crate::value::NULL;
use crate::{builtins, class, convert, globals};

/// The most properties that a literal keeps inline.
const MAX_CAPACITY: u32 = 64;

/// The first shape of a literal's objects, which have room for just its properties unless it has none.
pub(crate) fn first_shape(vm: &mut Vm, site: &Site) -> Shape {
    let globals = globals(vm);
    match site.data.min(MAX_CAPACITY) as u8 {
        0 => globals.shapes.object,
        capacity => Shape::root(vm, ShapeSpec::new(class::OBJECT, globals.prototypes.object, capacity)),
    }
}

pub(super) fn new_object(vm: &mut Vm, site: &Site, _: Inputs) -> Result<Value> {
    let shape = first_shape(vm, site);
    Ok(Object::new(vm, shape).into())
}

pub(super) fn define_property(vm: &mut Vm, site: &Site, [object, value, _]: Inputs) -> Result<Value> {
    as_object(object).define(vm, key(site), Attributes::PLAIN, value)?;
    Ok(value)
}

pub(super) fn define_element(vm: &mut Vm, _: &Site, [object, key, value]: Inputs) -> Result<Value> {
    let key = convert::to_property_key(vm, key)?;
    object::define(vm, as_object(object), key, Attributes::PLAIN, value)?;
    Ok(value)
}

pub(super) fn define_accessor(vm: &mut Vm, site: &Site, [object, key, function]: Inputs) -> Result<Value> {
    let (get, set) =
        if kind(site) == Js::DefineGetter { (Some(function), None) } else { (None, Some(function)) };
    let descriptor =
        Descriptor { get, set, enumerable: Some(true), configurable: Some(true), ..Descriptor::default() };
    let key = convert::to_property_key(vm, key)?;
    object::define_or_throw(vm, as_object(object), key, descriptor)?;
    Ok(function)
}

pub(super) fn set_prototype(vm: &mut Vm, _: &Site, [object, prototype, _]: Inputs) -> Result<Value> {
    if prototype.is_object() || prototype == NULL {
        object::set_prototype_of(vm, as_object(object), prototype);
    }
    Ok(object)
}

pub(super) fn set_function_name(vm: &mut Vm, _: &Site, [function, key, _]: Inputs) -> Result<Value> {
    let closure = Closure::from_value(function).expect("the compiler passes a closure here");
    let prefix = Str::from_text(vm, &closure.function().declaration.name)?;
    let name = convert::to_string(vm, key).and_then(|key| prefix.concat(vm, key))?;
    let attributes = attribute::READ_ONLY.with(attribute::NON_ENUMERABLE);
    object::define(vm, closure.object(), globals(vm).names.name, attributes, name.into())?;
    Ok(function)
}

pub(super) fn new_array(vm: &mut Vm, _: &Site, [list, ..]: Inputs) -> Result<Value> {
    Ok(array::new(vm, as_list(list)).into())
}

pub(super) fn append_element(vm: &mut Vm, _: &Site, [array, value, _]: Inputs) -> Result<Value> {
    as_object(array).push_element(vm, value)?;
    Ok(array)
}

pub(super) fn new_regexp(vm: &mut Vm, site: &Site, [flags, ..]: Inputs) -> Result<Value> {
    builtins::new_regexp(vm, as_string(site.key), as_string(flags))
}
