//! The heap's address space, and the side tables that describe it.
//!
//! ```text
//! ┌───────────────┬──────────────────────────────────────────────┐
//! │ fixed region  │ moving region: nursery, old and large cells  │
//! └───────────────┴──────────────────────────────────────────────┘
//! ```
//!
//! Both regions are cut into blocks, and blocks into lines. A side table has one entry for each so many
//! bytes of the reservation, and takes memory only where the heap does. A free block's entries are all zero.

use std::marker::PhantomData;
use std::ops::Range;
use std::{cell, io, iter, ptr, slice};

use patas_layout::WORD;
use patas_layout::cell::CARD_SHIFT;

use crate::Cell;
use crate::os::Mapping;

const IS_64_BIT: bool = usize::BITS == 64;
const RESERVATION: usize = 1 << if IS_64_BIT { 35 } else { 29 };
/// On 64-bit hosts, all that a short name can reach.
pub(crate) const FIXED_REGION: usize = RESERVATION / 8;
pub(crate) const MOVING_REGION: usize = RESERVATION - FIXED_REGION;
/// A heap smaller than this does without huge pages, so that it stays small.
const SMALL_PAGES: usize = 4 << 20;

/// `address & SHORT_NAME_BASE_MASK | name` is the address of the cell with that short name, in the heap
/// that `address` is in.
pub const SHORT_NAME_BASE_MASK: usize = if IS_64_BIT { !(RESERVATION - 1) } else { 0 };

const BLOCK_SHIFT: u32 = 15;
const LINE_SHIFT: u32 = 8;
const BITMAP_SHIFT: u32 = (WORD * u64::BITS as usize).ilog2();
pub(crate) const BLOCK: usize = 1 << BLOCK_SHIFT;
pub(crate) const LINE: usize = 1 << LINE_SHIFT;
pub(crate) const CARD: usize = 1 << CARD_SHIFT;

/// The largest cell whose allocation cannot fail. A larger one gets blocks of its own.
pub const MAX_SMALL_WORDS: usize = BLOCK / 2 / WORD;

/// What stress mode fills freed memory with. Following it faults, whether as a value or as a pointer.
pub(crate) const POISON: u64 = 0xFFFF_DEAD_FFFF_FAD0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Block(usize);

impl Block {
    pub fn containing(address: usize) -> Self {
        Self(address & !(BLOCK - 1))
    }

    pub fn start(self) -> usize {
        self.0
    }

    pub fn range(self) -> Range<usize> {
        self.0..self.0 + BLOCK
    }
}

/// One `T`, at first zero, for every `1 << SHIFT` bytes of the reservation.
pub(crate) struct Table<T, const SHIFT: u32> {
    /// Where the entry for address zero would be.
    pub bias: usize,
    mapping: Mapping,
    entries: PhantomData<cell::Cell<T>>,
}

impl<T: Copy + Default, const SHIFT: u32> Table<T, SHIFT> {
    fn new(reservation: &Mapping) -> io::Result<Self> {
        let mapping = Mapping::new((RESERVATION >> SHIFT) * size_of::<T>(), 1)?;
        let bias = mapping.range().start.wrapping_sub((reservation.range().start >> SHIFT) * size_of::<T>());
        Ok(Self { bias, mapping, entries: PhantomData })
    }

    #[inline]
    fn entry(&self, address: usize) -> *const cell::Cell<T> {
        let entry = self.bias.wrapping_add((address >> SHIFT) * size_of::<T>());
        debug_assert!(self.mapping.range().contains(&entry), "{address:#x} is not in the heap");
        ptr::with_exposed_provenance(entry)
    }

    #[inline]
    pub fn at(&self, address: usize) -> &cell::Cell<T> {
        // SAFETY: callers pass addresses in the reservation, and zero is a valid `T` in every table.
        unsafe { &*self.entry(address) }
    }

    /// The entries that a range, which is not empty, overlaps.
    #[inline]
    pub fn span(&self, range: Range<usize>) -> &[cell::Cell<T>] {
        let count = ((range.end - 1) >> SHIFT) - (range.start >> SHIFT) + 1;
        // SAFETY: as for `at`.
        unsafe { slice::from_raw_parts(self.entry(range.start), count) }
    }

    #[inline]
    pub fn fill(&self, range: Range<usize>, value: T) {
        self.span(range).iter().for_each(|entry| entry.set(value));
    }
}

