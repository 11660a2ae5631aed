use insta::assert_snapshot;
use patas_mir::{Condition, IntOp, Module, Node, Op, Type, fields};
use patas_passes::{Dce, Pipeline, Range, Truncate};

use crate::support::*;

/// `for (i = start; i ? limit; i += step) a[i + offset]`. `ends` gives the start and the limit from the length
/// and an unknown int32.
fn scan(
    ends: fn(&mut Code, Node, Node) -> [Node; 2],
    condition: Condition,
    step: i32,
    offset: i32,
) -> Module {
    module([Type::Cell, Type::Int32], |code, [elements, unknown]| {
        let length = code.emit(Op::Load(fields::ELEMENTS_LENGTH), &[elements]);
        let [start, limit] = ends(code, length, unknown);
        code.repeat(
            [start],
            |code, [i]| code.compare(condition, i, limit),
            |code, [i]| {
                let index = if offset == 0 { i } else { code.int_by(IntOp::Add, i, offset) };
                code.emit(Op::GuardBounds, &[index, length]);
                [code.int_by(IntOp::Add, i, step)]
            },
        );
        code.finish(length);
    })
}

fn upward(code: &mut Code, length: Node, _: Node) -> [Node; 2] {
    [code.int32(0), length]
}

fn downward(code: &mut Code, length: Node, _: Node) -> [Node; 2] {
    [code.int_by(IntOp::Sub, length, 1), code.int32(0)]
}

/// How many bounds checks and overflow checks stay in the loop.
fn left(module: Module) -> (usize, usize) {
    let module = after(Range::default(), module);
    (count_in_loops(&module, "guard_bounds"), count_in_loops(&module, "int<add, overflow>"))
}

#[test]
fn counting_up_to_the_length_needs_no_checks() {
    assert_snapshot!(after(Range::default(), scan(upward, Condition::Less, 1, 0)));
}

#[test]
fn counting_down_from_the_length_needs_no_checks() {
    assert_snapshot!(after(Range::default(), scan(downward, Condition::GreaterOrEqual, -1, 0)));
}

#[test]
fn checks_that_can_fail_stay() {
    assert_eq!(left(scan(upward, Condition::LessOrEqual, 1, 0)).0, 1);
    assert_eq!(left(scan(upward, Condition::Less, 1, 1)), (1, 0));
    assert_eq!(left(scan(upward, Condition::Less, 1, -1)), (1, 0));
    assert_eq!(left(scan(upward, Condition::Less, 2, 0)), (0, 1));
    assert_eq!(left(scan(downward, Condition::GreaterOrEqual, 1, 0)), (1, 0));
    assert_eq!(left(scan(|code, _, unknown| [code.int32(0), unknown], Condition::Less, 1, 0)), (1, 0));
}

#[test]
fn an_unknown_start_is_checked_once_unless_that_has_failed() {
    let mut module = scan(|_, length, unknown| [unknown, length], Condition::Less, 1, 0);
    assert_eq!(left(module.clone()), (0, 0));
    module.graph.nodes.values_mut().for_each(|node| node.distrusted = true);
    assert_eq!(left(module), (1, 0));
}

#[test]
fn masks_bound_products_and_remainders() {
    let module = module([Type::Int32; 2], |code, values| {
        let [a, b] = values.map(|value| code.int_by(IntOp::And, value, 0x3FFF));
        let product = code.int(IntOp::Mul, a, b);
        let remainder = code.int_by(IntOp::Rem, product, 8);
        let is_small = code.compare(Condition::LessOrEqual, remainder, product);
        code.finish(is_small);
    });
    assert_snapshot!(after(Range::default(), module));
}

#[test]
fn a_check_that_decided_a_comparison_outlives_its_uses() {
    let mut module = module([Type::Int32], |code, [x]| {
        let (natural, zero) = (code.int_by(IntOp::And, x, i32::MAX), code.int32(0));
        let sum = code.int(IntOp::Add, natural, natural);
        let half = code.int_by(IntOp::ShiftRight, sum, 1);
        let is_negative = code.compare(Condition::Less, half, zero);
        code.finish(is_negative);
    });
    run(&Pipeline::new().then(Range::default()).then(Truncate).then(Dce), &mut module);
    assert_eq!((count(&module, "compare_int"), count(&module, "int<add, overflow>")), (0, 1));
}
