use insta::assert_snapshot;
use patas_mir::{Condition, FloatOp, IntOp, Module, Node, Op, Type};
use patas_passes::Truncate;

use crate::support::*;

/// `compute(a, b) | 0`.
fn truncated(compute: impl FnOnce(&mut Code, [Node; 2]) -> Node) -> Module {
    module([Type::Int32; 2], |code, values| {
        let value = compute(code, values);
        let result = match code.graph.ty(value) {
            Type::Float64 => code.emit(Op::TruncateToInt32, &[value]),
            _ => code.int_by(IntOp::Or, value, 0),
        };
        code.finish(result);
    })
}

#[test]
fn a_hash_step_wraps() {
    let module = truncated(|code, [hash, next]| {
        let scaled = code.int_by(IntOp::Mul, hash, 31);
        code.resume_at(1, &[scaled]);
        code.int(IntOp::Add, scaled, next)
    });
    assert_snapshot!(after(Truncate, module));
}

#[test]
fn a_product_too_wide_for_a_double_keeps_its_overflow_check() {
    let module = after(Truncate, truncated(|code, [a, b]| code.int(IntOp::Mul, a, b)));
    assert_eq!(count(&module, "int<mul, overflow>"), 1);
}

#[test]
fn a_captured_value_stays_exact() {
    let module = truncated(|code, [a, b]| {
        let sum = code.int(IntOp::Add, a, b);
        code.resume_at(1, &[sum]);
        code.emit(Op::GuardInterrupt, &[]);
        sum
    });
    assert_leaves_alone(Truncate, module);
}

#[test]
fn a_fraction_counts_until_it_is_truncated() {
    let direct = truncated(|code, [a, b]| code.int(IntOp::Div, a, b));
    assert_eq!(count(&after(Truncate, direct), "int<div>"), 1);
    let doubled = truncated(|code, [a, b]| {
        let quotient = code.int(IntOp::Div, a, b);
        code.int(IntOp::Add, quotient, quotient)
    });
    assert_eq!(count(&after(Truncate, doubled), "int<div, inexact>"), 1);
}

#[test]
fn negative_zero_matters_only_where_it_can_be_seen() {
    let module = module([Type::Int32; 2], |code, [a, b]| {
        let [compared, left, right] = [(); 3].map(|()| code.int(IntOp::Mul, a, b));
        let (less, sum) = (code.compare(Condition::Less, compared, a), code.int(IntOp::Add, left, right));
        code.escape(less);
        code.finish(sum);
    });
    assert_snapshot!(after(Truncate, module));
}

fn in_doubles(op: FloatOp) -> Module {
    truncated(|code, ints| {
        let doubles = ints.map(|int| code.emit(Op::Int32ToFloat, &[int]));
        code.emit(Op::Float(op), &doubles)
    })
}

#[test]
fn a_sum_of_converted_ints_comes_back_from_doubles() {
    assert_snapshot!(after(Truncate, in_doubles(FloatOp::Add)));
}

#[test]
fn doubles_that_may_round_stay() {
    assert_leaves_alone(Truncate, in_doubles(FloatOp::Mul));
    assert_leaves_alone(Truncate, in_doubles(FloatOp::Div));
}
