//! Representation selection: lets values cross from block to block without their boxes.
//!
//! ```text
//!     checkpoint                          v5 = unbox<int32> v0    exit<unboxing>
//!     jump block1(v0)                     checkpoint
//! block1(v1: boxed):              ─▶      jump block1(v5)
//!     ...                             block1(v6: int32):
//!     v4 = box<int32> v3                  v1 = box<int32> v6
//!     jump block1(v4)                     ...  jump block1(v3)
//! ```
//!
//! A parameter gets the narrowest type that holds all its arguments, found optimistically so that it works
//! round loops (see `infer`). Its old uses get a box, which `fold` then cancels against their `unbox`es.
//! Resume points capture what is inside each box, so most boxes end up dead.
//!
//! An argument of unknown kind can be checked instead: where it was `Observed`, or at the `Checkpoint` before a
//! loop. That is a guess, made only for a parameter that its uses unbox anyway, and never again once the
//! instruction is `distrusted`.
//!
//! Where an int32 is a form of double, the two meet as doubles, unless the parameter's uses can tell the forms
//! apart. Where it is a type of its own, a parameter that gets both stays boxed, and a check for a double refuses
//! an int32.
//!
//! Afterwards no `Observed` is left.

mod infer;

use patas_layout::{Integers, Kinds};
use patas_mir::{Block, Cfg, Constant, Graph, Module, Node, Op, Speculator, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Context, Pass, edit};
use infer::{Source, choose_types};

/// The pass `unbox`: lets values cross from block to block without their boxes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unbox;

impl Pass for Unbox {
    fn name(&self) -> &'static str {
        "unbox"
    }

    fn description(&self) -> &'static str {
        "Gives block parameters unboxed types"
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let (graph, integers) = (&mut module.graph, module.integers);
        let cfg = context.analysis::<Cfg>(graph);
        let types = choose_types(graph, &cfg, integers);
        for &block in &cfg.order()[1..] {
            retype_parameters(graph, block, &types);
        }
        let mut converter = Converter { graph, integers, checks: FxHashMap::default() };
        for &block in cfg.order() {
            converter.convert_arguments(block);
        }
        let mut checks = converter.checks;
        for &block in cfg.order() {
            for node in std::mem::take(&mut graph.blocks[block].nodes) {
                if let Op::Observed(_) = graph.op(node) {
                    graph.replace(node, graph.operands(node)[0]);
                    graph.blocks[block].nodes.extend(checks.remove(&node).unwrap_or_default());
                } else {
                    graph.blocks[block].nodes.push(node);
                }
            }
        }
        graph.apply_replacements();
        edit::capture_unboxed(graph);
    }
}

/// Makes each chosen parameter's node into a box of a new parameter, so that its uses need no change.
fn retype_parameters(graph: &mut Graph, block: Block, types: &FxHashMap<Node, Type>) {
    let mut boxes = Vec::new();
    for index in 0..graph.blocks[block].parameters.len() {
        let old = graph.blocks[block].parameters[index];
        let Some(&ty) = types.get(&old) else { continue };
        let new = graph.new_node(Op::Parameter(ty), &[], graph.nodes[old].origin, None);
        graph.blocks[block].parameters[index] = new;
        graph.rewrite(old, Op::Box(ty), &[new]);
        boxes.push(old);
    }
    graph.blocks[block].nodes.splice(0..0, boxes);
}

type Checks = SmallVec<[Node; 2]>;

struct Converter<'a> {
    graph: &'a mut Graph,
    integers: Integers,
    /// The checks that are to take the place of each `Observed`.
    checks: FxHashMap<Node, Checks>,
}

impl Converter<'_> {
    fn convert_arguments(&mut self, block: Block) {
        for edge_index in 0..self.graph.blocks[block].terminator.edges().len() {
            let mut edge = self.graph.blocks[block].terminator.edges()[edge_index].clone();
            for (index, argument) in edge.arguments.iter_mut().enumerate() {
                let ty = self.graph.ty(self.graph.blocks[edge.target].parameters[index]);
                if self.graph.ty(*argument) != ty {
                    *argument = self.convert(block, *argument, ty);
                }
            }
            self.graph.blocks[block].terminator.edges_mut()[edge_index] = edge;
        }
    }

    /// A boxed argument as `ty`, at the end of `block`.
    fn convert(&mut self, block: Block, argument: Node, ty: Type) -> Node {
        let source = Source::of(self.graph, block, argument);
        let at_end = |graph: &mut Graph, op, operands: &[Node]| {
            let node = graph.new_node(op, operands, graph.nodes[argument].origin, None);
            edit::append(graph, block, [node]);
            node
        };
        match self.graph.op(source.plain) {
            Op::Box(held) if held == ty => self.graph.operands(source.plain)[0],
            Op::Box(Type::Int32) if ty == Type::Float64 => {
                let int = self.graph.operands(source.plain)[0];
                at_end(self.graph, Op::Int32ToFloat, &[int])
            }
            Op::Const(Constant::Boxed(value)) if let Some(constant) = edit::unboxed_constant(value, ty) => {
                at_end(self.graph, Op::Const(constant), &[])
            }
            _ if ty.unboxes_from().contains(self.graph.kinds(argument)) => {
                at_end(self.graph, Op::Assume(ty), &[argument])
            }
            _ => self.speculate(block, argument, source, ty),
        }
    }

    fn speculate(&mut self, block: Block, argument: Node, source: Source, ty: Type) -> Node {
        if let Some((observed, _)) = source.observed {
            let mut earlier = self.checks.get(&observed).into_iter().flatten().copied();
            return earlier.find(|&check| self.graph.ty(check) == ty).unwrap_or_else(|| {
                let (checks, unboxed) = self.check(self.graph.operands(observed)[0], ty, observed);
                self.checks.entry(observed).or_default().extend(checks);
                unboxed
            });
        }
        let checkpoint = source.checkpoint.expect("a parameter is unboxed only if all its arguments can be");
        let (checks, unboxed) = self.check(argument, ty, checkpoint);
        edit::append(self.graph, block, checks);
        unboxed
    }

    /// The nodes that unbox `value` or else exit as `lender` would, and the one of them that gives the `ty`.
    fn check(&mut self, mut value: Node, ty: Type, lender: Node) -> (Checks, Node) {
        let exit = edit::borrow_exit(self.graph, lender, Speculator::Unboxing);
        let refuses_int32 = ty == Type::Float64 && self.integers == Integers::OwnType;
        let mut checks = Checks::new();
        for op in refuses_int32.then_some(Op::GuardKinds(Kinds::DOUBLE)).into_iter().chain([Op::Unbox(ty)]) {
            value = self.graph.new_node(op, &[value], self.graph.nodes[lender].origin, exit);
            checks.push(value);
        }
        (checks, value)
    }
}
