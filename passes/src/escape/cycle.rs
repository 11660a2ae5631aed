//! Loops. A header is entered with an assumption: which cells stay virtual, and which of their words vary. Each
//! back edge is laid over it, and either bears it out or weakens it.
//!
//! What has been learnt is kept when a loop around this one is walked again, so nesting adds walks and does not
//! multiply them. If there are too many even so, a last walk assumes nothing.

use patas_mir::Block;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::{CellId, Cells, Value};
use super::fates::Need;
use super::merge::{Arrival, Merged, Overlay, Slot};
use super::walk::Walk;

#[derive(Default)]
pub(super) struct Header {
    /// The cells to make before the loop.
    made: Vec<CellId>,
    varying: FxHashSet<Slot>,
    assumed: Merged,
}

impl Walk<'_> {
    pub(super) fn enter_loop(&mut self, block: Block, arrivals: &mut [Arrival]) -> Cells {
        let mut header = self.headers.remove(&block).unwrap_or_default();
        // The merge does the same to whatever lies on these on the other paths.
        let first = &mut arrivals[0];
        if self.is_last_walk {
            header.made = self.named_cells(block);
            header.made.extend(first.arguments.iter().filter_map(|argument| argument.cell()));
        }
        self.make(&mut first.path, &header.made, Need::ChangesInLoop);
        header.assumed = self.merge(block, arrivals, Some(&header.varying));
        let cells = header.assumed.cells.clone();
        self.headers.insert(block, header);
        cells
    }

    /// Gives a back edge its arguments, and says whether it is as was assumed.
    pub(super) fn close_loop(&mut self, block: Block, mut arrival: Arrival) -> bool {
        let mut header = self.headers.remove(&block).expect("a header dominates its back edges");
        let holds = self.fit(block, &mut header, &mut arrival);
        self.headers.insert(block, header);
        holds
    }

    fn fit(&mut self, block: Block, header: &mut Header, Arrival { path, arguments }: &mut Arrival) -> bool {
        let assumed = &header.assumed;
        let parameters: Vec<_> =
            self.old_blocks[block].parameters.iter().map(|&node| self.value(node)).collect();
        let groups = loop {
            let Overlay { groups, misfits } =
                self.overlay(block, &[(&assumed.cells, &parameters), (&path.cells, arguments)]);
            match &misfits[..] {
                [before, _] if !before.is_empty() => {
                    header.made.extend(before);
                    return false;
                }
                [_, after] if !after.is_empty() => self.make(path, after, Need::Merges),
                _ => break groups,
            }
        };

        let mut holds = true;
        let mut words: FxHashMap<Slot, Value> = FxHashMap::default();
        for group in groups {
            self.record_merge(path, group[1], group[0]);
            let pairs = assumed.cells.words(group[0]).iter().zip(path.cells.words(group[1]));
            for (index, (before, after)) in pairs.enumerate() {
                let slot = Slot::Word(group[0], index);
                let is_same = match (before.value, after.value) {
                    (Value::Plain(before), Value::Plain(after)) => self.known.are_same(before, after),
                    (before, after) => before == after || assumed.cells.as_virtual(before).is_some(),
                };
                holds &= is_same || !header.varying.insert(slot);
                words.insert(slot, after.value);
            }
        }
        if holds {
            let values = assumed.slots.iter().map(|slot| match *slot {
                Slot::Argument(index) => arguments[index],
                Slot::Word(..) => words[slot],
                Slot::Address(cell) => Value::address_of(cell),
            });
            let nodes = values.map(|value| self.plain(path, value)).collect();
            *self.edge_arguments(path) = nodes;
        }
        holds
    }
}
