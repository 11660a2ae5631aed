//! Each rule of the verifier, broken once.

use patas_bytecode::{Pc, Register};
use patas_layout::cell::CellKind;
use patas_mir::{
    Builder, Convention, Exit, FunctionId, Graph, Node, Op, Resume, ResumePoint, Speculator, Terminator,
    Type, fields,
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

/// A virtual cell's identity, and a description of it that holds `word`, or else the cell itself.
fn described(builder: &mut Builder, word: Option<Node>) -> [Node; 2] {
    let (identity, tag) =
        (builder.emit(Op::Virtual(CellKind::ENVIRONMENT, Type::Cell), &[]), builder.int32(0));
    [identity, builder.emit(Op::Describe, &[identity, tag, word.unwrap_or(identity)])]
}

#[test]
fn a_virtual_cell_is_only_for_exits() {
    assert_refused("only an exit can use it", |builder, _| {
        let [_, description] = described(builder, None);
        builder.emit(Op::Load(fields::PARENT), &[description]);
    });
    assert_refused("only an exit can use it", |builder, _| {
        let [_, description] = described(builder, None);
        let boxed = builder.boxed(description);
        builder.terminate(Terminator::Return(boxed));
    });
    assert_refused("is not a `virtual`", |builder, [value, _, shape]| {
        let [_, description] = described(builder, None);
        builder.emit(Op::Describe, &[description, shape, value]);
    });
}

#[test]
fn an_exit_describes_each_of_its_cells_once() {
    let ring = problem(|builder, [value, ..]| {
        let [_, description] = described(builder, None);
        unbox_with_exit(builder, value, Resume::At, description);
    });
    assert_eq!(ring, None);
    assert_refused("has 0 descriptions", |builder, [value, ..]| {
        let [identity, _] = described(builder, None);
        let [_, holder] = described(builder, Some(identity));
        unbox_with_exit(builder, value, Resume::At, holder);
    });
    assert_refused("has 2 descriptions", |builder, [value, _, shape]| {
        let [identity, earlier] = described(builder, None);
        let later = builder.emit(Op::Describe, &[identity, shape, earlier]);
        unbox_with_exit(builder, value, Resume::At, later);
    });
}
