//! The internal methods that follow a chain of prototypes. None recurses, so a chain may be of any length.

use patas_vm::{Attributes, Key, Lookup, Object, Result, Str, Thrown, Value, Vm};

use super::overrides::{self, Overrides};
use super::{Descriptor, Exotic, OwnProperty, Refusal, Verdict, cached, exotic, get_own_property, own};
use crate::class::{self, flag::IMMUTABLE_PROTOTYPE};
use crate::error::type_error;
use crate::library::Builtin;
use crate::value::{UNDEFINED, Unpacked, describe, describe_key, unpack};
use crate::{builtins, globals};

/// The nearest object of a chain that has a key, or that answers for it.
enum Nearest {
    Holder(Object, OwnProperty),
    Overriding(Object, &'static dyn Overrides),
    None,
}

#[inline]
fn find(vm: &mut Vm, object: Object, key: Key) -> Result<Nearest> {
    for link in object.chain() {
        if let Some(Exotic::Overridden(methods)) = Exotic::of(vm, link, key) {
            return Ok(Nearest::Overriding(link, methods));
        }
        if let Some(property) = get_own_property(vm, link, key)? {
            return Ok(Nearest::Holder(link, property));
        }
    }
    Ok(Nearest::None)
}

/// What [`get`] would give, unless that would take guest code.
#[inline]
pub fn peek(vm: &mut Vm, object: Object, key: Key) -> Result<Option<Value>> {
    if let Some(value) = cached::get(vm, object, key) {
        return Ok(Some(value));
    }
    Ok(match find(vm, object, key)? {
        Nearest::Holder(_, property) => property.accessor().is_none().then_some(property.value),
        Nearest::Overriding(..) => None,
        Nearest::None => Some(UNDEFINED),
    })
}

/// The property of the first object in the chain that has `key` as its own. It asks each link, even a proxy.
pub(crate) fn nearest_property(vm: &mut Vm, mut link: Object, key: Key) -> Result<Option<OwnProperty>> {
    loop {
        if let Some(property) = get_own_property(vm, link, key)? {
            return Ok(Some(property));
        }
        let Some(next) = Object::from_value(get_prototype_of(vm, link)?) else { return Ok(None) };
        link = next;
    }
}

/// `[[HasProperty]]`.
pub fn has_property(vm: &mut Vm, object: Object, key: Key) -> Result<bool> {
    if key.as_index().is_some_and(|index| object.elements().get(index).is_some()) {
        return Ok(true);
    }
    if let Some(lookup) = cached::lookup(vm, object, key) {
        return Ok(lookup != Lookup::Absent);
    }
    match find(vm, object, key)? {
        Nearest::Overriding(link, methods) => methods.has_property(vm, link, key),
        nearest => Ok(matches!(nearest, Nearest::Holder(..))),
    }
}

/// Get: `object[key]`, which may run a getter. It is undefined if no object in the chain has the key.
#[inline]
pub fn get(vm: &mut Vm, object: Object, key: Key) -> Result<Value> {
    cached::get(vm, object, key).map_or_else(|| get_with_receiver(vm, object, key, object.into()), Ok)
}

/// `[[Get]]`.
pub fn get_with_receiver(vm: &mut Vm, object: Object, key: Key, receiver: Value) -> Result<Value> {
    if let Some(lookup) = vm.cached_lookup(object, key) {
        return cached::property_of(object, lookup).map_or(Ok(UNDEFINED), |it| it.read(vm, receiver));
    }
    match find(vm, object, key)? {
        Nearest::Holder(_, property) => property.read(vm, receiver),
        Nearest::Overriding(link, methods) => methods.get(vm, link, key, receiver),
        Nearest::None => Ok(UNDEFINED),
    }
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
    let plain = OwnProperty { value, attributes: Attributes::PLAIN };
    match find(vm, object, key)? {
        Nearest::Overriding(link, methods) => methods.set(vm, link, key, value, receiver),
        Nearest::Holder(_, property) if !property.is_writable() => {
            Ok(match property.accessor().map(|accessor| accessor.setter()) {
                None => Err(Refusal::ReadOnly),
                Some(UNDEFINED) => Err(Refusal::NoSetter),
                Some(setter) => Ok(_ = vm.call(setter, receiver, UNDEFINED, &[value])?),
            })
        }
        _ if receiver != object.into() => set_on_receiver(vm, receiver, key, value),
        Nearest::Holder(holder, _) if holder == object => own::overwrite(vm, object, key, value),
        _ => own::add(vm, object, key, plain),
    }
}

/// The end of OrdinarySet, once the chain has allowed an assignment.
pub(crate) fn set_on_receiver(vm: &mut Vm, receiver: Value, key: Key, value: Value) -> Result<Verdict> {
    let Some(target) = Object::from_value(receiver) else { return Ok(Err(Refusal::Primitive)) };
    let descriptor = match get_own_property(vm, target, key)? {
        Some(property) if property.is_writable() => {
            Descriptor { value: Some(value), ..Descriptor::default() }
        }
        Some(_) => return Ok(Err(Refusal::ReadOnly)),
        None => Descriptor::data(value, Attributes::PLAIN),
    };
    own::define_own_property(vm, target, key, descriptor)
}

/// Where a primitive finds its methods. `None` for undefined, null and objects.
pub(crate) fn prototype_of_primitive(value: Value) -> Option<&'static Builtin> {
    match unpack(value) {
        Unpacked::String(_) => Some(&builtins::string::PROTOTYPE),
        Unpacked::Number(_) => Some(&builtins::number::PROTOTYPE),
        Unpacked::Boolean(_) => Some(&builtins::boolean::PROTOTYPE),
        Unpacked::Symbol(_) => Some(&builtins::symbol::PROTOTYPE),
        Unpacked::BigInt(_) => Some(&builtins::bigint::PROTOTYPE),
        Unpacked::Undefined | Unpacked::Null | Unpacked::Object(_) => None,
    }
}

