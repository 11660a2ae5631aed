//! Property descriptors as the objects that programs give and get.

use patas_vm::{Key, Object, Result, Value, Vm};

use super::support::{given, require_object};
use crate::error::type_error;
use crate::function::require_callable;
use crate::globals;
use crate::object::{self, Descriptor};
use crate::value::UNDEFINED;

/// ToPropertyDescriptor.
pub fn from_object(vm: &mut Vm, value: Value) -> Result<Descriptor> {
    let (source, names) = (require_object(vm, value)?, &globals(vm).names);
    let field = |vm: &mut Vm, key: Key| {
        object::has_property(vm, source, key)?.then(|| object::get(vm, source, key)).transpose()
    };
    let flag = |vm: &mut Vm, key| Ok(field(vm, key)?.map(|value| vm.is_truthy(value)));
    let function = |vm: &mut Vm, key| {
        let value = field(vm, key)?;
        value.and_then(given).map(|function| require_callable(vm, function)).transpose()?;
        Ok(value)
    };
    let descriptor = Descriptor {
        enumerable: flag(vm, names.enumerable)?,
        configurable: flag(vm, names.configurable)?,
        value: field(vm, names.value)?,
        writable: flag(vm, names.writable)?,
        get: function(vm, names.get)?,
        set: function(vm, names.set)?,
    };
    if descriptor.is_accessor() && descriptor.is_data() {
        return Err(type_error(
            vm,
            "a property with a getter or a setter cannot have a value or be writable",
        ));
    }
    Ok(descriptor)
}

/// FromPropertyDescriptor.
pub fn to_object(vm: &mut Vm, descriptor: Descriptor) -> Result<Object> {
    let (result, names) = (object::new(vm), &globals(vm).names);
    let fields = [
        (names.value, descriptor.value),
        (names.writable, descriptor.writable.map(Value::bool)),
        (names.get, descriptor.get),
        (names.set, descriptor.set),
        (names.enumerable, descriptor.enumerable.map(Value::bool)),
        (names.configurable, descriptor.configurable.map(Value::bool)),
    ];
    for (key, value) in fields {
        if let Some(value) = value {
            object::create_data_property(vm, result, key, value)?;
        }
    }
    Ok(result)
}

/// The descriptor of an own property as an object, or undefined.
pub fn of_own_property(vm: &mut Vm, holder: Object, key: Key) -> Result<Value> {
    let Some(property) = object::get_own_property(vm, holder, key)? else { return Ok(UNDEFINED) };
    to_object(vm, property.into()).map(Value::from)
}
