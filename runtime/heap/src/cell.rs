//! The one way that Rust reads and writes cells.
//!
//! Fields are named by the byte offsets of [`patas_layout::cell`]. Every access is a relaxed atomic, which
//! costs nothing on the targets that matter and leaves room for marking on another thread.
//!
//! A [`Cell`] is an unchecked handle, as a pointer is in generated code: it is good while the collector can
//! see it (the crate's documentation says where that is), and only debug builds check offsets.

use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};
use std::{fmt, slice};

use patas_layout::cell::{BarrierFlags, CellKind, FLAGS_OFFSET, KIND_OFFSET, TAG_OFFSET, WORDS_OFFSET};
use patas_layout::{Address, Tag, Value, WORD};

use crate::memory::SHORT_NAME_BASE_MASK;
use crate::{Heap, NoGc};

bitflags::bitflags! {
    /// The flags byte of a header. A cell starts with none, which is how generated code makes it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Flags: u8 {
        const UNLOGGED = BarrierFlags::UNLOGGED.bits();
        const CARDED = BarrierFlags::CARDED.bits();
        const OLD = 1 << 2;
        /// Never moves.
        const PINNED = 1 << 3;
        /// Lives in the large or the fixed space, and so covers no lines.
        const OUTSIDE_LINES = 1 << 4;
        /// Has moved; its second word says where to.
        const FORWARDED = 1 << 5;
        /// Young, but has survived once. Minor collections take turns with the two flags, so that each can
        /// tell its own copies from those of the one before.
        const SURVIVED_EVEN = 1 << 6;
        const SURVIVED_ODD = 1 << 7;
        const SURVIVED = Self::SURVIVED_EVEN.bits() | Self::SURVIVED_ODD.bits();
    }
}

/// A pointer to a cell. `==` compares identity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Cell(NonNull<u8>);

/// The 32-bit name of a cell that was allocated fixed. It is never zero, and keeps its cell alive only as
/// the tag of a kind whose [`Layout`](crate::Layout) says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct ShortName(pub u32);

/// A boxed value inside a cell, seen through [`Cell::values`].
#[repr(transparent)]
pub struct Slot(AtomicU64);

impl Slot {
    /// What it holds now: a store through the cell shows here at once.
    #[inline]
    pub fn get(&self) -> Value {
        Value::from_bits(self.0.load(Relaxed))
    }
}

/// What the untraced part of a cell can be viewed as.
///
/// # Safety
/// Every bit pattern must be a valid value, and the alignment must be at most a word.
pub unsafe trait Plain: Copy {}

macro_rules! plain {
    ($($number:ty),*) => {$(
        // SAFETY: a primitive number has no invalid bit patterns.
        unsafe impl Plain for $number {}
    )*};
}
plain!(u8, u16, u32, u64, i8, i16, i32, i64, f32, f64);

/// Naming a cell.
impl Cell {
    /// The inverse of [`address`](Self::address).
    ///
    /// # Safety
    /// `address` must be that of an allocated cell.
    #[inline]
    pub unsafe fn from_address(address: Address) -> Self {
        debug_assert!(address != 0);
        // SAFETY: no cell lies at address zero.
        Self(unsafe { NonNull::new_unchecked(ptr::with_exposed_provenance_mut(address as usize)) })
    }

    /// For the collector's own use, on addresses that it knows to hold a cell.
    #[inline]
    pub(crate) fn at(address: usize) -> Self {
        // SAFETY: the spaces pass only addresses that they handed out.
        unsafe { Self::from_address(address as Address) }
    }

    /// The cell, of whichever tag, that `value` points to.
    #[inline]
    pub fn from_value(value: Value) -> Option<Self> {
        value.as_address().map(|address| Self::at(address as usize))
    }

    /// Boxes the pointer. `tag` must be the one that readers expect for this kind of cell.
    #[inline]
    pub fn to_value(self, tag: Tag) -> Value {
        Value::tagged(tag, self.address())
    }

    /// Where its header is. Unless the cell is pinned, a collection may change that.
    #[inline]
    pub fn address(self) -> Address {
        self.start() as Address
    }

