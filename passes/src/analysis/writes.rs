//! What a stretch of code may write.

use cranelift_entity::SecondaryMap;
use patas_mir::{Cfg, Graph, Heap, LoopId, Loops, Node, Op};
use smallvec::SmallVec;

use super::Places;

/// A set of heaps. Past a fixed size it errs on the large side, so that asking stays cheap.
#[derive(Clone, Debug, Default)]
pub struct Writes(SmallVec<[Heap; 2]>);

impl Writes {
    const LIMIT: usize = 32;

    pub fn add(&mut self, heap: Heap) {
        if self.0.iter().any(|&known| known.union(heap) == known) {
            return;
        }
        match self.0.get_mut(Self::LIMIT - 1) {
            Some(last) => *last = last.union(heap),
            None => self.0.push(heap),
        }
    }

    pub fn add_all(&mut self, other: &Self) {
        other.0.iter().for_each(|&heap| self.add(heap));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn overlaps(&self, heap: Heap) -> bool {
        self.0.iter().any(|written| written.overlaps(heap))
    }
}

/// The one cell whose memory the node touches, from before any guard. A call has none.
pub fn accessed_cell(graph: &Graph, node: Node) -> Option<Node> {
    match graph.op(node) {
        Op::Load(_) | Op::LoadAt(_) | Op::Store(..) | Op::StoreAt(..) => {}
        Op::GuardShape | Op::GuardCellKind(_) | Op::HasCellKind(_) => {}
        _ => return None,
    }
    Some(graph.unchecked(graph.operands(node)[0]))
}

pub fn is_allocation(graph: &Graph, node: Node) -> bool {
    matches!(graph.op(node), Op::Allocate(..))
}

/// What each loop may write in the cells that existed when it was entered. Filling in an object that the
/// loop itself made does not count.
pub fn loop_writes(graph: &Graph, cfg: &Cfg, loops: &Loops, places: &Places) -> SecondaryMap<LoopId, Writes> {
    let mut writes: SecondaryMap<LoopId, Writes> = SecondaryMap::new();
    for &block in cfg.order().iter().filter(|&&block| loops.innermost(block).is_some()) {
        for &node in &graph.blocks[block].nodes {
            let heap = graph.effects(node).writes;
            if heap.is_empty() {
                continue;
            }
            let fresh = accessed_cell(graph, node).filter(|&cell| is_allocation(graph, cell));
            let is_older = |id: &LoopId| fresh.is_none_or(|cell| !loops.contains(*id, places.block(cell)));
            loops.around(block).take_while(is_older).for_each(|id| writes[id].add(heap));
        }
    }
    writes
}
