//! The free blocks of one region.
//!
//! Free memory is *warm* while it is still resident and *cold* once it has been given back, or before it is
//! first touched. Warm memory is handed out first, since it costs no page faults; cold memory is zero.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::memory::{BLOCK, Block, Memory, fill_words};

pub(crate) struct Pool {
    warm: Extents,
    cold: Extents,
}

impl Pool {
    pub fn new(region: Range<usize>) -> Self {
        let mut cold = Extents::default();
        cold.insert(region);
        Self { warm: Extents::default(), cold }
    }

    pub fn take_block(&mut self) -> Option<Block> {
        self.warm.take(BLOCK).or_else(|| self.cold.take(BLOCK)).map(Block::containing)
    }

    /// The start of enough whole blocks for `bytes` bytes, of which those are zero.
    pub fn take_zeroed(&mut self, memory: &Memory, bytes: usize) -> Option<usize> {
        let whole = bytes.next_multiple_of(BLOCK);
        if let Some(start) = self.warm.take(whole) {
            fill_words(start..start + bytes, 0);
            return Some(start);
        }
        self.cold.take(whole).or_else(|| {
            // Warm and cold neighbours may be enough together.
            self.release(memory, self.warm.bytes);
            self.cold.take(whole)
        })
    }

    pub fn give_back(&mut self, blocks: Range<usize>) {
        self.warm.insert(blocks);
    }

    pub fn warm_bytes(&self) -> usize {
        self.warm.bytes
    }

    /// Returns up to `bytes` of warm memory to the system, from the highest addresses down.
    pub fn release(&mut self, memory: &Memory, bytes: usize) {
        let mut left = bytes - bytes % BLOCK;
        while left > 0
            && let Some(extent) = self.warm.take_highest(left)
        {
            left -= extent.len();
            if !memory.reservation.release(extent.clone()) {
                fill_words(extent.clone(), 0);
            }
            self.cold.insert(extent);
        }
    }
}

/// A set of addresses, as maximal ranges.
#[derive(Default)]
struct Extents {
    length_by_start: BTreeMap<usize, usize>,
    by_length: BTreeSet<(usize, usize)>,
    bytes: usize,
}

impl Extents {
    fn insert(&mut self, mut extent: Range<usize>) {
        if extent.is_empty() {
            return;
        }
        if let Some((&start, &length)) = self.length_by_start.range(..extent.start).next_back()
            && start + length == extent.start
        {
            extent.start = self.remove(start).start;
        }
        if self.length_by_start.contains_key(&extent.end) {
            extent.end = self.remove(extent.end).end;
        }
        self.length_by_start.insert(extent.start, extent.len());
        self.by_length.insert((extent.len(), extent.start));
        self.bytes += extent.len();
    }

    fn remove(&mut self, start: usize) -> Range<usize> {
        let length = self.length_by_start.remove(&start).expect("an extent starts here");
        self.by_length.remove(&(length, start));
        self.bytes -= length;
        start..start + length
    }

    /// Takes the front of the smallest extent that is long enough.
    fn take(&mut self, bytes: usize) -> Option<usize> {
        let &(_, start) = self.by_length.range((bytes, 0)..).next()?;
        let extent = self.remove(start);
        self.insert(start + bytes..extent.end);
        Some(start)
    }

    fn take_highest(&mut self, at_most: usize) -> Option<Range<usize>> {
        let (&start, _) = self.length_by_start.last_key_value()?;
        let extent = self.remove(start);
        let cut = extent.end - at_most.min(extent.len());
        self.insert(start..cut);
        Some(cut..extent.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_merge_and_the_best_fit_is_taken() {
        let mut extents = Extents::default();
        for extent in [0..10, 20..30, 50..55, 10..20] {
            extents.insert(extent);
        }
        assert_eq!(extents.take(4), Some(50));
        assert_eq!(extents.take(31), None);
        assert_eq!(extents.take_highest(8), Some(54..55));
        assert_eq!(extents.take_highest(8), Some(22..30));
        assert_eq!(extents.take(22), Some(0));
        assert_eq!(extents.bytes, 0);
    }
}
