//! The history of memory, as seen from the block that a walk in dominator preorder has reached.
//!
//! Each write starts a new [`Moment`] that points back to the one before. Where paths meet, one moment sums
//! up all that they wrote since their common dominator, and at a loop's header all that the loop writes. So
//! the history of any point is a simple list, and it passes through the history of each of its dominators.
//! To ask whether a fact still holds is to walk that list back to the fact's moment.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use patas_mir::{Block, Cfg, Graph, Heap, LoopId, Loops, Node};

use super::{Places, Writes, accessed_cell, is_allocation, is_loop_header, loop_writes};

/// How many moments a walk looks at before it assumes the worst. This keeps passes linear.
const PATIENCE: usize = 200;

/// The default is the function's entry.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Moment(u32);
entity_impl!(Moment);

#[derive(Default)]
struct Change {
    before: Moment,
    writes: Writes,
    /// The only cell that was written, if there is such.
    cell: Option<Node>,
}

/// Enter each block, tell it of each node that writes, and leave the block.
pub struct History<'a> {
    cfg: &'a Cfg,
    loops: &'a Loops,
    /// What it was made with.
    pub places: &'a Places,
    loop_writes: SecondaryMap<LoopId, Writes>,
    changes: PrimaryMap<Moment, Change>,
    at_end: SecondaryMap<Block, Moment>,
    now: Moment,
}

impl<'a> History<'a> {
    /// Starts at the function's entry. Walk the blocks in [`dominator_preorder`](super::dominator_preorder).
    pub fn new(graph: &Graph, cfg: &'a Cfg, loops: &'a Loops, places: &'a Places) -> Self {
        Self {
            cfg,
            loops,
            places,
            loop_writes: loop_writes(graph, cfg, loops, places),
            changes: [Change::default()].into_iter().collect(),
            at_end: SecondaryMap::new(),
            now: Moment::default(),
        }
    }

    /// The moment to keep with a fact that is found here, for [`is_unchanged`](Self::is_unchanged).
    pub fn now(&self) -> Moment {
        self.now
    }

    /// Starts a block. All its predecessors, but for back edges, have been left.
    pub fn enter(&mut self, graph: &Graph, block: Block) {
        let Some(dominator) = self.cfg.immediate_dominator(block) else { return };
        self.now = self.at_end[dominator];
        let mut writes = Writes::default();
        let forward =
            self.cfg.predecessors(block).iter().filter(|&&from| !self.cfg.is_back_edge(from, block));
        for (step, change) in forward.flat_map(|&from| self.between(self.now, self.at_end[from])).enumerate()
        {
            if step == PATIENCE {
                writes.add(Heap::ALL);
                break;
            }
            // Nothing that is known above can be about a cell that was made on the way here.
            let is_local =
                |cell| is_allocation(graph, cell) && !self.cfg.dominates(self.places.block(cell), block);
            if !change.cell.is_some_and(is_local) {
                writes.add_all(&change.writes);
            }
        }
        if let Some(id) = self.loops.innermost(block).filter(|_| is_loop_header(self.cfg, block)) {
            writes.add_all(&self.loop_writes[id]);
        }
        if !writes.is_empty() {
            self.advance(writes, None);
        }
    }

    /// Ends a block, once all its writes have been told.
    pub fn leave(&mut self, block: Block) {
        self.at_end[block] = self.now;
    }

    /// Starts a new moment, after a node that writes.
    pub fn write(&mut self, graph: &Graph, node: Node) {
        let mut writes = Writes::default();
        writes.add(graph.effects(node).writes);
        self.advance(writes, accessed_cell(graph, node));
    }

    fn advance(&mut self, writes: Writes, cell: Option<Node>) {
        self.now = self.changes.push(Change { before: self.now, writes, cell });
    }

    /// The changes after `start` and up to `end`, latest first.
    fn between(&self, start: Moment, end: Moment) -> impl Iterator<Item = &Change> {
        let moments = std::iter::successors(Some(end), |&moment| Some(self.changes[moment].before));
        moments.take_while(move |&moment| moment != start).map(|moment| &self.changes[moment])
    }

    /// Whether the memory that `access` reads or writes is as it was at that moment.
    pub fn is_unchanged(&self, graph: &Graph, since: Moment, access: Node) -> bool {
        let effects = graph.effects(access);
        let (heap, cell) = (effects.reads.union(effects.writes), accessed_cell(graph, access));
        let is_harmless = |change: &Change| {
            !change.writes.overlaps(heap)
                || cell.zip(change.cell).is_some_and(|(a, b)| self.are_distinct(graph, a, b))
        };
        heap.is_empty()
            || self
                .between(since, self.now)
                .enumerate()
                .all(|(step, change)| step < PATIENCE && is_harmless(change))
    }

    /// A new cell is none of the values that were there before it, and different constants are different cells.
    fn are_distinct(&self, graph: &Graph, a: Node, b: Node) -> bool {
        let is_newer = |new, old| {
            is_allocation(graph, new) && (self.places.precedes(old, new) || graph.constant(old).is_some())
        };
        is_newer(a, b)
            || is_newer(b, a)
            || graph.constant(a).zip(graph.constant(b)).is_some_and(|(a, b)| a != b)
    }
}
