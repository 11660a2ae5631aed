//! Where small young cells live.
//!
//! The nursery is a set of blocks, not a range, so a cell that must stay put can become old where it is. Its
//! block goes on serving with a line or two taken, and is handed to the old space once many are.
//!
//! Nothing records where young cells start. They lie end to end in *runs*, one to a hole, so the cell under
//! an address is found by walking that one run.

use std::collections::VecDeque;
use std::ops::Range;
use std::{iter, mem};

use crate::Cell;
use crate::bump::Bump;
use crate::memory::{BLOCK, Block, Memory};
use crate::old::OldSpace;
use crate::pool::Pool;

/// A block with less room than this leaves the nursery.
const MIN_ROOM: usize = BLOCK / 8 * 7;
/// In stress mode this many blocks rest between uses, so that a stale pointer finds poison.
const QUARANTINE: usize = 8;

#[derive(Default)]
pub(crate) struct Nursery {
    /// The rest of the current hole. While the program runs, the true cursor is its allocator's.
    pub bump: Bump,
    run_start: usize,
    filled: Filled,
    /// Blocks without young cells; the next to be used is at the back.
    spare: VecDeque<Block>,
    quarantine: usize,
}

/// The memory that young cells are in.
#[derive(Default)]
pub(crate) struct Filled {
    runs: Vec<Range<usize>>,
    blocks: Vec<Block>,
    bytes: usize,
}

impl Nursery {
    pub fn new(stress: bool) -> Self {
        Self { quarantine: if stress { QUARANTINE } else { 0 }, ..Self::default() }
    }

    /// `None` if the region is full.
    #[inline]
    pub fn allocate(&mut self, memory: &Memory, pool: &mut Pool, bytes: usize) -> Option<usize> {
        self.bump.take(bytes).or_else(|| self.allocate_in_new_run(memory, pool, bytes))
    }

    #[inline(never)]
    fn allocate_in_new_run(&mut self, memory: &Memory, pool: &mut Pool, bytes: usize) -> Option<usize> {
        self.close_run();
        self.bump = mem::take(&mut self.bump)
            .next_hole(memory, bytes, || {
                let has_spare = self.spare.len() > self.quarantine;
                let block = if has_spare { self.spare.pop_back() } else { pool.take_block() }?;
                self.filled.blocks.push(block);
                Some(block)
            })
            .unwrap_or_default();
        self.run_start = self.bump.cursor;
        self.bump.take(bytes)
    }

    fn close_run(&mut self) {
        let run = mem::replace(&mut self.run_start, self.bump.cursor)..self.bump.cursor;
        if !run.is_empty() {
            self.filled.bytes += run.len();
            self.filled.runs.push(run);
        }
    }

    /// The size of the young cells, when the program's allocator stands at `cursor`.
    pub fn bytes(&self, cursor: usize) -> usize {
        self.filled.bytes + (cursor - self.run_start)
    }

    /// The size of the blocks that they are in.
    pub fn footprint(&self) -> usize {
        self.filled.blocks.len() * BLOCK
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        self.filled.blocks.iter().chain(&self.spare).copied()
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.filled.cells().chain(cells_in(self.run_start..self.bump.cursor))
    }

    /// Sets the young cells aside to be collected. Survivors are then allocated like new cells.
    pub fn take_filled(&mut self) -> Filled {
        self.close_run();
        (self.bump, self.run_start) = (Bump::default(), 0);
        mem::take(&mut self.filled)
    }

    /// Takes back blocks that hold no young cell any more.
    pub fn recycle(&mut self, memory: &Memory, old: &mut OldSpace, emptied: Filled) {
        emptied.runs.into_iter().for_each(|run| memory.poison_unmarked(run));
        for block in emptied.blocks {
            if memory.occupied_bytes(block) > 0 && memory.bytes_in_free_lines(block) < MIN_ROOM {
                old.adopt(memory, block);
            } else if self.quarantine > 0 {
                self.spare.push_front(block);
            } else {
                // The block that was filled last is the likeliest to be in the cache.
                self.spare.push_back(block);
            }
        }
    }

    /// Gives up the spare blocks beyond `bytes`.
    pub fn shrink_to(&mut self, memory: &Memory, pool: &mut Pool, old: &mut OldSpace, bytes: usize) {
        let surplus = self.spare.len().saturating_sub(bytes / BLOCK + self.quarantine);
        for block in self.spare.drain(..surplus) {
            match memory.occupied_bytes(block) {
                0 => pool.give_back(block.range()),
                _ => old.adopt(memory, block),
            }
        }
    }

    /// Gives up every block with old cells in it. There must be no young ones.
    pub fn hand_over_old_cells(&mut self, memory: &Memory, old: &mut OldSpace) {
        debug_assert!(self.filled.blocks.is_empty());
        self.spare.retain(|&block| {
            let is_empty = memory.occupied_bytes(block) == 0;
            if !is_empty {
                old.adopt(memory, block);
            }
            is_empty
        });
    }
}

impl Filled {
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.runs.iter().cloned().flat_map(cells_in)
    }

    /// Counts all the cells as old ones in their blocks, and gives their size.
    pub fn occupy(&self, memory: &Memory) -> usize {
        self.runs.iter().for_each(|run| memory.occupy(Cell::at(run.start), run.len()));
        self.bytes
    }

    /// Appends to `found` the cells that `addresses`, which are sorted, point into.
    pub fn find_cells(&self, addresses: &[usize], found: &mut Vec<Cell>) {
        for run in &self.runs {
            let first = addresses.partition_point(|&address| address < run.start);
            let mut cells = cells_in(run.clone());
            let mut passed = run.start;
            for &address in addresses[first..].iter().take_while(|&&address| address < run.end) {
                if address >= passed {
                    let cell = cells.find(|cell| address < cell.start() + cell.bytes());
                    let cell = cell.expect("cells fill their run");
                    passed = cell.start() + cell.bytes();
                    found.push(cell);
                }
            }
        }
    }
}

fn cells_in(mut run: Range<usize>) -> impl Iterator<Item = Cell> {
    iter::from_fn(move || {
        let cell = (!run.is_empty()).then(|| Cell::at(run.start))?;
        run.start += cell.small_bytes();
        Some(cell)
    })
}
