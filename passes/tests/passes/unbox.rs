use insta::assert_snapshot;
use patas_layout::{Kinds, Value};
use patas_mir::{Cfg, FloatOp, IntOp, Module, Node, Op, Type};
use patas_passes::Unbox;

use crate::support::*;

/// The types of all parameters but the entry's, once the pass has run.
fn chosen(module: Module) -> Vec<Type> {
    let graph = after(Unbox, module).graph;
    let cfg = Cfg::new(&graph);
    cfg.order()[1..]
        .iter()
        .flat_map(|&block| &graph.blocks[block].parameters)
        .map(|&it| graph.ty(it))
        .collect()
}

/// A loop that doubles a value as `ty`. It starts at a constant, or else at an unknown value.
fn doubling(start: Option<Value>, ty: Type) -> Module {
    module([Type::Bool, Type::Boxed], |code, [again, unknown]| {
        let start = start.map_or(unknown, |value| code.value(value));
        let [result] = code.repeat(
            [start],
            |_, _| again,
            |code, [value]| {
                let x = code.unbox(ty, value);
                let sum = if ty == Type::Int32 {
                    code.int(IntOp::Add, x, x)
                } else {
                    code.emit(Op::Float(FloatOp::Add), &[x, x])
                };
                [code.boxed(sum)]
            },
        );
        code.finish(result);
    })
}

#[test]
fn an_int_and_a_double_meet_as_doubles() {
    assert_snapshot!(after(Unbox, doubling(Some(Value::int32(1)), Type::Float64)));
}

#[test]
fn an_unknown_value_is_checked_before_its_loop() {
    assert_snapshot!(after(Unbox, doubling(None, Type::Int32)));
}

#[test]
fn no_check_is_added_that_has_failed_or_must_fail() {
    let mut distrusted = doubling(None, Type::Int32);
    distrusted.graph.nodes.values_mut().for_each(|node| node.distrusted = true);
    assert_eq!(chosen(distrusted), [Type::Boxed]);
    assert_eq!(chosen(doubling(Some(NIL), Type::Int32)), [Type::Boxed]);
}

#[test]
fn a_value_that_is_unboxed_as_an_int_never_becomes_a_double() {
    assert_eq!(chosen(doubling(Some(Value::double(0.5)), Type::Int32)), [Type::Boxed]);
}

/// A merge of a constant int32 with a value that has been observed to be one.
fn merging(is_trusted: bool, consume: impl FnOnce(&mut Code, Node) -> Node) -> Module {
    module([Type::Bool, Type::Boxed], |code, [condition, unknown]| {
        let merged = code.choose(condition, |code, holds| {
            let value = if holds {
                code.emit(Op::Observed(Kinds::INT32), &[unknown])
            } else {
                code.value(Value::int32(1))
            };
            code.graph.nodes[value].distrusted = !is_trusted;
            value
        });
        let result = consume(code, merged);
        code.finish(result);
    })
}

#[test]
fn an_observed_value_is_checked_where_it_was_observed() {
    assert_snapshot!(after(Unbox, merging(true, |code, value| code.unbox(Type::Int32, value))));
}

#[test]
fn an_observation_is_dropped_if_it_is_distrusted_or_of_no_use() {
    assert_eq!(chosen(merging(false, |code, value| code.unbox(Type::Int32, value))), [Type::Boxed]);
    let unused = after(Unbox, merging(true, |_, value| value));
    assert_eq!((count(&unused, "observed"), count(&unused, "unbox")), (0, 0));
}
