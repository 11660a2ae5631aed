//! Stubs that assign to a property by name, which may add it.

use patas_js_compiler::Mode;
use patas_mir::{Effects, Reason, Type};
use patas_vm::{Attributes, Draft, Key, Object, Property, Result, Site, Str, Value, Vm, WriteHeap, helper};

use super::get::{Source, constant_key, inherited};
use super::guard_same;
use crate::object::{self, Exotic, attribute, cached, lazy};
use crate::{convert, sites};

helper! {
    static SET_CACHED: Effects::ANYTHING =>
        fn set_cached(vm, object: Object, name: Str, value: Value, mode: u32) -> Result<Value> {
            let key = convert::string_to_key(vm, name)?;
            if cached::set(vm, object, key, value)? {
                return Ok(value);
            }
            crate::function::in_realm_of_caller(vm, |vm| {
                sites::properties::set(vm, object.into(), key, value, Mode::from_data(mode))
            })
        }
}

pub(super) fn is_writable(property: Property) -> bool {
    !property.attributes.intersects(attribute::READ_ONLY.with(attribute::ACCESSOR))
}

/// Readies a watched object for a stub that stores to `key`. It waits for the site's second miss, so that a
/// value which is assigned only once stays a constant.
pub(super) fn give_up_constant(vm: &mut Vm, site: &Site, holder: Object, key: Key) -> Option<()> {
    (site.misses() > 0).then(|| holder.mark_mutable(vm, key))
}

pub(super) fn property(vm: &mut Vm, site: &Site, base: Value) -> Option<Draft> {
    let (object, key) = (Object::from_value(base)?, sites::key(site));
    let shape = object.shape();
    if site.is_megamorphic() || (shape.is_dictionary() && !shape.is_watched() && object.lookup(key).is_none())
    {
        return Some(through_cache(site).after(2, |w| [w.input(0), w.value(key.value()), w.input(1)]));
    }
    by_shape(vm, site, object, key)
}

/// `base[name] = value`, where `name` is a string.
pub(super) fn by_name(vm: &mut Vm, site: &Site, base: Value, name: Value) -> Option<Draft> {
    let object = Object::from_value(base)?;
    // The site may be copying a different key each time, none of which should stop being a constant.
    let key = constant_key(site, name).filter(|_| !object.shape().is_watched());
    let Some(draft) = key.and_then(|key| by_shape(vm, site, object, key)) else {
        return Some(through_cache(site));
    };
    Some(draft.after(3, |w| {
        guard_same(w, 1, name, Reason::Identity);
        [w.input(0), w.input(2)]
    }))
}

/// `(object, name, value)`
fn through_cache(site: &Site) -> Draft {
    Draft::write(3, |w| {
        let (object, name) = (w.unbox(Type::Object, w.input(0)), w.unbox(Type::String, w.input(1)));
        let mode = w.index(site.data);
        w.call_helper(&SET_CACHED, &[object, name, w.input(2), mode])
    })
}

/// `(object, value)`
fn by_shape(vm: &mut Vm, site: &Site, object: Object, key: Key) -> Option<Draft> {
    if Exotic::of(vm, object, key).is_some() {
        return None;
    }
    let shape = object.shape();
    let call_setter = |source: Source| {
        source.is_accessor().then(|| {
            Draft::write(2, |w| {
                let object = w.guard_shape(w.input(0), shape);
                source.call_accessor(w, object, Some(w.input(1)))
            })
        })
    };
    if let Some(property) = object.lookup(key) {
        if !is_writable(property) {
            return call_setter(Source::Own(property));
        }
        if shape.is_watched() {
            give_up_constant(vm, site, object, key)?;
        }
        return Some(Draft::store_slot(shape, property.slot));
    }
    let mut lookup = inherited(vm, object, key)?;
    let draft = if lookup.found.is_none_or(|(_, property)| is_writable(property)) {
        add(vm, object, key)
    } else {
        call_setter(Source::of(vm, &mut lookup))
    };
    Some(draft?.watching(lookup.watchpoints))
}

/// `(object, value)`: adds a plain property, with no look at the prototypes.
pub(super) fn add(vm: &mut Vm, object: Object, key: Key) -> Option<Draft> {
    if !object::is_extensible(object) || lazy::blocks_additions(object) {
        return None;
    }
    let old = object.shape();
    Draft::add_slot(old, old.with_property(vm, key, Attributes::PLAIN)?)
}
