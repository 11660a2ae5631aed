//! The blocks of the LIR function: MIR's, in an order that keeps loops together, and one more on each edge
//! where moves may be needed and neither end has room for them.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use patas_lir::Label;
use patas_mir::{Block, Cfg, Graph, Loops, Terminator};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Block(Block),
    /// The block's edge with this index.
    Edge(Block, usize),
}

pub(super) struct Blocks {
    pub sources: PrimaryMap<Label, Source>,
    labels: FxHashMap<Source, Label>,
}

impl Blocks {
    pub fn new(graph: &Graph, cfg: &Cfg, loops: &Loops) -> Self {
        let mut sources = PrimaryMap::new();
        let mut incoming: SecondaryMap<Block, Vec<Source>> = SecondaryMap::new();
        for block in loops.contiguous_order(cfg) {
            sources.extend(std::mem::take(&mut incoming[block]).into_iter().chain([Source::Block(block)]));
            let terminator = &graph.blocks[block].terminator;
            for (index, edge) in terminator.edges().iter().enumerate() {
                let may_move = cfg.predecessors(edge.target).len() > 1 || !edge.arguments.is_empty();
                if may_move && !matches!(terminator, Terminator::Jump(_)) {
                    // The allocator tells loops by the order, so an edge that leaves one must lie outside it.
                    match cfg.is_back_edge(block, edge.target) {
                        true => sources.extend([Source::Edge(block, index)]),
                        false => incoming[edge.target].push(Source::Edge(block, index)),
                    }
                }
            }
        }
        let labels = sources.iter().map(|(label, &source)| (source, label)).collect();
        Self { sources, labels }
    }

    pub fn label(&self, block: Block) -> Label {
        self.labels[&Source::Block(block)]
    }

    /// Where each edge of a block's terminator goes first.
    pub fn successors(&self, graph: &Graph, block: Block) -> Vec<Label> {
        let edges = graph.blocks[block].terminator.edges().iter().enumerate();
        let split = |index| self.labels.get(&Source::Edge(block, index)).copied();
        edges.map(|(index, edge)| split(index).unwrap_or_else(|| self.label(edge.target))).collect()
    }
}

impl Source {
    pub fn is_cold(self, graph: &Graph) -> bool {
        let is_cold = |block: Block| {
            let data = &graph.blocks[block];
            block != Graph::ENTRY && (data.cold || data.terminator == Terminator::Unreachable)
        };
        match self {
            Self::Block(block) => is_cold(block),
            Self::Edge(from, index) => {
                is_cold(from) || is_cold(graph.blocks[from].terminator.edges()[index].target)
            }
        }
    }
}
