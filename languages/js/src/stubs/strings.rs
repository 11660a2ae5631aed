//! Stubs for strings. Those that read characters take only flat strings, since flattening a rope can fail.

use patas_cache::{Local, Writer};
use patas_layout::Kinds;
use patas_mir::{Checks, Condition, Constant, Effects, IntOp, KindTest, Op, Reason, Type, fields};
use patas_vm::string::layout::{INTERNED, ROPE};
use patas_vm::{Draft, Flat, Str, Value, Vm, WriteHeap, WriteStrings, helper};

use super::{guard_kinds, scalar};
use crate::convert;
use crate::value::UNDEFINED;

/// The primitives that are not strings.
const SCALARS: Kinds = Kinds::NUMBER.union(Kinds::BOOL).union(Kinds::IMMEDIATES);

const IS_FLAT: KindTest = KindTest { mask: ROPE, expected: 0 };
const IS_ROPE: KindTest = KindTest { mask: ROPE, expected: ROPE };
const IS_INTERNED: KindTest = KindTest { mask: INTERNED, expected: INTERNED };

helper! {
    static CONCATENATE: Effects::ALLOCATES => fn concatenate(vm, left: Str, right: Str) -> Str {
        left.concat(vm, right).expect("the stub has checked the length")
    }

    static SCALAR_TO_STRING: Effects::ALLOCATES => fn scalar_to_string(vm, value: Value) -> Str {
        convert::to_string(vm, value).expect("a short string always fits")
    }

    static STRINGS_EQUAL: Effects::PURE => fn strings_equal(vm, left: Str, right: Str) -> bool {
        left == right || flat(left).units(vm) == flat(right).units(vm)
    }

    /// Negative, zero or positive.
    static STRINGS_ORDER: Effects::PURE => fn strings_order(vm, left: Str, right: Str) -> i32 {
        flat(left).units(vm).cmp(&flat(right).units(vm)) as i32
    }
}

#[inline]
fn flat(string: Str) -> Flat {
    string.as_flat().expect("the stub has checked that the string is flat")
}

fn guard_string(w: &mut Writer, input: usize, test: KindTest) -> Local {
    let string = w.unbox(Type::String, w.input(input));
    w.emit(Op::GuardCellKind(test), &[string])
}

/// ToString of a primitive like `example`.
fn stringify(w: &mut Writer, input: usize, example: Value) -> Local {
    if example.is_string() {
        return w.unbox(Type::String, w.input(input));
    }
    let value = guard_kinds(w, input, SCALARS);
    w.call_helper(&SCALAR_TO_STRING, &[value])
}

pub(super) fn to_string(value: Value) -> Option<Draft> {
    (!value.is_object()).then(|| Draft::write(1, |w| stringify(w, 0, value)))
}

pub(super) fn concatenate(left: Value, right: Value) -> Option<Draft> {
    (!left.is_object() && !right.is_object()).then(|| {
        Draft::write(2, |w| {
            let strings = [stringify(w, 0, left), stringify(w, 1, right)];
            let lengths = strings.map(|string| w.load(fields::STRING_LENGTH, string));
            let length = w.emit(Op::Int(IntOp::Add, Checks::empty()), &lengths);
            let limit = w.constant(Constant::Int32(Str::MAX_LENGTH as i32 + 1));
            w.emit(Op::GuardBounds, &[length, limit]);
            w.call_helper(&CONCATENATE, &strings)
        })
    })
}

pub(super) fn compare(condition: Condition, left: Str, right: Str) -> Option<Draft> {
    let is_equality = condition == Condition::Equal;
    if let Some(rope) = [left, right].iter().position(|string| string.as_flat().is_none()) {
        // Otherwise the generic function flattens it, and the next comparison finds it flat.
        return (is_equality && left.len() != right.len()).then(|| unequal_rope(rope));
    }
    Some(Draft::write(2, |w| {
        if is_equality && left.is_interned() && right.is_interned() {
            let strings = [guard_string(w, 0, IS_INTERNED), guard_string(w, 1, IS_INTERNED)];
            return w.emit(Op::Same, &strings);
        }
        if left.len() == 1 && right.len() == 1 {
            let units = [only_unit(w, 0, left), only_unit(w, 1, right)];
            return w.emit(Op::CompareInt(condition), &units);
        }
        let strings = [guard_string(w, 0, IS_FLAT), guard_string(w, 1, IS_FLAT)];
        if is_equality {
            return w.call_helper(&STRINGS_EQUAL, &strings);
        }
        let (order, zero) = (w.call_helper(&STRINGS_ORDER, &strings), w.constant(Constant::Int32(0)));
        w.emit(Op::CompareInt(condition), &[order, zero])
    }))
}

/// Tells a rope from a string of another length, without flattening it.
fn unequal_rope(rope: usize) -> Draft {
    Draft::write(2, |w| {
        let strings = [guard_string(w, rope, IS_ROPE), w.unbox(Type::String, w.input(1 - rope))];
        let lengths = strings.map(|string| w.load(fields::STRING_LENGTH, string));
        let is_as_long = w.emit(Op::CompareInt(Condition::Equal), &lengths);
        let differs = w.emit(Op::Not, &[is_as_long]);
        w.emit(Op::Guard(Reason::Bounds), &[strings[0], differs]);
        scalar(w, Value::FALSE)
    })
}

/// Checks that an input is a string of one unit, and gives that.
fn only_unit(w: &mut Writer, input: usize, example: Str) -> Local {
    let string = w.unbox(Type::String, w.input(input));
    let length = w.load(fields::STRING_LENGTH, string);
    let [zero, one] = [0, 1].map(|int| w.constant(Constant::Int32(int)));
    let is_single = w.emit(Op::CompareInt(Condition::Equal), &[length, one]);
    let string = w.emit(Op::Guard(Reason::Bounds), &[string, is_single]);
    w.load_unit(string, zero, example)
}

/// `string[key]`, where `key` is `index`.
pub(super) fn character(vm: &Vm, example: Str, index: u32, key: Value) -> Draft {
    let is_there = index < example.len();
    let draft = Draft::write(2, |w| {
        let (string, index) = (w.unbox(Type::String, w.input(0)), w.guard_index(w.input(1), key));
        let length = w.load(fields::STRING_LENGTH, string);
        if is_there {
            let index = w.emit(Op::GuardBounds, &[index, length]);
            return w.load_character(vm, string, index, example);
        }
        w.guard_past_end(index, length);
        scalar(w, UNDEFINED)
    });
    draft.watching((!is_there).then(|| vm.prototypes_have_no_elements().clone()))
}
