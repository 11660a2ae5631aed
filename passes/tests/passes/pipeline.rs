use insta::assert_snapshot;
use patas_layout::{Kinds, Value};
use patas_mir::{Condition, Graph, IntOp, Module, Op, Origin, Terminator, Type, fields};
use patas_passes::{BrokenIr, Context, Dce, Fold, Options, Pass, Pipeline, standard};

use crate::support::*;

/// Remarks on the graph, and then makes it return a node that it has not.
struct Vandal;

impl Pass for Vandal {
    fn name(&self) -> &'static str {
        "vandal"
    }

    fn description(&self) -> &'static str {
        "Breaks the graph"
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        context.remark(Origin::default(), "was here");
        let stray = module.graph.new_node(Op::Parameter(Type::Boxed), &[], Origin::default(), None);
        module.graph.blocks[Graph::ENTRY].terminator = Terminator::Return(stray);
    }
}

fn identity() -> Module {
    module([Type::Boxed], |code, [x]| code.finish(x))
}

#[test]
fn verifying_names_the_pass_that_broke_the_graph() {
    let mut module = identity();
    let error = Pipeline::new().then(Fold).then(Vandal).run(&mut module, EVERYTHING).unwrap_err();
    assert!(matches!(error, BrokenIr::ByPass { pass: "vandal", .. }), "{error}");
    assert!(matches!(Pipeline::new().then(Fold).run(&mut module, EVERYTHING), Err(BrokenIr::Input(_))));
}

#[test]
fn remarks_are_collected_only_when_asked_for() {
    let remarks = |remarks| {
        Pipeline::new().then(Vandal).run(&mut identity(), Options { remarks, ..Options::default() })
    };
    assert_eq!(remarks(false).unwrap(), []);
    assert_eq!(remarks(true).unwrap()[0].to_string(), "vandal: was here");
}

#[test]
fn the_observer_sees_every_run_of_a_pass() {
    let mut seen = Vec::new();
    let pipeline = Pipeline::new().then(Fold).then(Dce::default()).then(Fold);
    pipeline.run_observed(&mut identity(), Options::default(), |pass, _| seen.push(pass.name())).unwrap();
    assert_eq!(seen, ["fold", "dce", "fold"]);
}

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
