//! Bump allocation through the holes of a block. A hole is a maximal stretch of free lines.

use std::ops::Range;

use crate::memory::{BLOCK, Block, LINE, Memory};

#[derive(Clone, Copy, Default)]
pub(crate) struct Bump {
    pub cursor: usize,
    pub limit: usize,
}

impl Bump {
    pub fn over(range: Range<usize>) -> Self {
        Self { cursor: range.start, limit: range.end }
    }

    #[inline]
    pub fn take(&mut self, bytes: usize) -> Option<usize> {
        let start = self.cursor;
        (bytes <= self.room()).then(|| {
            self.cursor += bytes;
            start
        })
    }

    #[inline]
    pub fn room(self) -> usize {
        self.limit - self.cursor
    }

    /// The next hole of at least `bytes` bytes: later in the same block, or else in the first of
    /// `more_blocks` that has one.
    pub fn next_hole(
        self,
        memory: &Memory,
        bytes: usize,
        mut more_blocks: impl FnMut() -> Option<Block>,
    ) -> Option<Self> {
        let mut rest = self.limit..self.limit.next_multiple_of(BLOCK);
        loop {
            if rest.is_empty() {
                rest = more_blocks()?.range();
            }
            let lines = memory.lines.span(rest.clone());
            let taken = lines.iter().take_while(|line| line.get()).count();
            let free = lines[taken..].iter().take_while(|line| !line.get()).count();
            let hole = rest.start + taken * LINE..rest.start + (taken + free) * LINE;
            if hole.len() >= bytes {
                return Some(Self::over(hole));
            }
            rest.start = hole.end;
        }
    }
}
