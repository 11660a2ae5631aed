//! Where the names of new cells are still needed. Few nodes turn out to name one, so each is worked out on demand.

use cranelift_entity::SecondaryMap;
use patas_mir::{Block, Cfg, Graph, Node};
use smallvec::SmallVec;

use crate::analysis::{Places, for_each_use};

pub(super) struct Liveness<'a> {
    cfg: &'a Cfg,
    places: Places,
    /// For each name that is not tracked yet, the other blocks that use it.
    users: SecondaryMap<Node, SmallVec<[Block; 2]>>,
    live_in: SecondaryMap<Block, Vec<Node>>,
}

impl<'a> Liveness<'a> {
    pub fn new(graph: &Graph, cfg: &'a Cfg) -> Self {
        let places = Places::new(graph, cfg);
        let mut users: SecondaryMap<Node, SmallVec<[Block; 2]>> = SecondaryMap::new();
        for_each_use(graph, cfg, |value, block| {
            if places.block(value) != block && users[value].last() != Some(&block) {
                users[value].push(block);
            }
        });
        Self { cfg, places, users, live_in: SecondaryMap::new() }
    }

    /// Adds a name to [`live_in`](Self::live_in) of each block between its definition and a use.
    pub fn track(&mut self, name: Node) {
        let mut pending = std::mem::take(&mut self.users[name]).into_vec();
        while let Some(block) = pending.pop() {
            if block != self.places.block(name) && self.live_in[block].last() != Some(&name) {
                self.live_in[block].push(name);
                pending.extend(self.cfg.predecessors(block));
            }
        }
    }

    pub fn live_in(&self, block: Block) -> &[Node] {
        &self.live_in[block]
    }
}
