//! Reading, writing, deleting and testing for properties.

use patas_js_compiler::Mode;
use patas_vm::{Inputs, Key, Object, Result, Site, Value, Vm};

use super::{key, mode};
use crate::convert;
use crate::error::type_error;
use crate::object::{self, cached};
use crate::value::{describe, is_nullish};

pub(super) fn get_property(vm: &mut Vm, site: &Site, [base, ..]: Inputs) -> Result<Value> {
    get(vm, base, key(site))
}

pub(super) fn get_element(vm: &mut Vm, _: &Site, [base, key, _]: Inputs) -> Result<Value> {
    let key = key_for(vm, base, key, "read")?;
    get(vm, base, key)
}

pub(super) fn set_property(vm: &mut Vm, site: &Site, [base, value, _]: Inputs) -> Result<Value> {
    set(vm, base, key(site), value, mode(site))
}

pub(super) fn set_element(vm: &mut Vm, site: &Site, [base, key, value]: Inputs) -> Result<Value> {
    let key = key_for(vm, base, key, "set")?;
    set(vm, base, key, value, mode(site))
}

fn get(vm: &mut Vm, base: Value, key: Key) -> Result<Value> {
    let quick = Object::from_value(base).and_then(|object| cached::get(vm, object, key));
    quick.map_or_else(|| object::get_of_value(vm, base, key), Ok)
}

/// PutValue.
pub(crate) fn set(vm: &mut Vm, base: Value, key: Key, value: Value, mode: Mode) -> Result<Value> {
    if let Some(object) = Object::from_value(base)
        && cached::set(vm, object, key, value)?
    {
        return Ok(value);
    }
    match object::set_of_value(vm, base, key, value)? {
        Err(refusal) if mode.is_strict() => Err(refusal.throw(vm, "set", key)),
        _ => Ok(value),
    }
}

/// Converts the key of `base[key]`, unless `base` has no properties.
fn key_for(vm: &mut Vm, base: Value, key: Value, verb: &str) -> Result<Key> {
    if is_nullish(base) {
        return Err(object::no_properties(vm, base, verb, &describe(key)));
    }
    convert::to_property_key(vm, key)
}

pub(super) fn to_property_key(vm: &mut Vm, _: &Site, [base, key, _]: Inputs) -> Result<Value> {
    let key = key_for(vm, base, key, "read")?;
    Ok(key.as_index().map_or(key.value(), |index| Value::number(index.into())))
}

pub(super) fn delete(vm: &mut Vm, site: &Site, [base, key, _]: Inputs) -> Result<Value> {
    let (key, object) = (key_for(vm, base, key, "delete")?, convert::to_object(vm, base)?);
    match object::delete(vm, object, key)? {
        Err(refusal) if mode(site).is_strict() => Err(refusal.throw(vm, "delete", key)),
        verdict => Ok(Value::bool(verdict.is_ok())),
    }
}

pub(super) fn has(vm: &mut Vm, _: &Site, [key, base, _]: Inputs) -> Result<Value> {
    let Some(object) = Object::from_value(base) else {
        let (key, base) = (describe(key), describe(base));
        return Err(type_error(vm, format_args!("cannot look for {key} in {base}, which is not an object")));
    };
    let key = convert::to_property_key(vm, key)?;
    object::has_property(vm, object, key).map(Value::bool)
}
