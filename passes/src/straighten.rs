//! Joins a block to the one before it when control can go no other way.
//!
//! ```text
//!     v1 = load<slots> v0                 v1 = load<slots> v0
//!     jump block1(v1)             ─▶      v3 = load_at<outline_slot> v1, v4
//! block1(v2):
//!     v3 = load_at<outline_slot> v2, v4
//! ```
//!
//! Inlining and branch pruning leave many such seams. A loop's header has a back edge besides the edge from
//! its preheader, so the two are never joined and the preheader's `Checkpoint` stays last.

use patas_mir::{Cfg, Graph, Module, Terminator};

use crate::{Context, Pass};

/// The pass `straighten`: joins a block to the one before it when control can go no other way.
#[derive(Clone, Copy, Debug, Default)]
pub struct Straighten;

impl Pass for Straighten {
    fn name(&self) -> &'static str {
        "straighten"
    }

    fn description(&self) -> &'static str {
        "Joins blocks that always run one after the other"
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let graph = &mut module.graph;
        let cfg = context.analysis::<Cfg>(graph);
        for &block in cfg.order() {
            while let Terminator::Jump(edge) = &graph.blocks[block].terminator
                && cfg.predecessors(edge.target).len() == 1
            {
                let edge = edge.clone();
                let next = std::mem::take(&mut graph.blocks[edge.target]);
                for (parameter, argument) in next.parameters.into_iter().zip(edge.arguments) {
                    graph.replace(parameter, argument);
                }
                let data = &mut graph.blocks[block];
                data.nodes.extend(next.nodes);
                data.terminator = next.terminator;
                data.cold |= next.cold && block != Graph::ENTRY;
            }
        }
        graph.apply_replacements();
    }
}
