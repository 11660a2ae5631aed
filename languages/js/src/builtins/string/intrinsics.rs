//! Stubs between characters and their codes.

use patas_cache::{Local, Writer};
use patas_mir::{Condition, Constant, Op, Reason, Type, fields};
use patas_vm::{Arguments, Draft, Str, Value, Vm, WriteHeap, WriteStrings};

use crate::value::UNDEFINED;

pub fn char_code_at(_: &mut Vm, arguments: Arguments) -> Option<Draft> {
    at_index(arguments, Value::NAN, Writer::load_unit)
}

/// For a unit below the surrogates, which is its own code point.
pub fn code_point_at(_: &mut Vm, arguments: Arguments) -> Option<Draft> {
    const FIRST_SURROGATE: u16 = 0xd800;
    let (example, index) = (Str::from_value(arguments.receiver())?.as_flat()?, arguments.get(0).as_int32()?);
    if example.unit_at(index as u32).is_some_and(|unit| unit >= FIRST_SURROGATE) {
        return None;
    }
    at_index(arguments, UNDEFINED, |w, string, index, example| {
        let unit = w.load_unit(string, index, example);
        if !example.is_utf16() {
            return unit;
        }
        let limit = w.constant(Constant::Int32(FIRST_SURROGATE.into()));
        w.emit(Op::GuardBounds, &[unit, limit])
    })
}

pub fn char_at(vm: &mut Vm, arguments: Arguments) -> Option<Draft> {
    at_index(arguments, vm.empty_string().into(), |w, string, index, example| {
        w.load_character(vm, string, index, example)
    })
}

pub fn from_char_code(_: &mut Vm, arguments: Arguments) -> Option<Draft> {
    let example = Some(arguments.get(0)).filter(|code| code.is_number())?;
    Some(Draft::write(2, |w| {
        let code = if example.is_int32() {
            w.unbox(Type::Int32, w.input(1))
        } else {
            let number = w.unbox(Type::Float64, w.input(1));
            w.emit(Op::TruncateToInt32, &[number])
        };
        w.character(code)
    }))
}

/// `(string, index)`: what `present` loads from there, or `missing` for an index outside the string.
fn at_index(
    arguments: Arguments,
    missing: Value,
    present: impl FnOnce(&mut Writer, Local, Local, Str) -> Local,
) -> Option<Draft> {
    let (example, key) = (Str::from_value(arguments.receiver())?, arguments.get(0));
    let is_there = (Value::number(key.as_number()?).as_int32()? as u32) < example.len();
    Some(Draft::write(2, |w| {
        let (string, index) = (w.unbox(Type::String, w.input(0)), w.guard_index(w.input(1), key));
        let length = w.load(fields::STRING_LENGTH, string);
        if is_there {
            let index = w.emit(Op::GuardBounds, &[index, length]);
            return present(w, string, index, example);
        }
        let is_inside = w.emit(Op::CompareInt(Condition::Below), &[index, length]);
        let is_outside = w.emit(Op::Not, &[is_inside]);
        w.emit(Op::Guard(Reason::Bounds), &[index, is_outside]);
        w.value(missing)
    }))
}
