//! Passes that are wrong on purpose. Both checks must catch each: on MIR text, and on generated programs.

use patas::layout::Integers;
use patas::mir::{Barrier, Cfg, Checks, Constant, FloatOp, Graph, IntOp, Module, Node, Op, Type};
use patas::passes::{Context, Dce, Fold, Pass, Pipeline};
use patas_testing::{Checker, Coverage, Error, Mismatch, Passes, check_mir};

/// Does this to every node.
#[derive(Clone, Copy)]
struct Wrong(fn(&mut Module, Node));

impl Pass for Wrong {
    fn name(&self) -> &'static str {
        "wrong"
    }

    fn description(&self) -> &'static str {
        "Changes what the graph means"
    }

    fn run(&self, module: &mut Module, _: &mut Context) {
        for &block in Cfg::new(&module.graph).order() {
            module.graph.blocks[block].nodes.clone().into_iter().for_each(|node| self.0(module, node));
        }
        module.graph.apply_replacements();
    }
}

#[track_caller]
fn mismatch<T: std::fmt::Debug>(result: Result<T, Error>) -> Mismatch {
    match result {
        Err(Error::Mismatch(mismatch)) if mismatch.pass == "wrong" => *mismatch,
        other => panic!("the wrong pass was not caught: {other:?}"),
    }
}

/// It stops at the first program that fails. Some of these passes fire on few programs.
fn check_programs<Sort>(passes: impl Passes<Sort>) -> Result<Coverage, Error> {
    Checker { seeds: 0..3000 }.programs(passes)
}

#[track_caller]
fn assert_caught(pass: Wrong, mir: &str, summary: &str) {
    let found = mismatch(check_mir(pass, mir));
    assert!(found.difference.summary.starts_with(summary), "{found}");
    mismatch(check_programs(pass));
}

fn remove(graph: &mut Graph, node: Node) {
    graph.blocks.values_mut().for_each(|block| block.nodes.retain(|&other| other != node));
}

fn rewrite(graph: &mut Graph, node: Node, op: Op) {
    graph.rewrite(node, op, &graph.nodes[node].operands.clone());
}

const READ_FIELD: &str = "function f(x) {
    object = unbox<object> x                exit(x)
    point = guard_shape object, #point      exit(x)
    field = load_at<inline_slot> point, 0
    return field
}";

const DROP_SHAPE_GUARDS: Wrong = Wrong(|Module { graph, .. }, node| {
    if graph.op(node) == Op::GuardShape {
        graph.replace(node, graph.operands(node)[0]);
    }
});

#[test]
fn a_dropped_guard() {
    assert_caught(DROP_SHAPE_GUARDS, READ_FIELD, "runs past a check");
}

#[test]
fn a_dropped_bounds_check() {
    let pass = Wrong(|Module { graph, .. }, node| {
        if graph.op(node) == Op::GuardBounds {
            graph.replace(node, graph.operands(node)[0]);
        }
    });
    let mir = "function f(elements: cell, i: int32) {
        length = load<length> elements
        index = guard_bounds i, length
        element = load_at<element> elements, index
        return element
    }";
    assert_caught(pass, mir, "");
}

/// No input makes this guard fail, so only a forced exit shows the fault.
#[test]
fn a_wrong_resume_value() {
    let pass = Wrong(|Module { graph, .. }, node| {
        if let (Op::GuardInterrupt, Some(exit)) = (graph.op(node), graph.nodes[node].exit) {
            let values = &mut graph.resume_points[exit.resume].values;
            values[0].1 = values[1].1;
        }
    });
    let mir = "function f(x, y) {
        guard_interrupt exit(x, y)
        return x
    }";
    assert_caught(pass, mir, "exits in a state that the original never has, when an exit is forced");
}

const LOSE_STORES: Wrong = Wrong(|Module { graph, .. }, node| {
    if let Op::StoreAt(..) = graph.op(node) {
        remove(graph, node);
    }
});

