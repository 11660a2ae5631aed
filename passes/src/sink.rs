//! Boxes each value where the box is needed, and nowhere else.
//!
//! ```text
//! block1(v1: int32):                  block1(v1: int32):
//!     v2 = box<int32> v1                  branch v3, block1(v4), block2
//!     branch v3, block1(v4), block2 ─▶ block2:
//! block2:                                 v2 = box<int32> v1
//!     return v2                           return v2
//! ```
//!
//! Boxing takes an instruction or two, which is less than keeping both forms of a value alive, and far less
//! than boxing on every turn of a loop for the sake of its exit. So each block gets its own box, just before
//! its first use there. A box is pure, and its operand dominates all its uses, so this is always legal.
//!
//! `gvn` and `licm` undo it, which is why it comes after them.

use patas_mir::{Block, Cfg, Graph, Module, Node, Op};
use rustc_hash::FxHashMap;

use crate::{Context, Pass, edit};

/// The pass `sink`: boxes each value in the blocks that need the box, and nowhere else.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sink;

impl Pass for Sink {
    fn name(&self) -> &'static str {
        "sink"
    }

    fn description(&self) -> &'static str {
        "Moves boxing down to where the box is used"
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let graph = &mut module.graph;
        edit::capture_unboxed(graph);
        for &block in context.analysis::<Cfg>(graph).order() {
            let edges = graph.blocks[block].terminator.edges().len();
            for index in (0..edges).filter(|_| edges > 1) {
                let arguments = &graph.blocks[block].terminator.edges()[index].arguments;
                if arguments.iter().any(|&argument| is_box(graph, argument)) {
                    let middle = graph.split_edge(block, index);
                    rebox(graph, middle);
                }
            }
            rebox(graph, block);
        }
    }
}

fn is_box(graph: &Graph, node: Node) -> bool {
    matches!(graph.op(node), Op::Box(_))
}

/// Takes the boxes out of a block, and puts in a copy of each box that the block uses.
fn rebox(graph: &mut Graph, block: Block) {
    let mut copies = FxHashMap::default();
    let mut local = |graph: &mut Graph, value: Node| {
        if !is_box(graph, value) {
            return value;
        }
        *copies.entry(graph.operands(value)[0]).or_insert_with(|| {
            let copy = graph.nodes.push(graph.nodes[value].clone());
            edit::append(graph, block, [copy]);
            copy
        })
    };
    for node in std::mem::take(&mut graph.blocks[block].nodes) {
        if !is_box(graph, node) {
            for index in 0..graph.operands(node).len() {
                graph.nodes[node].operands[index] = local(graph, graph.operands(node)[index]);
            }
            graph.blocks[block].nodes.push(node);
        }
    }
    let mut terminator = std::mem::take(&mut graph.blocks[block].terminator);
    terminator.map_uses(|value| local(graph, value));
    graph.blocks[block].terminator = terminator;
}
