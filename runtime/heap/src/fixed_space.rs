//! Cells that are born old and never move: Rust payloads and interned strings.
//!
//! Nothing here can be compacted, so each block holds slots of one size class and any freed slot fits the
//! next cell of its class. A slot is a cell and the word before it. The space has a region of its own, which
//! short names can reach.

use std::ops::Range;

use patas_layout::WORD;

use crate::Cell;
use crate::large::LargeSpace;
use crate::memory::{Block, FIXED_REGION, MAX_SMALL_WORDS, Memory, fill_words};
use crate::pool::Pool;

pub(crate) struct FixedSpace {
    pub pool: Pool,
    pub large: LargeSpace,
    /// By rising size.
    classes: Vec<SizeClass>,
    small_bytes: usize,
}

#[derive(Default)]
struct SizeClass {
    slot_bytes: usize,
    blocks: Vec<Block>,
    cells: Vec<Cell>,
    free_slots: Vec<usize>,
    /// The end of the newest block, which no cell has used. Listing its slots would touch memory for nothing.
    fresh: Range<usize>,
}

impl SizeClass {
    fn take_slot(&mut self, pool: &mut Pool) -> Option<usize> {
        if let Some(slot) = self.free_slots.pop() {
            return Some(slot);
        }
        if self.fresh.len() < self.slot_bytes {
            let block = pool.take_block()?;
            self.blocks.push(block);
            self.fresh = block.range();
        }
        self.fresh.start += self.slot_bytes;
        Some(self.fresh.start - self.slot_bytes)
    }
}

impl FixedSpace {
    pub fn new(region: Range<usize>) -> Self {
        // Four classes to each doubling waste at most a fifth of a slot.
        let next = |&words: &usize| Some(words + (1 << words.ilog2() >> 2).max(1));
        let classes = std::iter::successors(Some(3), next)
            .take_while(|&words| words <= MAX_SMALL_WORDS)
            .map(|words| SizeClass { slot_bytes: words * WORD, ..SizeClass::default() })
            .collect();
        Self { pool: Pool::new(region), large: LargeSpace::default(), classes, small_bytes: 0 }
    }

    /// Whether a cell of this size gets a slot, and not blocks of its own.
    pub const fn is_small(words: usize) -> bool {
        words < MAX_SMALL_WORDS
    }

    /// A cell that is all zero, header included. `None` if the region has no room.
    pub fn allocate(&mut self, memory: &Memory, words: usize) -> Option<Cell> {
        if !Self::is_small(words) {
            return self.large.allocate(memory, &mut self.pool, words);
        }
        let index = self.classes.partition_point(|class| class.slot_bytes <= words * WORD);
        let class = &mut self.classes[index];
        let slot = class.take_slot(&mut self.pool)?;
        fill_words(slot..slot + class.slot_bytes, 0);
        memory.occupied.at(slot).update(|occupied| occupied + class.slot_bytes as u32);
        self.small_bytes += class.slot_bytes;
        let cell = Cell::at(slot + WORD);
        class.cells.push(cell);
        Some(cell)
    }

    pub fn bytes(&self) -> usize {
        self.small_bytes + self.large.bytes
    }

    /// Leaves enough room for the program to be stopped before small cells can no longer be had.
    pub fn is_nearly_full(&self) -> bool {
        self.bytes() > FIXED_REGION / 4 * 3
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.classes.iter().flat_map(|class| &class.cells).copied().chain(self.large.cells())
    }

    pub fn prepare_marking(&self, memory: &Memory) {
        self.classes.iter().flat_map(|class| &class.blocks).for_each(|&block| memory.clear_marks(block));
        self.large.prepare_marking(memory);
    }

    /// Drops and frees what is not marked.
    pub fn sweep(&mut self, memory: &Memory) {
        self.large.sweep(memory, &mut self.pool);
        for class in &mut self.classes {
            for cell in class.cells.extract_if(.., |cell| !memory.is_marked(*cell)) {
                // SAFETY: marking did not reach the cell, and it has just left the list.
                unsafe { cell.drop_payload() };
                let slot = cell.start() - WORD;
                memory.poison(slot..slot + class.slot_bytes);
                memory.occupied.at(slot).update(|occupied| occupied - class.slot_bytes as u32);
                self.small_bytes -= class.slot_bytes;
                class.free_slots.push(slot);
            }
            class.free_slots.retain(|&slot| memory.occupied_bytes(Block::containing(slot)) > 0);
            for block in class.blocks.extract_if(.., |block| memory.occupied_bytes(*block) == 0) {
                if block.range().end == class.fresh.end {
                    class.fresh = 0..0;
                }
                self.pool.give_back(block.range());
            }
        }
    }
}

impl Drop for FixedSpace {
    fn drop(&mut self) {
        // SAFETY: the heap is going away, and its memory is unmapped only after this.
        self.cells().for_each(|cell| unsafe { cell.drop_payload() });
    }
}
