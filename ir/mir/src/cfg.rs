//! Block order, predecessors and dominators. A snapshot: make a new one after changing any edge.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use crate::{Block, Graph};

#[derive(Clone, Default)]
struct Facts {
    /// The block's index in reverse postorder, if it is reachable.
    rank: Option<u32>,
    predecessors: SmallVec<[Block; 2]>,
    dominator: PackedOption<Block>,
    dominated: SmallVec<[Block; 2]>,
    /// The block's subtree of the dominator tree, as a range of preorder numbers.
    subtree: (u32, u32),
}

/// Block order, predecessors and dominators. A snapshot: make a new one after changing any edge.
pub struct Cfg {
    order: Vec<Block>,
    facts: SecondaryMap<Block, Facts>,
}

impl Cfg {
    /// The dominators are right only if the graph is reducible, as one that verifies is.
    pub fn new(graph: &Graph) -> Self {
        let mut this = Self { order: reverse_postorder(graph), facts: SecondaryMap::new() };
        this.facts.resize(graph.blocks.len());
        for (rank, &block) in this.order.iter().enumerate() {
            this.facts[block].rank = Some(rank as u32);
            for edge in graph.blocks[block].terminator.edges() {
                this.facts[edge.target].predecessors.push(block);
            }
        }
        this.find_dominators();
        this
    }

    /// The reachable blocks in reverse postorder: each comes after all its predecessors but for back edges.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// Whether any path leads there from the entry.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.facts[block].rank.is_some()
    }

    /// One entry for each edge from a reachable block, in [`order`](Self::order).
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.facts[block].predecessors
    }

    /// Whether an edge goes backward in the order, which in a reducible graph means that it closes a loop.
    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.facts[to].rank <= self.facts[from].rank
    }

    /// `None` for the entry, and for a block that cannot be reached.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.facts[block].dominator.expand()
    }

    /// The block's children in the dominator tree, in [`order`](Self::order).
    pub fn immediately_dominated(&self, block: Block) -> &[Block] {
        &self.facts[block].dominated
    }

    /// Whether every path to `block` passes `dominator`. A block dominates itself.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let (first, end) = self.facts[dominator].subtree;
        self.is_reachable(block) && (first..end).contains(&self.facts[block].subtree.0)
    }

    /// One pass in order is enough, because back edges of a reducible graph never change a dominator.
    fn find_dominators(&mut self) {
        for &block in &self.order[1..] {
            // Latest first, so that a chain of blocks that all jump here is climbed only once.
            let latest_first = self.predecessors(block).iter().rev().copied();
            let forward = latest_first.filter(|&from| !self.is_back_edge(from, block));
            let dominator =
                forward.reduce(|a, b| self.common_dominator(a, b)).expect("the block is reachable");
            self.facts[block].dominator = dominator.into();
            self.facts[dominator].dominated.push(block);
        }
        let mut sizes: SecondaryMap<Block, u32> = SecondaryMap::with_default(1);
        sizes.resize(self.facts.values().len());
        for &block in self.order.iter().rev() {
            if let Some(dominator) = self.immediate_dominator(block) {
                sizes[dominator] += sizes[block];
            }
        }
        self.facts[Graph::ENTRY].subtree = (0, sizes[Graph::ENTRY]);
        for &block in &self.order {
            let mut next = self.facts[block].subtree.0 + 1;
            for child in self.facts[block].dominated.clone() {
                self.facts[child].subtree = (next, next + sizes[child]);
                next += sizes[child];
            }
        }
    }

    fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            let later = if self.facts[a].rank > self.facts[b].rank { &mut a } else { &mut b };
            *later = self.facts[*later].dominator.unwrap();
        }
        a
    }
}

/// The reachable blocks, each with its depth in the dominator tree. A block comes after all its predecessors
/// but for back edges, and is followed at once by the blocks that it dominates.
pub fn dominator_preorder(cfg: &Cfg) -> Vec<(Block, usize)> {
    let mut order = Vec::with_capacity(cfg.order().len());
    let mut pending = vec![(Graph::ENTRY, 0)];
    while let Some((block, depth)) = pending.pop() {
        order.push((block, depth));
        pending.extend(cfg.immediately_dominated(block).iter().rev().map(|&child| (child, depth + 1)));
    }
    order
}

/// Visits a block's last edge first, so that its first edge's target comes right after it.
fn reverse_postorder(graph: &Graph) -> Vec<Block> {
    let edges = |block: Block| graph.blocks[block].terminator.edges().iter().rev();
    let mut seen = EntitySet::with_capacity(graph.blocks.len());
    seen.insert(Graph::ENTRY);
    let mut stack = vec![(Graph::ENTRY, edges(Graph::ENTRY))];
    let mut order = Vec::with_capacity(graph.blocks.len());
    while let Some((block, remaining)) = stack.last_mut() {
        match remaining.find(|edge| seen.insert(edge.target)) {
            Some(edge) => stack.push((edge.target, edges(edge.target))),
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
