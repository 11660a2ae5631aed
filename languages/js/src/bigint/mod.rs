//! BigInts. Zero is an [immediate](ZERO_BIGINT), and any other is a cell with no references:
//!
//! ```text
//! │ header: length << 1 | sign │ 64-bit digits, the least significant first │
//! ```

mod arithmetic;
mod text;

use num_bigint::{BigUint, Sign};
use patas_heap::Cell;
use patas_js_compiler::immediates::ZERO_BIGINT;
use patas_layout::{Tag, WORD};
use patas_vm::{Result, Thrown, Value, Vm};
pub(crate) use text::parse;

use crate::agent;
use crate::error::range_error;
use crate::symbol::Symbol;

/// A BigInt, which never changes. Compare their values, not their handles.
#[derive(Clone, Copy, Debug)]
pub struct BigInt(Value);

impl BigInt {
    /// `0n`.
    pub const ZERO: Self = Self(Value::immediate(ZERO_BIGINT));
    /// The most bits that a magnitude may have.
    pub const MAX_BITS: u64 = 1 << 24;

    /// `None` if `value`, which a program could have, is anything else.
    #[inline]
    pub fn from_value(value: Value) -> Option<Self> {
        // The only other cells that programs see are symbols.
        let is_cell = value.has_tag(Tag::Cell) && Symbol::from_value(value).is_none();
        (is_cell || value == Self::ZERO.0).then_some(Self(value))
    }

    /// As a program has it.
    #[inline]
    pub fn value(self) -> Value {
        self.0
    }

    /// The last digit must not be zero.
    fn from_digits(
        vm: &mut Vm,
        is_negative: bool,
        digits: impl ExactSizeIterator<Item = u64>,
    ) -> Result<Self> {
        if digits.len() == 0 {
            return Ok(Self::ZERO);
        }
        if digits.len() as u64 > Self::MAX_BITS / u64::from(u64::BITS) {
            return Err(too_large(vm));
        }
        let tag = (digits.len() as u32) << 1 | u32::from(is_negative);
        let cell = vm.allocate(agent(vm).bigint_kind, tag, 1 + digits.len())?;
        digits.zip(1..).for_each(|(digit, word)| cell.set_word(word * WORD, digit));
        Ok(Self(cell.to_value(Tag::Cell)))
    }

    fn digits(self) -> impl DoubleEndedIterator<Item = u64> + ExactSizeIterator {
        let cell = Cell::from_value(self.0);
        let length = cell.map_or(0, |cell| cell.tag() as usize >> 1);
        (0..length).map(move |index| cell.map_or(0, |cell| cell.word((1 + index) * WORD)))
    }

    /// Whether it is below zero.
    pub fn is_negative(self) -> bool {
        Cell::from_value(self.0).is_some_and(|cell| cell.tag() & 1 == 1)
    }

    /// Any 64-bit integer, signed or not, fits in an `i128`.
    pub fn from_i128(vm: &mut Vm, int: i128) -> Self {
        let magnitude = int.unsigned_abs();
        let length = (u128::BITS - magnitude.leading_zeros()).div_ceil(u64::BITS) as usize;
        let digits = [magnitude as u64, (magnitude >> u64::BITS) as u64].into_iter().take(length);
        Self::from_digits(vm, int < 0, digits).expect("a small cell always fits")
    }

    /// Its value modulo 2⁶⁴.
    pub fn wrap_to_u64(self) -> u64 {
        let low = self.digits().next().unwrap_or(0);
        if self.is_negative() { low.wrapping_neg() } else { low }
    }

    /// A RangeError past [`MAX_BITS`](Self::MAX_BITS).
    pub fn from_big(vm: &mut Vm, big: &num_bigint::BigInt) -> Result<Self> {
        Self::from_digits(vm, big.sign() == Sign::Minus, big.iter_u64_digits())
    }

    /// A copy outside the heap, to compute with.
    pub fn to_big(self) -> num_bigint::BigInt {
        let halves: Vec<_> = self.digits().map(|digit| [digit as u32, (digit >> 32) as u32]).collect();
        let magnitude = BigUint::from_slice(halves.as_flattened());
        num_bigint::BigInt::from_biguint(if self.is_negative() { Sign::Minus } else { Sign::Plus }, magnitude)
    }

    /// BigInt::equal.
    pub fn equals(self, other: Self) -> bool {
        self.is_negative() == other.is_negative() && self.digits().eq(other.digits())
    }

    /// Feeds its value to a hasher.
    pub fn feed(self, hasher: &mut impl std::hash::Hasher) {
        hasher.write_u8(self.is_negative().into());
        self.digits().for_each(|digit| hasher.write_u64(digit));
    }
}

#[cold]
fn too_large(vm: &mut Vm) -> Thrown {
    range_error(vm, format_args!("a BigInt may have at most {} bits", BigInt::MAX_BITS))
}
