//! The iterators of maps and sets.

use patas_vm::{Arguments, Class, Cursor, Elements, Object, Result, Shape, Slot, Value, Vm};

use super::collection::Collection;
use super::intrinsics;
pub use crate::builtins::array::iterator::Gives;
use crate::builtins::support::{count, this_object};
use crate::class::{MAP, MAP_ITERATOR, SET_ITERATOR};
use crate::iterator::{Iter, next_result};
use crate::library::{Builtin, builtin, link};
use crate::value::UNDEFINED;
use crate::{builtins, globals};

static MAP_PROTOTYPE: Builtin = Builtin::object(&[link("next", &MAP_NEXT)])
    .inheriting(Some(&builtins::iterator::PROTOTYPE))
    .for_instances(MAP_ITERATOR)
    .tagged("Map Iterator");
static SET_PROTOTYPE: Builtin = Builtin::object(&[link("next", &SET_NEXT)])
    .inheriting(Some(&builtins::iterator::PROTOTYPE))
    .for_instances(SET_ITERATOR)
    .tagged("Set Iterator");

static MAP_NEXT: Builtin = Builtin::function(
    builtin("next", 0, |vm, it| next(vm, it, MAP_ITERATOR))
        .with_intrinsic(|vm, it| intrinsics::next(vm, it, MAP_ITERATOR)),
);
static SET_NEXT: Builtin = Builtin::function(
    builtin("next", 0, |vm, it| next(vm, it, SET_ITERATOR))
        .with_intrinsic(|vm, it| intrinsics::next(vm, it, SET_ITERATOR)),
);

/// Undefined once the iterator has ended.
const COLLECTION: Slot = Slot::Inline(0);
pub(super) const GIVES: Slot = Slot::Inline(1);
/// The two halves of a [`Cursor`].
const SERIAL: Slot = Slot::Inline(2);
const HINT: Slot = Slot::Inline(3);

/// CreateMapIterator and CreateSetIterator.
pub(super) fn iterate(vm: &mut Vm, arguments: Arguments, class: Class, gives: Gives) -> Result<Value> {
    let collection = Collection::this(vm, arguments, class)?;
    let iterator = if class == MAP { &MAP_PROTOTYPE } else { &SET_PROTOTYPE }.create(vm);
    iterator.set_slot(vm, COLLECTION, collection.0.into());
    iterator.set_slot(vm, GIVES, Value::int32(gives as i32));
    set_cursor(vm, iterator, Cursor::default());
    Ok(iterator.into())
}

#[inline]
fn set_cursor(vm: &Vm, iterator: Object, cursor: Cursor) {
    iterator.set_slot(vm, SERIAL, count(cursor.serial));
    iterator.set_slot(vm, HINT, Value::int32(cursor.hint as i32));
}

#[inline]
fn cursor(iterator: Object) -> Cursor {
    let read = |slot| {
        let value = iterator.get(slot);
        value
            .as_int32()
            .map_or_else(|| value.as_double().expect("a cursor is numbers") as u64, |int| int as u64)
    };
    Cursor { serial: read(SERIAL), hint: read(HINT) as u32 }
}

fn next(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Value> {
    let iterator = this_object(vm, arguments, class)?;
    let value = step(vm, iterator, globals(vm).shapes.array);
    Ok(next_result(vm, value))
}

/// Whether calling its `next` would do just what [`step`] does.
#[inline]
pub fn is_untouched(vm: &Vm, iterator: Iter) -> bool {
    match iterator.object.class() {
        MAP_ITERATOR => MAP_NEXT.is(vm, iterator.next),
        SET_ITERATOR => SET_NEXT.is(vm, iterator.next),
        _ => false,
    }
}

/// The next value. An entry is an array of the shape `array`.
#[inline]
pub fn step(vm: &mut Vm, iterator: Object, array: Shape) -> Option<Value> {
    let single = step_once(vm, iterator)?;
    if iterator.get(GIVES) != Value::int32(Gives::Entries as i32) {
        return Some(single);
    }
    let pair = Elements::from_values(vm, &[single, last_value(iterator)]).expect("a small cell always fits");
    Some(Object::with_elements(vm, array, pair).into())
}

/// The next value, or of an entry its key. It never collects.
#[inline]
pub(super) fn step_once(vm: &Vm, iterator: Object) -> Option<Value> {
    let (collection, mut cursor) = (Object::from_value(iterator.get(COLLECTION))?, cursor(iterator));
    let Some((key, value)) = Collection(collection).advance(&mut cursor) else {
        iterator.set_slot(vm, COLLECTION, UNDEFINED);
        return None;
    };
    set_cursor(vm, iterator, cursor);
    Some(if iterator.get(GIVES) == Value::int32(Gives::Values as i32) { value } else { key })
}

/// Right after a step: the value of the entry that it has passed, or undefined at the end.
#[inline]
pub(super) fn last_value(iterator: Object) -> Value {
    let Some(collection) = Object::from_value(iterator.get(COLLECTION)) else { return UNDEFINED };
    let table = Collection(collection).table();
    table.value_of(table.entry_behind(cursor(iterator)))
}
