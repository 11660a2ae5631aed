//! Stubs for spread and rest.

use patas_cache::{Local, Program, Writer};
use patas_layout::cell::ElementsForm;
use patas_mir::{Constant, Effects, KindTest, Op, Reason, Type, fields};
use patas_vm::{Attributes, Draft, Key, Object, Result, Site, Slot, Str, Value, Vm, WriteHeap, helper};

use super::iteration::watch_plain_array;
use crate::builtins::array::intrinsics::append;
use crate::object::{self, attribute};
use crate::{class, sites};

/// Each takes a word of the stub's data, beside three shapes.
const MOST_EXCLUDED: usize = 3;
/// A copy and a check of an excluded key take four steps each, and the rest of the stub fewer than twenty.
const MOST_MOVES: usize = (Program::MAX_LOCALS - 20) / 4;

helper! {
    static APPEND_ALL: Effects::ANYTHING => fn append_all(vm, target: Object, source: Object) -> Result<Value> {
        sites::iteration::append_all(vm, target, source.elements()).map(|()| target.into())
    }
}

/// `(array, value)`. A site that appends a hole appends nothing else.
pub(super) fn append_element(vm: &Vm, array: Value, value: Value) -> Option<Draft> {
    let array = Object::from_value(array).filter(|_| value != Value::HOLE)?;
    append(vm, array, value, |w, _| w.input(0))
}

/// `(array, iterable)`
pub(super) fn append_spread(vm: &mut Vm, target: Value, iterable: Value) -> Option<Draft> {
    let source =
        Object::from_value(iterable).filter(|it| it.class() == class::ARRAY && it.elements().is_packed())?;
    Object::from_value(target).filter(|it| !it.elements().is_sparse())?;
    let watchpoints = watch_plain_array(vm, source)?;
    let draft = Draft::write(2, |w| {
        let (target, source) = (w.unbox(Type::Object, w.input(0)), w.guard_shape(w.input(1), source.shape()));
        w.guard_elements(target, KindTest::form_without(ElementsForm::SPARSE));
        w.guard_elements(source, KindTest::form_without(ElementsForm::SPARSE | ElementsForm::HOLEY));
        w.call_helper(&APPEND_ALL, &[target, source])
    });
    Some(draft.watching(watchpoints))
}

/// `(target, source, excluded)`, where all goes to inline slots. Being loads and stores, it lets the optimiser do
/// without either object.
pub(super) fn copy_properties(
    vm: &mut Vm,
    site: &Site,
    [target, source, excluded]: [Value; 3],
) -> Option<Draft> {
    let [target, source] =
        [target, source].map(|it| Object::from_value(it).filter(|&it| object::is_record(it)));
    let (target, source) = target.zip(source).filter(|_| !site.is_megamorphic())?;
    let as_name =
        |name| Str::from_value(name).filter(|it| it.is_interned() && it.as_index().is_none())?.known_key();
    // A site always has as many.
    let excluded: Vec<Key> = match Object::from_value(excluded) {
        Some(list) => list.elements().values(vm).map(as_name).collect::<Option<_>>()?,
        None => Vec::new(),
    };
    if excluded.len() > MOST_EXCLUDED
        || excluded.len() + source.shape().property_count() as usize > MOST_MOVES
    {
        return None;
    }
    let (mut shape, mut moves) = (target.shape(), Vec::new());
    for property in source.shape().properties().into_iter().filter(|it| !excluded.contains(&it.key)) {
        if property.key.as_str().is_none()
            || property.attributes.intersects(attribute::ACCESSOR.with(attribute::NON_ENUMERABLE))
        {
            return None;
        }
        if shape.lookup(property.key).is_none() {
            shape = shape.with_property(vm, property.key, Attributes::PLAIN)?;
        }
        let copy = shape.lookup(property.key).filter(|it| it.attributes == Attributes::PLAIN)?;
        let Slot::Inline(to) = copy.slot else { return None };
        moves.push((property.slot, to));
    }
    Some(Draft::write(3, |w| {
        let [to, from] =
            [(0, target), (1, source)].map(|(input, it)| w.guard_shape(w.input(input), it.shape()));
        guard_no_elements(w, from);
        guard_excluded(w, &excluded);
        let mut slots = None;
        for (slot, index) in moves {
            let (field, cell, at) = match slot {
                Slot::Inline(at) => (fields::INLINE_SLOT, from, at),
                Slot::Outline(at) => {
                    (fields::OUTLINE_SLOT, *slots.get_or_insert_with(|| w.load(fields::SLOTS, from)), at)
                }
            };
            let [at, index] = [at, index].map(|it| w.constant(Constant::Int32(it as i32)));
            let value = w.load_at(field, cell, at);
            w.store_at(fields::INLINE_SLOT, to, index, value);
        }
        let shape = w.shape(shape);
        w.store(fields::SHAPE, to, shape);
        w.input(0)
    }))
}

fn guard_no_elements(w: &mut Writer, object: Local) {
    let elements = w.load(fields::ELEMENTS, object);
    let (length, zero) = (w.load(fields::ELEMENTS_LENGTH, elements), w.constant(Constant::Int32(0)));
    w.emit(Op::GuardSame(Reason::Bounds), &[length, zero]);
}

fn guard_excluded(w: &mut Writer, keys: &[Key]) {
    if keys.is_empty() {
        return;
    }
    let list = w.unbox(Type::Object, w.input(2));
    let elements = w.load(fields::ELEMENTS, list);
    for (index, key) in (0..).zip(keys) {
        let (index, key) = (w.constant(Constant::Int32(index)), w.value(key.value()));
        let name = w.load_at(fields::ELEMENT, elements, index);
        w.emit(Op::GuardSame(Reason::Identity), &[name, key]);
    }
}
