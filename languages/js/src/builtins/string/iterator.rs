//! The iterator of strings, which goes by code points.

use patas_mir::{Checks, Condition, Constant, Effects, IntOp, Op, Type, fields};
use patas_vm::{Arguments, Draft, Object, Result, Str, Value, Vm, WriteHeap, helper};

use super::{code_point_at, this_string};
use crate::builtins::support::{count, this_object};
use crate::library::{Builtin, builtin};
use crate::{builtins, class, iterator};

static PROTOTYPE: Builtin = Builtin::object(&[builtin("next", 0, next).with_intrinsic(next_stub)])
    .inheriting(Some(&builtins::iterator::PROTOTYPE))
    .for_instances(class::STRING_ITERATOR)
    .tagged("String Iterator");

const STRING: u8 = 0;
const POSITION: u8 = 1;

pub fn iterate(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (string, iterator) = (this_string(vm, arguments)?.flatten(vm)?, PROTOTYPE.create(vm));
    iterator.set_reserved(vm, STRING, string.into());
    iterator.set_reserved(vm, POSITION, Value::int32(0));
    Ok(iterator.into())
}

fn next(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let iterator = this_object(vm, arguments, class::STRING_ITERATOR)?;
    let value = step(vm, iterator);
    Ok(iterator::next_result(vm, value))
}

fn step(vm: &mut Vm, iterator: Object) -> Option<Value> {
    let string = Str::from_value(iterator.reserved(STRING)).expect("it holds a string");
    let start = iterator.reserved(POSITION).as_int32().expect("the position is an integer") as u32;
    let character = character_at(vm, string, start);
    iterator.set_reserved(vm, POSITION, count(start + character.len()));
    (!character.is_empty()).then_some(character.into())
}

/// Empty at the end. The string is flat.
#[inline]
fn character_at(vm: &mut Vm, string: Str, start: u32) -> Str {
    let flat = string.as_flat().expect("it was flattened at the start");
    let length = code_point_at(flat, start).map_or(0, |(_, length)| length);
    string.substring(vm, start..start + length).expect("a small cell always fits")
}

helper! {
    static CHARACTER_AT: Effects::ALLOCATES => fn string_iterator_peek(vm, string: Str, start: u32) -> Str {
        character_at(vm, string, start)
    }
}

fn next_stub(vm: &mut Vm, arguments: Arguments) -> Option<Draft> {
    let shape =
        Object::from_value(arguments.receiver()).filter(|it| it.class() == class::STRING_ITERATOR)?.shape();
    Some(Draft::write(1, |w| {
        let iterator = w.guard_shape(w.input(0), shape);
        let [string, start] = [STRING, POSITION].map(|slot| w.load_reserved(iterator, slot));
        let (string, start) = (w.unbox(Type::String, string), w.unbox(Type::Int32, start));
        let character = w.call_helper(&CHARACTER_AT, &[string, start]);
        let (length, zero) = (w.load(fields::STRING_LENGTH, character), w.constant(Constant::Int32(0)));
        let next = w.emit(Op::Int(IntOp::Add, Checks::empty()), &[start, length]);
        let (next, character) = (w.boxed(next), w.boxed(character));
        w.store_reserved(iterator, POSITION, next);
        let done = w.emit(Op::CompareInt(Condition::Equal), &[length, zero]);
        iterator::write_result(w, vm, character, done)
    }))
}
