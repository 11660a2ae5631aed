//! Stubs that assign to a property by name, which may add it.

use patas_js_compiler::Mode;
use patas_layout::cell::ElementsForm;
use patas_mir::{Effects, Heap, KindTest, Op, Reason, Type, fields};
use patas_vm::generators::{Found, Place, give_up_constant};
use patas_vm::{
    Attributes, Draft, Key, Lookup, Object, Property, Result, Site, Str, Value, Vm, WriteHeap, helper,
};

use super::get::{call_accessor, constant_key, inherited, is_accessor};
use super::guard_same;
use crate::object::{Exotic, attribute, cached, lazy};
use crate::{convert, sites};

helper! {
    static SET_CACHED: Effects::ANYTHING =>
        fn set_cached(vm, object: Object, name: Str, value: Value, mode: u32) -> Result<Value> {
            match cached::hit(vm, object, name) {
                Some(Lookup::Own(property)) if is_writable(property) => {
                    object.set(vm, property, value);
                    Ok(value)
                }
                _ => set_uncached(vm, object, name, value, Mode::from_data(mode)),
            }
        }

    static TRUNCATE: Effects::PURE.writing(Heap::ELEMENT_VALUES.union(Heap::ELEMENTS_LENGTH)) =>
        fn truncate(vm, array: Object, length: u32) -> () {
            array.truncate_elements(vm, length);
        }
}

#[inline(never)]
fn set_uncached(vm: &mut Vm, object: Object, name: Str, value: Value, mode: Mode) -> Result<Value> {
    let key = convert::string_to_key(vm, name)?;
    if cached::set(vm, object, key, value)? {
        return Ok(value);
    }
    crate::function::in_realm_of_caller(vm, |vm| sites::properties::set(vm, object.into(), key, value, mode))
}

pub(super) fn is_writable(property: Property) -> bool {
    !property.attributes.intersects(attribute::READ_ONLY.with(attribute::ACCESSOR))
}

pub(super) fn property(vm: &mut Vm, site: &Site, base: Value, value: Value) -> Option<Draft> {
    let (object, key) = (Object::from_value(base)?, sites::key(site));
    if let Some(Exotic::ArrayLength) = Exotic::of(vm, object, key) {
        return shorten(object, value);
    }
    let shape = object.shape();
    if site.is_megamorphic() || (shape.is_dictionary() && !shape.is_watched() && object.lookup(key).is_none())
    {
        return Some(through_cache(site).after(2, |w| [w.input(0), w.value(key.value()), w.input(1)]));
    }
    by_shape(vm, site, object, key)
}

/// `(array, length)`, for a length that is no greater. Dense elements mean that it and they are writable.
fn shorten(array: Object, length: Value) -> Option<Draft> {
    let is_shorter = u32::try_from(length.as_int32()?).ok()? <= array.elements().len();
    (is_shorter && !array.elements().is_sparse()).then(|| {
        Draft::write(2, |w| {
            let (array, length) =
                (w.guard_shape(w.input(0), array.shape()), w.unbox(Type::Int32, w.input(1)));
            let elements = w.guard_elements(array, KindTest::form_without(ElementsForm::SPARSE));
            let old = w.load(fields::ELEMENTS_LENGTH, elements);
            let limit = w.plus(old, 1);
            let length = w.emit(Op::GuardBounds, &[length, limit]);
            w.call_helper(&TRUNCATE, &[array, length]);
            w.input(1)
        })
    })
}

/// `base[name] = value`, where `name` is a string or a symbol.
pub(super) fn by_name(vm: &mut Vm, site: &Site, base: Value, name: Value) -> Option<Draft> {
    let object = Object::from_value(base)?;
    // The site may be copying a different key each time, none of which should stop being a constant.
    let key = constant_key(site, name).filter(|_| !object.shape().is_watched());
    let Some(draft) = key.and_then(|key| by_shape(vm, site, object, key)) else {
        return name.is_string().then(|| through_cache(site));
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
    .catching_all()
}

/// `(object, value)`
fn by_shape(vm: &mut Vm, site: &Site, object: Object, key: Key) -> Option<Draft> {
    if Exotic::of(vm, object, key).is_some() {
        return None;
    }
    let shape = object.shape();
    let call_setter = |place: Place| {
        is_accessor(place).then(|| {
            Draft::write(2, |w| {
                let object = w.guard_shape(w.input(0), shape);
                call_accessor(w, place, object, Some(w.input(1)))
            })
        })
    };
    if let Some(property) = object.lookup(key) {
        if !is_writable(property) {
            return call_setter(Place::Own(property));
        }
        give_up_constant(vm, site, object, key)?;
        return Some(Draft::store_slot(shape, property.slot));
    }
    let lookup = inherited(vm, object, key)?;
    if lookup.found.is_none_or(|(_, property)| is_writable(property)) {
        return Some(add(vm, object, key)?.watching(lookup.watchpoints));
    }
    let found = Found::watched(vm, lookup);
    Some(call_setter(found.place?)?.watching(found.watchpoints))
}

/// `(object, value)`: adds a plain property, with no look at the prototypes.
pub(super) fn add(vm: &mut Vm, object: Object, key: Key) -> Option<Draft> {
    if !object.shape().is_extensible() || lazy::blocks_additions(object) {
        return None;
    }
    let old = object.shape();
    Draft::add_slot(old, old.with_field(vm, key, Attributes::PLAIN)?)
}
