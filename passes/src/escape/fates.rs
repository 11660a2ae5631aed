//! What became of each allocation, for remarks.

use std::fmt;

use cranelift_entity::SecondaryMap;
use patas_mir::{Block, Graph, Node, Op};
use rustc_hash::FxHashMap;

use crate::Context;

/// Why a cell had to be made.
#[derive(Clone, Copy)]
pub(super) enum Need {
    TooLarge,
    UnknownShape,
    UsedBy(Op),
    Returned,
    HeldByAnother,
    Merges,
    ChangesInLoop,
    TooMany,
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => f.write_str("it is too large"),
            Self::UnknownShape => f.write_str("its shape is not a constant"),
            Self::UsedBy(op) => write!(f, "{op} needs it"),
            Self::Returned => f.write_str("it is returned"),
            Self::HeldByAnother => f.write_str("a cell that is made holds it"),
            Self::Merges => f.write_str("where paths meet, it is not the same on each"),
            Self::ChangesInLoop => f.write_str("a loop makes it escape, or mixes it with other values"),
            Self::TooMany => f.write_str("too many words are virtual at once"),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Fate {
    HeldBack,
    /// It goes on under another allocation's name.
    Merged,
    Made(Need),
}

/// By block, so that walking a block again forgets what it found before.
#[derive(Default)]
pub(super) struct Fates(SecondaryMap<Block, Vec<(Node, Fate)>>);

impl Fates {
    pub fn forget(&mut self, block: Block) {
        self.0[block].clear();
    }

    pub fn record(&mut self, block: Block, allocation: Node, fate: Fate) {
        self.0[block].push((allocation, fate));
    }

    /// One remark for each allocation, on the first of its worst fates.
    pub fn remark(&self, graph: &Graph, order: &[Block], context: &mut Context) {
        let (mut allocations, mut worst) = (Vec::new(), FxHashMap::default());
        for &block in order {
            let is_cold = graph.blocks[block].cold;
            for &(allocation, fate) in &self.0[block] {
                let cost = match fate {
                    Fate::HeldBack => 0,
                    Fate::Merged => 1,
                    Fate::Made(_) if is_cold => 2,
                    Fate::Made(_) => 3,
                };
                let known = worst.entry(allocation).or_insert_with(|| {
                    allocations.push(allocation);
                    (cost, fate, is_cold)
                });
                if cost > known.0 {
                    *known = (cost, fate, is_cold);
                }
            }
        }
        for allocation in allocations {
            let (origin, (_, fate, is_cold)) = (graph.nodes[allocation].origin, worst[&allocation]);
            match fate {
                Fate::HeldBack => context.remark(origin, "allocation removed"),
                Fate::Merged => context.remark(origin, "allocation merged with another"),
                Fate::Made(need) if is_cold => {
                    context.remark(origin, format_args!("allocation kept on cold paths only: {need}"));
                }
                Fate::Made(need) => context.remark(origin, format_args!("allocation kept: {need}")),
            }
        }
    }
}
