//! The mechanics of inlining.
//!
//! The callers' blocks are cut at their calls only at the end, in one sweep, so a block with many calls is not
//! cut over and over.

use cranelift_entity::EntityRef;
use patas_layout::Value;
use patas_layout::cell::ElementsForm;
use patas_mir::{
    Block, Builder, Cfg, Constant, Edge, Frequency, Graph, InlineFrame, InlineId, Node, Op, Origin,
    Terminator, Type,
};
use rustc_hash::FxHashMap;

use crate::edit::Copier;

/// A call's operands are the callee, the receiver, the extra value and then the arguments.
const FIRST_ARGUMENT: usize = 3;
/// An allocation of elements has the length, the capacity and then the values.
const FIRST_ELEMENT: usize = 2;

/// Where a copy starts, and the block that its returns jump to.
struct Seam {
    entry: Block,
    after: Block,
}

pub(super) struct Splicer {
    padding: Value,
    seams: FxHashMap<Node, Seam>,
}

impl Splicer {
    pub fn new(padding: Value) -> Self {
        Self { padding, seams: FxHashMap::default() }
    }

    /// Copies `body` into the graph for `call`, and gives the new blocks.
    pub fn copy(&mut self, graph: &mut Graph, call: Node, body: &Graph, frequency: Frequency) -> Vec<Block> {
        let after = graph.new_block();
        let blocks = copy_body(graph, call, body, frequency);
        for &block in &blocks {
            let terminator = &mut graph.blocks[block].terminator;
            if let Terminator::Return(result) = *terminator {
                *terminator = Terminator::Jump(Edge { target: after, arguments: vec![result] });
            }
        }
        if let Some(list) = self.pass_arguments(graph, call, blocks[0]) {
            let nodes: Vec<_> = blocks.iter().flat_map(|&block| graph.blocks[block].nodes.clone()).collect();
            nodes.into_iter().for_each(|node| unspread(graph, node, list));
        }
        self.seams.insert(call, Seam { entry: blocks[0], after });
        blocks
    }

    /// Gives the allocation that stands for the actual arguments, if the callee collects them.
    fn pass_arguments(&self, graph: &mut Graph, call: Node, entry: Block) -> Option<Node> {
        let mut list = None;
        let operands = graph.operands(call).to_vec();
        let parameters = std::mem::take(&mut graph.blocks[entry].parameters);
        let nodes = std::mem::take(&mut graph.blocks[entry].nodes);
        let mut builder = Builder { origin: graph.nodes[call].origin, ..Builder::new(graph, entry) };
        for (index, parameter) in parameters.into_iter().enumerate() {
            let value = operands.get(index).copied().unwrap_or_else(|| builder.value(self.padding));
            builder.graph.replace(parameter, value);
        }
        for node in nodes {
            match builder.graph.op(node) {
                // The copy has no native frame of its own.
                Op::GuardStack => continue,
                Op::ActualArguments => {
                    let arguments = &operands[FIRST_ARGUMENT..];
                    let count = builder.constant(Constant::Int32(arguments.len() as i32));
                    let allocate = Op::Allocate(ElementsForm::TAGGED.kind(), Type::Cell);
                    builder.graph.rewrite(node, allocate, &[&[count; FIRST_ELEMENT], arguments].concat());
                    list = Some(node);
                }
                _ => {}
            }
            builder.graph.blocks[entry].nodes.push(node);
        }
        list
    }

    /// Connects all the copies.
    pub fn finish(self, graph: &mut Graph) {
        if self.seams.is_empty() {
            return;
        }
        graph.apply_replacements();
        let blocks: Vec<_> =
            graph.blocks.keys().filter(|&block| !graph.blocks[block].nodes.is_empty()).collect();
        for mut block in blocks {
            let terminator = std::mem::take(&mut graph.blocks[block].terminator);
            for node in std::mem::take(&mut graph.blocks[block].nodes) {
                let Some(seam) = self.seams.get(&node) else {
                    graph.blocks[block].nodes.push(node);
                    continue;
                };
                graph.blocks[block].terminator = Terminator::Jump(seam.entry.into());
                // If the callee never returns, nothing jumps here, and the rest is unreachable.
                block = seam.after;
                graph.rewrite(node, Op::Parameter(Type::Boxed), &[]);
                graph.blocks[block].parameters.push(node);
            }
            graph.blocks[block].terminator = terminator;
        }
    }
}

/// Turns a call that forwards an inlined call's actual `arguments` into a plain call.
fn unspread(graph: &mut Graph, node: Node, arguments: Node) {
    let Op::CallSpread(_, known) = graph.op(node) else { return };
    let mut list = graph.unchecked(graph.operands(node)[FIRST_ARGUMENT]);
    while let Op::Box(_) | Op::Unbox(_) = graph.op(list) {
        list = graph.unchecked(graph.operands(list)[0]);
    }
    if list == arguments {
        let mut operands =
            [&graph.operands(node)[..FIRST_ARGUMENT], &graph.operands(list)[FIRST_ELEMENT..]].concat();
        let call = match known.filter(|_| graph.op(operands[0]) == Op::Box(Type::Object)) {
            Some((function, frequency)) => {
                operands[0] = graph.operands(operands[0])[0];
                Op::CallKnown(function, frequency)
            }
            None => Op::Call,
        };
        graph.rewrite(node, call, &operands);
    }
}

/// Copies a body, and nests its frames and exits in those of the call. Gives the new blocks, the entry first.
fn copy_body(graph: &mut Graph, call: Node, body: &Graph, frequency: Frequency) -> Vec<Block> {
    let (first_node, first_point, first_frame) =
        (graph.nodes.len(), graph.resume_points.len(), graph.frames.len());
    let origin =
        |origin: Origin| Origin { frame: InlineId::new(first_frame + origin.frame.index()), ..origin };
    let (call_origin, call_resume) =
        (graph.nodes[call].origin, graph.nodes[call].exit.map(|exit| exit.resume));

    let blocks = Copier::out_of(body).copy_blocks(graph, Cfg::new(body).order());
    for inner in body.frames.values() {
        graph.frames.push(InlineFrame { caller: Some(inner.caller.map_or(call_origin, origin)), ..*inner });
    }
    for point in graph.resume_points.values_mut().skip(first_point) {
        point.parent = point.parent.or(call_resume);
    }
    for data in graph.nodes.values_mut().skip(first_node) {
        data.origin = origin(data.origin);
        if let Op::CallKnown(_, Frequency(inner)) | Op::CallSpread(_, Some((_, Frequency(inner)))) =
            &mut data.op
        {
            *inner = u32::try_from(u64::from(*inner) * u64::from(frequency.0) / 100).unwrap_or(u32::MAX);
        }
    }
    blocks
}
