//! Loop peeling: the first turn of a loop is copied in front of it.
//!
//! ```text
//!     jump block1(v0)                     v5 = guard_shape v2, v3
//! block1(v1):                             branch v6, block3, block2
//!     v4 = guard_shape v2, v3     ─▶  block3:
//!     branch v6, block1(v7), block2       checkpoint
//!                                         jump block1(v7)
//!                                     block1(v1):  ...as before
//! ```
//!
//! By itself this saves nothing, but the passes that follow now know more of the loop that is left:
//!
//! - The copy dominates it, so `gvn` takes out of it what the copy has done. Unlike hoisting this is no
//!   guess, since the copy runs only what the program would have run. So it works where `licm` has given up.
//! - It is entered with the values that go round it. A variable that starts as a placeholder and is a number
//!   from then on can be unboxed, and one that says "this is the first turn" becomes a constant. An object that
//!   each turn makes for the next is the only kind that arrives, so `escape` can remove it.
//!
//! The copy runs the same nodes in the same order, with exits to the same places, so peeling is always legal.
//! What is used after the loop may now come from either, so it is first passed out through block parameters
//! (see `close`). Only innermost loops are peeled, and only for a `saving` that is in proportion to their size.

mod close;
mod saving;

use std::cell::LazyCell;

use patas_mir::{Block, Cfg, Edge, Exits, Graph, Loop, Loops, Module, Node, Op, Terminator};
use patas_settings::{Setting, Tunable, settings};
use rustc_hash::FxHashSet;

use crate::analysis::{Places, Preheader, loop_writes};
use crate::edit::Copier;
use crate::{Context, Pass};
use saving::Estimate;

settings! {
    /// The pass `peel`: copies the first turn of a loop in front of it.
    #[derive(Copy)]
    pub struct Peel {
        /// The most nodes in a loop that is peeled.
        max_size: usize = 300,
        /// The most nodes that are copied in one graph.
        budget: usize = 600,
        /// How many nodes may be copied for each that a turn of the loop is expected to lose.
        size_per_saving: usize = 20,
        /// A loop of up to this many nodes is peeled even if no saving is expected.
        small_size: usize = 0,
    }
}

impl Pass for Peel {
    fn name(&self) -> &'static str {
        "peel"
    }

    fn description(&self) -> &'static str {
        "Copies the first turn of a loop in front of it, where that lets other passes improve the rest"
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        Tunable::settings(self)
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let graph = &mut module.graph;
        let (cfg, loops) = (context.analysis::<Cfg>(graph), context.analysis::<Loops>(graph));
        if loops.all.is_empty() {
            return;
        }
        let places = Places::new(graph, &cfg);
        let chosen = self.choose(graph, &cfg, &loops, &places, context);
        if !chosen.is_empty() {
            close::pass_values_out(graph, &cfg, &places, &chosen);
            chosen.iter().for_each(|region| peel(graph, region));
        }
    }
}

/// What is copied of one loop.
struct Region {
    preheader: Preheader,
    /// The header first, and each block after its dominators.
    blocks: Vec<Block>,
}

impl Region {
    /// Dead ends go with the loop: a second bailout costs less than the parameters of a shared one.
    fn new(graph: &Graph, cfg: &Cfg, Loop { blocks, .. }: &Loop, preheader: Preheader) -> Self {
        let targets =
            blocks.iter().flat_map(|&block| graph.blocks[block].terminator.edges()).map(|edge| edge.target);
        let dead_ends = targets.filter(|&target| {
            graph.blocks[target].terminator == Terminator::Unreachable && cfg.predecessors(target).len() == 1
        });
        Self { preheader, blocks: blocks.iter().copied().chain(dead_ends).collect() }
    }

    /// Parameters and terminators count as nodes.
    fn size(&self, graph: &Graph) -> usize {
        self.blocks
            .iter()
            .map(|&block| 1 + graph.blocks[block].parameters.len() + graph.blocks[block].nodes.len())
            .sum()
    }
}

