//! Stubs for making arrays and for using them as stacks.
//!
//! The stubs of one call never overlap, so a slow one takes no case that a faster one could have had.

use patas_cache::{Local, Writer};
use patas_heap::Cell;
use patas_layout::Kinds;
use patas_mir::{Condition, Constant, Effects, KindTest, Op, Reason, Type, fields};
use patas_vm::{
    Arguments, Draft, Elements, ElementsForm, Object, Pattern, Shape, Value, Vm, WriteHeap, helper,
};

use super::{ArrayLike, with_length};
use crate::value::UNDEFINED;
use crate::{class, globals};

const DENSE: KindTest = KindTest::form_without(ElementsForm::SPARSE);

helper! {
    /// The hole for a proxy, which may have been revoked.
    static IS_ARRAY: Effects::PURE => fn is_an_array(_vm, value: Value) -> Value {
        let class = Object::from_value(value).map(Object::class);
        if class == Some(class::PROXY) { Value::HOLE } else { Value::bool(class == Some(class::ARRAY)) }
    }

    /// The hole if there is no memory, which leaves the throwing to the real call.
    static NEW_ARRAY: Effects::ALLOCATES => fn new_array(vm, shape: Cell, length: u32) -> Value {
        let shape = Shape::from_cell(shape).expect("the stub passes a shape");
        with_length(vm, shape, length).map_err(|_| vm.take_exception()).map_or(Value::HOLE, Value::from)
    }
}

pub fn is_array(_: &mut Vm, arguments: Arguments) -> Option<Draft> {
    Object::from_value(arguments.get(0)).is_none_or(|it| it.class() != class::PROXY).then(|| {
        Draft::write(2, |w| {
            let answer = w.call_helper(&IS_ARRAY, &[w.input(1)]);
            w.emit(Op::GuardKinds(Kinds::BOOL), &[answer])
        })
    })
}

pub fn construct(vm: &mut Vm, arguments: Arguments) -> Option<Draft> {
    let shape = Some(globals(vm).shapes.array).filter(|_| crate::function::is_direct_call(arguments))?;
    if arguments.is_empty() {
        return Some(Draft::write(1, |w| w.new_object(vm, shape, None, &[])));
    }
    arguments.get(0).as_number()?;
    Some(Draft::write(2, |w| {
        let (length, limit) =
            (w.guard_index(w.input(1), arguments.get(0)), w.constant(Constant::Int32(i32::MAX)));
        let length = w.emit(Op::GuardBounds, &[length, limit]);
        let shape = w.data(Type::Cell, shape.cell().address());
        let array = w.call_helper(&NEW_ARRAY, &[shape, length]);
        w.unbox(Type::Object, array)
    }))
}

/// The shape and the elements of a receiver that is a plain array.
fn plain_receiver(vm: &Vm, arguments: Arguments) -> Option<(Shape, Elements)> {
    let object = Object::from_value(arguments.receiver())?;
    Some((object.shape(), ArrayLike::of_elements(object).plain(vm)?))
}

fn guard_equal(w: &mut Writer, left: Local, right: Local) -> Local {
    let is_equal = w.emit(Op::CompareInt(Condition::Equal), &[left, right]);
    w.emit(Op::Guard(Reason::Bounds), &[left, is_equal])
}

pub fn push(vm: &mut Vm, arguments: Arguments) -> Option<Draft> {
    plain_receiver(vm, arguments)?;
    let array = Object::from_value(arguments.receiver())?;
    let watchpoints = array.watch_inherited_elements(vm)?;
    Some(append(vm, array, arguments.get(0), |_, length| length)?.watching(watchpoints))
}

/// `(array, value)`: adds a dense element to an array like this one. `result` is given the new length.
pub fn append(
    vm: &Vm,
    array: Object,
    value: Value,
    result: fn(&mut Writer, Local) -> Local,
) -> Option<Draft> {
    let (shape, example) = (array.shape(), Some(array.elements()).filter(|it| !it.is_sparse())?);
    if example == vm.empty_elements() && !shape.is_prototype() {
        return Some(Draft::write(2, |w| {
            let array = w.guard_shape(w.input(0), shape);
            w.store_first(vm, array, w.input(1), value);
            let length = w.constant(Constant::Int32(1));
            result(w, length)
        }));
    }
    let (form, is_full) = (example.form(), example.len() == example.capacity());
    let (same_form, held) = (Pattern::StoreElement(form).form_test()?, Draft::kinds_held_by(form));
    let is_held = held.admits(value);
    Some(Draft::write(2, |w| {
        let (array, mut value) = (w.guard_shape(w.input(0), shape), w.input(1));
        let elements = w.guard_elements(array, if is_full { DENSE } else { same_form });
        if !is_full && is_held {
            let length = w.append(elements, form, value);
            return result(w, length);
        }
        let mut length = w.load(fields::ELEMENTS_LENGTH, elements);
        if is_full {
            let capacity = w.load(fields::ELEMENTS_CAPACITY, elements);
            length = guard_equal(w, length, capacity);
            if !shape.is_prototype() {
                let (own, empty) = (
                    w.load(fields::ELEMENTS, array),
                    w.data(Type::Cell, vm.empty_elements().cell().address()),
                );
                let is_first = w.emit(Op::Same, &[own, empty]);
                let is_later = w.emit(Op::Not, &[is_first]);
                length = w.emit(Op::Guard(Reason::Bounds), &[length, is_later]);
            }
        } else {
            value = w.emit(Op::GuardKinds(held.complement()), &[value]);
        }
        w.store_dense(array, length, value);
        let length = w.plus(length, 1);
        result(w, length)
    }))
}

pub fn pop(vm: &mut Vm, arguments: Arguments) -> Option<Draft> {
    let (shape, example) = plain_receiver(vm, arguments)?;
    Some(Draft::write(1, |w| {
        let array = w.guard_shape(w.input(0), shape);
        let elements = w.guard_elements(array, DENSE);
        let length = w.load(fields::ELEMENTS_LENGTH, elements);
        if example.is_empty() {
            let zero = w.constant(Constant::Int32(0));
            guard_equal(w, length, zero);
            return w.constant(Constant::Boxed(UNDEFINED));
        }
        let last = w.plus(length, -1);
        let last = w.emit(Op::GuardBounds, &[last, length]);
        let value = w.load_at(fields::ELEMENT, elements, last);
        let value = w.emit(Op::GuardKinds(Kinds::HOLE.complement()), &[value]);
        let hole = w.constant(Constant::Boxed(Value::HOLE));
        w.store_at(fields::ELEMENT, elements, last, hole);
        w.store(fields::ELEMENTS_LENGTH, elements, last);
        value
    }))
}