/// Where the search for a property of any value starts.
#[inline]
fn start_of_chain(vm: &mut Vm, base: Value, verb: &str, key: Key) -> Result<Object> {
    let start = Object::from_value(base).or_else(|| Some(prototype_of_primitive(base)?.get(vm)));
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
    if let Some(object) = Object::from_value(base) {
        return get(vm, object, key);
    }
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
pub fn get_prototype_of(vm: &mut Vm, object: Object) -> Result<Value> {
    overrides::of(object.class()).map_or(Ok(object.shape().prototype()), |it| it.get_prototype_of(vm, object))
}

/// `[[SetPrototypeOf]]`, to an object or null.
pub fn set_prototype_of(vm: &mut Vm, object: Object, prototype: Value) -> Result<Verdict> {
    match overrides::of(object.class()) {
        Some(methods) => methods.set_prototype_of(vm, object, prototype),
        None => Ok(ordinary_set_prototype_of(vm, object, prototype)),
    }
}

/// OrdinarySetPrototypeOf. Its search for a cycle ends at a proxy, as a chain of shapes does.
pub(crate) fn ordinary_set_prototype_of(vm: &mut Vm, object: Object, prototype: Value) -> Verdict {
    // Only an object that is a prototype already can be further up the chain.
    let closes_cycle = |start: Object| {
        start == object || (object.shape().is_prototype() && start.chain().any(|it| it == object))
    };
    match object.shape() {
        shape if shape.prototype() == prototype => return Ok(()),
        shape if shape.flags().intersects(IMMUTABLE_PROTOTYPE) => return Err(Refusal::FixedPrototype),
        shape if !shape.is_extensible() => return Err(Refusal::NotExtensible),
        _ if Object::from_value(prototype).is_some_and(closes_cycle) => return Err(Refusal::Cycle),
        _ => {}
    }
    exotic::note_prototype(vm, prototype);
    object.set_prototype(vm, prototype);
    Ok(())
}

/// Whether `prototype` is in the chain above `object`, unless it would take a proxy to say.
#[inline]
pub(crate) fn plainly_inherits_from(object: Object, prototype: Object) -> Option<bool> {
    let mut link = object;
    while let Some(next) = link.prototype() {
        if next == prototype {
            return Some(true);
        }
        link = next;
    }
    (link.class() != class::PROXY).then_some(false)
}

/// Whether `prototype` is in the chain above `object`.
pub fn inherits_from(vm: &mut Vm, mut object: Object, prototype: Object) -> Result<bool> {
    if let Some(answer) = plainly_inherits_from(object, prototype) {
        return Ok(answer);
    }
    while let Some(next) = Object::from_value(get_prototype_of(vm, object)?) {
        if next == prototype {
            return Ok(true);
        }
        vm.check_stack()?;
        object = next;
    }
    Ok(false)
}