    #[inline]
    pub(crate) fn start(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    /// Only for a cell that was allocated fixed.
    #[inline]
    pub fn short_name(self) -> ShortName {
        debug_assert!(self.flags().contains(Flags::OUTSIDE_LINES));
        debug_assert!(u32::try_from(self.start() & !SHORT_NAME_BASE_MASK).is_ok());
        ShortName(self.start() as u32)
    }

    /// The cell called `name` in the heap that this cell is in.
    ///
    /// # Safety
    /// That cell must still be allocated.
    #[inline]
    pub unsafe fn sibling(self, name: ShortName) -> Self {
        Self::at(self.start() & SHORT_NAME_BASE_MASK | name.0 as usize)
    }
}

/// The header.
impl Cell {
    #[inline]
    fn field<Atomic>(&self, offset: usize) -> &Atomic {
        debug_assert!(offset.is_multiple_of(size_of::<Atomic>()));
        // SAFETY: callers name an aligned field of the cell, and an atomic type to read it as.
        unsafe { self.0.add(offset).cast().as_ref() }
    }

    /// The 32 bits of the header whose meaning is up to the kind, such as a length or a shape's short name.
    #[inline]
    pub fn tag(self) -> u32 {
        self.field::<AtomicU32>(TAG_OFFSET).load(Relaxed)
    }

    /// Needs no barrier even when the tag names a cell, since fixed cells are never young.
    #[inline]
    pub fn set_tag(self, tag: u32) {
        self.field::<AtomicU32>(TAG_OFFSET).store(tag, Relaxed);
    }

    /// What picks its [`Layout`](crate::Layout).
    #[inline]
    pub fn kind(self) -> CellKind {
        CellKind(self.field::<AtomicU8>(KIND_OFFSET).load(Relaxed))
    }

    /// Changes the kind in place. By the next collection every word must suit the new kind's layout, and
    /// the references among them must have been written with a barrier.
    #[inline]
    pub fn set_kind(self, kind: CellKind) {
        debug_assert!(self.kind() != crate::FIXED_KIND && kind != crate::FIXED_KIND);
        self.field::<AtomicU8>(KIND_OFFSET).store(kind.0, Relaxed);
    }

    /// The size, header included.
    #[inline]
    pub fn words(self) -> usize {
        match self.field::<AtomicU16>(WORDS_OFFSET).load(Relaxed) {
            0 => self.prefix().load(Relaxed) as usize,
            words => words.into(),
        }
    }

    #[inline]
    pub(crate) fn bytes(self) -> usize {
        self.words() * WORD
    }

    /// The word before the header: a large cell's size, or a fixed cell's type. Other cells have none.
    #[inline]
    pub(crate) fn prefix(&self) -> &AtomicU64 {
        // SAFETY: the large and fixed spaces reserve this word, and only their cells are asked.
        unsafe { self.0.sub(WORD).cast().as_ref() }
    }

    #[inline]
    pub(crate) fn flags(self) -> Flags {
        Flags::from_bits_retain(self.field::<AtomicU8>(FLAGS_OFFSET).load(Relaxed))
    }

    #[inline]
    pub(crate) fn set_flags(self, flags: Flags) {
        self.field::<AtomicU8>(FLAGS_OFFSET).store(flags.bits(), Relaxed);
    }

    /// Whether a minor collection may move or free it.
    #[inline]
    pub fn is_young(self) -> bool {
        !self.flags().contains(Flags::OLD)
    }

    /// Whether the cell will keep its address for as long as it lives.
    #[inline]
    pub fn is_pinned(self) -> bool {
        self.flags().contains(Flags::PINNED)
    }

    /// A word that the collector may reach without a check, the header included.
    #[inline]
    pub(crate) fn load(self, offset: usize) -> u64 {
        self.field::<AtomicU64>(offset).load(Relaxed)
    }

