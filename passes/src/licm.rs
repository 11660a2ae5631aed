//! Loop-invariant code motion: what gives the same answer on every turn is done once, in the preheader.
//!
//! ```text
//!     checkpoint                          v2 = guard_shape v0, v1   exit<hoisting>
//!     jump block1                         v3 = load<elements> v2
//! block1:                         ─▶      checkpoint
//!     v2 = guard_shape v0, v1             jump block1
//!     v3 = load<elements> v2          block1:
//! ```
//!
//! A movable node is invariant if its operands are, and the loop writes nothing that it reads. Running it
//! early is safe even if the loop would never have reached it: a load hangs on its guards through its operands,
//! so it moves only if they do. A guard that moves exits through the preheader's `Checkpoint`. If it ever
//! fails there, its instruction is `distrusted` from then on, and it stays in the loop.
//!
//! Left alone are cold blocks; guards that a test in the loop seems to protect; and, in a loop that makes
//! calls, cheap nodes, whose results would only be spilled and reloaded.

use patas_mir::{
    Block, Cfg, Exits, FloatOp, FloatUnary, Graph, IntOp, LoopId, Loops, Module, Node, Op, Speculator,
};
use rustc_hash::FxHashSet;

use crate::analysis::{Places, Preheader, Writes, loop_writes, unconditional_blocks};
use crate::{Context, Pass, edit};

/// The pass `licm`: moves what gives the same answer on every turn of a loop to its preheader.
#[derive(Clone, Copy, Debug, Default)]
pub struct Licm;

impl Pass for Licm {
    fn name(&self) -> &'static str {
        "licm"
    }

    fn description(&self) -> &'static str {
        "Moves invariant nodes and guards out of loops"
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let graph = &mut module.graph;
        let cfg = context.analysis::<Cfg>(graph);
        let loops = context.analysis::<Loops>(graph);
        let mut places = Places::new(graph, &cfg);
        let writes = loop_writes(graph, &cfg, &loops, &places);
        // Inner loops come first, so what leaves one can go on to leave the next.
        for id in loops.all.keys() {
            let Some(preheader) = Preheader::of(graph, &cfg, &loops, id) else { continue };
            let search = Search { graph, cfg: &cfg, loops: &loops, places: &places, id, preheader };
            let mut nodes = search.invariant_nodes(&writes[id], context);
            if search.makes_calls() {
                nodes = worth_a_spill(graph, nodes);
            }
            hoist(graph, &mut places, preheader, nodes);
        }
    }
}

struct Search<'a> {
    graph: &'a Graph,
    cfg: &'a Cfg,
    loops: &'a Loops,
    places: &'a Places,
    id: LoopId,
    preheader: Preheader,
}

impl Search<'_> {
    fn warm_blocks(&self) -> impl Iterator<Item = Block> {
        self.loops.all[self.id].blocks.iter().copied().filter(|&block| !self.graph.blocks[block].cold)
    }

    fn makes_calls(&self) -> bool {
        let mut nodes = self.warm_blocks().flat_map(|block| &self.graph.blocks[block].nodes);
        nodes.any(|&node| self.graph.effects(node).exits == Exits::Afterwards)
    }

    /// The nodes that may move, each after its operands.
    fn invariant_nodes(&self, writes: &Writes, context: &mut Context) -> Vec<Node> {
        let graph = self.graph;
        let unconditional = unconditional_blocks(self.cfg, self.loops.all[self.id].header);
        let (mut found, mut invariant) = (Vec::new(), FxHashSet::default());
        // An arm chosen by an invariant test, or by a polymorphic site, may be all that keeps its guards from
        // failing, as in `if (x != null) x.f`. An arm chosen afresh on each turn seldom has to do with them.
        let mut protected = FxHashSet::default();
        for &block in &self.loops.all[self.id].blocks {
            let is_invariant = |invariant: &FxHashSet<Node>, value: Node| {
                invariant.contains(&value) || !self.loops.contains(self.id, self.places.block(value))
            };
            let data = &graph.blocks[block];
            if let Some(above) =
                self.cfg.immediate_dominator(block).filter(|_| !unconditional.contains(&block))
            {
                let test = graph.blocks[above]
                    .terminator
                    .operand()
                    .filter(|_| self.cfg.predecessors(block) == [above]);
                if protected.contains(&above)
                    || test.is_some_and(|test| is_invariant(&invariant, test))
                    || data.nodes.iter().any(|&node| matches!(graph.op(node), Op::Assume(_)))
                {
                    protected.insert(block);
                }
            }
            if data.cold || self.loops.innermost(block) != Some(self.id) {
                continue;
            }
            for &node in &data.nodes {
                // ANCHOR: invariant
                let effects = graph.effects(node);
                if !effects.is_movable()
                    || !graph.operands(node).iter().all(|&it| is_invariant(&invariant, it))
                {
                    continue;
                }
                let obstacle = match effects.exits {
                    _ if writes.overlaps(effects.reads) => "the loop may write what it reads",
                    Exits::ToCheck | Exits::ToConvert if graph.nodes[node].distrusted => {
                        "it failed when hoisted before"
                    }
                    Exits::ToCheck | Exits::ToConvert if protected.contains(&block) => {
                        "a test may be protecting it"
                    }
                    Exits::ToCheck | Exits::ToConvert if self.preheader.checkpoint.is_none() => {
                        "the loop has no checkpoint"
                    }
                    _ => {
                        invariant.insert(node);
                        found.push(node);
                        continue;
                    }
                };
                // ANCHOR_END: invariant
                context.remark(
                    graph.nodes[node].origin,
                    format_args!("{} not hoisted: {obstacle}", graph.op(node)),
                );
            }
        }
        found
    }
}

/// Of the invariant nodes, the checks and slow operations, and whatever they need.
fn worth_a_spill(graph: &Graph, mut nodes: Vec<Node>) -> Vec<Node> {
    let mut wanted = FxHashSet::default();
    for &node in nodes.iter().rev() {
        let is_slow = matches!(
            graph.op(node),
            Op::Int(IntOp::Div | IntOp::Rem, _)
                | Op::Float(FloatOp::Div)
                | Op::FloatUnary(FloatUnary::Sqrt)
                | Op::CallHelper(_)
        );
        if is_slow || graph.op(node).can_exit() || wanted.contains(&node) {
            wanted.insert(node);
            wanted.extend(graph.operands(node));
        }
    }
    nodes.retain(|node| wanted.contains(node));
    nodes
}

fn hoist(graph: &mut Graph, places: &mut Places, preheader: Preheader, nodes: Vec<Node>) {
    let exit = preheader.checkpoint.and_then(|node| edit::borrow_exit(graph, node, Speculator::Hoisting));
    let mut sources: Vec<_> = nodes.iter().map(|&node| places.block(node)).collect();
    sources.dedup();
    for &node in &nodes {
        places.moved(node, preheader.block);
        graph.nodes[node].exit = graph.nodes[node].exit.and(exit);
    }
    for block in sources {
        graph.blocks[block].nodes.retain(|&node| places.block(node) == block);
    }
    edit::append(graph, preheader.block, nodes);
}
