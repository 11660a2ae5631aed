//! Stubs for arithmetic and order where an operand is a boolean, undefined or null, each of which stands for
//! a number.

use patas_bytecode::Arithmetic;
use patas_cache::{Local, Writer};
use patas_mir::eval::checked_int;
use patas_mir::{Checks, Constant, Effects, FloatOp, IntOp, Op, Type};
use patas_vm::{Draft, Site, Value, helper};

use super::guard_kinds;
use crate::number;
use crate::sites::operators::{arithmetic_of, comparison_of};
use crate::value::NULL;

helper! {
    static POWER: Effects::PURE => fn exponentiate(_vm, base: f64, exponent: f64) -> Value {
        Value::number(number::exponentiate(base, exponent))
    }
}

/// ToNumber of a value like `example`, which is not a cell.
fn to_float(w: &mut Writer, input: usize, example: Value) -> Local {
    if example.is_number() {
        w.unbox(Type::Float64, w.input(input))
    } else if as_int(example).is_some() {
        let int = to_int(w, input, example);
        w.emit(Op::Int32ToFloat, &[int])
    } else {
        guard_kinds(w, input, example.kind());
        w.constant(Constant::float64(f64::NAN))
    }
}

/// ToInt32 of a value like `example`, which is not a cell.
fn to_int(w: &mut Writer, input: usize, example: Value) -> Local {
    if example.is_int32() {
        w.unbox(Type::Int32, w.input(input))
    } else if example.is_double() {
        let float = to_float(w, input, example);
        w.emit(Op::TruncateToInt32, &[float])
    } else if example.as_bool().is_some() {
        let boolean = w.unbox(Type::Bool, w.input(input));
        let (one, zero) = (w.constant(Constant::Int32(1)), w.constant(Constant::Int32(0)));
        w.emit(Op::Select, &[boolean, one, zero])
    } else {
        guard_kinds(w, input, example.kind());
        w.constant(Constant::Int32(0))
    }
}

/// The number that a value stands for, if that is an int32 for all of its kind.
fn as_int(value: Value) -> Option<i32> {
    value.as_int32().or(value.as_bool().map(i32::from)).or((value == NULL).then_some(0))
}

/// A stub that converts both inputs in one way, and then goes on with `finish`.
fn converting(
    [left, right]: [Value; 2],
    convert: fn(&mut Writer, usize, Value) -> Local,
    finish: impl FnOnce(&mut Writer, &[Local]) -> Local,
) -> Option<Draft> {
    [left, right].iter().all(|&it| !it.is_cell() && crate::bigint::BigInt::from_value(it).is_none()).then(
        || {
            Draft::write(2, |w| {
                let operands = [convert(w, 0, left), convert(w, 1, right)];
                finish(w, &operands)
            })
        },
    )
}

pub(super) fn arithmetic(site: &Site, left: Value, right: Value) -> Option<Draft> {
    let (op, examples) = (IntOp::from(arithmetic_of(site)), [left, right]);
    let ints = as_int(left).zip(as_int(right));
    if ints.is_some_and(|(left, right)| checked_int(op, op.all_checks(), left, right).is_ok()) {
        return converting(examples, to_int, |w, ints| w.emit(Op::Int(op, op.all_checks()), ints));
    }
    let float = |op| converting(examples, to_float, |w, floats| w.emit(Op::Float(op), floats));
    match arithmetic_of(site) {
        Arithmetic::Add => float(FloatOp::Add),
        Arithmetic::Sub => float(FloatOp::Sub),
        Arithmetic::Mul => float(FloatOp::Mul),
        Arithmetic::Div => float(FloatOp::Div),
        Arithmetic::Rem => None,
        _ => converting(examples, to_int, |w, ints| {
            let bits = w.emit(Op::Int(op, Checks::empty()), ints);
            if op == IntOp::ShiftRightUnsigned { w.emit(Op::Uint32ToFloat, &[bits]) } else { bits }
        }),
    }
}

pub(super) fn compare(site: &Site, left: Value, right: Value) -> Option<Draft> {
    let condition = comparison_of(site).into();
    if as_int(left).and(as_int(right)).is_some() {
        converting([left, right], to_int, |w, ints| w.emit(Op::CompareInt(condition), ints))
    } else {
        converting([left, right], to_float, |w, floats| w.emit(Op::CompareFloat(condition), floats))
    }
}

pub(super) fn exponentiate(base: Value, exponent: Value) -> Option<Draft> {
    converting([base, exponent], to_float, |w, floats| w.call_helper(&POWER, floats))
}
