//! Stubs for private members and `super`.

use patas_mir::Reason;
use patas_vm::generators::Found;
use patas_vm::{Draft, Inputs, Key, Object, Site, Value, Vm};

use super::get::{call_accessor, constant_key, is_accessor, place_of};
use super::{guard_same, set};
use crate::object;
use crate::sites::classes::private_property;

/// Makes a stub for `(object)` or `(object, value)` take a private name as its second input, and check it.
fn for_name(draft: Draft, name: Value, takes_value: bool) -> Draft {
    let guard = |w: &mut patas_cache::Writer| _ = guard_same(w, 1, name, Reason::Identity);
    if takes_value {
        draft.after(3, |w| {
            guard(w);
            [w.input(0), w.input(2)]
        })
    } else {
        draft.after(2, |w| {
            guard(w);
            [w.input(0)]
        })
    }
}

pub(super) fn get_private([base, name, _]: Inputs) -> Option<Draft> {
    let (object, property) = private_property(base, name)?;
    Some(for_name(Draft::load_slot(object.shape(), property.slot), name, false))
}

/// No private field is ever taken for a constant, so even a watched object has no watchpoint to fire.
pub(super) fn set_private([base, name, _]: Inputs) -> Option<Draft> {
    let (object, property) = private_property(base, name)?;
    Some(for_name(Draft::store_slot(object.shape(), property.slot), name, true))
}

pub(super) fn add_private(vm: &mut Vm, [base, name, _]: Inputs) -> Option<Draft> {
    let object = Object::from_value(base).filter(|_| private_property(base, name).is_none())?;
    Some(for_name(set::add(vm, object, Key::from_value(name))?, name, true))
}

pub(super) fn has_private([base, name, _]: Inputs) -> Option<Draft> {
    let (shape, is_there) = (Object::from_value(base)?.shape(), private_property(base, name).is_some());
    (is_there || !shape.is_dictionary())
        .then(|| for_name(Draft::constant_for_shape(shape, Value::bool(is_there)), name, false))
}

pub(super) fn get_prototype(object: Value) -> Option<Draft> {
    let shape = Object::from_value(object)?.shape();
    Some(Draft::constant_for_shape(shape, shape.prototype()))
}

pub(super) fn get_super(vm: &mut Vm, site: &Site, [base, name, _]: Inputs) -> Option<Draft> {
    let key = constant_key(site, name)?;
    let lookup = Object::from_value(base)?.watch_lookup(vm, key, object::is_ordinary(vm, key))?;
    let found = Found::watched(vm, lookup);
    let place = place_of(&found);
    let draft = Draft::write(3, |w| {
        guard_same(w, 0, base, Reason::Identity);
        guard_same(w, 1, name, Reason::Identity);
        if is_accessor(place) { call_accessor(w, place, w.input(2), None) } else { place.load(w, w.input(2)) }
    });
    Some(draft.watching(found.watchpoints))
}
