//! Cells that hold a Rust value.
//!
//! ```text
//! ┌──────────────┬────────┬───────────┐
//! │ &PayloadType │ header │ T         │
//! └──────────────┴────────┴───────────┘
//!                ▲ the cell's address
//! ```

use std::any::{TypeId, type_name};
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::Ordering::Relaxed;
use std::{fmt, ptr};

use patas_layout::cell::MIN_WORDS;
use patas_layout::{Address, Tag, Value, WORD};

use crate::{Cell, FIXED_KIND, MAX_SMALL_WORDS, PayloadSummary, Reference, ShortName, Trace, Tracer};

/// A pointer to a cell that holds a `T` right after its header. The cell is born old, never moves, and
/// drops the `T` when it dies. `==` compares identity.
///
/// After storing a reference into the `T`, call [`Heap::write_barrier`](crate::Heap::write_barrier).
#[repr(transparent)]
pub struct Fixed<T>(Cell, PhantomData<*const T>);

/// What the collector knows of a `T`.
struct PayloadType {
    id: TypeId,
    name: fn() -> &'static str,
    erase: fn(*mut u8) -> *mut dyn Trace,
}

impl<T: Trace> Fixed<T> {
    const TYPE: &'static PayloadType =
        &PayloadType { id: TypeId::of::<T>(), name: type_name::<T>, erase: |data| data.cast::<T>() };

    pub(crate) const WORDS: usize = {
        let words = 1 + size_of::<T>().div_ceil(WORD);
        assert!(align_of::<T>() <= WORD && words < MAX_SMALL_WORDS);
        if words < MIN_WORDS { MIN_WORDS } else { words }
    };

    /// Moves `payload` into a new cell of [`Self::WORDS`] words.
    pub(crate) fn fill(cell: Cell, payload: T) -> Self {
        cell.prefix().store(ptr::from_ref(Self::TYPE).expose_provenance() as u64, Relaxed);
        // SAFETY: the cell is new, and `WORDS` makes room for an aligned `T`.
        unsafe { cell.payload_start().cast::<T>().write(payload) };
        Self(cell, PhantomData)
    }

    /// `cell`, if it holds a `T`.
    #[inline]
    pub fn downcast(cell: Cell) -> Option<Self> {
        (cell.payload_type()?.id == TypeId::of::<T>()).then_some(Self(cell, PhantomData))
    }

    /// The cell that `value` is, if it holds a `T`.
    #[inline]
    pub fn from_value(value: Value) -> Option<Self> {
        Self::downcast(Cell::from_value(value)?)
    }

    /// As [`downcast`](Self::downcast), without the check.
    ///
    /// # Safety
    /// `cell` must hold a `T`.
    #[inline]
    pub unsafe fn from_cell(cell: Cell) -> Self {
        debug_assert!(Self::downcast(cell).is_some());
        Self(cell, PhantomData)
    }
}

impl<T> Fixed<T> {
    /// The same pointer without its type, as the write barrier takes it.
    #[inline]
    pub fn cell(self) -> Cell {
        self.0
    }

    /// The cell boxed, to keep in a slot or a register.
    #[inline]
    pub fn value(self) -> Value {
        self.0.to_value(Tag::Cell)
    }

    /// Where its header is, a word before the `T`. Generated code may hold it while the cell lives.
    #[inline]
    pub fn address(self) -> Address {
        self.0.address()
    }

    /// A name for the cell that fits in another cell's tag.
    #[inline]
    pub fn short_name(self) -> ShortName {
        self.0.short_name()
    }

    /// The payload, for longer than this handle is borrowed.
    ///
    /// # Safety
    /// The cell must stay alive for `'a`. A reference into it on the native stack sees to that.
    #[inline]
    pub unsafe fn get<'a>(self) -> &'a T {
        // SAFETY: the cell holds a `T`, and the caller keeps it alive.
        unsafe { &*self.0.payload_start().cast() }
    }
}

impl Cell {
    #[inline]
    fn payload_start(self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.start() + WORD)
    }

    #[inline]
    fn payload_type(self) -> Option<&'static PayloadType> {
        // SAFETY: `Fixed::fill` put a static `PayloadType` before every cell of this kind.
        let read = || unsafe { &*ptr::with_exposed_provenance(self.prefix().load(Relaxed) as usize) };
        (self.kind() == FIXED_KIND).then(read)
    }

    /// The Rust value in this cell, if it has one.
    #[inline]
    pub(crate) fn payload(&self) -> Option<&dyn Trace> {
        // SAFETY: the cell is allocated, so its payload has not been dropped.
        self.payload_type().map(|payload| unsafe { &*(payload.erase)(self.payload_start()) })
    }

    /// `None` unless it is a [`Fixed`] cell.
    pub fn payload_summary(self) -> Option<PayloadSummary> {
        let type_name = (self.payload_type()?.name)();
        Some(PayloadSummary { type_name, external_bytes: self.payload()?.external_bytes() })
    }

    /// # Safety
    /// The cell must be dead, and must be freed next.
    pub(crate) unsafe fn drop_payload(self) {
        if let Some(payload) = self.payload_type() {
            // SAFETY: nothing refers to a dead cell, and it is dropped only this once.
            unsafe { (payload.erase)(self.payload_start()).drop_in_place() };
        }
    }
}

impl<T> Deref for Fixed<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: a handle in use is one that the collector can see.
        unsafe { self.get() }
    }
}

impl<T: 'static> Reference for Fixed<T> {
    #[inline]
    fn target(self) -> Option<Cell> {
        Some(self.0)
    }

    #[inline]
    fn moved_to(self, _: Cell) -> Self {
        self
    }
}

/// Traces the reference. To call the payload's own `trace`, dereference first.
impl<T: 'static> Trace for Fixed<T> {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&mut self.cell());
    }
}

impl<T> Clone for Fixed<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Fixed<T> {}

impl<T> PartialEq for Fixed<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Fixed<T> {}

impl<T> Hash for Fixed<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Fixed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
