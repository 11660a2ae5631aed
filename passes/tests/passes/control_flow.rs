//! The small passes: `params`, `straighten`, `thread`, `dce` and `sink`.

use insta::assert_snapshot;
use patas_mir::{Constant, IntOp, Module, Op, Type};
use patas_passes::{Dce, Params, Pipeline, Sink, Straighten, Strip, Thread};

use crate::support::*;

#[test]
fn params_sees_through_nested_loops() {
    let module = module([Type::Bool, Type::Int32], |code, [again, x]| {
        let [x, _] = code.repeat(
            [x, x],
            |_, _| again,
            |code, outer| {
                code.repeat(outer, |_, _| again, |code, [x, sum]| [x, code.int(IntOp::Add, sum, x)])
            },
        );
        code.finish(x);
    });
    assert_snapshot!(after(Params, module));
}

fn swapping_loop() -> Module {
    module([Type::Bool, Type::Boxed, Type::Boxed], |code, [again, x, y]| {
        let [x, _] = code.repeat([x, y], |_, _| again, |_, [x, y]| [y, x]);
        code.finish(x);
    })
}

#[test]
fn params_keeps_values_that_swap() {
    assert_leaves_alone(Params, swapping_loop());
}

#[test]
fn straighten_joins_a_chain() {
    let module = module([Type::Int32], |code, [mut x]| {
        for _ in 0..2 {
            let (sum, next) = (code.int(IntOp::Add, x, x), code.graph.new_block());
            code.jump(next, &[sum]);
            [x] = code.start(next, [Type::Int32]);
        }
        code.finish(x);
    });
    assert_snapshot!(after(Straighten, module));
}

#[test]
fn straighten_and_thread_keep_a_loop_and_its_preheader() {
    assert_leaves_alone(Straighten, swapping_loop());
    let module = module([Type::Bool], |code, [again]| {
        let first = code.constant(Constant::Bool(true));
        code.repeat([first], |_, [goes_on]| goes_on, |_, _| [again]);
        code.finish(again);
    });
    assert_leaves_alone(Thread::default(), module);
}

/// `if (a && b)`, by way of a boxed value.
fn conjunction(is_used_later: bool) -> Module {
    module([Type::Bool; 2], |code, [a, b]| {
        let both = code.choose(a, |code, holds| {
            let value = if holds { b } else { code.constant(Constant::Bool(false)) };
            code.boxed(value)
        });
        code.resume_at(1, &[both]);
        let condition = code.unbox(Type::Bool, both);
        for (arm, result) in code.branch(condition).into_iter().zip([a, if is_used_later { both } else { b }])
        {
            code.block = arm;
            code.finish(result);
        }
    })
}

#[test]
fn thread_copies_a_test_onto_its_edges() {
    assert_snapshot!(after(Thread::default(), conjunction(false)));
}

#[test]
fn thread_leaves_a_value_that_is_needed_further_down() {
    assert_leaves_alone(Thread::default(), conjunction(true));
}

fn loop_with_an_unused_sum(has_a_guard: bool) -> Module {
    module([Type::Bool, Type::Int32], |code, [again, x]| {
        code.repeat(
            [x],
            |_, _| again,
            |code, [sum]| {
                has_a_guard.then(|| code.emit(Op::GuardInterrupt, &[]));
                [code.int(IntOp::Add, sum, x)]
            },
        );
        code.finish(x);
    })
}

#[test]
fn dce_drops_a_cycle_that_only_its_own_exits_capture() {
    assert_snapshot!({
        let mut module = loop_with_an_unused_sum(false);
        run(&Pipeline::new().then(Strip).then(Dce), &mut module);
        module
    });
}

#[test]
fn dce_keeps_what_a_guard_captures() {
    assert_leaves_alone(Dce, loop_with_an_unused_sum(true));
}

#[test]
fn sink_boxes_after_the_loop() {
    let module = module([Type::Bool, Type::Int32], |code, [again, x]| {
        let mut boxed = x;
        let test = |code: &mut Code, [sum]: [_; 1]| {
            boxed = code.boxed(sum);
            code.resume_at(2, &[boxed]);
            again
        };
        code.repeat([x], test, |code, [sum]| [code.int(IntOp::Add, sum, x)]);
        code.finish(boxed);
    });
    assert_snapshot!(after(Sink, module));
}
