//! What a stretch of code may write.

use cranelift_entity::SecondaryMap;
use patas_layout::WORD;
use patas_mir::{Cfg, Field, Graph, Heap, LoopId, Loops, Node, Op, Storage};
use smallvec::SmallVec;

use super::Places;

/// A set of heaps. Past a fixed size it errs on the large side, so that asking stays cheap.
#[derive(Clone, Debug, Default)]
pub struct Writes(SmallVec<[Heap; 2]>);

impl Writes {
    const LIMIT: usize = 32;

    /// Does nothing if one heap of the set already covers it.
    pub fn add(&mut self, heap: Heap) {
        if self.0.iter().any(|&known| known.union(heap) == known) {
            return;
        }
        match self.0.get_mut(Self::LIMIT - 1) {
            Some(last) => *last = last.union(heap),
            None => self.0.push(heap),
        }
    }

    /// Makes this the union of the two.
    pub fn add_all(&mut self, other: &Self) {
        other.0.iter().for_each(|&heap| self.add(heap));
    }

    /// Whether nothing was added.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a read of `heap` may see one of these writes.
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

/// Whether it is an `Allocate`, whose operands are its cell's words. A helper that allocates is not.
pub fn is_allocation(graph: &Graph, node: Node) -> bool {
    matches!(graph.op(node), Op::Allocate(..))
}

/// Whether a load gives back all of what was stored.
pub fn holds_whole_value(field: &Field) -> bool {
    !matches!(field.storage, Storage::U8 | Storage::U16)
}

/// For a load or store whose cell is an allocation: the index of the operand that first filled its place.
pub fn initial_word(graph: &Graph, access: Node) -> Option<usize> {
    let operand = |index: usize| graph.unchecked(graph.operands(access)[index]);
    let (field, index) = match graph.op(access) {
        Op::Load(field) | Op::Store(field, _) => (field, 0),
        Op::LoadAt(field) | Op::StoreAt(field, _) => {
            (field, usize::try_from(graph.int32_constant(operand(1))?).ok()?)
        }
        _ => return None,
    };
    whole_word(field, index)
        .filter(|&word| is_allocation(graph, operand(0)) && word < graph.operands(operand(0)).len())
}

/// The word of a cell that a field's entry starts, if the entry holds all of that word's value.
pub fn whole_word(field: &Field, index: usize) -> Option<usize> {
    let offset = field.offset.checked_add(index.checked_mul(field.storage.size())?)?;
    // A header has more in it than the tag.
    let is_header = offset == 0 && field.storage.size() == WORD;
    (holds_whole_value(field) && offset.is_multiple_of(WORD) && !is_header).then_some(offset / WORD)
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
