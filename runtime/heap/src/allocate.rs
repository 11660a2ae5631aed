//! Making cells.
//!
//! Small young cells are bumped out of a run that the heap lends to the program's [`Allocator`], by Rust
//! and by generated code alike. The heap hears of them only when the run is used up, and that is when it
//! may ask for a collection.

use patas_layout::cell::{CellKind, MIN_WORDS, header};
use patas_layout::context::Allocator;
use patas_layout::{Address, WORD, frame};

use crate::cell::Flags;
use crate::fixed_space::FixedSpace;
use crate::memory::fill_words;
use crate::{Cell, CollectionKind, FIXED_KIND, Fixed, Heap, MAX_SMALL_WORDS, Trace};

/// Call [`Heap::collect`] with this kind, and try again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CollectFirst(pub CollectionKind);

/// Why [`Heap::allocate`] gave no cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AllocError {
    /// Collect and try again, in a loop: a minor collection may be followed by a major one.
    CollectFirst(CollectionKind),
    /// A large cell does not fit, and collecting will not help.
    OutOfMemory,
}

impl From<CollectFirst> for AllocError {
    fn from(CollectFirst(kind): CollectFirst) -> Self {
        Self::CollectFirst(kind)
    }
}

/// The limit refuses no cell up to this size, such as that of a call's arguments, which code that cannot throw makes.
/// As with small cells, the next major collection finds the heap too full.
const SPARED_WORDS: usize = (frame::MAX_ARGUMENTS + 1).next_power_of_two() + MAX_SMALL_WORDS;

const EXHAUSTED: &str = "the heap's address space is used up, long after `is_over_limit` said to stop";

impl Heap {
    /// Young memory, of whole words and at most [`MAX_SMALL_WORDS`] of them: the slow path of generated
    /// code. Succeeds right after a collection.
    ///
    /// # Safety
    /// The memory must be filled with whole cells before the next collection.
    #[inline]
    pub unsafe fn reserve(
        &mut self,
        allocator: &mut Allocator,
        bytes: usize,
    ) -> Result<Address, CollectFirst> {
        debug_assert!(bytes.is_multiple_of(WORD) && (MIN_WORDS..=MAX_SMALL_WORDS).contains(&(bytes / WORD)));
        let (start, end) = (allocator.cursor, allocator.cursor + bytes as Address);
        if end > allocator.limit {
            return self.reserve_in_new_run(allocator, bytes);
        }
        allocator.cursor = end;
        Ok(start)
    }

    #[cold]
    fn reserve_in_new_run(
        &mut self,
        allocator: &mut Allocator,
        bytes: usize,
    ) -> Result<Address, CollectFirst> {
        assert!(bytes <= MAX_SMALL_WORDS * WORD, "{bytes} bytes are too many for a small cell");
        self.take_back_run(allocator);
        self.sampling.as_mut().map_or(Ok(()), |sampling| sampling.admit(bytes))?;
        self.collect_first_if_due()?;
        let start = self.nursery.allocate(&self.memory, &mut self.pool, bytes).expect(EXHAUSTED);
        self.sampling.iter_mut().for_each(|sampling| sampling.count(start, bytes));
        self.hand_out_run(allocator);
        Ok(start as Address)
    }

    fn collect_first_if_due(&mut self) -> Result<(), CollectFirst> {
        if !std::mem::take(&mut self.just_collected)
            && let Some(kind) = self.due()
        {
            return Err(CollectFirst(kind));
        }
        self.count_stress_step();
        Ok(())
    }

    fn count_stress_step(&mut self) {
        if let Some(stress) = &mut self.stress {
            stress.step();
        }
    }

    pub(crate) fn take_back_run(&mut self, allocator: &Allocator) {
        let (bump, cursor) = (&mut self.nursery.bump, allocator.cursor as usize);
        assert!(
            (bump.cursor..=bump.limit).contains(&cursor),
            "the allocator is not in the run that it was lent"
        );
        if let Some(sampling) = &mut self.sampling {
            sampling.bytes_ahead = sampling.bytes_ahead.saturating_sub(cursor - bump.cursor);
        }
        bump.cursor = cursor;
    }

    pub(crate) fn hand_out_run(&mut self, allocator: &mut Allocator) {
        let bump = self.nursery.bump;
        let bytes = self.stress.as_mut().map_or(usize::MAX, |stress| stress.run_bytes()).min(bump.room());
        let bytes = self.sampling.as_ref().map_or(bytes, |sampling| bytes.min(sampling.bytes_ahead));
        allocator.cursor = bump.cursor as Address;
        allocator.limit = (bump.cursor + bytes) as Address;
    }

