//! Immutable strings of 16-bit code units, stored one byte to a unit where that is enough.
//!
//! A string is *flat*, with its units in one run, or a *rope* of two others. Reading a rope flattens it, which
//! allocates, and so reading takes `&mut Vm` and can fail. [`Flat`] is the proof that it has been done.

mod builder;
mod flat;
mod intern;
pub mod layout;
mod rope;
mod units;

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::ops::Range;

pub use builder::StrBuilder;
pub use flat::Flat;
pub(crate) use intern::Strings;
use layout::{HEAD_WORDS, INTERNED, ROPE, UTF16};
use patas_heap::Cell;
pub use units::Units;

use crate::handle::cell_handle;
use crate::{Fault, Result, Vm};

/// A shorter substring is copied, so that it does not keep a long string alive.
const MIN_SLICE_LENGTH: u32 = 25;

/// A string. `==` compares identity; [`Str::equals`] compares content.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Str(Cell);

cell_handle!(Str, String, |_| true);

impl Str {
    /// The most code units in a string. A longer one is [`Fault::StringTooLong`].
    pub const MAX_LENGTH: u32 = (1 << 29) - 1;

    /// Copies Rust text into the heap. It may collect, and throws if the text does not fit.
    pub fn from_text(vm: &mut Vm, text: &str) -> Result<Self> {
        Units::of_text(text, |units| Self::from_units(vm, units))
    }

    /// As [`from_text`](Self::from_text). The copy is Latin-1 if every unit allows that.
    pub fn from_units(vm: &mut Vm, units: Units<'_>) -> Result<Self> {
        if let Some(cached) = Self::cached(vm, units) {
            return Ok(cached);
        }
        Self::check_length(vm, units.len())?;
        let string = Flat::with_room(vm, units.len(), units.narrowest_width())?;
        string.place().write(&vm.heap, units);
        Ok(string.0)
    }

    /// A string of length one. It allocates only for a unit beyond Latin-1.
    #[inline]
    pub fn from_unit(vm: &mut Vm, unit: u16) -> Self {
        let units = Units::Utf16(&[unit]);
        Self::cached(vm, units)
            .unwrap_or_else(|| Self::from_units(vm, units).expect("a small cell always fits"))
    }

    #[inline]
    fn cached(vm: &Vm, units: Units<'_>) -> Option<Self> {
        match units.len() {
            0 => Some(vm.empty_string()),
            1 => Some(vm.strings.character(units.get(0)?.try_into().ok()?)),
            _ => None,
        }
    }

    fn check_length(vm: &mut Vm, length: usize) -> Result<()> {
        if length > Self::MAX_LENGTH as usize { Err(vm.fault(Fault::StringTooLong)) } else { Ok(()) }
    }

    /// In code units. It does not flatten a rope.
    #[inline]
    pub fn len(self) -> u32 {
        self.0.tag()
    }

    /// Whether it has no units.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Whether it is the one string with its content that is a [`Key`](crate::Key), and so never moves.
    #[inline]
    pub fn is_interned(self) -> bool {
        self.0.kind().0 & INTERNED != 0
    }

    /// Whether a unit takes two bytes. It may do so even if every unit would fit in one.
    #[inline]
    pub fn is_utf16(self) -> bool {
        self.width() == UTF16
    }

    #[inline]
    fn width(self) -> u8 {
        self.0.kind().0 & UTF16
    }

    /// `None` for a rope that has not been [flattened](Self::flatten).
    #[inline]
    pub fn as_flat(self) -> Option<Flat> {
        (self.0.kind().0 & ROPE == 0).then_some(Flat(self))
    }