#[test]
fn a_lost_store() {
    let mir = "function f(object: object, x) {
        store_at<inline_slot> object, 0, x
        return x
    }";
    assert_caught(LOSE_STORES, mir, "returns in a different state");
}

/// Drops a store if the same block has another to the same slot, whatever lies between.
const DROP_OVERWRITTEN_STORES: Wrong = Wrong(|Module { graph, .. }, node| {
    let slot = |node| {
        let operands = matches!(graph.op(node), Op::StoreAt(..)).then(|| graph.operands(node))?;
        Some((graph.unchecked(operands[0]), graph.int32_constant(operands[1])?))
    };
    let mut later =
        graph.blocks.values().flat_map(|block| block.nodes.iter().skip_while(|&&it| it != node).skip(1));
    if slot(node).is_some() && later.any(|&other| slot(other) == slot(node)) {
        remove(graph, node);
    }
});

#[test]
fn a_lost_store_that_only_an_exit_or_a_call_could_see() {
    for (between, summary) in
        [("guard_interrupt", "exits in a state"), ("ignored = call x, x, x", "returns in a")]
    {
        let mir = format!(
            "function f(object: object, x, y) {{
                store_at<inline_slot> object, 0, x
                {between}
                store_at<inline_slot> object, 0, y
                return x
            }}"
        );
        assert_caught(DROP_OVERWRITTEN_STORES, &mir, summary);
    }
}

#[test]
fn a_lost_store_to_a_cell_that_only_an_exit_reaches() {
    let mir = "function f(x, y) {
        shape: shape = const<#point>
        object = allocate<object, object> shape, null, null, x
        store_at<inline_slot> object, 0, y
        guard_interrupt exit(object)
        return x
    }";
    assert_caught(LOSE_STORES, mir, "exits in a state");
}

#[test]
fn a_lost_negative_zero_in_ints() {
    let pass = Wrong(|Module { graph, .. }, node| {
        if graph.op(node) == Op::Int(IntOp::Mul, IntOp::Mul.all_checks()) {
            rewrite(graph, node, Op::Int(IntOp::Mul, Checks::OVERFLOW));
        }
    });
    let mir = "function f(a: int32, b: int32) {
        product = int<mul, overflow|negative_zero> a, b
        result = box<int32> product
        return result
    }";
    assert_caught(pass, mir, "returns in a different state");
}

#[test]
fn a_lost_negative_zero_in_doubles() {
    let pass = Wrong(|Module { graph, .. }, node| {
        let is_by_zero = || graph.constant(graph.operands(node)[1]) == Some(Constant::float64(0.0));
        if graph.op(node) == Op::Float(FloatOp::Mul) && is_by_zero() {
            graph.replace(node, graph.operands(node)[1]);
        }
    });
    let mir = "function f(x: int32) {
        double = int32_to_float x
        product = float<mul> double, 0.0
        result = box<float64> product
        return result
    }";
    assert_caught(pass, mir, "returns in a different state");
}

#[test]
fn a_load_that_ignores_stores_and_calls() {
    let pass = Wrong(|Module { graph, .. }, node| {
        let key = |node| {
            (graph.op(node), graph.operands(node).iter().map(|&it| graph.unchecked(it)).collect::<Vec<_>>())
        };
        let block = graph.blocks.values().find(|block| block.nodes.contains(&node));
        let first =
            block.and_then(|block| block.nodes.iter().copied().find(|&other| key(other) == key(node)));
        if let (Op::LoadAt(_), Some(first)) = (graph.op(node), first) {
            graph.replace(node, first);
        }
    });
    for between in ["store_at<inline_slot> b, slot, x", "ignored = call x, x, x"] {
        let mir = format!(
            "function f(a: object, b: object, x) {{
                slot: int32 = const<0>
                first = load_at<inline_slot> a, slot
                {between}
                again = load_at<inline_slot> a, slot
                return again
            }}"
        );
        assert_caught(pass, &mir, "returns in a different state");
    }
}

