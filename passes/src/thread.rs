//! Jump threading: paths that meet only to be told apart again need not meet.
//!
//! ```text
//! block1: jump block3(false)          block1: branch false, block4, block5
//! block2: jump block3(v1)         ─▶  block2: branch v1, block4, block5
//! block3(v2):
//!     branch v2, block4, block5
//! ```
//!
//! This is what an inlined predicate, `&&` and `||` look like. A small block that does nothing but test its
//! parameters is copied onto each edge that brings a constant, a value of known kind or a ready condition;
//! `fold` then decides the copies. A block that only passes its parameters on is skipped, so that such edges
//! reach the test.
//!
//! The block's values must be unused outside it, so that no new parameters are needed further down. A loop's
//! header is never copied or skipped to, which keeps the graph reducible and each preheader in place.

use cranelift_entity::{EntitySet, SecondaryMap};
use patas_mir::{Block, Cfg, Edge, Graph, Module, Node, Op, Terminator, Type};
use patas_settings::{Setting, Tunable, settings};

use crate::analysis::{Places, for_each_use, is_loop_header};
use crate::edit::Copier;
use crate::{Context, Pass};

settings! {
    /// The pass `thread`: keeps apart the paths that would meet only to be told apart again.
    #[derive(Copy)]
    pub struct Thread {
        /// The most nodes in a block that is copied.
        max_nodes: usize = 6,
        /// The most edges into a block that is copied or skipped.
        max_edges: usize = 16,
    }
}

/// An edge, by its source and its index there.
type EdgeId = (Block, usize);

impl Pass for Thread {
    fn name(&self) -> &'static str {
        "thread"
    }

    fn description(&self) -> &'static str {
        "Copies a test onto the edges that already know its answer"
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        Tunable::settings(self)
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let graph = &mut module.graph;
        let cfg = context.analysis::<Cfg>(graph);
        let exporters = blocks_with_outside_uses(graph, &cfg);
        let mut incoming: SecondaryMap<Block, Vec<EdgeId>> = SecondaryMap::new();
        for &block in cfg.order() {
            let edges = std::mem::take(&mut incoming[block]);
            let is_candidate = !graph.blocks[block].parameters.is_empty()
                && edges.len() <= self.max_edges
                && !exporters.contains(block)
                && !is_loop_header(&cfg, block)
                && self.only_steers(graph, &cfg, block);
            let mut is_reached = block == Graph::ENTRY;
            for (from, index) in edges {
                let edge = graph.blocks[from].terminator.edges()[index].clone();
                if !is_candidate || !is_worth_threading(graph, &edge) {
                    is_reached = true;
                    continue;
                }
                let copy = copy_for(graph, &edge);
                graph.blocks[copy].cold |= graph.blocks[from].cold;
                graph.blocks[from].terminator.edges_mut()[index] = copy.into();
                record_edges(graph, copy, &mut incoming);
            }
            if is_reached {
                record_edges(graph, block, &mut incoming);
            }
        }
    }
}

impl Thread {
    fn only_steers(&self, graph: &Graph, cfg: &Cfg, block: Block) -> bool {
        let data = &graph.blocks[block];
        let is_light =
            |&node: &Node| graph.effects(node).is_movable() && graph.effects(node).reads.is_empty();
        let enters_loop =
            |edge: &Edge| is_loop_header(cfg, edge.target) && !cfg.is_back_edge(block, edge.target);
        match &data.terminator {
            Terminator::Jump(edge) => data.nodes.is_empty() && !is_loop_header(cfg, edge.target),
            Terminator::Branch(_, edges) => {
                data.nodes.len() <= self.max_nodes
                    && data.nodes.iter().all(is_light)
                    && !edges.iter().any(enters_loop)
            }
            _ => false,
        }
    }
}

fn record_edges(graph: &Graph, block: Block, incoming: &mut SecondaryMap<Block, Vec<EdgeId>>) {
    for (index, edge) in graph.blocks[block].terminator.edges().iter().enumerate() {
        incoming[edge.target].push((block, index));
    }
}

/// Whether the test at the edge's target, if there is one, gets simpler for knowing the edge's arguments.
fn is_worth_threading(graph: &Graph, edge: &Edge) -> bool {
    let data = &graph.blocks[edge.target];
    let Some(mut tested) = data.terminator.operand() else { return true };
    while data.nodes.contains(&tested) {
        let Some(&operand) = graph.operands(tested).first() else { return false };
        tested = operand;
    }
    let Some(index) = data.parameters.iter().position(|&parameter| parameter == tested) else { return false };
    let argument = edge.arguments[index];
    graph.ty(argument) == Type::Bool
        || matches!(graph.op(graph.unchecked(argument)), Op::Const(_) | Op::Box(_))
}

/// A copy of the edge's target, with the edge's arguments in place of its parameters.
fn copy_for(graph: &mut Graph, edge: &Edge) -> Block {
    let mut copier = Copier::default();
    let parameters = &graph.blocks[edge.target].parameters;
    parameters
        .iter()
        .zip(&edge.arguments)
        .for_each(|(&parameter, &argument)| copier.rename(parameter, argument));
    copier.copy_blocks(graph, &[edge.target])[0]
}

fn blocks_with_outside_uses(graph: &Graph, cfg: &Cfg) -> EntitySet<Block> {
    let places = Places::new(graph, cfg);
    let mut exporters = EntitySet::new();
    for_each_use(graph, cfg, |value, block| {
        if places.block(value) != block {
            exporters.insert(places.block(value));
        }
    });
    exporters
}