    /// A young cell of `MIN_WORDS..=MAX_SMALL_WORDS` words, header included, of which only the header is
    /// written. Succeeds right after a collection.
    ///
    /// # Safety
    /// Every traced word must be written before the next collection.
    #[inline]
    pub unsafe fn allocate_uninit(
        &mut self,
        allocator: &mut Allocator,
        kind: CellKind,
        tag: u32,
        words: usize,
    ) -> Result<Cell, CollectFirst> {
        debug_assert!(self.is_described(kind), "{kind:?} is not declared");
        // SAFETY: the header makes the memory one cell, and the caller writes the rest.
        let cell = Cell::at(unsafe { self.reserve(allocator, words * WORD) }? as usize);
        cell.store(0, header(tag, kind, words as u16));
        Ok(cell)
    }

    /// A young cell of any size (rounded up to `MIN_WORDS`), zeroed: its pointers are null and its values
    /// are the double 0. Only a cell of more than [`MAX_SMALL_WORDS`] can run out of memory.
    #[inline]
    pub fn allocate(
        &mut self,
        allocator: &mut Allocator,
        kind: CellKind,
        tag: u32,
        words: usize,
    ) -> Result<Cell, AllocError> {
        if words > MAX_SMALL_WORDS {
            return self.allocate_large(allocator, kind, tag, words);
        }
        let words = words.max(MIN_WORDS);
        // SAFETY: the body is zeroed at once, and zero suits every layout.
        let cell = unsafe { self.allocate_uninit(allocator, kind, tag, words) }?;
        fill_words(cell.start() + WORD..cell.start() + words * WORD, 0);
        Ok(cell)
    }

    fn allocate_large(
        &mut self,
        allocator: &mut Allocator,
        kind: CellKind,
        tag: u32,
        words: usize,
    ) -> Result<Cell, AllocError> {
        assert!(self.is_described(kind), "{kind:?} is not declared");
        let is_spared = words <= SPARED_WORDS;
        if !is_spared && words > self.policy.limit / WORD {
            return Err(AllocError::OutOfMemory);
        }
        if self.sampling.is_some() {
            self.take_back_run(allocator);
        }
        self.sampling.as_mut().map_or(Ok(()), |sampling| sampling.admit(words * WORD))?;
        self.collect_first_if_due()?;
        let has_made_room = std::mem::take(&mut self.is_making_room);
        if (is_spared || self.bytes_in_use(allocator).saturating_add(words * WORD) <= self.policy.limit)
            && let Some(cell) = self.large.allocate(&self.memory, &mut self.pool, words)
        {
            cell.store(0, header(tag, kind, 0));
            cell.set_flags(Flags::PINNED | Flags::OUTSIDE_LINES);
            if let Some(sampling) = &mut self.sampling {
                sampling.count(cell.start(), words * WORD);
                self.hand_out_run(allocator);
            }
            return Ok(cell);
        }
        if has_made_room {
            return Err(AllocError::OutOfMemory);
        }
        self.is_making_room = true;
        Err(AllocError::CollectFirst(CollectionKind::Major))
    }

    /// A zeroed cell of any size that is born old, never moves and has a short name: for interned strings.
    /// Never asks for a collection; `None` means that a large one is out of memory.
    pub fn allocate_fixed_cell(&mut self, kind: CellKind, tag: u32, words: usize) -> Option<Cell> {
        assert!(self.is_described(kind), "{kind:?} is not declared");
        self.allocate_in_fixed_space(kind, tag, words.max(MIN_WORDS))
    }

    /// Never asks for a collection, so the references in `payload` need no rooting, nor a barrier.
    pub fn allocate_fixed<T: Trace>(&mut self, payload: T) -> Fixed<T> {
        self.add_external_bytes(payload.external_bytes());
        Fixed::fill(self.allocate_in_fixed_space(FIXED_KIND, 0, Fixed::<T>::WORDS).expect(EXHAUSTED), payload)
    }

    fn allocate_in_fixed_space(&mut self, kind: CellKind, tag: u32, words: usize) -> Option<Cell> {
        let (cell, header_words) = if FixedSpace::is_small(words) {
            (self.fixed.allocate(&self.memory, words).expect(EXHAUSTED), words as u16)
        } else if words <= SPARED_WORDS.max(self.policy.limit / WORD) {
            (self.fixed.allocate(&self.memory, words)?, 0)
        } else {
            return None;
        };
        cell.store(0, header(tag, kind, header_words));
        cell.set_flags(Flags::OLD | Flags::PINNED | Flags::OUTSIDE_LINES);
        self.memory.mark(cell);
        // Starting out remembered lets it be filled in without barriers, as a young cell is.
        self.remembered.get_mut().push(cell);
        self.count_stress_step();
        Some(cell)
    }

    /// Whether a layout, and not a Rust type, says what is in cells of this kind.
    fn is_described(&self, kind: CellKind) -> bool {
        self.layouts.is_declared(kind) && kind != FIXED_KIND
    }
}
