//! The internal methods that follow a chain of prototypes. None recurses, so a chain may be of any length.

use patas_vm::{Attributes, Key, Lookup, Object, Result, Str, Thrown, Value, Vm};

use super::{OwnProperty, Refusal, Verdict, cached, exotic, get_own_property, is_extensible, own};
use crate::class::flag::IMMUTABLE_PROTOTYPE;
use crate::error::type_error;
use crate::globals;
use crate::value::{UNDEFINED, Unpacked, describe, describe_key, unpack};

/// The nearest object of the chain that has `key`, and its property.
#[inline]
fn find(vm: &mut Vm, object: Object, key: Key) -> Result<Option<(Object, OwnProperty)>> {
    for link in object.chain() {
        if let Some(property) = get_own_property(vm, link, key)? {
            return Ok(Some((link, property)));
        }
    }
    Ok(None)
}

/// `[[HasProperty]]`.
pub fn has_property(vm: &mut Vm, object: Object, key: Key) -> Result<bool> {
    if key.as_index().is_some_and(|index| object.elements().get(index).is_some()) {
        return Ok(true);
    }
    match cached::lookup(vm, object, key) {
        Some(lookup) => Ok(lookup != Lookup::Absent),
        None => Ok(find(vm, object, key)?.is_some()),
    }
}

/// Get: `object[key]`, which may run a getter. It is undefined if no object in the chain has the key.
#[inline]
pub fn get(vm: &mut Vm, object: Object, key: Key) -> Result<Value> {
    cached::get(vm, object, key).map_or_else(|| get_with_receiver(vm, object, key, object.into()), Ok)
}

/// `[[Get]]`.
pub fn get_with_receiver(vm: &mut Vm, object: Object, key: Key, receiver: Value) -> Result<Value> {
    find(vm, object, key)?.map_or(Ok(UNDEFINED), |(_, property)| property.read(vm, receiver))
}

/// Set, which throws if the object refuses.
pub fn set(vm: &mut Vm, object: Object, key: Key, value: Value) -> Result<()> {
    set_with_receiver(vm, object, key, value, object.into())?.map_err(|refusal| refusal.throw(vm, "set", key))
}

/// `[[Set]]`.
pub fn set_with_receiver(
    vm: &mut Vm,
    object: Object,
    key: Key,
    value: Value,
    receiver: Value,
) -> Result<Verdict> {
    let found = find(vm, object, key)?;
    if let Some((_, property)) = found.filter(|(_, property)| !property.is_writable()) {
        return Ok(match property.accessor().map(|accessor| accessor.setter()) {
            None => Err(Refusal::ReadOnly),
            Some(UNDEFINED) => Err(Refusal::NoSetter),
            Some(setter) => Ok(_ = vm.call(setter, receiver, UNDEFINED, &[value])?),
        });
    }
    let Some(target) = Object::from_value(receiver) else { return Ok(Err(Refusal::Primitive)) };
    let existing = match found {
        _ if target != object => get_own_property(vm, target, key)?,
        Some((holder, property)) if holder == object => Some(property),
        _ => None,
    };
    match existing {
        Some(property) if property.is_writable() => own::overwrite(vm, target, key, value),
        Some(_) => Ok(Err(Refusal::ReadOnly)),
        None => own::add(vm, target, key, OwnProperty { value, attributes: Attributes::PLAIN }),
    }
}

/// Where a primitive finds its methods in the current realm. `None` for undefined, null and objects.
pub(crate) fn prototype_of_primitive(vm: &Vm, value: Value) -> Option<Object> {
    let prototypes = &globals(vm).prototypes;
    match unpack(value) {
        Unpacked::String(_) => Some(prototypes.string),
        Unpacked::Number(_) => Some(prototypes.number),
        Unpacked::Boolean(_) => Some(prototypes.boolean),
        Unpacked::Undefined | Unpacked::Null | Unpacked::Object(_) => None,
    }
}

/// Where the search for a property of any value starts.
#[inline]
fn start_of_chain(vm: &mut Vm, base: Value, verb: &str, key: Key) -> Result<Object> {
    let start = Object::from_value(base).or_else(|| prototype_of_primitive(vm, base));
    start.ok_or_else(|| no_properties(vm, base, verb, &describe_key(key)))
}

/// Throws the TypeError for using a property of undefined or null.
#[cold]
pub(crate) fn no_properties(vm: &mut Vm, base: Value, verb: &str, key: &str) -> Thrown {
    type_error(vm, format_args!("cannot {verb} property {key} of {}", describe(base)))
}

fn string_with(vm: &Vm, base: Value, key: Key) -> Option<Str> {
    Str::from_value(base).filter(|&string| exotic::is_of_string(&globals(vm).names, string, key))
}

/// GetV: `base[key]` for any value. A primitive is not wrapped.
#[inline]
pub fn get_of_value(vm: &mut Vm, base: Value, key: Key) -> Result<Value> {
    if let Some(string) = string_with(vm, base, key) {
        return Ok(exotic::string_property(vm, string, key)?.value);
    }
    let start = start_of_chain(vm, base, "read", key)?;
    get_with_receiver(vm, start, key, base)
}

/// `base[key] = value` for any value.
#[inline]
pub fn set_of_value(vm: &mut Vm, base: Value, key: Key, value: Value) -> Result<Verdict> {
    if string_with(vm, base, key).is_some() {
        return Ok(Err(Refusal::ReadOnly));
    }
    let start = start_of_chain(vm, base, "set", key)?;
    set_with_receiver(vm, start, key, value, base)
}

/// `[[GetPrototypeOf]]`: an object or null.
#[inline]
pub fn get_prototype_of(object: Object) -> Value {
    object.shape().prototype()
}

/// `[[SetPrototypeOf]]`, to an object or null. It is false if the object is not extensible, is
/// `Object.prototype`, or would inherit from itself.
pub fn set_prototype_of(vm: &mut Vm, object: Object, prototype: Value) -> bool {
    if get_prototype_of(object) == prototype {
        return true;
    }
    // Only an object that is a prototype already can be further up the chain.
    let closes_cycle =
        |start: Object| start == object || (object.shape().is_prototype() && inherits_from(start, object));
    let is_fixed = !is_extensible(object) || object.shape().flags().intersects(IMMUTABLE_PROTOTYPE);
    if is_fixed || Object::from_value(prototype).is_some_and(closes_cycle) {
        return false;
    }
    exotic::note_prototype(vm, prototype);
    object.set_prototype(vm, prototype);
    true
}

/// Whether `prototype` is in the chain above `object`.
#[inline]
pub fn inherits_from(object: Object, prototype: Object) -> bool {
    object.chain().skip(1).any(|link| link == prototype)
}
