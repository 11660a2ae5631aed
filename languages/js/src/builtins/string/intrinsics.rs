//! Stubs between characters and their codes. They read a flat string's units straight from memory.

use patas_cache::{Local, Writer};
use patas_mir::{
    Checks, Condition, Constant, Effects, Field, Heap, IntOp, KindTest, Op, Reason, Storage, Type, fields,
};
use patas_vm::string::layout::{BASE_OFFSET, ROPE, START_OFFSET, UTF16};
use patas_vm::{Arguments, Draft, Str, Value, Vm, WriteHeap, helper};

const fn part(name: &'static str, offset: usize, storage: Storage) -> Field {
    Field { name, offset, storage, heap: Heap::STRING_PARTS }
}

const BASE: &Field = &part("string_base", BASE_OFFSET, Storage::Address(Type::Cell));
const START: &Field = &part("string_start", START_OFFSET, Storage::Count);
/// A string's base, seen from its first byte as an array of units.
const LATIN1_UNIT: &Field = &part("latin1_unit", 0, Storage::U8);
const UTF16_UNIT: &Field = &part("utf16_unit", 0, Storage::U16);

helper! {
    static FROM_UNIT: Effects::ALLOCATES => fn from_unit(vm, code: i32) -> Str {
        Str::from_unit(vm, code as u16)
    }
}

pub fn char_code_at(_: &mut Vm, arguments: Arguments) -> Option<Draft> {
    with_unit(arguments, Value::NAN, |_, unit| unit)
}

pub fn char_at(vm: &mut Vm, arguments: Arguments) -> Option<Draft> {
    with_unit(arguments, vm.empty_string().into(), |w, unit| w.call_helper(&FROM_UNIT, &[unit]))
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
        w.call_helper(&FROM_UNIT, &[code])
    }))
}

/// `(string, index)`: what `present` makes of the unit there, or `missing` for an index outside the string.
fn with_unit(
    arguments: Arguments,
    missing: Value,
    present: fn(&mut Writer, Local) -> Local,
) -> Option<Draft> {
    let (example, key) = (Str::from_value(arguments.receiver())?, arguments.get(0));
    let is_there = (Value::number(key.as_number()?).as_int32()? as u32) < example.len();
    Some(Draft::write(2, |w| {
        let (string, index) = (w.unbox(Type::String, w.input(0)), w.guard_index(w.input(1), key));
        let length = w.load(fields::STRING_LENGTH, string);
        if is_there {
            let index = w.emit(Op::GuardBounds, &[index, length]);
            let unit = load_unit(w, string, index, example);
            return present(w, unit);
        }
        let is_inside = w.emit(Op::CompareInt(Condition::Below), &[index, length]);
        let is_outside = w.emit(Op::Not, &[is_inside]);
        w.emit(Op::Guard(Reason::Bounds), &[index, is_outside]);
        w.value(missing)
    }))
}

/// Checks that the string is flat and as wide as `example`.
fn load_unit(w: &mut Writer, string: Local, index: Local, example: Str) -> Local {
    let (field, width) = if example.is_utf16() { (UTF16_UNIT, UTF16) } else { (LATIN1_UNIT, 0) };
    let flat = w.emit(Op::GuardCellKind(KindTest { mask: ROPE | UTF16, expected: width }), &[string]);
    let (base, mut start) = (w.load(BASE, flat), w.load(START, flat));
    if example.is_utf16() {
        let one = w.constant(Constant::Int32(1));
        start = w.emit(Op::Int(IntOp::ShiftRight, Checks::empty()), &[start, one]);
    }
    let index = w.emit(Op::Int(IntOp::Add, Checks::empty()), &[start, index]);
    w.load_at(field, base, index)
}