impl Peel {
    fn choose(
        &self,
        graph: &Graph,
        cfg: &Cfg,
        loops: &Loops,
        places: &Places,
        context: &mut Context,
    ) -> Vec<Region> {
        let outer: FxHashSet<_> = loops.all.values().filter_map(|inner| inner.parent).collect();
        let writes = loop_writes(graph, cfg, loops, places);
        let unclosable = LazyCell::new(|| close::unclosable_loops(graph, cfg, loops, places));
        let (mut chosen, mut spent) = (Vec::new(), 0);
        for (id, data) in
            loops.all.iter().filter(|(id, data)| !outer.contains(id) && !graph.blocks[data.header].cold)
        {
            let Some(preheader) = Preheader::of(graph, cfg, loops, id) else { continue };
            let region = Region::new(graph, cfg, data, preheader);
            let size = region.size(graph);
            let estimate = Estimate { graph, cfg, loops, places, id, preheader, writes: &writes[id] };
            let saving = if size <= self.max_size { estimate.saving() } else { 0 };
            let objections = [
                (size > self.max_size, "too large"),
                (
                    size > self.small_size.max(saving.saturating_mul(self.size_per_saving)),
                    "too little to gain",
                ),
                (spent + size > self.budget, "the budget is spent"),
            ];
            let first_node = data.blocks.iter().find_map(|&block| graph.blocks[block].nodes.first());
            let origin = first_node.map(|&node| graph.nodes[node].origin).unwrap_or_default();
            let objection = objections.into_iter().find_map(|(holds, objection)| holds.then_some(objection));
            let is_unclosable =
                || unclosable.contains(&id).then_some("an exit after it uses its description of a cell");
            if let Some(objection) = objection.or_else(is_unclosable) {
                context.remark(origin, format_args!("loop of size {size} not peeled: {objection}"));
                continue;
            }
            context.remark(origin, format_args!("loop of size {size} peeled, to save {saving} on each turn"));
            spent += size;
            chosen.push(region);
        }
        chosen
    }
}

fn peel(graph: &mut Graph, Region { preheader, blocks }: &Region) {
    let header = blocks[0];
    let mut copier = Copier::default();
    let entry = &graph.blocks[preheader.block].terminator.edges()[0];
    for (&parameter, &argument) in graph.blocks[header].parameters.iter().zip(&entry.arguments) {
        copier.rename(parameter, argument);
    }
    copier.redirect(header, new_preheader(graph, header, preheader.checkpoint));
    let first_turn = copier.copy_blocks(graph, blocks)[0];

    let data = &mut graph.blocks[preheader.block];
    data.terminator = Terminator::Jump(first_turn.into());
    data.nodes.pop_if(|last| Some(*last) == preheader.checkpoint);
}

/// A block that takes the header's parameters and hands them on. It has a checkpoint if the old preheader did.
fn new_preheader(graph: &mut Graph, header: Block, old_checkpoint: Option<Node>) -> Block {
    let (block, mut copier) = (graph.new_block(), Copier::default());
    let parameters = graph.blocks[header].parameters.clone();
    let arguments: Vec<_> = parameters.into_iter().map(|it| copier.copy_node(graph, it)).collect();
    graph.blocks[block].parameters.clone_from(&arguments);
    graph.blocks[block].terminator = Terminator::Jump(Edge { target: header, arguments });

    if let Some((old, opening)) = old_checkpoint.zip(up_to_first_exit(graph, header)) {
        let nodes: Vec<_> = opening.into_iter().map(|node| copier.copy_node(graph, node)).collect();
        let checkpoint = nodes[nodes.len() - 1];
        graph.rewrite(checkpoint, Op::Checkpoint, &[]);
        graph.nodes[checkpoint].distrusted = graph.nodes[old].distrusted;
        graph.nodes[checkpoint].relied_on = false;
        graph.blocks[block].nodes = nodes;
    }
    block
}

/// The header's nodes up to the first that can exit, if none of them has an effect. That exit's resume point
/// is then good for the start of the turn.
fn up_to_first_exit(graph: &Graph, header: Block) -> Option<Vec<Node>> {
    let nodes = &graph.blocks[header].nodes;
    let is_harmless = |&node: &Node| {
        let effects = graph.effects(node);
        effects.writes.is_empty() && !effects.allocates && effects.exits != Exits::Afterwards
    };
    let last =
        nodes.iter().take_while(|node| is_harmless(node)).position(|&node| graph.op(node).can_exit())?;
    Some(nodes[..=last].to_vec())
}