    #[inline]
    pub(crate) fn store(self, offset: usize, bits: u64) {
        self.field::<AtomicU64>(offset).store(bits, Relaxed);
    }
}

/// The words after the header.
impl Cell {
    #[inline]
    fn holds(self, offset: usize, bytes: usize) -> bool {
        offset >= WORD && offset.checked_add(bytes).is_some_and(|end| end <= self.bytes())
    }

    /// The raw bits at a byte offset past the header.
    #[inline]
    pub fn word(self, offset: usize) -> u64 {
        debug_assert!(self.holds(offset, WORD), "{self:?} has no word at {offset}");
        self.load(offset)
    }

    /// Any aligned field of 1, 2, 4 or 8 bytes, those of the header included, zero-extended.
    #[inline]
    pub fn bits(self, offset: usize, size: usize) -> u64 {
        debug_assert!(offset + size <= self.bytes(), "{self:?} has no field at {offset}");
        match size {
            1 => self.field::<AtomicU8>(offset).load(Relaxed).into(),
            2 => self.field::<AtomicU16>(offset).load(Relaxed).into(),
            4 => self.field::<AtomicU32>(offset).load(Relaxed).into(),
            _ => self.load(offset),
        }
    }

    /// Writes a boxed value or a raw pointer, with the barrier.
    #[inline]
    pub fn set_reference(self, heap: &Heap, offset: usize, bits: u64) {
        self.set_word(offset, bits);
        self.barrier(heap, offset, WORD);
    }

    /// Writes a word that is not traced.
    #[inline]
    pub fn set_word(self, offset: usize, bits: u64) {
        debug_assert!(self.holds(offset, WORD), "{self:?} has no word at {offset}");
        self.store(offset, bits);
    }

    /// Writes half of a word that holds no reference. [`bits`](Self::bits) reads it.
    #[inline]
    pub fn set_half_word(self, offset: usize, bits: u32) {
        debug_assert!(self.holds(offset, size_of::<u32>()), "{self:?} has no field at {offset}");
        self.field::<AtomicU32>(offset).store(bits, Relaxed);
    }

    /// The word at a byte offset, which must hold a boxed value.
    #[inline]
    pub fn value(self, offset: usize) -> Value {
        Value::from_bits(self.word(offset))
    }

    /// Writes without a barrier: for a value that is not a cell, or into a cell that was allocated since
    /// the last possible collection.
    #[inline]
    pub fn init_value(self, offset: usize, value: Value) {
        debug_assert!(!value.is_cell() || !self.needs_barrier(), "{self:?} needs a barrier");
        self.set_word(offset, value.bits());
    }

    /// Writes a boxed value, with the barrier if it is a cell.
    #[inline]
    pub fn set_value(self, heap: &Heap, offset: usize, value: Value) {
        self.set_word(offset, value.bits());
        if value.is_cell() {
            self.barrier(heap, offset, WORD);
        }
    }

    /// The word at a byte offset, which must be a raw pointer or null.
    #[inline]
    pub fn pointer(self, offset: usize) -> Option<Self> {
        NonNull::new(ptr::with_exposed_provenance_mut(self.word(offset) as usize)).map(Self)
    }

    /// Writes without a barrier, as [`init_value`](Self::init_value) does.
    #[inline]
    pub fn init_pointer(self, offset: usize, target: Option<Self>) {
        debug_assert!(target.is_none() || !self.needs_barrier(), "{self:?} needs a barrier");
        self.set_word(offset, target.map_or(0, Self::address));
    }

    /// Writes a raw pointer or null, with the barrier.
    #[inline]
    pub fn set_pointer(self, heap: &Heap, offset: usize, target: Option<Self>) {
        self.set_word(offset, target.map_or(0, Self::address));
        self.barrier(heap, offset, WORD);
    }

    #[inline]
    fn needs_barrier(self) -> bool {
        self.flags().intersects(Flags::UNLOGGED | Flags::CARDED)
    }

