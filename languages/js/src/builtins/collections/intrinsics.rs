//! Stubs that reach a collection's table without a call's frame.
//!
//! A lookup only reads, so the optimiser may share it or lift it out of a loop.

use patas_cache::{Local, Writer};
use patas_layout::Kinds;
use patas_layout::cell::{TAG_OFFSET, object};
use patas_mir::{Constant, Effects, Exits, Field, Heap, Helper, KindTest, Op, Reason, Storage, Type};
use patas_vm::string::layout::ROPE;
use patas_vm::{Arguments, Class, Draft, Entry, Object, Result, Str, Value, Vm, WriteHeap, helper};

use super::collection::{Collection, is_set, is_weak};
use super::iterator::{self, GIVES, Gives};
use super::key::Hashed;
use crate::value::UNDEFINED;

/// Which table each collection has, all that is in it, and where its iterators are.
const TABLES: Heap = Heap::language(1);
const READS: Effects = Effects::PURE.reading(TABLES);
/// Hashing a key may give an object new elements, or flatten a string. Only running out of memory throws.
const CHANGES: Effects =
    Effects::ALLOCATES.reading(TABLES).writing(Heap::ELEMENTS.union(TABLES)).exiting(Exits::Afterwards);

/// The table of a collection, or the collection of an iterator. Compiled code reaches that slot in no other way.
const FIRST_SLOT: &Field =
    &Field { name: "collection_slot", offset: object::INLINE_OFFSET, storage: Storage::Boxed, heap: TABLES };
const LENGTH: &Field =
    &Field { name: "table_length", offset: TAG_OFFSET, storage: Storage::Count, heap: TABLES };

#[inline(always)]
fn find(vm: &Vm, collection: Object, key: Value) -> Option<Entry> {
    Hashed::of_flat(vm, key)?.find(vm, Collection(collection).table())
}

helper! {
    static GET: READS => fn collection_get(vm, collection: Object, key: Value) -> Value {
        find(vm, collection, key).map_or(UNDEFINED, |entry| Collection(collection).table().value_of(entry))
    }

    static HAS: READS => fn collection_has(vm, collection: Object, key: Value) -> bool {
        find(vm, collection, key).is_some()
    }

    static GET_ROPE: CHANGES => fn collection_get_rope(vm, collection: Object, key: Value) -> Result<Value> {
        Ok(Collection(collection).get(vm, key)?.unwrap_or(UNDEFINED))
    }

    static HAS_ROPE: CHANGES => fn collection_has_rope(vm, collection: Object, key: Value) -> Result<Value> {
        Collection(collection).has(vm, key).map(Value::bool)
    }

    static SET: CHANGES => fn collection_set(vm, collection: Object, key: Value, value: Value) -> Result<Value> {
        Collection(collection).set(vm, key, value).map(|()| collection.into())
    }

    static DELETE: CHANGES => fn collection_delete(vm, collection: Object, key: Value) -> Result<Value> {
        Collection(collection).delete(vm, key).map(Value::bool)
    }

    static STEP: READS.writing(TABLES) => fn collection_step(vm, from: Object) -> Value {
        iterator::step_once(vm, from).unwrap_or(UNDEFINED)
    }

    static LAST_VALUE: READS => fn collection_last_value(_vm, from: Object) -> Value {
        iterator::last_value(from)
    }
}

/// A stub for receivers with the shape of this one, if it is of `class`. `write` gets the receiver unboxed.
fn stub(
    arguments: Arguments,
    class: Class,
    parameters: usize,
    write: impl FnOnce(&mut Writer, Local) -> Local,
) -> Option<Draft> {
    let shape = Object::from_value(arguments.receiver()).filter(|it| it.class() == class)?.shape();
    Some(Draft::write(1 + parameters, |w| {
        let receiver = w.guard_shape(w.input(0), shape);
        write(w, receiver)
    }))
}

/// A rope has a stub of its own, since it must be flattened.
fn lookup(
    arguments: Arguments,
    class: Class,
    reader: &'static Helper,
    for_rope: &'static Helper,
) -> Option<Draft> {
    stub(arguments, class, 1, |w, collection| {
        let Some(example) = Str::from_value(arguments.get(0)) else {
            let key = w.emit(Op::GuardKinds(Kinds::STRING.complement()), &[w.input(1)]);
            return w.call_helper(reader, &[collection, key]);
        };
        let (helper, expected) = if example.as_flat().is_some() { (reader, 0) } else { (for_rope, ROPE) };
        let string = w.unbox(Type::String, w.input(1));
        let string = w.emit(Op::GuardCellKind(KindTest { mask: ROPE, expected }), &[string]);
        let key = w.boxed(string);
        w.call_helper(helper, &[collection, key])
    })
}

pub fn get(arguments: Arguments, class: Class) -> Option<Draft> {
    lookup(arguments, class, &GET, &GET_ROPE)
}

pub fn has(arguments: Arguments, class: Class) -> Option<Draft> {
    lookup(arguments, class, &HAS, &HAS_ROPE)
}

pub fn set(arguments: Arguments, class: Class) -> Option<Draft> {
    if is_weak(class) && !arguments.get(0).is_object() {
        return None;
    }
    stub(arguments, class, if is_set(class) { 1 } else { 2 }, |w, collection| {
        let key =
            if is_weak(class) { w.emit(Op::GuardKinds(Kinds::OBJECT), &[w.input(1)]) } else { w.input(1) };
        let value = if is_set(class) { w.constant(Constant::Boxed(UNDEFINED)) } else { w.input(2) };
        w.call_helper(&SET, &[collection, key, value])
    })
}

pub fn delete(arguments: Arguments, class: Class) -> Option<Draft> {
    stub(arguments, class, 1, |w, collection| w.call_helper(&DELETE, &[collection, w.input(1)]))
}

/// The stub makes the result itself, and any entry, so that the optimiser can do without them.
pub fn next(vm: &mut Vm, arguments: Arguments, class: Class) -> Option<Draft> {
    let example = Object::from_value(arguments.receiver()).filter(|it| it.class() == class)?;
    let entries = Value::int32(Gives::Entries as i32);
    stub(arguments, class, 0, |w, iterator| {
        let (gives, expected) =
            (w.load_slot(iterator, GIVES), w.constant(Constant::Boxed(example.get(GIVES))));
        w.emit(Op::GuardSame(Reason::Identity), &[gives, expected]);
        let mut value = w.call_helper(&STEP, &[iterator]);
        if example.get(GIVES) == entries {
            let second = w.call_helper(&LAST_VALUE, &[iterator]);
            value = crate::iterator::write_pair(w, vm, [value, second]);
        }
        let (collection, ended) = (w.load(FIRST_SLOT, iterator), w.constant(Constant::Boxed(UNDEFINED)));
        let done = w.emit(Op::Same, &[collection, ended]);
        crate::iterator::write_result(w, vm, value, done)
    })
}

pub fn size(arguments: Arguments, class: Class) -> Option<Draft> {
    stub(arguments, class, 0, |w, collection| {
        let table = w.load(FIRST_SLOT, collection);
        let table = w.unbox(Type::Cell, table);
        w.load(LENGTH, table)
    })
}
