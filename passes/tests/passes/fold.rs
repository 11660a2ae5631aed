use insta::assert_snapshot;
use patas_layout::Kinds;
use patas_mir::{Condition, FloatOp, IntOp, Module, Op, Reason, Type};
use patas_passes::Fold;

use crate::support::*;

#[test]
fn constants_and_boxes_fold_and_decide_a_branch() {
    let module = module([Type::Int32], |code, [x]| {
        let (boxed, six) = (code.boxed(x), code.int32(6));
        let is_int = code.emit(Op::HasKind(Kinds::INT32), &[boxed]);
        let result = code.choose(is_int, |code, holds| {
            let (x, product) = (code.unbox(Type::Int32, boxed), code.int_by(IntOp::Mul, six, 7));
            if holds { code.int(IntOp::Add, product, x) } else { six }
        });
        code.finish(result);
    });
    assert_snapshot!(after(Fold, module));
}

#[test]
fn a_check_that_must_fail_ends_its_block() {
    let module = module([], |code, []| {
        let largest = code.int32(i32::MAX);
        let sum = code.int_by(IntOp::Add, largest, 1);
        code.finish(sum);
    });
    assert_snapshot!(after(Fold, module));
}

#[test]
fn truth_is_tested_as_the_type_allows() {
    let module =
        module([Type::Int32, Type::Float64, Type::String, Type::Object, Type::Bool], |code, values| {
            let truths = values.map(|value| {
                let boxed = code.boxed(value);
                code.emit(Op::Truthy(TRUTHINESS), &[boxed])
            });
            let truths = truths.map(|truth| code.boxed(truth));
            let result = code.call(Op::Call, &truths);
            code.finish(result);
        });
    assert_snapshot!(after(Fold, module));
}

fn float_by(op: FloatOp, constant: f64) -> Module {
    module([Type::Float64], |code, [x]| {
        let constant = code.float(constant);
        let result = code.emit(Op::Float(op), &[x, constant]);
        code.finish(result);
    })
}

#[test]
fn float_identities_respect_nan_and_negative_zero() {
    for (op, constant) in
        [(FloatOp::Add, -0.0), (FloatOp::Sub, 0.0), (FloatOp::Mul, 1.0), (FloatOp::Div, 1.0)]
    {
        assert_eq!(count(&after(Fold, float_by(op, constant)), "float"), 0);
    }
    assert_eq!(count(&after(Fold, float_by(FloatOp::Div, 4.0)), "float<mul>"), 1);
    for (op, constant) in
        [(FloatOp::Add, 0.0), (FloatOp::Sub, -0.0), (FloatOp::Mul, 0.0), (FloatOp::Div, 3.0)]
    {
        assert_leaves_alone(Fold, float_by(op, constant));
    }
}

#[test]
fn converted_ints_compare_as_ints() {
    let compare_with = |constant| {
        module([Type::Int32], |code, [x]| {
            let operands = [code.float(constant), code.emit(Op::Int32ToFloat, &[x])];
            let less = code.emit(Op::CompareFloat(Condition::Less), &operands);
            code.finish(less);
        })
    };
    assert_eq!(count(&after(Fold, compare_with(2.0)), "compare_int<less>"), 1);
    assert_leaves_alone(Fold, compare_with(2.5));
}

#[test]
fn reboxing_a_double_is_not_the_identity() {
    let module = module([Type::Boxed], |code, [x]| {
        let double = code.unbox(Type::Float64, x);
        code.finish(double);
    });
    assert_leaves_alone(Fold, module);
}

#[test]
fn externals_are_the_same_only_as_themselves() {
    let guard = |ids: [u32; 2]| {
        let module = module([], |code, []| {
            let objects = ids.map(|id| code.external(Type::Object, id)).map(|object| code.boxed(object));
            let checked = code.emit(Op::GuardSame(Reason::Callee), &objects);
            code.finish(checked);
        });
        let module = after(Fold, module);
        (count(&module, "guard_same"), count(&module, "bail<callee>"))
    };
    assert_eq!(guard([0, 0]), (0, 0));
    assert_eq!(guard([0, 1]), (0, 1));
}

#[test]
fn a_dominating_branch_decides_a_test() {
    let module = module([Type::Boxed], |code, [x]| {
        let is_number = code.emit(Op::HasKind(Kinds::NUMBER), &[x]);
        let result = code.choose(is_number, |code, _| code.emit(Op::HasKind(Kinds::INT32), &[x]));
        code.finish(result);
    });
    assert_snapshot!(after(Fold, module));
}

#[test]
fn an_index_keeps_its_tie_to_a_bounds_check() {
    let module = module([Type::Int32; 2], |code, [start, length]| {
        let zero = code.int32(0);
        let index = code.emit(Op::GuardBounds, &[zero, length]);
        let sum = code.int(IntOp::Add, start, index);
        code.finish(sum);
    });
    assert_leaves_alone(Fold, module);
}
