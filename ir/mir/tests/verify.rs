//! Each rule of the verifier, broken once.

use patas_bytecode::{Pc, Register};
use patas_mir::{
    Builder, Convention, Exit, FunctionId, Graph, Node, Op, Resume, ResumePoint, Speculator, Terminator, Type,
};

/// The problem with a graph that starts with a boxed, a boolean and a shape parameter.
fn problem(build: impl FnOnce(&mut Builder, [Node; 3])) -> Option<String> {
    let mut graph = Graph::new(Convention::Function, Some(FunctionId::from_u32(0)));
    let mut builder = Builder::new(&mut graph, Graph::ENTRY);
    let parameters = [Type::Boxed, Type::Bool, Type::Shape].map(|ty| builder.parameter(ty));
    build(&mut builder, parameters);
    graph.verify().err().map(|error| error.problem)
}

#[track_caller]
fn assert_refused(expected: &str, build: impl FnOnce(&mut Builder, [Node; 3])) {
    let problem = problem(build).expect("the graph is broken");
    assert!(problem.contains(expected), "{problem}");
}

fn unbox_with_exit(builder: &mut Builder, value: Node, mode: Resume, captured: Node) {
    let values = vec![(Register::RECEIVER, captured)];
    let point =
        ResumePoint { function: FunctionId::from_u32(0), pc: Pc::default(), mode, values, parent: None };
    builder.exit = Some(Exit { resume: builder.graph.resume_points.push(point), by: Speculator::Feedback });
    builder.emit(Op::Unbox(Type::Int32), &[value]);
}

#[test]
fn a_sound_graph_passes_whatever_is_unreachable() {
    let problem = problem(|builder, [value, flag, _]| {
        unbox_with_exit(builder, value, Resume::At, flag);
        builder.terminate(Terminator::Return(value));
        builder.block = builder.graph.new_block();
        builder.terminate(Terminator::Return(flag));
    });
    assert_eq!(problem, None);
}

#[test]
fn types_must_fit() {
    assert_refused("cannot take [Boxed]", |builder, [value, ..]| _ = builder.emit(Op::Not, &[value]));
    assert_refused("should be boxed", |builder, [_, flag, _]| builder.terminate(Terminator::Return(flag)));
    assert_refused("stale", |builder, _| {
        let node = builder.int32(1);
        builder.graph.nodes[node].ty = Some(Type::Bool);
    });
    assert_refused("takes [], not [Boxed]", |builder, [value, ..]| {
        let next = builder.graph.new_block();
        builder.jump(next, &[value]);
    });
}

#[test]
fn a_node_is_listed_once_and_before_its_uses() {
    assert_refused("should not be listed", |builder, _| {
        let node = builder.int32(1);
        builder.graph.blocks[Graph::ENTRY].nodes.push(node);
    });
    assert_refused("does not dominate", |builder, [_, flag, _]| {
        let [yes, no] = builder.branch(flag);
        builder.block = yes;
        let boxed = builder.boxed(flag);
        builder.block = no;
        builder.terminate(Terminator::Return(boxed));
    });
}

#[test]
fn exits_must_be_able_to_rebuild_a_frame() {
    assert_refused("must have an exit", |builder, [value, ..]| {
        _ = builder.emit(Op::Unbox(Type::Int32), &[value])
    });
    assert_refused("cannot resume After", |builder, [value, ..]| {
        unbox_with_exit(builder, value, Resume::After, value)
    });
    assert_refused("cannot box", |builder, [value, _, shape]| {
        unbox_with_exit(builder, value, Resume::At, shape)
    });
}

#[test]
fn a_graph_and_each_loop_have_one_way_in() {
    assert_refused("jumps to the entry", |builder, parameters| builder.jump(Graph::ENTRY, &parameters));
    assert_refused("second way in", |builder, [_, flag, _]| {
        let [first, second] = builder.branch(flag);
        for (from, to) in [(first, second), (second, first)] {
            builder.block = from;
            builder.jump(to, &[]);
        }
    });
}
