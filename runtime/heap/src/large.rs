//! Cells that have blocks to themselves.
//!
//! The collector never moves them, but they may be born young: one that dies early is freed by the next minor collection. The
//! header's size field is too narrow for them, so it is zero and the word before the header has the size.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use patas_layout::WORD;

use crate::cell::Flags;
use crate::memory::{BLOCK, Block, Memory};
use crate::pool::Pool;
use crate::{Cell, Heap};

#[derive(Default)]
pub(crate) struct LargeSpace {
    starts: BTreeSet<usize>,
    /// The cells allocated since the last collection.
    recent: Vec<Cell>,
    /// The size of the blocks under all cells, and under the recent ones.
    pub bytes: usize,
    pub recent_bytes: usize,
}

fn blocks_under(cell: Cell) -> Range<usize> {
    (cell.start() - WORD) / BLOCK * BLOCK..(cell.start() + cell.bytes()).next_multiple_of(BLOCK)
}

impl LargeSpace {
    /// A cell that is all zero, header included. `None` if the region has no room.
    pub fn allocate(&mut self, memory: &Memory, pool: &mut Pool, words: usize) -> Option<Cell> {
        let cell = Cell::at(pool.take_zeroed(memory, (words + 1) * WORD)? + WORD);
        cell.prefix().store(words as u64, Relaxed);
        self.starts.insert(cell.start());
        self.recent.push(cell);
        self.bytes += blocks_under(cell).len();
        self.recent_bytes += blocks_under(cell).len();
        Some(cell)
    }

    pub fn recent(&self) -> &[Cell] {
        &self.recent
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.starts.iter().copied().map(Cell::at)
    }

    pub fn cell_containing(&self, address: usize) -> Option<Cell> {
        let before = Cell::at(*self.starts.range(..=address).next_back()?);
        (address < before.start() + before.bytes()).then_some(before)
    }

    pub fn prepare_marking(&self, memory: &Memory) {
        self.starts.iter().for_each(|&start| memory.clear_marks(Block::containing(start)));
    }

    /// Frees the recent cells that have not become old.
    pub fn sweep_recent(&mut self, memory: &Memory, pool: &mut Pool) {
        self.recent_bytes = 0;
        while let Some(cell) = self.recent.pop() {
            if !memory.is_marked(cell) {
                self.free(memory, pool, cell);
            }
        }
    }

    pub fn sweep(&mut self, memory: &Memory, pool: &mut Pool) {
        self.recent = self.cells().collect();
        self.sweep_recent(memory, pool);
    }

    fn free(&mut self, memory: &Memory, pool: &mut Pool, cell: Cell) {
        let blocks = blocks_under(cell);
        self.starts.remove(&cell.start());
        self.bytes -= blocks.len();
        memory.poison(cell.start()..cell.start() + cell.bytes());
        pool.give_back(blocks);
    }
}

impl Heap {
    /// Makes a large cell one word shorter at the front, in constant time: its header takes the place of its
    /// second word. Gives the cell at its new address, or `None` and no change if it is not large.
    ///
    /// # Safety
    /// Every reference to `cell` must be replaced with the result, and the words after the new header made to
    /// suit its layout, before the next collection. The cell must have a word to spare.
    pub unsafe fn trim_front(&mut self, cell: Cell) -> Option<Cell> {
        if !cell.flags().contains(Flags::OUTSIDE_LINES) || !self.large.starts.remove(&cell.start()) {
            return None;
        }
        let (trimmed, words, old_blocks) = (Cell::at(cell.start() + WORD), cell.words(), blocks_under(cell));
        trimmed.store(0, cell.load(0));
        trimmed.prefix().store(words as u64 - 1, Relaxed);
        self.large.starts.insert(trimmed.start());
        self.sampling.iter_mut().for_each(|sampling| sampling.follow(cell, trimmed));

        // A cell that is trimmed again and again stays near the end of its list.
        let rename = |list: &mut Vec<Cell>| {
            let index = list.iter().rposition(|&other| other == cell).expect("the cell is listed");
            list.swap_remove(index);
            list.push(trimmed);
        };
        let freed = old_blocks.start..blocks_under(trimmed).start;
        if trimmed.is_young() {
            rename(&mut self.large.recent);
            self.large.recent_bytes -= freed.len();
        } else {
            self.memory.unmark(cell);
            self.memory.mark(trimmed);
            if !trimmed.flags().contains(Flags::UNLOGGED) {
                rename(self.remembered.get_mut());
            }
        }
        self.large.bytes -= freed.len();
        self.pool.give_back(freed);
        Some(trimmed)
    }
}
