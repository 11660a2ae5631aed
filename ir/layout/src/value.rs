//! NaN-boxed values.
//!
//! A double is stored as it is. Everything else hides in the NaNs above the one that hardware makes:
//!
//! ```text
//! 0000 .. FFF8   ____ ____ ____   a double
//!         FFF9   0000 iiii iiii   an int32
//!         FFFA   0000 0000 000b   a boolean
//!         FFFB   0000 0000 000n   an immediate, such as a language's "nil"
//!         FFFD   pppp pppp pppp   any other cell
//!         FFFE   pppp pppp pppp   a string
//!         FFFF   pppp pppp pppp   an object
//! ```
//!
//! The order makes "is a number", "is a cell" and "is an object" one unsigned comparison each. A raw
//! address or a small integer reads as a tiny double, so the collector skips such words without help.

use std::fmt;

use crate::{Address, Kinds, number};

// ANCHOR: tags
/// The top sixteen bits of a value that is not a double.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u16)]
pub enum Tag {
    /// The payload is the integer's 32 bits.
    Int32 = 0xFFF9,
    /// The payload is 0 or 1.
    Bool = 0xFFFA,
    /// The payload is the index of an [`Immediate`].
    Immediate = 0xFFFB,
    /// The payload is the address of a cell that is neither string nor object.
    Cell = 0xFFFD,
    /// The payload is the address of a string.
    String = 0xFFFE,
    /// The payload is the address of an object, which may be a closure.
    Object = 0xFFFF,
}
// ANCHOR_END: tags

impl Tag {
    /// How far up the word a tag sits.
    pub const SHIFT: u32 = 48;
    /// The highest top sixteen bits that a double may have.
    pub const LAST_DOUBLE: u16 = 0xFFF8;

    /// The value with this tag and a payload of zero.
    #[inline]
    pub const fn bits(self) -> u64 {
        (self as u64) << Self::SHIFT
    }
}

/// One of a few constants with no content. The first is the framework's; a language names the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Immediate(u8);

impl Immediate {
    /// How many immediates there are, the hole included.
    pub const COUNT: u8 = 8;
    /// Marks a missing element or a variable that has no value yet. Programs never see it.
    pub const HOLE: Self = Self(0);

    /// The immediate numbered `index`; a language's own start at 1.
    #[inline]
    pub const fn new(index: u8) -> Self {
        assert!(index < Self::COUNT);
        Self(index)
    }

    /// Less than [`COUNT`](Self::COUNT). The hole's is 0.
    #[inline]
    pub const fn index(self) -> u8 {
        self.0
    }
}

/// A guest value. `==` compares bits, which is not any language's equality.
///
/// A double is stored as it is. Anything else is a NaN with a [`Tag`] above a 48-bit payload.
///
/// ```
/// use patas_layout::{Kinds, Value};
///
/// assert_eq!(Value::int32(7).bits(), 0xFFF9_0000_0000_0007);
/// assert_eq!(Value::number(7.0), Value::int32(7));
/// assert_eq!(Value::number(-0.0).kind(), Kinds::DOUBLE);
/// assert_eq!(Value::int32(7).as_number(), Some(7.0));
/// assert_eq!(Value::TRUE.as_number(), None);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(u64);

impl Value {
    /// The 48 bits below the tag.
    pub const PAYLOAD_MASK: u64 = (1 << Tag::SHIFT) - 1;

    /// The boolean with a payload of 0.
    pub const FALSE: Self = Self::bool(false);
    /// The boolean with a payload of 1.
    pub const TRUE: Self = Self::bool(true);
    /// [`Immediate::HOLE`], boxed.
    pub const HOLE: Self = Self::immediate(Immediate::HOLE);
    /// The canonical NaN: quiet, positive and with no payload.
    pub const NAN: Self = Self(0x7FF8 << Tag::SHIFT);

    /// What a call returns instead of a result when an exception is pending. Never stored.
    pub const THROWN: Self = Self(u64::MAX);
    /// What on-stack replacement returns to say "go on interpreting this frame". Never stored.
    pub const RESUME: Self = Self(u64::MAX - 1);

    /// Checks nothing. Bits under a cell's tag must hold a live cell's address before the runtime sees them.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// The word as it lies in a register or a slot.
    #[inline]
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// Boxes under [`Tag::Int32`], zero-extended.
    #[inline]
    pub const fn int32(value: i32) -> Self {
        Self(Tag::Int32.bits() | value as u32 as u64)
    }

    /// Boxes the result of arithmetic, whose NaNs cannot be mistaken for a tag.
    #[inline]
    pub const fn double(value: f64) -> Self {
        debug_assert!(value.to_bits() < Tag::Int32.bits());
        Self(value.to_bits())
    }

    /// Boxes any double, even one from raw memory, as a double.
    #[inline]
    pub fn any_double(value: f64) -> Self {
        if value.is_nan() { Self::NAN } else { Self::double(value) }
    }

    /// Boxes any double, even one from raw memory, in its int32 form if it has one. It is not for a language
    /// whose integers are a type of their own.
    #[inline]
    pub fn number(value: f64) -> Self {
        number::exact_int32(value).map_or_else(|| Self::any_double(value), Self::int32)
    }

    /// Gives [`TRUE`](Self::TRUE) or [`FALSE`](Self::FALSE).
    #[inline]
    pub const fn bool(value: bool) -> Self {
        Self(Tag::Bool.bits() | value as u64)
    }

