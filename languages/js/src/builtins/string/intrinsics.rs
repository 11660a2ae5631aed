//! Stubs for the commonest methods of strings.

use patas_cache::{Local, Writer};
use patas_mir::{Condition, Constant, Effects, Helper, Op, Reason, Type, fields};
use patas_vm::{Arguments, Draft, Flat, Result, Str, Value, Vm, WriteHeap, WriteStrings, helper};

use super::search;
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

// Each gives the hole if there is no memory to flatten a rope, which leaves the throwing to the real call.
helper! {
    static SLICE: Effects::ALLOCATES => fn string_slice(vm, string: Str, start: i32, end: i32) -> Value {
        let [start, end] = [start, end].map(|it| clamp(string, if it < 0 { it + string.len() as i32 } else { it }));
        or_hole(vm, |vm| super::part(vm, string, start..end.max(start)))
    }

    static SUBSTRING: Effects::ALLOCATES => fn string_substring(vm, string: Str, start: i32, end: i32) -> Value {
        let [start, end] = [start, end].map(|it| clamp(string, it));
        or_hole(vm, |vm| super::part(vm, string, start.min(end)..start.max(end)))
    }

    static INCLUDES: Effects::ALLOCATES => fn string_includes(vm, string: Str, wanted: Str, at: i32) -> Value {
        look(vm, [string, wanted], at, search::includes_from)
    }

    static INDEX_OF: Effects::ALLOCATES => fn string_index_of(vm, string: Str, wanted: Str, at: i32) -> Value {
        look(vm, [string, wanted], at, search::index_from)
    }

    static STARTS_WITH: Effects::ALLOCATES => fn string_starts_with(vm, string: Str, wanted: Str, at: i32) -> Value {
        look(vm, [string, wanted], at, search::starts_at)
    }

    static ENDS_WITH: Effects::ALLOCATES => fn string_ends_with(vm, string: Str, wanted: Str, at: i32) -> Value {
        look(vm, [string, wanted], at, search::ends_at)
    }
}

#[inline]
fn clamp(string: Str, position: i32) -> u32 {
    string.len().min(position.max(0) as u32)
}

#[inline(always)]
fn or_hole(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> Result<Value>) -> Value {
    work(vm).map_err(|_| vm.take_exception()).unwrap_or(Value::HOLE)
}

#[inline(always)]
fn look(
    vm: &mut Vm,
    [string, wanted]: [Str; 2],
    at: i32,
    search: fn(&Vm, Flat, Flat, u32) -> Value,
) -> Value {
    or_hole(vm, |vm| {
        let flat = [string.flatten(vm)?, wanted.flatten(vm)?];
        Ok(search(vm, flat[0], flat[1], clamp(string, at)))
    })
}

pub fn slice(_: &mut Vm, arguments: Arguments) -> Option<Draft> {
    through(&SLICE, arguments, i32::MAX, Type::String)
}

pub fn substring(_: &mut Vm, arguments: Arguments) -> Option<Draft> {
    through(&SUBSTRING, arguments, i32::MAX, Type::String)
}

pub fn includes(_: &mut Vm, arguments: Arguments) -> Option<Draft> {
    through(&INCLUDES, arguments, 0, Type::Bool)
}

pub fn index_of(_: &mut Vm, arguments: Arguments) -> Option<Draft> {
    through(&INDEX_OF, arguments, 0, Type::Int32)
}

pub fn starts_with(_: &mut Vm, arguments: Arguments) -> Option<Draft> {
    through(&STARTS_WITH, arguments, 0, Type::Bool)
}

pub fn ends_with(_: &mut Vm, arguments: Arguments) -> Option<Draft> {
    through(&ENDS_WITH, arguments, i32::MAX, Type::Bool)
}

/// A call with one or two arguments, which have the types that `helper` takes after the receiver. `default` stands for
/// a second that is missing.
fn through(helper: &'static Helper, arguments: Arguments, default: i32, result: Type) -> Option<Draft> {
    let given = || [arguments.receiver()].into_iter().chain(arguments.iter()).zip(helper.parameters);
    let fits =
        (1..=2).contains(&arguments.len()) && given().all(|(value, ty)| ty.unboxes_from().admits(value));
    fits.then(|| {
        Draft::write(1 + arguments.len(), |w| {
            let mut operands: Vec<_> =
                given().enumerate().map(|(input, (_, &ty))| w.unbox(ty, w.input(input))).collect();
            operands.resize_with(helper.parameters.len(), || w.constant(Constant::Int32(default)));
            let answer = w.call_helper(helper, &operands);
            w.unbox(result, answer)
        })
    })
}
