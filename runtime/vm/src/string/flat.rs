//! Strings whose units lie in one run.

use patas_heap::{Cell, Heap, Plain};
use patas_layout::{Value, WORD};

use super::layout::{self, BASE_OFFSET, HEAD_WORDS, INTERNED, START_OFFSET, UNITS_OFFSET, UTF16};
use super::{Str, Units};
use crate::{Key, Result, Vm};

/// A string that is known not to be a rope, and never will be.
#[derive(Clone, Copy, Debug)]
pub struct Flat(pub(super) Str);

/// Where a run of units starts, and how wide they are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    pub base: Cell,
    pub start: usize,
    /// Zero or [`UTF16`], which is also how far to shift a length to get bytes.
    pub width: u8,
}

impl Place {
    #[inline]
    pub fn skip(self, units: usize) -> Self {
        Self { start: self.start + (units << self.width), ..self }
    }

    /// Copies `units` here, changing their width if need be. No string may cover these bytes yet, other
    /// than one that is still being made.
    #[inline]
    pub fn write(self, heap: &Heap, units: Units<'_>) {
        match (units, self.width) {
            (Units::Latin1(from), 0) => self.overwrite(heap, from.len(), |to| to.copy_from_slice(from)),
            (Units::Utf16(from), UTF16) => self.overwrite(heap, from.len(), |to| to.copy_from_slice(from)),
            (Units::Latin1(from), _) => self.overwrite(heap, from.len(), |to: &mut [u16]| {
                to.iter_mut().zip(from).for_each(|(to, &from)| *to = from.into());
            }),
            (Units::Utf16(from), _) => self.overwrite(heap, from.len(), |to: &mut [u8]| {
                to.iter_mut().zip(from).for_each(|(to, &from)| *to = from as u8);
            }),
        }
    }

    #[inline]
    fn overwrite<T: Plain>(self, heap: &Heap, count: usize, fill: impl FnOnce(&mut [T])) {
        // SAFETY: units are only ever read through a finished string, and none covers these bytes.
        fill(unsafe { self.base.data_mut(heap.no_gc(), self.start, count) });
    }
}

impl Flat {
    /// A string with room for `length` units of its own, which the caller writes.
    #[inline]
    pub(super) fn with_room(vm: &mut Vm, length: usize, width: u8) -> Result<Self> {
        // SAFETY: the base is the only traced word, and is written next.
        let cell = unsafe {
            vm.allocate_any_uninit(layout::kind(width), length as u32, Self::words_for(length, width))
        }?;
        Ok(Self::own_base(&vm.heap, cell, width))
    }

    #[inline]
    pub(super) fn words_for(length: usize, width: u8) -> usize {
        HEAD_WORDS + (length << width).div_ceil(WORD)
    }

    #[inline]
    pub(super) fn own_base(heap: &Heap, cell: Cell, width: u8) -> Self {
        Self::redirect(heap, cell, Place { base: cell, start: UNITS_OFFSET, width })
    }

    /// Makes the string in `cell`, whatever it was, read its units from `place`.
    #[inline]
    pub(super) fn redirect(heap: &Heap, cell: Cell, place: Place) -> Self {
        cell.set_kind(layout::kind(place.width | cell.kind().0 & INTERNED));
        cell.set_pointer(heap, BASE_OFFSET, Some(place.base));
        cell.set_word(START_OFFSET, place.start as u64);
        Self(Str(cell))
    }

    #[inline]
    pub(super) fn place(self) -> Place {
        let base = self.0.0.pointer(BASE_OFFSET).expect("a flat string has a base");
        Place { base, start: self.0.0.word(START_OFFSET) as u32 as usize, width: self.0.width() }
    }

    /// The same string, without the proof.
    #[inline]
    pub fn as_str(self) -> Str {
        self.0
    }

    /// Its content, borrowed from the heap so that nothing can collect meanwhile.
    #[inline]
    pub fn units(self, vm: &Vm) -> Units<'_> {
        let (Place { base, start, width }, length) = (self.place(), self.0.len() as usize);
        match width {
            0 => Units::Latin1(base.data(vm.heap.no_gc(), start, length)),
            _ => Units::Utf16(base.data(vm.heap.no_gc(), start, length)),
        }
    }

    /// One unit, read without a borrow of the heap.
    #[inline]
    pub fn unit_at(self, index: u32) -> Option<u16> {
        (index < self.0.len()).then(|| {
            let Place { base, start, width } = self.place().skip(index as usize);
            let bits = base.word(start - start % WORD) >> (8 * (start % WORD));
            if width == UTF16 { bits as u16 } else { (bits as u8).into() }
        })
    }

    /// A hash of the content, computed once.
    #[inline]
    pub fn hash(self, vm: &Vm) -> u32 {
        if self.stored_hash() == 0 {
            self.store_hash(self.units(vm).content_hash());
        }
        self.stored_hash()
    }

    /// Zero until it is computed.
    #[inline]
    pub(super) fn stored_hash(self) -> u32 {
        (self.0.0.word(START_OFFSET) >> 32) as u32
    }

    #[inline]
    pub(super) fn store_hash(self, hash: u32) {
        self.0.0.set_word(START_OFFSET, self.place().start as u64 | u64::from(hash) << 32);
    }

    /// The key with this content, if this string is interned or has been looked up before.
    #[inline]
    pub(super) fn known_key(self) -> Option<Key> {
        // A buffer's kind has no `INTERNED` bit either.
        let base = Str(self.place().base);
        (base.is_interned() && base.len() == self.0.len()).then(|| Key::from_value(base.value()))
    }
}

impl From<Flat> for Value {
    fn from(flat: Flat) -> Self {
        flat.0.value()
    }
}