#[test]
fn a_lost_call() {
    let pass = Wrong(|Module { graph, .. }, node| {
        if graph.op(node) == Op::Call {
            remove(graph, node);
        }
    });
    assert_caught(
        pass,
        "function f(x) {\n ignored = call x, x, x\n return x\n}",
        "returns in a different state",
    );
}

#[test]
fn a_lost_barrier() {
    let pass = Wrong(|Module { graph, .. }, node| {
        if let Op::StoreAt(field, _) = graph.op(node) {
            rewrite(graph, node, Op::StoreAt(field, Barrier::Omitted));
        }
    });
    let mir = "function f(object: object, x) {\n store_at<inline_slot> object, 0, x\n return x\n}";
    assert!(mismatch(check_mir(pass, mir)).difference.actual.contains("no barrier"));
}

#[test]
fn a_wrongly_rebuilt_cell() {
    let pass = Wrong(|Module { graph, .. }, node| {
        if let (Op::Describe, [.., before, last]) = (graph.op(node), &mut graph.nodes[node].operands[..]) {
            std::mem::swap(before, last);
        }
    });
    let mir = "function f(x, y) {
        identity = virtual<environment, cell>
        environment = describe identity, 2, null, x, y
        guard_interrupt exit(environment)
        return x
    }";
    assert!(mismatch(check_mir(pass, mir)).difference.actual.contains("an environment"));
}

#[test]
fn a_number_in_the_wrong_form_matters_only_if_integers_are_their_own_type() {
    let pass = Wrong(|Module { graph, .. }, node| {
        let inner =
            graph.operands(node).first().copied().filter(|_| graph.op(node) == Op::Box(Type::Float64));
        if let Some(inner) = inner.filter(|&inner| graph.op(inner) == Op::Int32ToFloat) {
            graph.rewrite(node, Op::Box(Type::Int32), &[graph.operands(inner)[0]]);
        }
    });
    let mir = "function f(x: int32) {
        double = int32_to_float x
        result = box<float64> double
        return result
    }";
    assert_eq!(check_mir(pass, mir).unwrap().changed, 1);
    mismatch(check_mir(pass, &format!("{mir}\nintegers own_type")));

    let to_double = Wrong(|Module { graph, integers, .. }, node| {
        let whole = graph
            .constant(node)
            .and_then(|it| if let Constant::Boxed(value) = it { value.as_int32() } else { None });
        if let (Some(int), Integers::OwnType) = (whole, integers) {
            rewrite(graph, node, Op::Const(Constant::Boxed(patas::Value::double(int.into()))));
        }
    });
    mismatch(check_programs(to_double));
}

#[test]
fn a_strict_overflow_matters_even_if_its_uses_truncate() {
    let pass = Wrong(|Module { graph, .. }, node| {
        if let Op::StrictInt(op) = graph.op(node) {
            rewrite(graph, node, Op::Int(op, Checks::empty()));
        }
    });
    let mir = "function f(a: int32, b: int32) {
        sum = strict_int<add> a, b
        bits = int<or> sum, 0
        result = box<int32> bits
        return result
    }
    integers own_type";
    assert_caught(pass, mir, "runs past a check");
}

#[test]
fn a_failure_names_the_guilty_pass_and_a_seed_that_repeats_it() {
    let pipeline = || Pipeline::new().then(Fold).then(DROP_SHAPE_GUARDS).then(Dce);
    let first = mismatch(check_mir(pipeline(), READ_FIELD));
    let alone = Checker { seeds: first.seed..first.seed + 1 };
    let again = mismatch(alone.module(pipeline(), Module::parse(READ_FIELD).unwrap()));
    assert_eq!(first.to_string(), again.to_string());
    insta::assert_snapshot!(first);

    let first = mismatch(check_programs(pipeline()));
    let again = mismatch(Checker { seeds: first.seed..first.seed + 1 }.programs(pipeline()));
    assert_eq!(first.to_string(), again.to_string());
    assert!(
        first.before.contains("guard_shape")
            && !first.after.split("\n}").next().unwrap().contains("guard_shape")
    );
}
