//! Stubs for fields and methods, where every property is a plain value. They check a shape until the site turns
//! megamorphic, or if the shape proves too little, and then they ask the runtime's hashed cache.

use patas_cache::{Local, Writer};
use patas_layout::Value;
use patas_mir::{Constant, Effects, Heap, Helper, Op, Reason, Type};

use super::{Found, give_up_constant, guard_handled};
use crate::{Attributes, Draft, Inputs, Instances, Key, Object, Result, Site, Vm, WriteHeap};

const READS_ALL: Effects = Effects::PURE.reading(Heap::ALL);

crate::helper! {
    static FIELD: READS_ALL => fn field_or_hole(vm, object: Object, key: Key) -> Value {
        object.field(vm, key).unwrap_or(Value::HOLE)
    }

    static MEMBER: READS_ALL => fn member_or_hole(vm, object: Object, key: Key) -> Value {
        object.member(vm, key).unwrap_or(Value::HOLE)
    }

    static IS_EXTENSIBLE: Effects::PURE.reading(Heap::SHAPE) => fn is_extensible(_vm, object: Object) -> bool {
        object.shape().is_extensible()
    }

    static SET_FIELD: Effects::ANYTHING =>
        fn set_any_field(vm, object: Object, key: Key, value: Value) -> Result<Value> {
            object.set_field(vm, key, value)
        }
}

/// `(object)`: [`Object::field`] of the site's key.
pub fn get_field(vm: &mut Vm, site: &Site, [object, ..]: Inputs) -> Option<Draft> {
    let object = Object::from_value(object)?;
    object.lookup(site.name())?;
    Some(read(vm, site, object, &FIELD))
}

/// `(object)`: [`Object::member`] of the site's key, which is how a method is found.
pub fn get_member(vm: &mut Vm, site: &Site, [object, ..]: Inputs) -> Option<Draft> {
    let object = Object::from_value(object)?;
    object.member(vm, site.name())?;
    Some(read(vm, site, object, &MEMBER))
}

fn read(vm: &mut Vm, site: &Site, object: Object, cache: &'static Helper) -> Draft {
    match by_shape(vm, site, object) {
        Some(Found { place: Some(place), watchpoints }) => place.draft(object.shape()).watching(watchpoints),
        _ => Draft::write(1, |w| ask(w, site, cache)),
    }
}

fn by_shape(vm: &mut Vm, site: &Site, object: Object) -> Option<Found> {
    if site.is_megamorphic() { None } else { Found::in_object(vm, object, site.name(), |_| true) }
}

fn ask(w: &mut Writer, site: &Site, cache: &'static Helper) -> Local {
    let arguments = [w.unbox(Type::Object, w.input(0)), w.value(site.key)];
    let answer = w.call_helper(cache, &arguments);
    guard_handled(w, answer)
}

/// `(object, value)`: [`Object::set_field`] of the site's key, if the object is extensible.
pub fn set_field(vm: &mut Vm, site: &Site, [object, ..]: Inputs) -> Option<Draft> {
    let (object, key) = (Object::from_value(object)?, site.name());
    let shape = Some(object.shape()).filter(|shape| shape.is_extensible())?;
    if !site.is_megamorphic() {
        if let Some(field) = object.lookup(key) {
            give_up_constant(vm, site, object, key)?;
            return Some(Draft::store_slot(shape, field.slot));
        }
        if let Some(grown) = shape.with_property(vm, key, Attributes::PLAIN) {
            return Draft::add_slot(shape, grown);
        }
    }
    Some(Draft::write(2, |w| {
        let object = w.unbox(Type::Object, w.input(0));
        let is_extensible = w.call_helper(&IS_EXTENSIBLE, &[object]);
        let arguments =
            [w.emit(Op::Guard(Reason::Shape), &[object, is_extensible]), w.value(site.key), w.input(1)];
        w.call_helper(&SET_FIELD, &arguments)
    }))
}

/// `(receiver, arguments...)`: [`Vm::call`] of the receiver's [member](Object::member), with `extra`, which is
/// no cell. It is for a call that a site makes, as an overloaded operator does, and Warp can inline it. A
/// `Call` instruction needs no stub: it has feedback of its own.
pub fn call_method(vm: &mut Vm, site: &Site, [receiver, ..]: Inputs, extra: Value) -> Option<Draft> {
    let object = Object::from_value(receiver)?;
    object.member(vm, site.name())?;
    let found = by_shape(vm, site, object);
    let draft = Draft::write(site.input_count(), |w| {
        let method = match found.as_ref().and_then(|found| found.place) {
            Some(place) => {
                let object = w.guard_shape(w.input(0), object.shape());
                place.load(w, object)
            }
            None => ask(w, site, &MEMBER),
        };
        let mut operands = vec![method, w.input(0), w.constant(Constant::Boxed(extra))];
        operands.extend((1..site.input_count()).map(|index| w.input(index)));
        w.emit(Op::Call, &operands)
    });
    Some(draft.watching(found.into_iter().flat_map(|found| found.watchpoints)))
}

/// [`Instances::create`], once their size has been learned. It checks no input, so unless the site only ever
/// serves one class, put a guard in front with [`Draft::after`].
pub fn new_instance(vm: &Vm, site: &Site, instances: &Instances) -> Option<Draft> {
    let shape = instances.settled_shape()?;
    Some(Draft::write(site.input_count(), |w| w.new_object(vm, shape, None, &[])))
}
