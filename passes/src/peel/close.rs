//! Closes loops: afterwards their values leave them only as the arguments of edges.
//!
//! A copy of a closed loop needs no repair, since its edges bring its own values to the same parameters.
//!
//! A *gate* is a block outside the loop whose immediate dominator is inside. Every use outside lies under
//! exactly one gate in the dominator tree, and no path gets from the loop to that use without passing the gate.
//! So each gate gets a parameter for each value that is used under it, and no other block needs one.

use cranelift_entity::SecondaryMap;
use patas_mir::{Block, Cfg, Graph, LoopId, Loops, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Region;
use crate::analysis::Places;
use crate::edit::Copier;

/// The loops whose description of a cell is used after them. It does not exist, so no parameter can carry it.
pub(super) fn unclosable_loops(
    graph: &Graph,
    cfg: &Cfg,
    loops: &Loops,
    places: &Places,
) -> FxHashSet<LoopId> {
    let uses = cfg.order().iter().flat_map(|&block| uses_in(graph, block).map(move |value| (block, value)));
    let virtuals = uses.filter(|&(_, value)| graph.as_virtual(value).is_some());
    let left = |(block, value)| loops.innermost(places.block(value)).filter(|&id| !loops.contains(id, block));
    virtuals.filter_map(left).collect()
}

fn uses_in(graph: &Graph, block: Block) -> impl Iterator<Item = Node> {
    let data = &graph.blocks[block];
    let by_node = |&node: &Node| graph.operands(node).iter().copied().chain(graph.resume_values(node));
    data.nodes.iter().flat_map(by_node).chain(data.terminator.uses())
}

pub(super) fn pass_values_out(graph: &mut Graph, cfg: &Cfg, places: &Places, regions: &[Region]) {
    let mut owners = SecondaryMap::new();
    for region in regions {
        region.blocks.iter().for_each(|&block| owners[block] = Some(region.blocks[0]));
    }
    let mut gates: FxHashMap<Block, Vec<Block>> = FxHashMap::default();
    for &block in cfg.order() {
        let above = cfg.immediate_dominator(block).and_then(|dominator| owners[dominator]);
        if let Some(header) = above.filter(|_| above != owners[block]) {
            gates.entry(header).or_default().push(block);
        }
    }
    let mut closer =
        Closer { graph, cfg, places, owners, gates, parameters: FxHashMap::default(), added: Vec::new() };
    cfg.order().iter().for_each(|&block| closer.rename_uses_in(block));
    closer.supply_arguments();
}

struct Closer<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    places: &'a Places,
    /// The header of the region that each block is in.
    owners: SecondaryMap<Block, Option<Block>>,
    /// The gates of each region, by its header.
    gates: FxHashMap<Block, Vec<Block>>,
    /// The parameter of a gate that carries a value.
    parameters: FxHashMap<(Block, Node), Node>,
    /// The same keys, in the order that the parameters were added.
    added: Vec<(Block, Node)>,
}

impl Closer<'_> {
    /// The header of the region that a value has left, if it is used in `block`.
    fn region_left(&self, value: Node, block: Block) -> Option<Block> {
        self.owners[self.places.block(value)].filter(|&header| Some(header) != self.owners[block])
    }

    /// What stands for `value` in `block`.
    fn name_in(&mut self, value: Node, block: Block) -> Node {
        let Some(header) = self.region_left(value, block) else { return value };
        let gate = self.gates[&header].iter().copied().find(|&gate| self.cfg.dominates(gate, block));
        let gate = gate.expect("the value dominates its use, so a gate does");
        *self.parameters.entry((gate, value)).or_insert_with(|| {
            self.added.push((gate, value));
            self.graph.add_parameter(gate, self.graph.ty(value), self.graph.nodes[value].origin)
        })
    }

    fn rename_uses_in(&mut self, block: Block) {
        let uses = uses_in(self.graph, block);
        let escaped: Vec<_> = uses.filter(|&value| self.region_left(value, block).is_some()).collect();
        if escaped.is_empty() {
            return;
        }
        let mut copier = Copier::default();
        escaped.into_iter().for_each(|value| copier.rename(value, self.name_in(value, block)));
        for node in self.graph.blocks[block].nodes.clone() {
            copier.rename_uses(self.graph, node);
        }
        self.graph.blocks[block].terminator.map_uses(|value| copier.renamed(value));
    }

    /// An edge that comes from under another gate may need a new parameter there, so the list grows meanwhile.
    fn supply_arguments(&mut self) {
        let mut done = 0;
        while let Some(&(gate, value)) = self.added.get(done) {
            for same_source in self.cfg.predecessors(gate).chunk_by(|a, b| a == b) {
                let argument = self.name_in(value, same_source[0]);
                let edges = self.graph.blocks[same_source[0]].terminator.edges_mut();
                edges
                    .iter_mut()
                    .filter(|edge| edge.target == gate)
                    .for_each(|edge| edge.arguments.push(argument));
            }
            done += 1;
        }
    }
}
