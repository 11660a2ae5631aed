use insta::assert_snapshot;
use patas_mir::{
    Effects, ExternalId, Frequency, FunctionId, FunctionInfo, Graph, Helper, Module, Node, Op, Reason, Type,
};
use patas_passes::{Inline, Pipeline};

use crate::support::*;

/// The callee, the receiver, the extra value and one argument.
const PARAMETERS: [Type; 4] = [Type::Object, Type::Boxed, Type::Boxed, Type::Boxed];

fn call(code: &mut Code, function: u32, frequency: u32, operands: &[Node]) -> Node {
    code.call(Op::CallKnown(FunctionId::from_u32(function), Frequency(frequency)), operands)
}

/// A function that makes these calls, each to a function with a frequency, and returns the last result.
fn caller(id: u32, calls: &[(u32, u32)]) -> Graph {
    graph(id, PARAMETERS, |code, operands| {
        let results: Vec<_> =
            calls.iter().map(|&(callee, frequency)| call(code, callee, frequency, &operands)).collect();
        code.finish(results[results.len() - 1]);
    })
}

fn leaf(id: u32, size: usize) -> Graph {
    graph(id, PARAMETERS, |code, [.., x]| {
        (0..size).for_each(|_| _ = code.escape(x));
        code.finish(x);
    })
}

/// Inlines into the first graph, and gives the remarks. The module keeps only the result.
fn inline(settings: Inline, bodies: &[Graph]) -> (Module, Vec<String>) {
    let mut module = Module::new(bodies[0].clone());
    for (index, body) in bodies.iter().enumerate() {
        module.functions.push(FunctionInfo {
            name: format!("f{index}").into(),
            cell: ExternalId::from_u32(0),
            parameter_count: 1,
            reads_actual_arguments: false,
            body: Some(body.clone()),
        });
    }
    let remarks = run(&Pipeline::new().then(settings), &mut module);
    module.functions.values_mut().for_each(|function| function.body = None);
    (module, remarks)
}

#[test]
fn arguments_are_padded_or_dropped_and_exits_rebuild_both_frames() {
    let outer = graph(0, PARAMETERS, |code, operands @ [.., x]| {
        code.resume_at(7, &[x]);
        let first = call(code, 1, 100, &operands[..3]);
        let second = call(code, 1, 100, &[&operands[..3], &[first, x]].concat());
        code.finish(second);
    });
    let inner = graph(1, PARAMETERS, |code, [.., x]| {
        code.resume_at(3, &[x]);
        code.emit(Op::GuardStack, &[]);
        let int = code.unbox(Type::Int32, x);
        code.finish(int);
    });
    assert_snapshot!(inline(Inline::default(), &[outer, inner]).0);
}

#[test]
fn forwarding_the_actual_arguments_becomes_a_plain_call() {
    static SPREAD: Helper = Helper {
        name: "spread",
        parameters: &[Type::Boxed, Type::Boxed, Type::Boxed, Type::Cell],
        result: Some(Type::Boxed),
        effects: Effects::ANYTHING,
        address: || 0,
        call: |_, _| 0,
    };
    let forwarder = graph(1, PARAMETERS, |code, [_, receiver, extra, _]| {
        let list = code.emit(Op::ActualArguments, &[]);
        let list = code.boxed(list);
        let list = code.unbox(Type::Cell, list);
        let result = code.call(Op::CallSpread(&SPREAD, None), &[receiver, receiver, extra, list]);
        code.finish(result);
    });
    assert_snapshot!(inline(Inline::default(), &[caller(0, &[(1, 100)]), forwarder]).0);
}

#[test]
fn nothing_follows_a_callee_that_never_returns() {
    let bails = graph(1, PARAMETERS, |code, _| _ = code.emit(Op::Bail(Reason::Unreached), &[]));
    let (module, _) = inline(Inline::default(), &[caller(0, &[(1, 100), (2, 100)]), bails, leaf(2, 1)]);
    assert_eq!((count(&module, "bail"), count(&module, "call")), (1, 0));
}

#[test]
fn the_hottest_calls_get_the_budget() {
    let bodies = [
        caller(0, &[(1, 50), (2, 200), (4, 100), (1, 1), (5, 0)]),
        leaf(1, 8),
        caller(2, &[(3, 40)]),
        leaf(3, 8),
        leaf(4, 11),
        leaf(5, 2),
    ];
    let settings = Inline { small_size: 2, max_size: 10, budget: 10, ..Inline::default() };
    assert_snapshot!(inline(settings, &bodies).1.join("\n"));
}

#[test]
fn recursion_and_depth_are_bounded() {
    let (module, remarks) = inline(Inline::default(), &[caller(0, &[(0, 100)])]);
    assert_eq!((module.graph.frames.len(), &*remarks[1]), (2, "inline: f0 not inlined: recursive"));
    let settings = Inline { max_depth: 3, max_recursion: 9, ..Inline::default() };
    let (module, remarks) = inline(settings, &[caller(0, &[(0, 100)])]);
    assert_eq!((module.graph.frames.len(), &*remarks[3]), (4, "inline: f0 not inlined: too deep"));
}
