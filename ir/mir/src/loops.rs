//! The natural loops of a graph, and how they nest.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use crate::{Block, Cfg};

/// Indexes [`Loops::all`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LoopId(u32);
entity_impl!(LoopId, "loop");

/// A natural loop: a header, and the blocks that can get back to it without leaving.
#[derive(Clone, Debug)]
pub struct Loop {
    /// The only way in, and the target of every back edge.
    pub header: Block,
    /// The nearest loop around this one.
    pub parent: Option<LoopId>,
    /// All its blocks, those of inner loops too, in reverse postorder.
    pub blocks: Vec<Block>,
}

/// The loops of a graph, and how they nest. A snapshot, like the [`Cfg`] that it is made from.
pub struct Loops {
    /// Inner loops come before the loops around them.
    pub all: PrimaryMap<LoopId, Loop>,
    innermost: SecondaryMap<Block, PackedOption<LoopId>>,
}

impl Loops {
    /// Finds one loop for each block that a back edge leads to.
    pub fn new(cfg: &Cfg) -> Self {
        let mut this = Self { all: PrimaryMap::new(), innermost: SecondaryMap::new() };
        for &header in cfg.order().iter().rev() {
            let latches: Vec<_> = cfg
                .predecessors(header)
                .iter()
                .copied()
                .filter(|&from| cfg.is_back_edge(from, header))
                .collect();
            if !latches.is_empty() {
                this.discover(cfg, header, latches);
            }
        }
        for &block in cfg.order() {
            let mut next = this.innermost(block);
            while let Some(id) = next {
                this.all[id].blocks.push(block);
                next = this.all[id].parent;
            }
        }
        this
    }

    /// Walks back from the latches to the header, stepping over the inner loops that are already known.
    fn discover(&mut self, cfg: &Cfg, header: Block, mut pending: Vec<Block>) {
        let id = self.all.push(Loop { header, parent: None, blocks: Vec::new() });
        self.innermost[header] = id.into();
        while let Some(block) = pending.pop() {
            match self.around(block).last() {
                None => {
                    self.innermost[block] = id.into();
                    pending.extend(cfg.predecessors(block));
                }
                Some(inner) if inner != id => {
                    self.all[inner].parent = Some(id);
                    pending.extend(cfg.predecessors(self.all[inner].header));
                }
                Some(_) => {}
            }
        }
    }

    /// `None` for a block that is in no loop. A header is in its own loop.
    pub fn innermost(&self, block: Block) -> Option<LoopId> {
        self.innermost[block].expand()
    }

    /// The loops that hold `block`, innermost first.
    pub fn around(&self, block: Block) -> impl Iterator<Item = LoopId> + '_ {
        std::iter::successors(self.innermost(block), |&id| self.all[id].parent)
    }

    /// The blocks of inner loops count too.
    pub fn contains(&self, id: LoopId, block: Block) -> bool {
        self.around(block).any(|around| around == id)
    }

    /// The only block outside the loop that leads to its header, if there is just one such edge.
    pub fn preheader(&self, cfg: &Cfg, id: LoopId) -> Option<Block> {
        let header = self.all[id].header;
        let mut entries =
            cfg.predecessors(header).iter().copied().filter(|&from| !cfg.is_back_edge(from, header));
        entries.next().filter(|_| entries.next().is_none())
    }

    /// The reachable blocks in an order that keeps each loop together, and is otherwise reverse postorder.
    pub fn contiguous_order(&self, cfg: &Cfg) -> Vec<Block> {
        let mut order = Vec::with_capacity(cfg.order().len());
        let mut stack = vec![(None, cfg.order().iter())];
        while let Some((current, remaining)) = stack.last_mut() {
            let Some(&block) = remaining.next() else {
                stack.pop();
                continue;
            };
            match self.innermost(block) {
                innermost if innermost == *current => order.push(block),
                Some(inner) if self.all[inner].header == block && self.all[inner].parent == *current => {
                    stack.push((Some(inner), self.all[inner].blocks.iter()));
                }
                _ => {}
            }
        }
        order
    }
}
