//! The heap's public face. For now it only allocates.

use std::io;
use std::marker::PhantomData;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use patas_layout::cell::{CellKind, header};
use patas_layout::context::Allocator;
use patas_layout::{Address, WORD};

use crate::cell::Flags;
use crate::kind::Layouts;
use crate::memory::RESERVATION;
use crate::os::Mapping;
use crate::rooted::RootedSet;
use crate::{Cell, FIXED_KIND, Fixed, Layout, Roots, Trace};

#[derive(Clone, Copy, Debug, Default)]
pub struct HeapOptions {
    /// The most bytes that may stay alive, external ones included.
    pub limit: Option<usize>,
    /// Collect very often, move all that is not pinned, and poison what is freed.
    pub stress: bool,
    /// Check the whole heap before and after each collection, and panic at a fault.
    pub verify: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot reserve address space for the heap: {0}")]
pub struct ReserveError(#[from] io::Error);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CollectionKind {
    Minor,
    Major,
}

/// Call [`Heap::collect`] with this kind, and try again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CollectFirst(pub CollectionKind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AllocError {
    /// Collect and try again, in a loop: a minor collection may be followed by a major one.
    CollectFirst(CollectionKind),
    OutOfMemory,
}

/// What one collection did.
#[derive(Clone, Copy, Debug)]
pub struct Collection {
    pub kind: CollectionKind,
    pub pause: Duration,
    pub bytes_before: usize,
    pub bytes_after: usize,
    pub bytes_promoted: usize,
    /// How many cells the native stack and the registers held in place.
    pub pinned: usize,
}

/// Proof that no collection happens during `'h`, since collecting borrows the heap mutably.
#[derive(Clone, Copy)]
pub struct NoGc<'h>(PhantomData<&'h Heap>);

pub struct Heap {
    pub(crate) rooted: RootedSet,
    layouts: Layouts,
    mapping: Mapping,
    next: usize,
}

impl Heap {
    /// Also sets up `allocator`, which must be passed to this heap from now on. It may be moved.
    pub fn new(_options: HeapOptions, allocator: &mut Allocator) -> Result<Self, ReserveError> {
        *allocator = Allocator::default();
        let mapping = Mapping::new(RESERVATION, RESERVATION)?;
        Ok(Self { rooted: RootedSet::default(), layouts: Layouts::new(), next: mapping.start(), mapping })
    }

    /// Hands out a new kind, from [`CellKind::FIRST_FREE`] up.
    pub fn declare_kind(&mut self, layout: Layout) -> CellKind {
        let kind = self.layouts.first_undeclared(CellKind::FIRST_FREE).expect("all cell kinds are taken");
        self.define_kind(kind, layout);
        kind
    }

    /// Gives a layout to a kind whose number is set beforehand, such as a string's.
    pub fn define_kind(&mut self, kind: CellKind, layout: Layout) {
        self.layouts.define(kind, layout);
    }

    #[inline]
    pub fn no_gc(&self) -> NoGc<'_> {
        NoGc(PhantomData)
    }

    /// Young memory for generated code's slow path. Succeeds right after a collection.
    ///
    /// # Safety
    /// The memory must be filled with whole cells before the next collection.
    pub unsafe fn reserve(&mut self, _: &mut Allocator, bytes: usize) -> Result<Address, CollectFirst> {
        self.next += bytes + WORD;
        Ok((self.next - bytes) as Address)
    }

    /// A young cell of `MIN_WORDS..=MAX_SMALL_WORDS` words, header included, of which only the header is
    /// written. Succeeds right after a collection.
    ///
    /// # Safety
    /// Every traced word must be written before the next collection.
    pub unsafe fn allocate_uninit(
        &mut self,
        allocator: &mut Allocator,
        kind: CellKind,
        tag: u32,
        words: usize,
    ) -> Result<Cell, CollectFirst> {
        // SAFETY: the caller fills the cell.
        let cell = Cell::at(unsafe { self.reserve(allocator, words * WORD) }? as usize);
        cell.prefix().store(words as u64, Relaxed);
        cell.store(0, header(tag, kind, 0));
        Ok(cell)
    }

    /// A young cell of any size (rounded up to `MIN_WORDS`), zeroed: its pointers are null and its values
    /// are the double 0. Only a cell of more than `MAX_SMALL_WORDS` can run out of memory.
    pub fn allocate(
        &mut self,
        _: &mut Allocator,
        kind: CellKind,
        tag: u32,
        words: usize,
    ) -> Result<Cell, AllocError> {
        if words > 1 << 28 {
            return Err(AllocError::OutOfMemory);
        }
        // SAFETY: fresh memory is zeroed.
        Ok(unsafe { self.allocate_uninit(&mut Allocator::default(), kind, tag, words.max(2)) }.unwrap())
    }

    /// A zeroed cell of any size that is born old, never moves and has a short name: for interned strings.
    /// Never asks for a collection; `None` means that a large one is out of memory.
    pub fn allocate_fixed_cell(&mut self, kind: CellKind, tag: u32, words: usize) -> Option<Cell> {
        let cell = self.allocate(&mut Allocator::default(), kind, tag, words).ok()?;
        cell.set_flags(Flags::OLD | Flags::PINNED | Flags::OUTSIDE_LINES);
        Some(cell)
    }

    /// Never asks for a collection, so the references in `payload` need no rooting, nor a barrier.
    pub fn allocate_fixed<T: Trace>(&mut self, payload: T) -> Fixed<T> {
        Fixed::fill(self.allocate_fixed_cell(FIXED_KIND, 0, Fixed::<T>::WORDS).unwrap(), payload)
    }

    /// Counts memory that a fixed cell has acquired since it was allocated. See [`Trace::external_bytes`].
    pub fn add_external_bytes(&mut self, _bytes: usize) {}

    /// The collection that the heap would like. Young allocation asks by itself; poll this after allocating
    /// fixed cells or external bytes.
    pub fn due(&self) -> Option<CollectionKind> {
        None
    }

    /// Whether the last major collection left more alive than the limit allows.
    pub fn is_over_limit(&self) -> bool {
        false
    }

    /// Bytes in cells, dead or alive, and external bytes.
    pub fn bytes_in_use(&self, _: &Allocator) -> usize {
        self.next - self.mapping.start()
    }

    /// The cell never moves again, but may still die.
    pub fn pin(&self, cell: Cell) {
        cell.set_flags(cell.flags() | Flags::PINNED);
    }

    /// Call after storing references anywhere in `cell` other than through its setters.
    #[inline]
    pub fn write_barrier(&self, _cell: Cell) {}

    /// Clears `UNLOGGED` and puts `cell` in the remembered set: the slow path of generated code's barrier.
    pub fn remember(&self, _cell: Cell) {}

    pub(crate) fn record_store(&self, _: Cell, _offset: usize, _bytes: usize) {}

    /// Every allocated cell that holds a `T`, reachable or not.
    pub fn fixed_cells<T: Trace>(&self) -> impl Iterator<Item = Fixed<T>> {
        std::iter::empty()
    }

    pub fn collect(
        &mut self,
        allocator: &mut Allocator,
        kind: CollectionKind,
        _: &mut dyn Roots,
    ) -> Collection {
        let bytes = self.bytes_in_use(allocator);
        Collection {
            kind,
            pause: Duration::ZERO,
            bytes_before: bytes,
            bytes_after: bytes,
            bytes_promoted: 0,
            pinned: 0,
        }
    }
}
