//! The iterator of arrays, and of all that is like one.

use patas_mir::{Constant, Effects, Heap, Op, Reason, Type};
use patas_vm::generators::guard_handled;
use patas_vm::{Arguments, Draft, Object, Result, Value, Vm, WriteHeap, helper};

use super::ArrayLike;
use crate::builtins::binary::View;
use crate::builtins::support::{count, this_object};
use crate::convert::to_object;
use crate::library::{Builtin, builtin, link};
use crate::object::array;
use crate::value::UNDEFINED;
use crate::{builtins, class, iterator};

pub static PROTOTYPE: Builtin = Builtin::object(&[link("next", &NEXT)])
    .inheriting(Some(&builtins::iterator::PROTOTYPE))
    .for_instances(class::ARRAY_ITERATOR)
    .tagged("Array Iterator");

pub static NEXT: Builtin = Builtin::function(builtin("next", 0, next).with_intrinsic(next_stub));
pub static VALUES: Builtin = Builtin::function(builtin("values", 0, |vm, it| iterate(vm, it, Gives::Values)));

/// Undefined once the iterator has ended.
const LIST: u8 = 0;
const INDEX: u8 = 1;
const GIVES: u8 = 2;

#[derive(Clone, Copy)]
pub enum Gives {
    Keys,
    Values,
    Entries,
}

/// CreateArrayIterator, from an index on.
pub fn create(vm: &mut Vm, list: Object, index: Value, gives: Gives) -> Object {
    let iterator = PROTOTYPE.create(vm);
    iterator.set_reserved(vm, LIST, list.into());
    iterator.set_reserved(vm, INDEX, index);
    iterator.set_reserved(vm, GIVES, Value::int32(gives as i32));
    iterator
}

pub fn iterate(vm: &mut Vm, arguments: Arguments, gives: Gives) -> Result<Value> {
    let list = to_object(vm, arguments.receiver())?;
    Ok(create(vm, list, Value::int32(0), gives).into())
}

fn next(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let iterator = this_object(vm, arguments, class::ARRAY_ITERATOR)?;
    step(vm, iterator).map(|value| iterator::next_result(vm, value))
}

pub fn step(vm: &mut Vm, iterator: Object) -> Result<Option<Value>> {
    let Some(object) = Object::from_value(iterator.reserved(LIST)) else { return Ok(None) };
    let index = iterator.reserved(INDEX).as_number().expect("the index is a number") as u64;
    let typed = View::typed_array(object);
    let list = match typed {
        Some(array) => ArrayLike { object, length: array.require_length(vm)?.into() },
        None => ArrayLike::of(vm, object)?,
    };
    if index >= list.length {
        iterator.set_reserved(vm, LIST, UNDEFINED);
        return Ok(None);
    }
    iterator.set_reserved(vm, INDEX, count(index + 1));
    let gives = |gives: Gives| iterator.reserved(GIVES) == Value::int32(gives as i32);
    if gives(Gives::Keys) {
        return Ok(Some(count(index)));
    }
    let value = match typed {
        Some(array) => array.get(vm, index as u32),
        None => list.get(vm, index)?,
    };
    Ok(Some(if gives(Gives::Values) {
        value
    } else {
        array::from_values(vm, &[count(index), value])?.into()
    }))
}

helper! {
    /// The element that a step would read, or `end`. The hole unless that is plain to see.
    static PEEK: Effects::PURE.reading(Heap::ALL) => fn array_iterator_peek(vm, list: Value, index: u32, end: Value) -> Value {
        peek(vm, list, index, end).unwrap_or(Value::HOLE)
    }
}

/// It never collects.
#[inline(always)]
fn peek(vm: &mut Vm, list: Value, index: u32, end: Value) -> Option<Value> {
    match Object::from_value(list).filter(|_| index < i32::MAX as u32)? {
        array if array.class() == class::ARRAY && index >= array.elements().len() => Some(end),
        array if array.class() == class::ARRAY => array.elements().get(index),
        other => match View::typed_array(other).filter(|it| !it.element().is_bigint())? {
            array if index >= array.length(vm)? => Some(end),
            array => Some(array.get(vm, index)),
        },
    }
}

fn next_stub(vm: &mut Vm, arguments: Arguments) -> Option<Draft> {
    let example =
        Object::from_value(arguments.receiver()).filter(|it| it.class() == class::ARRAY_ITERATOR)?;
    // No list holds a shape.
    let (shape, end) = (example.shape(), example.shape().value());
    peek(vm, example.reserved(LIST), example.reserved(INDEX).as_int32()? as u32, end)?;
    Some(Draft::write(1, |w| {
        let iterator = w.guard_shape(w.input(0), shape);
        let [list, position, gives] = [LIST, INDEX, GIVES].map(|slot| w.load_reserved(iterator, slot));
        let expected = w.constant(Constant::Boxed(example.reserved(GIVES)));
        w.emit(Op::GuardSame(Reason::Identity), &[gives, expected]);
        let (index, end) = (w.unbox(Type::Int32, position), w.value(end));
        let value = w.call_helper(&PEEK, &[list, index, end]);
        let element = guard_handled(w, value);
        let (done, undefined) = (w.emit(Op::Same, &[element, end]), w.constant(Constant::Boxed(UNDEFINED)));
        let (list, next) = (w.emit(Op::Select, &[done, undefined, list]), w.plus(index, 1));
        let next = w.boxed(next);
        w.store_reserved(iterator, LIST, list);
        w.store_reserved(iterator, INDEX, next);
        let value = match example.reserved(GIVES) {
            gives if gives == Value::int32(Gives::Keys as i32) => position,
            gives if gives == Value::int32(Gives::Values as i32) => element,
            _ => iterator::write_pair(w, vm, [position, element]),
        };
        iterator::write_result(w, vm, value, done)
    }))
}