    #[inline]
    pub(crate) fn barrier(self, heap: &Heap, offset: usize, bytes: usize) {
        if self.needs_barrier() {
            heap.record_store(self, offset, bytes);
        }
    }
}

/// Many words at once. These check their bounds in every build.
impl Cell {
    #[inline]
    fn span<T>(self, offset: usize, count: usize) -> *mut T {
        let fits = self.holds(offset, count.saturating_mul(size_of::<T>()));
        assert!(fits && offset.is_multiple_of(align_of::<T>()), "the range is not inside the cell");
        self.0.as_ptr().wrapping_add(offset).cast()
    }

    /// `count` boxed values from a byte offset on.
    #[inline]
    pub fn values<'h>(self, _: NoGc<'h>, offset: usize, count: usize) -> &'h [Slot] {
        // SAFETY: the span is inside the cell, which stays put for `'h`, and slots allow shared writes.
        unsafe { slice::from_raw_parts(self.span(offset, count), count) }
    }

    /// Untraced content that does not change, such as a string's characters.
    #[inline]
    pub fn data<'h, T: Plain>(self, _: NoGc<'h>, offset: usize, count: usize) -> &'h [T] {
        // SAFETY: the span is inside the cell, which stays put for `'h`, and any bits are a valid `T`.
        unsafe { slice::from_raw_parts(self.span(offset, count), count) }
    }

    /// Untraced content, to fill in.
    ///
    /// # Safety
    /// Nothing else may read or write these bytes while the slice is in use.
    #[inline]
    pub unsafe fn data_mut<'h, T: Plain>(self, _: NoGc<'h>, offset: usize, count: usize) -> &'h mut [T] {
        // SAFETY: as for `data`, and the caller promises that the access is exclusive.
        unsafe { slice::from_raw_parts_mut(self.span(offset, count), count) }
    }

    /// Writes `value` to `count` words from a byte offset on, with one barrier.
    #[inline]
    pub fn fill_values(self, heap: &Heap, offset: usize, count: usize, value: Value) {
        for slot in self.values(heap.no_gc(), offset, count) {
            slot.0.store(value.bits(), Relaxed);
        }
        if value.is_cell() {
            self.barrier(heap, offset, count * WORD);
        }
    }

    /// Copies `count` values here from `source`, which may be this cell; the ranges may overlap.
    #[inline]
    pub fn copy_values(self, heap: &Heap, offset: usize, source: Self, source_offset: usize, count: usize) {
        let (from, to) = (source.span::<u64>(source_offset, count), self.span::<u64>(offset, count));
        // SAFETY: both spans are inside their cells, and no other thread reads cells.
        unsafe { ptr::copy(from, to, count) };
        self.barrier(heap, offset, count * WORD);
    }
}

/// What only the collector does.
impl Cell {
    /// The size of a cell that is known not to be large.
    #[inline]
    pub(crate) fn small_bytes(self) -> usize {
        usize::from(self.field::<AtomicU16>(WORDS_OFFSET).load(Relaxed)) * WORD
    }

    /// Copies a small cell to `address`, with new `flags`, and leaves a forwarding address behind. The old
    /// header shares the copy's survivor flags, to spare a look at the copy.
    #[inline(always)]
    pub(crate) fn move_to(self, address: usize, flags: Flags) -> Self {
        let copy = Self::at(address);
        let mut offset = self.small_bytes();
        while offset > 0 {
            offset -= WORD;
            copy.store(offset, self.load(offset));
        }
        copy.set_flags(flags);
        self.set_flags(Flags::FORWARDED | (flags & Flags::SURVIVED));
        self.store(WORD, copy.address());
        copy
    }

    /// Where the cell is now.
    #[inline]
    pub(crate) fn forwarded(self) -> Self {
        if self.flags().contains(Flags::FORWARDED) { Self::at(self.load(WORD) as usize) } else { self }
    }

    /// Puts the cell in the remembered set, if it is old and not there yet.
    #[inline]
    pub(crate) fn log_in(self, remembered: &mut Vec<Self>) {
        if self.flags().contains(Flags::UNLOGGED) {
            self.set_flags(self.flags() - Flags::UNLOGGED);
            remembered.push(self);
        }
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cell@{:#x}", self.start())
    }
}