    /// Boxes under [`Tag::Immediate`].
    #[inline]
    pub const fn immediate(which: Immediate) -> Self {
        Self(Tag::Immediate.bits() | which.0 as u64)
    }

    /// Boxes the address of a cell under one of the three cell tags.
    #[inline]
    pub const fn tagged(tag: Tag, address: Address) -> Self {
        debug_assert!(tag as u16 >= Tag::Cell as u16);
        Self(tag.bits() | address)
    }

    /// Compares the top sixteen bits exactly, so `Tag::Cell` matches no string or object.
    #[inline]
    pub const fn has_tag(self, tag: Tag) -> bool {
        self.0 >> Tag::SHIFT == tag as u64
    }

    // ANCHOR: kind_tests
    /// Needs only the upper half of the word.
    #[inline]
    pub const fn is_int32(self) -> bool {
        self.0 >> 32 == Tag::Int32.bits() >> 32
    }

    /// Every double lies below the lowest tag.
    #[inline]
    pub const fn is_double(self) -> bool {
        self.0 < Tag::Int32.bits()
    }

    /// An int32 or a double: their ranges are neighbours.
    #[inline]
    pub const fn is_number(self) -> bool {
        self.0 < Tag::Bool.bits()
    }
    // ANCHOR_END: kind_tests

    /// Flat or not.
    #[inline]
    pub const fn is_string(self) -> bool {
        self.has_tag(Tag::String)
    }

    /// Closures count; strings do not.
    #[inline]
    pub const fn is_object(self) -> bool {
        self.0 >= Tag::Object.bits()
    }

    /// Whether this points into the heap: an object, a string or any other cell.
    #[inline]
    pub const fn is_cell(self) -> bool {
        self.0 >= Tag::Cell.bits()
    }

    /// `None` for a double, even a whole one.
    #[inline]
    pub const fn as_int32(self) -> Option<i32> {
        if self.is_int32() { Some(self.0 as i32) } else { None }
    }

    /// `None` for an int32. [`as_number`](Self::as_number) takes both.
    #[inline]
    pub const fn as_double(self) -> Option<f64> {
        if self.is_double() { Some(f64::from_bits(self.0)) } else { None }
    }

    /// The number that this stands for, in either form.
    #[inline]
    pub const fn as_number(self) -> Option<f64> {
        if self.is_int32() { Some(self.0 as i32 as f64) } else { self.as_double() }
    }

    /// `None` for anything but a boolean. For what counts as true, see [`Truthiness`](crate::Truthiness).
    #[inline]
    pub const fn as_bool(self) -> Option<bool> {
        if self.has_tag(Tag::Bool) { Some(self.0 & 1 != 0) } else { None }
    }

    /// `None` for other tags. The hole is an immediate too.
    #[inline]
    pub const fn as_immediate(self) -> Option<Immediate> {
        if self.has_tag(Tag::Immediate) { Some(Immediate(self.0 as u8)) } else { None }
    }

    /// The address of the cell, of whichever tag, that this points to.
    #[inline]
    pub const fn as_address(self) -> Option<Address> {
        if self.is_cell() { Some(self.0 & Self::PAYLOAD_MASK) } else { None }
    }

    /// The same value, pointing to where its cell has moved.
    #[inline]
    pub const fn with_address(self, address: Address) -> Self {
        Self(self.0 & !Self::PAYLOAD_MASK | address)
    }

    /// The one kind that this value has.
    #[inline]
    pub const fn kind(self) -> Kinds {
        match self.as_immediate() {
            Some(which) => Kinds::immediate(which),
            None => Kinds::from_bits_retain(1 << self.tag_index()),
        }
    }

    /// 0 for a double, and 1 to 7 for the tags in order.
    #[inline]
    pub const fn tag_index(self) -> usize {
        ((self.0 >> Tag::SHIFT) as usize).saturating_sub(Tag::LAST_DOUBLE as usize)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(int) = self.as_int32() {
            write!(f, "{int}")
        } else if let Some(double) = self.as_double() {
            write!(f, "{double:?}")
        } else if let Some(bool) = self.as_bool() {
            write!(f, "{bool}")
        } else if let Some(address) = self.as_address() {
            write!(f, "{}@{address:#x}", self.kind())
        } else {
            write!(f, "{}", self.kind())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_take_the_int32_form_only_when_nothing_is_lost() {
        assert_eq!(Value::number(-7.0), Value::int32(-7));
        assert_eq!(Value::number(-0.0), Value::double(-0.0));
        assert_eq!(Value::number(2_147_483_648.0).kind(), Kinds::DOUBLE);
        assert_eq!(Value::number(0.5).as_number(), Some(0.5));
    }

    #[test]
    fn a_nan_from_raw_memory_cannot_pose_as_a_pointer() {
        assert_eq!(Value::number(f64::from_bits(u64::MAX)), Value::NAN);
    }

    #[test]
    fn every_tag_has_its_own_kind() {
        assert_eq!(Value::double(f64::NEG_INFINITY).kind(), Kinds::DOUBLE);
        assert_eq!(Value::int32(-1).kind(), Kinds::INT32);
        assert_eq!(Value::TRUE.kind(), Kinds::BOOL);
        assert_eq!(Value::HOLE.kind(), Kinds::HOLE);
        assert_eq!(Value::tagged(Tag::Cell, 16).kind(), Kinds::CELL);
        assert_eq!(Value::tagged(Tag::String, 16).kind(), Kinds::STRING);
        assert_eq!(Value::tagged(Tag::Object, 16).kind(), Kinds::OBJECT);
    }
}
