//! The free parts of a region: best fit, and neighbours join when they are given back.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

#[derive(Default)]
pub(super) struct FreeRanges {
    ends_by_start: BTreeMap<usize, usize>,
    by_size: BTreeSet<(usize, usize)>,
    total: usize,
}

impl FreeRanges {
    pub fn new(size: usize) -> Self {
        let mut this = Self::default();
        this.insert(0..size);
        this
    }

    pub fn total(&self) -> usize {
        self.total
    }

    pub fn take(&mut self, size: usize) -> Option<Range<usize>> {
        let &(_, start) = self.by_size.range((size, 0)..).next()?;
        let end = self.remove(start)?;
        self.insert(start + size..end);
        Some(start..start + size)
    }

    pub fn give_back(&mut self, Range { mut start, end }: Range<usize>) {
        if let Some((&before, _)) =
            self.ends_by_start.range(..start).next_back().filter(|(_, end)| **end == start)
        {
            self.remove(before);
            start = before;
        }
        let end = self.remove(end).unwrap_or(end);
        self.insert(start..end);
    }

    fn insert(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.total += range.len();
            self.by_size.insert((range.len(), range.start));
            self.ends_by_start.insert(range.start, range.end);
        }
    }

    /// Removes the range that begins at `start`, and gives its end.
    fn remove(&mut self, start: usize) -> Option<usize> {
        let end = self.ends_by_start.remove(&start)?;
        self.by_size.remove(&(end - start, start));
        self.total -= end - start;
        Some(end)
    }
}
