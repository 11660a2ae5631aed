//! Where small cells go when they are promoted: a mark-region space.
//!
//! Marking notes which lines are in use. Sweeping reads only those notes: an empty block goes back to the
//! pool, and one with free lines is queued for promotion to fill. Free space between live cells in one line
//! cannot be reused, so blocks that stay sparse are evacuated by the next marking.

use crate::bump::Bump;
use crate::memory::{BLOCK, Block, LINE, Memory};
use crate::pool::Pool;

/// A block with less than this in free lines is not worth searching for holes.
const MIN_REUSABLE: usize = 4 * LINE;
/// A block that holds no more than this is sparse.
const SPARSE: usize = BLOCK / 2;
/// Sparse blocks are evacuated when that would free one block in so many.
const TOLERATED_WASTE: usize = 16;

#[derive(Default)]
pub(crate) struct OldSpace {
    blocks: Vec<Block>,
    /// Blocks whose holes nothing has been put in since their lines were marked.
    reusable: Vec<Block>,
    bump: Bump,
    /// For cells longer than a line, which would otherwise make `bump` skip small holes.
    overflow: Bump,
    /// The size of the small old cells, those in the nursery's blocks too.
    pub bytes: usize,
    /// What survived the last marking, and all the room that has been claimed since.
    pub footprint: usize,
}

impl OldSpace {
    /// `None` if the region is full.
    #[inline]
    pub fn allocate(&mut self, memory: &Memory, pool: &mut Pool, bytes: usize) -> Option<usize> {
        self.bump.take(bytes).or_else(|| self.allocate_elsewhere(memory, pool, bytes))
    }

    #[inline(never)]
    fn allocate_elsewhere(&mut self, memory: &Memory, pool: &mut Pool, bytes: usize) -> Option<usize> {
        if bytes <= LINE {
            // A search that fails has used up its blocks, so the old hole cannot be searched from again.
            let hole = std::mem::take(&mut self.bump).next_hole(memory, bytes, || {
                self.reusable.pop().or_else(|| pool.take_block().inspect(|&block| self.blocks.push(block)))
            })?;
            self.bump = self.claim(memory, hole);
            return self.bump.take(bytes);
        }
        if self.overflow.room() < bytes {
            let hole = Bump::over(self.add_block(pool)?.range());
            self.overflow = self.claim(memory, hole);
        }
        self.overflow.take(bytes)
    }

    /// Counts a hole as full, which spares promotion from counting each cell.
    fn claim(&mut self, memory: &Memory, hole: Bump) -> Bump {
        memory.occupied.at(hole.cursor).update(|occupied| occupied + hole.room() as u32);
        self.footprint += hole.room();
        hole
    }

    pub fn add_block(&mut self, pool: &mut Pool) -> Option<Block> {
        pool.take_block().inspect(|&block| self.blocks.push(block))
    }

    /// Takes over a nursery block in which cells have become old.
    pub fn adopt(&mut self, memory: &Memory, block: Block) {
        self.blocks.push(block);
        self.offer_holes(memory, block);
        self.footprint += BLOCK;
    }

    fn offer_holes(&mut self, memory: &Memory, block: Block) {
        if memory.bytes_in_free_lines(block) >= MIN_REUSABLE {
            self.reusable.push(block);
        }
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// Chooses the blocks to evacuate, and forgets what is in use for marking to find out again.
    pub fn prepare_marking(&mut self, memory: &Memory, evacuate_all: bool) {
        let occupancies = self.blocks.iter().map(|&block| memory.occupied_bytes(block));
        let waste: usize = occupancies.filter(|&bytes| bytes <= SPARSE).map(|bytes| BLOCK - bytes).sum();
        let is_fragmented = waste / BLOCK > self.blocks.len() / TOLERATED_WASTE;
        for &block in &self.blocks {
            let is_sparse = memory.occupied.at(block.start()).take() as usize <= SPARSE;
            memory.evacuating.at(block.start()).set(evacuate_all || is_fragmented && is_sparse);
            memory.lines.fill(block.range(), false);
            memory.clear_marks(block);
        }
        self.reusable.clear();
        (self.bump, self.overflow) = Default::default();
    }

    pub fn sweep(&mut self, memory: &Memory, pool: &mut Pool) {
        self.bytes = 0;
        for block in std::mem::take(&mut self.blocks) {
            memory.evacuating.at(block.start()).set(false);
            memory.poison_unmarked(block.range());
            let occupied = memory.occupied_bytes(block);
            if occupied == 0 {
                pool.give_back(block.range());
            } else {
                self.bytes += occupied;
                self.blocks.push(block);
                self.offer_holes(memory, block);
            }
        }
        self.footprint = self.bytes;
    }
}
