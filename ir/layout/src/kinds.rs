//! Sets of value kinds: what feedback records, what guards test and what a language calls false.

use std::cell::Cell;
use std::fmt;

use crate::{Immediate, Value};

bitflags::bitflags! {
    /// A set of kinds of value. A kind's bit is its [`Value::tag_index`]; each immediate is a kind of its own.
    ///
    /// ```
    /// use patas_layout::{Kinds, Value};
    ///
    /// let seen = Value::int32(1).kind() | Value::double(0.5).kind();
    /// assert_eq!(seen, Kinds::NUMBER);
    /// assert!(!seen.admits(Value::TRUE));
    /// ```
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    #[repr(transparent)]
    pub struct Kinds: u16 {
        /// Every kind, the hole included.
        const ANY = Self::NUMBER.bits() | Self::BOOL.bits() | Self::HEAP.bits() | Self::IMMEDIATES.bits();
        /// Both forms of number.
        const NUMBER = Self::INT32.bits() | Self::DOUBLE.bits();
        /// All that the collector follows.
        const HEAP = Self::CELL.bits() | Self::STRING.bits() | Self::OBJECT.bits();
        /// The hole and the seven that a language may name.
        const IMMEDIATES = 0xFF00;
        /// A number in its double form, whole or not.
        const DOUBLE = 1 << 0;
        /// A number in its int32 form.
        const INT32 = 1 << 1;
        /// `true` and `false`.
        const BOOL = 1 << 2;
        /// A cell that is neither string nor object.
        const CELL = 1 << 5;
        /// A string in any form.
        const STRING = 1 << 6;
        /// An object, which may be a closure.
        const OBJECT = 1 << 7;
        /// Immediate 0: see [`Immediate::HOLE`].
        const HOLE = 1 << 8;
        /// The language's immediate 1.
        const IMM1 = 1 << 9;
        /// The language's immediate 2.
        const IMM2 = 1 << 10;
        /// The language's immediate 3.
        const IMM3 = 1 << 11;
        /// The language's immediate 4.
        const IMM4 = 1 << 12;
        /// The language's immediate 5.
        const IMM5 = 1 << 13;
        /// The language's immediate 6.
        const IMM6 = 1 << 14;
        /// The language's immediate 7.
        const IMM7 = 1 << 15;
    }
}

impl Kinds {
    /// The set with just that one in it.
    #[inline]
    pub const fn immediate(which: Immediate) -> Self {
        Self::from_bits_retain(Self::HOLE.bits() << which.index())
    }

    /// The immediates in this set.
    pub fn immediates(self) -> impl Iterator<Item = Immediate> {
        (0..Immediate::COUNT).map(Immediate::new).filter(move |&which| self.contains(Self::immediate(which)))
    }

    /// Whether the value's kind is in the set.
    #[inline]
    pub const fn admits(self, value: Value) -> bool {
        self.intersects(value.kind())
    }
}

impl fmt::Display for Kinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // "Anything but a hole" is the commonest large set, and reads better that way round.
        if *self != Self::ANY && self.bits().count_ones() > 8 {
            return write!(f, "!{}", self.complement());
        }
        let names: Vec<_> = self.iter_names().map(|(name, _)| name.to_lowercase()).collect();
        f.write_str(&if names.is_empty() { "none".to_owned() } else { names.join("|") })
    }
}

/// The kinds that a load, call or parameter has given: one byte for each [`Value::tag_index`], so that
/// recording needs no shift or mask.
#[derive(Debug, Default)]
#[repr(C)]
pub struct KindsSeen([Cell<u8>; 8]);

impl KindsSeen {
    /// Adds the value's kind. Nothing is ever forgotten.
    #[inline]
    pub fn record(&self, value: Value) {
        // A store whose address depends on the value would hold up the loads behind it.
        let seen = &self.0[value.tag_index()];
        if seen.get() == 0 {
            seen.set(1);
        }
    }

    /// Everything recorded. Immediates are not told apart.
    pub fn get(&self) -> Kinds {
        let kinds_at = |index: usize| Kinds::from_bits(1u16 << index).unwrap_or(Kinds::IMMEDIATES);
        (0..self.0.len()).filter(|&index| self.0[index].get() != 0).map(kinds_at).collect()
    }
}

/// Which values a language counts as false, besides `false` itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Truthiness {
    /// Must hold only immediates.
    pub false_immediates: Kinds,
    /// Applies to both forms of number, and to negative zero.
    pub zero_and_nan_are_false: bool,
    /// If not, every string is true.
    pub empty_string_is_false: bool,
}

impl Truthiness {
    /// Whether `value` counts as true. `string_length` is asked only about a string.
    #[inline]
    pub fn holds(self, value: Value, string_length: impl FnOnce() -> u32) -> bool {
        if let Some(bool) = value.as_bool() {
            bool
        } else if value.is_object() {
            true
        } else if let Some(number) = value.as_number() {
            !self.zero_and_nan_are_false || (number != 0.0 && !number.is_nan())
        } else if value.is_string() {
            !self.empty_string_is_false || string_length() != 0
        } else {
            !self.false_immediates.admits(value)
        }
    }
}
