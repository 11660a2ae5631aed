//! Classes, private members and `super`.

use patas_vm::{Attributes, Inputs, Key, Object, Property, Result, Site, Value, Vm};

use super::{as_list, as_object, key, mode};
use crate::error::type_error;
use crate::object::{self, attribute};
use crate::value::{NULL, describe};
use crate::{builtins, convert, function, globals};

pub(super) fn new_class(vm: &mut Vm, _: &Site, [constructor, parent, _]: Inputs) -> Result<Value> {
    let (constructor, names) = (as_object(constructor), &globals(vm).names);
    let inherited = match parent {
        Value::HOLE => builtins::object::PROTOTYPE.get(vm).into(),
        NULL => NULL,
        _ if function::as_constructor(parent).is_none() => {
            return Err(type_error(
                vm,
                format_args!("a class cannot extend {}, which is not a constructor", describe(parent)),
            ));
        }
        _ => object::get(vm, as_object(parent), names.prototype)?,
    };
    if !inherited.is_object() && inherited != NULL {
        return Err(type_error(
            vm,
            format_args!("the prototype of {} is not an object or null", describe(parent)),
        ));
    }
    if parent.is_object() {
        object::ordinary_set_prototype_of(vm, constructor, parent)
            .expect("a new function takes any prototype");
    }
    let prototype = object::create(vm, inherited);
    // It is going to be a dictionary, so its methods need make no shapes.
    prototype.make_watched(vm);
    object::define(vm, prototype, names.constructor, attribute::NON_ENUMERABLE, constructor.into())?;
    object::define(vm, constructor, names.prototype, attribute::FROZEN, prototype.into())?;
    Ok(prototype.into())
}

/// The object and the key of `super[key]`.
fn super_property(vm: &mut Vm, base: Value, key: Value, verb: &str) -> Result<(Object, Key)> {
    let base =
        Object::from_value(base).ok_or_else(|| object::no_properties(vm, base, verb, &describe(key)))?;
    Ok((base, convert::to_property_key(vm, key)?))
}

pub(super) fn get_super(vm: &mut Vm, _: &Site, [base, key, receiver]: Inputs) -> Result<Value> {
    let (base, key) = super_property(vm, base, key, "read")?;
    object::get_with_receiver(vm, base, key, receiver)
}

pub(super) fn set_super(vm: &mut Vm, site: &Site, [list, value, _]: Inputs) -> Result<Value> {
    let [base, key, receiver] =
        [0, 1, 2].map(|index| as_list(list).get(index).expect("the list has all three"));
    let (base, key) = super_property(vm, base, key, "set")?;
    match object::set_with_receiver(vm, base, key, value, receiver)? {
        Err(refusal) if mode(site).is_strict() => Err(refusal.throw(vm, "set", key)),
        _ => Ok(value),
    }
}

pub(crate) fn private_property(base: Value, name: Value) -> Option<(Object, Property)> {
    let object = Object::from_value(base)?;
    Some((object, object.lookup(Key::from_value(name))?))
}

fn require_private(vm: &mut Vm, site: &Site, base: Value, name: Value) -> Result<(Object, Property)> {
    private_property(base, name)
        .ok_or_else(|| type_error(vm, format_args!("{} has no private member {}", describe(base), key(site))))
}

pub(super) fn get_private(vm: &mut Vm, site: &Site, [base, name, _]: Inputs) -> Result<Value> {
    require_private(vm, site, base, name).map(|(object, property)| object.get(property.slot))
}

pub(super) fn set_private(vm: &mut Vm, site: &Site, [base, name, value]: Inputs) -> Result<Value> {
    let (object, property) = require_private(vm, site, base, name)?;
    object.set(vm, property, value);
    Ok(value)
}

pub(super) fn add_private(vm: &mut Vm, site: &Site, [base, name, value]: Inputs) -> Result<Value> {
    if private_property(base, name).is_some() {
        return Err(type_error(
            vm,
            format_args!("{} already has the private member {}", describe(base), key(site)),
        ));
    }
    as_object(base).add(vm, Key::from_value(name), Attributes::PLAIN, value)?;
    Ok(value)
}

pub(super) fn has_private(vm: &mut Vm, site: &Site, [base, name, _]: Inputs) -> Result<Value> {
    if !base.is_object() {
        return Err(type_error(
            vm,
            format_args!("cannot look for {} in {}, which is not an object", key(site), describe(base)),
        ));
    }
    Ok(Value::bool(private_property(base, name).is_some()))
}
