//! What compiled code may assume of the collector: where a collection can happen, and which stores need no
//! write barrier. The `memory` pass, the verifier and lowering all ask here, so a collector with other rules
//! changes only this file and the barrier's expansion.
//!
//! A collection can happen only in a node that `allocates`, and not in an `allocate` that a `reserve` has made
//! room for. The time from one such node to the next is an *epoch*. Within an epoch:
//!
//! - A cell that `allocate` made is small and young, so no barrier has anything to do for it. The slow path of
//!   an allocation gives young memory too. The next collection may make the cell old where it is.
//! - A cell that a forced barrier has run on is young or in the remembered set, and so will be read again
//!   whole. That does not hold for an array with cards, of which only the dirty parts are read.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::{Barrier, Block, Cfg, Exits, Graph, Heap, Node, Op, dominator_preorder};

/// What a node means to the collector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// No collection can happen in it.
    Quiet,
    /// Cells may move or grow old in it, so it ends an epoch.
    MayCollect,
    /// An allocation that lies this many words into the room of a `reserve`.
    Takes {
        /// The node that made the room.
        reserve: Node,
        /// In words.
        offset: usize,
    },
}

/// Follows one block, and tells which allocations take their memory from a `reserve`.
///
/// The collector walks the nursery from header to header, so it must never meet room that is not filled. The
/// room therefore ends at the first node that can exit or collect, and only what was taken by then is claimed.
#[derive(Default)]
pub struct Room {
    reserve: Option<Node>,
    size: usize,
    taken: usize,
}

impl Room {
    /// Give it each node of the block in turn.
    pub fn step(&mut self, graph: &Graph, node: Node) -> Step {
        let (op, words) = (graph.op(node), graph.operands(node).len());
        match (op, self.reserve) {
            (Op::Reserve(size), _) => *self = Self { reserve: Some(node), size: size.into(), taken: 0 },
            (Op::Allocate(..), Some(reserve)) if self.taken + words <= self.size => {
                self.taken += words;
                return Step::Takes { reserve, offset: self.taken - words };
            }
            _ if Self::ends_at(op) => self.reserve = None,
            _ => {}
        }
        if op.effects().allocates { Step::MayCollect } else { Step::Quiet }
    }

    /// Whether room that was reserved before such a node is gone after it, unless the node takes from it.
    pub fn ends_at(op: Op) -> bool {
        op.effects().allocates || op.effects().exits != Exits::Never
    }
}

/// Whether the cell of a store may be large enough for cards, so that each store needs a barrier of its own.
pub fn may_have_cards(store: Op) -> bool {
    const WITHOUT_CARDS: [Heap; 3] = [Heap::INLINE_VALUES, Heap::OUTLINE_VALUES, Heap::CAPTURED_VALUES];
    matches!(store, Op::StoreAt(field, _) if !WITHOUT_CARDS.contains(&field.heap))
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Epoch(u32);

/// The stores whose cell is young or remembered for certain, and which may so be [`Barrier::Covered`].
pub fn covered_stores(graph: &Graph, cfg: &Cfg) -> EntitySet<Node> {
    let mut covered = EntitySet::new();
    let mut epochs = (1..).map(Epoch);
    let mut fresh_epoch = || epochs.next().expect("the range has no end");
    // A back edge's source has not been walked, so it has an epoch that no other block has.
    let mut at_end: SecondaryMap<Block, Epoch> = SecondaryMap::new();
    let mut born: SecondaryMap<Node, Epoch> = SecondaryMap::new();
    let mut remembered_in: FxHashMap<(Node, Epoch), Block> = FxHashMap::default();

    for (block, _) in dominator_preorder(cfg) {
        let mut arriving = cfg.predecessors(block).iter().map(|&from| at_end[from]);
        let agreed = arriving.next().filter(|&first| arriving.all(|epoch| epoch == first));
        let mut epoch = agreed.unwrap_or_else(&mut fresh_epoch);
        let mut room = Room::default();
        for &node in &graph.blocks[block].nodes {
            if room.step(graph, node) == Step::MayCollect {
                epoch = fresh_epoch();
            }
            match graph.op(node) {
                Op::Allocate(..) => born[node] = epoch,
                op @ (Op::Store(_, barrier) | Op::StoreAt(_, barrier)) => {
                    let cell = graph.unchecked(graph.operands(node)[0]);
                    let is_remembered =
                        remembered_in.get(&(cell, epoch)).is_some_and(|&above| cfg.dominates(above, block));
                    if born[cell] == epoch || (is_remembered && !may_have_cards(op)) {
                        covered.insert(node);
                    }
                    if barrier == Barrier::Forced && !is_remembered {
                        remembered_in.insert((cell, epoch), block);
                    }
                }
                _ => {}
            }
        }
        at_end[block] = epoch;
    }
    covered
}
