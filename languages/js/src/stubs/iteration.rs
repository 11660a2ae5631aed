//! Stubs for iteration. Watchpoints say that arrays still have their original iterator, so walking one by index takes a
//! single check of its shape.

use patas_layout::Kinds;
use patas_mir::{Effects, Op, Reason};
use patas_vm::{Draft, Key, Object, Site, Value, Vm, Watchpoint, WriteHeap, generators, helper};

use super::{guard_kinds, scalar};
use crate::builtins::array::iterator::{NEXT, PROTOTYPE, VALUES};
use crate::library::Builtin;
use crate::symbol::WellKnown;
use crate::value::UNDEFINED;
use crate::{class, globals, object};

helper! {
    static IS_NO_ARRAY: Effects::PURE => fn is_no_array(_vm, value: Value) -> bool {
        Object::from_value(value).is_none_or(|object| object.class() != class::ARRAY)
    }
}

/// What keeps `key` of every array iterator as it was at first, if it is.
fn watch_iterators(
    vm: &mut Vm,
    key: Key,
    original: Option<&'static Builtin>,
) -> Option<impl Iterator<Item = Watchpoint> + use<>> {
    let mut lookup = PROTOTYPE.get(vm).watch_lookup(vm, key, object::is_ordinary(vm, key))?;
    let is_original = match original {
        Some(original) => lookup.constant(vm).is_some_and(|it| original.is(vm, it)),
        None => lookup.found.is_none(),
    };
    is_original.then(|| lookup.watchpoints.into_iter())
}

pub(super) fn is_plain_array(vm: &mut Vm, site: &Site, value: Value) -> Option<Draft> {
    let array = match Object::from_value(value) {
        Some(array) if array.class() == class::ARRAY => array,
        Some(other) if site.stubs().count() < 2 && !site.is_megamorphic() => {
            return Some(Draft::constant_for_shape(other.shape(), Value::FALSE));
        }
        _ => {
            return Some(Draft::write(1, |w| {
                let holds = w.call_helper(&IS_NO_ARRAY, &[w.input(0)]);
                w.emit(Op::Guard(Reason::Shape), &[w.input(0), holds]);
                scalar(w, Value::FALSE)
            }));
        }
    };
    let watchpoints = watch_plain_array(vm, array)?;
    Some(Draft::constant_for_shape(array.shape(), Value::TRUE).watching(watchpoints))
}

/// What keeps iterating over an array of this one's shape the same as reading its elements in order, if it is.
pub(super) fn watch_plain_array(
    vm: &mut Vm,
    array: Object,
) -> Option<impl Iterator<Item = Watchpoint> + use<>> {
    let key = Some(WellKnown::Iterator.key(vm)).filter(|&key| array.lookup(key).is_none())?;
    let mut method = generators::inherited(vm, array, key, object::is_ordinary(vm, key))?;
    method.constant(vm).filter(|&it| VALUES.is(vm, it))?;
    let next = watch_iterators(vm, globals(vm).names.next, Some(&NEXT))?;
    Some(method.watchpoints.into_iter().chain(next))
}

pub(super) fn close(vm: &mut Vm, next: Value) -> Option<Draft> {
    let has_no_return =
        (next == Value::HOLE).then(|| watch_iterators(vm, globals(vm).names.return_, None))??;
    let draft = Draft::write(3, |w| {
        guard_kinds(w, 1, Kinds::HOLE);
        scalar(w, UNDEFINED)
    });
    Some(draft.watching(has_no_return))
}

pub(super) fn new_result(vm: &Vm, done: bool) -> Draft {
    Draft::write(1, |w| {
        let fields = [w.input(0), scalar(w, Value::bool(done))];
        w.new_object(vm, globals(vm).shapes.iterator_result, None, &fields)
    })
}
