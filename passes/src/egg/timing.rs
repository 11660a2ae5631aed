//! Estimates how late in a turn of its loop each value is ready.
//!
//! A processor runs ahead with whatever needs only the loop's counters, so a turn takes as long as the chain
//! from the last turn's results to its own. The scale therefore has three bands: invariants, values that hang
//! on counters alone, and values that hang on a carried result. Within a band, it counts cycles.

use cranelift_entity::SecondaryMap;
use patas_mir::{Block, Cfg, Graph, IntOp, LoopId, Loops, Node, Op};

use super::{Costs, Operator, Ready};
use crate::analysis::{Places, incoming_edges, is_loop_header};

const LOAD_LATENCY: u32 = 4;

impl Ready {
    pub(super) const INVARIANT: Self = Self(0);
    const COUNTER: Self = Self(1);
    const CARRIED: Self = Self(1 << 16);

    pub(super) fn is_carried(self) -> bool {
        self >= Self::CARRIED
    }

    pub(super) fn after(self, latency: u32) -> Self {
        Self(self.max(Self::COUNTER).0.saturating_add(latency))
    }
}

pub(super) struct Timing<'a> {
    loops: &'a Loops,
    costs: Costs,
    /// Each node's block, and when it is ready in that block's innermost loop.
    nodes: SecondaryMap<Node, (Block, Ready)>,
}

impl<'a> Timing<'a> {
    pub fn new(graph: &Graph, cfg: &Cfg, loops: &'a Loops, costs: Costs) -> Self {
        let mut this =
            Self { loops, costs, nodes: SecondaryMap::with_default((Graph::ENTRY, Ready::INVARIANT)) };
        let (incoming, places) = (incoming_edges(graph, cfg), Places::new(graph, cfg));
        for &block in cfg.order() {
            let within = loops.innermost(block);
            for (index, &parameter) in graph.blocks[block].parameters.iter().enumerate() {
                let arguments = incoming[block].iter().map(|&(from, edge)| (from, edge.arguments[index]));
                let ready = if is_loop_header(cfg, block) {
                    let is_invariant = |value| !this.holds(within, places.block(value));
                    let mut next = arguments.filter(|&(from, _)| cfg.is_back_edge(from, block));
                    let runs_ahead = next.all(|(_, next)| {
                        let is_handed_down = graph.blocks[block].parameters.contains(&next);
                        is_handed_down || is_step(graph, parameter, next, is_invariant)
                    });
                    if runs_ahead { Ready::COUNTER } else { Ready::CARRIED }
                } else {
                    this.latest(graph, arguments.map(|(_, argument)| argument), within).after(0)
                };
                this.nodes[parameter] = (block, ready);
            }
            graph.blocks[block].nodes.iter().for_each(|&node| this.estimate(graph, node, block));
        }
        this
    }

    /// Times a node from its operands, which is needed again if they have been replaced.
    pub fn estimate(&mut self, graph: &Graph, node: Node, block: Block) {
        let operands = graph.operands(node).iter().map(|&operand| graph.resolve(operand));
        let start = self.latest(graph, operands, self.loops.innermost(block));
        self.nodes[node] = (block, start.after(latency(graph, node, self.costs)));
    }

    pub fn block(&self, node: Node) -> Block {
        self.nodes[node].0
    }

    /// When the value is ready for a use in this loop, or outside all loops.
    pub fn ready(&self, graph: &Graph, value: Node, within: Option<LoopId>) -> Ready {
        let (block, ready) = self.nodes[value];
        if graph.constant(value).is_none() && self.holds(within, block) { ready } else { Ready::INVARIANT }
    }

    fn holds(&self, within: Option<LoopId>, block: Block) -> bool {
        within.is_none_or(|id| self.loops.contains(id, block))
    }

    fn latest(&self, graph: &Graph, values: impl Iterator<Item = Node>, within: Option<LoopId>) -> Ready {
        values.map(|value| self.ready(graph, value, within)).max().unwrap_or_default()
    }
}

/// Whether `next` is the counter plus or minus an invariant.
fn is_step(graph: &Graph, counter: Node, next: Node, is_invariant: impl Fn(Node) -> bool) -> bool {
    let next = graph.unchecked(next);
    let (Op::Int(IntOp::Add | IntOp::Sub, _) | Op::StrictInt(IntOp::Add | IntOp::Sub), &[from, step]) =
        (graph.op(next), graph.operands(next))
    else {
        return false;
    };
    graph.unchecked(from) == counter && (graph.constant(step).is_some() || is_invariant(step))
}

fn latency(graph: &Graph, node: Node, costs: Costs) -> u32 {
    // A check is predicted, so nothing waits for it.
    let unchecked = match graph.op(node) {
        Op::Int(op, _) | Op::StrictInt(op) => super::operator::wrapping(op),
        op => op,
    };
    match Operator::of(unchecked) {
        Some(operator) => operator.cost_at(graph, node, costs).latency,
        None if graph.checked_operand(node).is_some() => 0,
        None if graph.op(node).effects().reads.is_empty() => 1,
        None => LOAD_LATENCY,
    }
}
