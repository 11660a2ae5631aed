//! The cells that marking has reached but not scanned.
//!
//! Marking waits for memory more than it computes. So a cell leaves the stack a few turns early, is
//! prefetched, and waits in a short queue while it arrives.

use std::ptr;

use crate::Cell;

const LOOKAHEAD: usize = 8;
/// Even a short cell often lies across two cache lines.
const TYPICAL_LAST_WORD: usize = 48;
/// Promotion puts children soon after their parents, so what follows a cell is likely to be marked next.
const PROMOTED_NEXT: usize = 384;

#[derive(Default)]
pub(crate) struct Worklist {
    stack: Vec<Cell>,
    queue: [Option<Cell>; LOOKAHEAD],
    /// How many cells have entered the queue, and how many have left it.
    entered: usize,
    left: usize,
}

impl Worklist {
    #[inline(always)]
    pub fn push(&mut self, cell: Cell) {
        self.stack.push(cell);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Cell> {
        while self.entered - self.left < LOOKAHEAD
            && let Some(cell) = self.stack.pop()
        {
            prefetch(cell.start());
            prefetch(cell.start() + TYPICAL_LAST_WORD);
            prefetch(cell.start() + PROMOTED_NEXT);
            self.queue[self.entered % LOOKAHEAD] = Some(cell);
            self.entered += 1;
        }
        let cell = self.queue[self.left % LOOKAHEAD].take()?;
        self.left += 1;
        Some(cell)
    }
}

/// A hint that `address`, which may be anything, is about to be read. Stable Rust has it only for x86-64.
#[inline(always)]
pub(crate) fn prefetch(address: usize) {
    let _pointer = ptr::without_provenance::<i8>(address);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 processor has the instruction.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_pointer);
    }
}
