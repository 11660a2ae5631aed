//! Short cuts through the runtime's megamorphic cache, for names that are plain data properties or absent.
//! Each declines every other case.

use patas_vm::{Attributes, Key, Lookup, Object, Result, Str, Value, Vm};

use super::attribute::{ACCESSOR, READ_ONLY};
use super::{OwnProperty, is_ordinary, lazy};
use crate::value::UNDEFINED;

/// What the cache holds for a string. It holds no index, so a hit needs no test for one.
#[inline(always)]
pub(crate) fn hit(vm: &Vm, object: Object, name: Str) -> Option<Lookup> {
    vm.cached_lookup(object, name.known_key()?)
}

/// Where a name is in the chain. It never collects.
#[inline]
pub(crate) fn lookup(vm: &mut Vm, object: Object, key: Key) -> Option<Lookup> {
    vm.cached_lookup(object, key).or_else(|| search(vm, object, key))
}

#[inline(never)]
fn search(vm: &mut Vm, object: Object, key: Key) -> Option<Lookup> {
    key.as_index().is_none().then(|| vm.cache_lookup(object, key, is_ordinary(vm, key)))?
}

/// `[[Get]]`, which also takes a dense element. It never collects.
#[inline]
pub(crate) fn get(vm: &mut Vm, object: Object, key: Key) -> Option<Value> {
    // Joining the two paths at a `Lookup` would send each hit through memory.
    match vm.cached_lookup(object, key) {
        Some(lookup) => value_of(object, lookup),
        None => search_and_get(vm, object, key),
    }
}

#[inline(never)]
fn search_and_get(vm: &mut Vm, object: Object, key: Key) -> Option<Value> {
    match key.as_index() {
        Some(index) => object.elements().get(index),
        None => value_of(object, search(vm, object, key)?),
    }
}

/// What a lookup on `object` has found, unless that is an accessor.
#[inline(always)]
pub(crate) fn value_of(object: Object, lookup: Lookup) -> Option<Value> {
    let Some(property) = property_of(object, lookup) else { return Some(UNDEFINED) };
    (!property.attributes.intersects(ACCESSOR)).then_some(property.value)
}

/// What a lookup on `object` has found, if anything.
#[inline(always)]
pub(super) fn property_of(object: Object, lookup: Lookup) -> Option<OwnProperty> {
    let (holder, property) = match lookup {
        Lookup::Own(property) => (object, property),
        Lookup::Inherited(holder, property) => (holder, property),
        Lookup::Absent => return None,
    };
    Some(OwnProperty { value: holder.get(property.slot), attributes: property.attributes })
}

/// `[[Set]]`. It says whether it has done the job.
#[inline]
pub(crate) fn set(vm: &mut Vm, object: Object, key: Key, value: Value) -> Result<bool> {
    match lookup(vm, object, key) {
        None => return Ok(false),
        Some(Lookup::Own(property) | Lookup::Inherited(_, property))
            if property.attributes.intersects(READ_ONLY.with(ACCESSOR)) =>
        {
            return Ok(false);
        }
        Some(Lookup::Own(property)) => object.set(vm, property, value),
        Some(_) if !object.shape().is_extensible() || lazy::blocks_additions(object) => return Ok(false),
        Some(_) => _ = object.add(vm, key, Attributes::PLAIN, value)?,
    }
    Ok(true)
}
