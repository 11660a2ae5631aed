//! Where nodes stand, and how blocks are entered.

use cranelift_entity::SecondaryMap;
use patas_mir::{Block, Cfg, Edge, Graph, LoopId, Loops, Node, Op, ResumeId, Terminator};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// The block of each reachable node and parameter.
pub struct Places {
    places: SecondaryMap<Node, (Block, u32)>,
}

impl Places {
    /// A snapshot, which only [`moved`](Self::moved) brings up to date.
    pub fn new(graph: &Graph, cfg: &Cfg) -> Self {
        let mut places = SecondaryMap::with_default((Graph::ENTRY, 0));
        places.resize(graph.nodes.len());
        let mut rank = 0;
        for &block in cfg.order() {
            for &node in graph.blocks[block].parameters.iter().chain(&graph.blocks[block].nodes) {
                places[node] = (block, rank);
                rank += 1;
            }
        }
        Self { places }
    }

    /// The entry block, for a node that was dead or not yet made at the snapshot.
    pub fn block(&self, node: Node) -> Block {
        self.places[node].0
    }

    /// Of two nodes that both dominate some point, whether the first runs before the second.
    pub fn precedes(&self, first: Node, second: Node) -> bool {
        self.places[first].1 < self.places[second].1
    }

    /// Records a move. It does not change what [`precedes`](Self::precedes) says.
    pub fn moved(&mut self, node: Node, to: Block) {
        self.places[node].0 = to;
    }
}

/// The one block that leads into a loop, and leads nowhere else.
#[derive(Clone, Copy)]
pub struct Preheader {
    /// It ends in a jump to the header.
    pub block: Block,
    /// The node whose resume point a check may borrow if it is put at the end of the block.
    pub checkpoint: Option<Node>,
}

impl Preheader {
    /// `None` if the loop has several ways in, or is entered by a branch.
    pub fn of(graph: &Graph, cfg: &Cfg, loops: &Loops, id: LoopId) -> Option<Self> {
        Self::at(graph, loops.preheader(cfg, id)?)
    }

    /// Views a block as a preheader, if it ends in a plain jump.
    pub fn at(graph: &Graph, block: Block) -> Option<Self> {
        let data = &graph.blocks[block];
        let checkpoint = data.nodes.last().copied().filter(|&last| graph.op(last) == Op::Checkpoint);
        matches!(data.terminator, Terminator::Jump(_)).then_some(Self { block, checkpoint })
    }
}

/// Whether a back edge leads to the block.
pub fn is_loop_header(cfg: &Cfg, block: Block) -> bool {
    // Predecessors are in order, so a back edge comes last.
    cfg.predecessors(block).last().is_some_and(|&from| cfg.is_back_edge(from, block))
}

/// The blocks that every complete turn of a loop passes: the dominators of all its back edges.
pub fn unconditional_blocks(cfg: &Cfg, header: Block) -> FxHashSet<Block> {
    let latches = || cfg.predecessors(header).iter().filter(|&&from| cfg.is_back_edge(from, header));
    let upward = std::iter::successors(latches().next().copied(), |&block| {
        cfg.immediate_dominator(block).filter(|_| block != header)
    });
    upward.skip_while(|&block| !latches().all(|&latch| cfg.dominates(block, latch))).collect()
}

/// For each block, the edges that lead to it from reachable blocks, each with its source.
pub fn incoming_edges<'a>(
    graph: &'a Graph,
    cfg: &Cfg,
) -> SecondaryMap<Block, SmallVec<[(Block, &'a Edge); 2]>> {
    let mut incoming: SecondaryMap<Block, SmallVec<_>> = SecondaryMap::new();
    incoming.resize(graph.blocks.len());
    for &block in cfg.order() {
        for edge in graph.blocks[block].terminator.edges() {
            incoming[edge.target].push((block, edge));
        }
    }
    incoming
}

/// Visits each use of a value with its block. A resume point counts once for each block whose exits need it.
pub fn for_each_use(graph: &Graph, cfg: &Cfg, mut used: impl FnMut(Node, Block)) {
    let mut last_seen_in: SecondaryMap<ResumeId, Option<Block>> = SecondaryMap::new();
    last_seen_in.resize(graph.resume_points.len());
    for &block in cfg.order() {
        let data = &graph.blocks[block];
        data.terminator.uses().for_each(|value| used(value, block));
        for &node in &data.nodes {
            graph.operands(node).iter().for_each(|&value| used(value, block));
            let mut next = graph.nodes[node].exit.map(|exit| exit.resume);
            while let Some(id) = next.filter(|&id| last_seen_in[id].replace(block) != Some(block)) {
                graph.resume_points[id].values.iter().for_each(|&(_, value)| used(value, block));
                next = graph.resume_points[id].parent;
            }
        }
    }
}
