//! Stubs for literals, which allocate inline.

use patas_mir::{Type, fields};
use patas_vm::{Draft, Object, Site, Value, Vm, WriteHeap};

use super::set;
use crate::{convert, globals, sites};

pub(super) fn new_object(vm: &mut Vm, site: &Site) -> Draft {
    let shape = sites::literals::first_shape(vm, site);
    Draft::write(0, |w| w.new_object(vm, shape, None, &[]))
}

pub(super) fn define_property(vm: &mut Vm, site: &Site, object: Value) -> Option<Draft> {
    let (object, key) = (Object::from_value(object)?, sites::key(site));
    (object.lookup(key).is_none() && crate::object::Exotic::of(vm, object, key).is_none())
        .then(|| set::add(vm, object, key))?
}

pub(super) fn new_array(vm: &mut Vm) -> Draft {
    Draft::write(1, |w| {
        let elements = w.unbox(Type::Cell, w.input(0));
        w.new_object(vm, globals(vm).shapes.array, Some(elements), &[])
    })
}

pub(super) fn to_list() -> Draft {
    Draft::write(1, |w| {
        let array = w.unbox(Type::Object, w.input(0));
        w.load(fields::ELEMENTS, array)
    })
}

pub(super) fn bigint(vm: &mut Vm, site: &Site) -> Option<Draft> {
    let bigint = convert::to_bigint(vm, site.key).map_err(|_| vm.take_exception()).ok()?;
    Some(Draft::constant(0, bigint.value()))
}