    /// To see two strings' units at once, [flatten](Str::flatten) both first.
    #[inline]
    pub fn units(self, vm: &mut Vm) -> Result<Units<'_>> {
        Ok(self.flatten(vm)?.units(vm))
    }

    /// `None` past the end. It flattens the string first.
    #[inline]
    pub fn unit_at(self, vm: &mut Vm, index: u32) -> Result<Option<u16>> {
        Ok(self.flatten(vm)?.unit_at(index))
    }

    /// # Panics
    /// If the range is not within the string.
    pub fn substring(self, vm: &mut Vm, range: Range<u32>) -> Result<Self> {
        assert!(range.start <= range.end && range.end <= self.len(), "the range is not within the string");
        let length = range.end - range.start;
        if length == self.len() {
            return Ok(self);
        }
        let (whole, range) = (self.flatten(vm)?, range.start as usize..range.end as usize);
        if length >= MIN_SLICE_LENGTH {
            let slice = vm.allocate(layout::kind(0), length, HEAD_WORDS)?;
            return Ok(Flat::redirect(&vm.heap, slice, whole.place().skip(range.start)).0);
        }
        let units = whole.units(vm).slice(range.clone());
        if let Some(cached) = Self::cached(vm, units) {
            return Ok(cached);
        }
        let copy = Flat::with_room(vm, range.len(), units.narrowest_width())?;
        copy.place().write(&vm.heap, whole.units(vm).slice(range));
        Ok(copy.0)
    }

    /// Compares content. It flattens both, unless their lengths or identities settle it.
    #[inline]
    pub fn equals(self, vm: &mut Vm, other: Self) -> Result<bool> {
        if let Some(answer) = self.equals_if_flat(vm, other) {
            return Ok(answer);
        }
        let (left, right) = (self.flatten(vm)?, other.flatten(vm)?);
        Ok(left.units(vm) == right.units(vm))
    }

    /// As [`equals`](Self::equals), but `None` where that would flatten a rope.
    #[inline]
    pub fn equals_if_flat(self, vm: &Vm, other: Self) -> Option<bool> {
        if self == other || self.len() != other.len() || (self.is_interned() && other.is_interned()) {
            return Some(self == other);
        }
        let (left, right) = (self.as_flat()?.units(vm), other.as_flat()?.units(vm));
        // Most that differ do so at one end, which costs less than a call of `memcmp`.
        let ends = |units: Units| [units.get(0), units.get(units.len().wrapping_sub(1))];
        Some(ends(left) == ends(right) && (left.len() <= 2 || left == right))
    }

    /// Orders by code units.
    pub fn compare(self, vm: &mut Vm, other: Self) -> Result<Ordering> {
        let (left, right) = (self.flatten(vm)?, other.flatten(vm)?);
        Ok(left.units(vm).cmp(&right.units(vm)))
    }

    /// As Rust text, with U+FFFD for a lone surrogate. A rope may be far longer than the heap could hold, so this
    /// throws if there is no room, or at an interrupt.
    pub fn to_text(self, vm: &mut Vm) -> Result<String> {
        vm.require_room(self.len().into())?;
        let mut text = String::with_capacity(self.len() as usize);
        text.extend(vm.until_interrupted(self.chars()));
        vm.check_interrupt().map(|()| text)
    }

    /// Whether it has this content. It does not flatten a rope.
    pub fn is(self, text: &str) -> bool {
        self.chars().eq(text.chars())
    }

    fn chars(self) -> impl Iterator<Item = char> {
        let units = self.pieces().flat_map(|piece| (0..).map_while(move |index| piece.unit_at(index)));
        char::decode_utf16(units).map(|char| char.unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    /// A hash of the content, the same for equal strings.
    pub fn hash(self, vm: &mut Vm) -> Result<u32> {
        Ok(self.flatten(vm)?.hash(vm))
    }

    /// The number that this string spells in decimal, with no sign and no leading zero, if it is below
    /// `u32::MAX` and so can be the index of an element.
    #[inline]
    pub fn as_index(self) -> Option<u32> {
        // Ropes are longer than any index.
        let flat = self.as_flat()?;
        let digit = |index| char::from_u32(flat.unit_at(index)?.into())?.to_digit(10);
        let first = digit(0).filter(|&first| first != 0 || self.len() == 1)?;
        let index =
            (1..self.len()).try_fold(first, |sum, at| sum.checked_mul(10)?.checked_add(digit(at)?))?;
        (index != u32::MAX).then_some(index)
    }
}

/// Writes the string as [`Str::to_text`] does, but heeds no limit. `{:.80}` writes at most 80 characters.
impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.chars().take(f.precision().unwrap_or(usize::MAX)).try_for_each(|char| f.write_char(char))
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.to_string())
    }
}
