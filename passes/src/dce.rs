//! Dead-code elimination: drops whatever no effect, check, branch or result depends on.
//!
//! ```text
//! block1(v1, v2):                     block1(v1):
//!     v3 = int<add, overflow> v2, v1      v4 = int<add> v1, v0
//!     v4 = int<add> v1, v0        ─▶      branch v5, block1(v4), block2
//!     branch v5, block1(v4, v3), block2
//! ```
//!
//! It marks from the roots, rather than counting uses, so values that only feed each other round a loop go
//! too. A node that stays keeps what its exit captures; the exit of a node that goes keeps nothing.
//!
//! A guard stays even when its result is unused, because later code may rely on its having passed. So do
//! branches, loops, and the checkpoints that later passes may want.

use cranelift_entity::{EntitySet, SecondaryMap};
use patas_mir::{Block, Cfg, Graph, Module, Node, Op, ResumeId};

use crate::analysis::incoming_edges;
use crate::{Context, Pass, edit};

/// The pass `dce`: drops whatever no effect, check, branch or result depends on.
#[derive(Clone, Copy, Debug)]
pub struct Dce;

impl Pass for Dce {
    fn name(&self) -> &'static str {
        "dce"
    }

    fn description(&self) -> &'static str {
        "Removes nodes and block parameters that nothing needs"
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let graph = &mut module.graph;
        let cfg = context.analysis::<Cfg>(graph);
        let (live, live_points) = self.mark(graph, &cfg);
        for &block in cfg.order() {
            graph.blocks[block].nodes.retain(|&node| live.contains(node));
        }
        edit::retain_parameters(graph, &cfg, |parameter| live.contains(parameter));
        // Later passes rewrite every resume point in the arena, so empty ones save them time.
        for (_, point) in graph.resume_points.iter_mut().filter(|(id, _)| !live_points.contains(*id)) {
            point.values = Vec::new();
        }
    }
}

impl Dce {
    fn is_root(&self, graph: &Graph, node: Node) -> bool {
        !graph.effects(node).is_removable() || graph.op(node) == Op::Checkpoint
    }

    fn mark(&self, graph: &Graph, cfg: &Cfg) -> (EntitySet<Node>, EntitySet<ResumeId>) {
        let incoming = incoming_edges(graph, cfg);
        let mut slots: SecondaryMap<Node, Option<(Block, usize)>> = SecondaryMap::new();
        let mut pending = Vec::new();
        for &block in cfg.order() {
            let data = &graph.blocks[block];
            data.parameters.iter().enumerate().for_each(|(index, &node)| slots[node] = Some((block, index)));
            pending.extend(data.nodes.iter().copied().filter(|&node| self.is_root(graph, node)));
            pending.extend(data.terminator.operand());
        }

        let (mut live, mut live_points) = (EntitySet::new(), EntitySet::new());
        while let Some(node) = pending.pop() {
            if !live.insert(node) {
                continue;
            }
            pending.extend(graph.operands(node));
            if let Some((block, index)) = slots[node] {
                pending.extend(incoming[block].iter().map(|(_, edge)| edge.arguments[index]));
            }
            let mut next = graph.nodes[node].exit.map(|exit| exit.resume);
            while let Some(id) = next.filter(|&id| live_points.insert(id)) {
                pending.extend(graph.resume_points[id].values.iter().map(|&(_, value)| value));
                next = graph.resume_points[id].parent;
            }
        }
        (live, live_points)
    }
}
