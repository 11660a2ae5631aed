use insta::assert_snapshot;
use patas_layout::{Kinds, Value};
use patas_mir::{Condition, IntOp, Module, Op, Type, fields};
use patas_passes::standard;

use crate::support::*;

/// `for (; i < a.length; i++) s += a[i]`, with `i` and `s` starting at zero or unknown.
fn array_sum(starts_at_zero: bool) -> Module {
    let mut module = module([Type::Boxed; 3], |code, [a, i, s]| {
        let zero = code.value(Value::int32(0));
        let [_, s] = code.repeat(
            if starts_at_zero { [zero, zero] } else { [i, s] },
            |code, [i, _]| {
                code.emit(Op::GuardInterrupt, &[]);
                let (_, length) = code.elements(a, 0, DENSE);
                let operands = [i, code.boxed(length)].map(|value| code.unbox(Type::Int32, value));
                let less = code.compare(Condition::Less, operands[0], operands[1]);
                let less = code.boxed(less);
                code.emit(Op::Truthy(TRUTHINESS), &[less])
            },
            |code, [i, s]| {
                let ((elements, length), index) = (code.elements(a, 0, TAGGED), code.unbox(Type::Int32, i));
                let index = code.emit(Op::GuardBounds, &[index, length]);
                let element = code.emit(Op::LoadAt(fields::ELEMENT), &[elements, index]);
                let element = code.emit(Op::Observed(Kinds::INT32), &[element]);
                let [s, element, i] = [s, element, i].map(|value| code.unbox(Type::Int32, value));
                [code.int_by(IntOp::Add, i, 1), code.int(IntOp::Add, s, element)]
                    .map(|value| code.boxed(value))
            },
        );
        code.finish(s);
    });
    run(&standard(), &mut module);
    for gone in ["guard_shape", "guard_cell_kind", "load<", "guard_bounds", "box"] {
        assert_eq!(count_in_loops(&module, gone), 0, "{gone} in\n{module}");
    }
    assert_eq!(count_in_loops(&module, "int<add, overflow>"), 1, "only the sum can overflow\n{module}");
    module
}

#[test]
fn summing_an_array_checks_only_the_elements() {
    assert_snapshot!(array_sum(true));
}

#[test]
fn summing_an_array_from_an_unknown_index_checks_that_once() {
    assert_snapshot!(array_sum(false));
}

/// A pass that recursed over the graph would run out of stack here, and a quadratic one out of patience.
#[test]
fn a_long_chain_of_branches_and_loops_is_no_trouble() {
    const LINKS: usize = 3000;
    let mut module = module([Type::Object, Type::Boxed], |code, [object, mut value]| {
        for link in 0..LINKS {
            let answer = code.escape(value);
            let condition = code.emit(Op::Truthy(TRUTHINESS), &[answer]);
            value = code.choose(condition, |code, holds| {
                let object = code.guard_shape(object, 0);
                code.set(object, link as i32, value);
                code.get(object, holds.into())
            });
            [value] = code.repeat(
                [value],
                |code, [it]| code.emit(Op::Truthy(TRUTHINESS), &[it]),
                |code, [it]| {
                    let int = code.unbox(Type::Int32, it);
                    let less = code.int_by(IntOp::Sub, int, 1);
                    [code.boxed(less)]
                },
            );
        }
        code.finish(value);
    });
    run(&standard(), &mut module);
    assert_eq!(count(&module, "store_at"), 2 * LINKS);
    assert_eq!(count_in_loops(&module, "unbox"), 0);
}