pub(crate) struct Memory {
    pub reservation: Mapping,
    /// A bit for each word, set where an old cell starts. Marking clears it and sets it anew, so it serves
    /// both as the mark bits and to tell allocated cells from stale ones.
    marks: Table<u64, BITMAP_SHIFT>,
    /// Whether a line is known to hold part of an old cell.
    pub lines: Table<bool, LINE_SHIFT>,
    pub cards: Table<u8, CARD_SHIFT>,
    /// How many bytes of a block old cells take, at most.
    pub occupied: Table<u32, BLOCK_SHIFT>,
    /// Whether the marking under way moves cells out of a block.
    pub evacuating: Table<bool, BLOCK_SHIFT>,
    /// Whether freed memory is overwritten with [`POISON`].
    poisons: bool,
}

impl Memory {
    pub fn new(poisons: bool) -> io::Result<Self> {
        let reservation = Mapping::new(RESERVATION, if IS_64_BIT { RESERVATION } else { BLOCK })?;
        let all = reservation.range();
        reservation.prefer_huge_pages(all.start + FIXED_REGION + SMALL_PAGES..all.end);
        Ok(Self {
            marks: Table::new(&reservation)?,
            lines: Table::new(&reservation)?,
            cards: Table::new(&reservation)?,
            occupied: Table::new(&reservation)?,
            evacuating: Table::new(&reservation)?,
            reservation,
            poisons,
        })
    }

    /// The fixed region and the moving one.
    pub fn regions(&self) -> (Range<usize>, Range<usize>) {
        let all = self.reservation.range();
        (all.start..all.start + FIXED_REGION, all.start + FIXED_REGION..all.end)
    }

    #[inline]
    fn mark_bit(address: usize) -> u64 {
        1 << (address / WORD % u64::BITS as usize)
    }

    #[inline]
    pub fn is_marked(&self, cell: Cell) -> bool {
        self.marks.at(cell.start()).get() & Self::mark_bit(cell.start()) != 0
    }

    #[inline]
    pub fn mark(&self, cell: Cell) {
        self.marks.at(cell.start()).update(|bits| bits | Self::mark_bit(cell.start()));
    }

    pub fn unmark(&self, cell: Cell) {
        self.marks.at(cell.start()).update(|bits| bits & !Self::mark_bit(cell.start()));
    }

    pub fn clear_marks(&self, block: Block) {
        self.marks.fill(block.range(), 0);
    }

    /// Keeps the lines under a small cell from being reused.
    #[inline]
    pub fn occupy(&self, cell: Cell, bytes: usize) {
        let (first, last) = (cell.start(), cell.start() + bytes - 1);
        // Two plain stores cover most cells, and cost less than a loop that is hard to predict.
        self.lines.at(first).set(true);
        self.lines.at(last).set(true);
        if bytes > LINE {
            self.lines.fill(first..last, true);
        }
        self.occupied.at(first).update(|occupied| occupied + bytes as u32);
    }

    pub fn occupied_bytes(&self, block: Block) -> usize {
        self.occupied.at(block.start()).get() as usize
    }

    pub fn bytes_in_free_lines(&self, block: Block) -> usize {
        self.lines.span(block.range()).iter().filter(|line| !line.get()).count() * LINE
    }

    /// The old cells that start in `range`, in order.
    pub fn marked_cells(&self, range: Range<usize>) -> impl Iterator<Item = Cell> {
        let group_starts = (range.start >> BITMAP_SHIFT..).map(|group| group << BITMAP_SHIFT);
        let groups = self.marks.span(range.clone()).iter().zip(group_starts);
        let starts = groups.flat_map(|(bits, base)| set_bits(bits.get()).map(move |word| base + word * WORD));
        starts.filter(move |start| range.contains(start)).map(Cell::at)
    }

    /// The old cell that holds `address`, if it starts in the same block.
    pub fn marked_cell_containing(&self, address: usize) -> Option<Cell> {
        let before = self.marked_cells(Block::containing(address).start()..address + 1).last()?;
        (address < before.start() + before.bytes()).then_some(before)
    }

    /// In stress mode, overwrites all of `range`.
    pub fn poison(&self, range: Range<usize>) {
        if self.poisons {
            fill_words(range, POISON);
        }
    }

    /// In stress mode, overwrites all of `range` but the old cells in it.
    pub fn poison_unmarked(&self, range: Range<usize>) {
        if self.poisons {
            let mut gap = range.start;
            for cell in self.marked_cells(range.clone()) {
                self.poison(gap..cell.start());
                gap = cell.start() + cell.bytes();
            }
            self.poison(gap..range.end);
        }
    }
}

/// The positions of the ones in `bits`, lowest first.
#[inline]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}

/// Overwrites heap memory that no cell in use lies in.
#[inline]
pub(crate) fn fill_words(range: Range<usize>, word: u64) {
    let first = ptr::with_exposed_provenance_mut(range.start);
    // SAFETY: the spaces pass aligned parts of the reservation that nothing refers to.
    unsafe { slice::from_raw_parts_mut(first, range.len() / WORD) }.fill(word);
}
