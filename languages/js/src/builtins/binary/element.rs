//! The twelve types of element, and how values become their bits and back.

use patas_layout::number::truncate_to_int32;
use patas_mir::Scalar;
use patas_vm::{Result, Value, Vm};

use crate::bigint::BigInt;
use crate::builtins::support::count;
use crate::convert::{to_bigint, to_number};
use crate::number::round_to_half;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Int8,
    Uint8,
    Uint8Clamped,
    Int16,
    Uint16,
    Int32,
    Uint32,
    BigInt64,
    BigUint64,
    Float16,
    Float32,
    Float64,
}

use Element::*;

impl Element {
    /// In the order of their discriminants.
    pub const ALL: [Self; 12] = [
        Int8,
        Uint8,
        Uint8Clamped,
        Int16,
        Uint16,
        Int32,
        Uint32,
        BigInt64,
        BigUint64,
        Float16,
        Float32,
        Float64,
    ];

    /// The name of the constructor of its arrays.
    pub const fn array_name(self) -> &'static str {
        match self {
            Int8 => "Int8Array",
            Uint8 => "Uint8Array",
            Uint8Clamped => "Uint8ClampedArray",
            Int16 => "Int16Array",
            Uint16 => "Uint16Array",
            Int32 => "Int32Array",
            Uint32 => "Uint32Array",
            BigInt64 => "BigInt64Array",
            BigUint64 => "BigUint64Array",
            Float16 => "Float16Array",
            Float32 => "Float32Array",
            Float64 => "Float64Array",
        }
    }

    /// In bytes.
    #[inline]
    pub const fn size(self) -> u32 {
        1 << self.shift()
    }

    /// The logarithm of its size.
    #[inline]
    pub const fn shift(self) -> u32 {
        match self {
            Int8 | Uint8 | Uint8Clamped => 0,
            Int16 | Uint16 | Float16 => 1,
            Int32 | Uint32 | Float32 => 2,
            BigInt64 | BigUint64 | Float64 => 3,
        }
    }

    pub fn is_bigint(self) -> bool {
        matches!(self, BigInt64 | BigUint64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Float16 | Float32 | Float64)
    }

    /// How compiled code loads and stores its bits. `None` for a BigInt.
    pub fn scalar(self) -> Option<Scalar> {
        Some(match self {
            Int8 => Scalar::I8,
            Uint8 | Uint8Clamped => Scalar::U8,
            Int16 => Scalar::I16,
            Uint16 | Float16 => Scalar::U16,
            Int32 | Uint32 => Scalar::I32,
            Float32 => Scalar::F32,
            Float64 => Scalar::F64,
            BigInt64 | BigUint64 => return None,
        })
    }

    /// Whether converting any element of `source` to this type keeps its bits.
    pub fn has_bits_of(self, source: Self) -> bool {
        let both_wrap = !self.is_float() && !source.is_float() && (self, source) != (Uint8Clamped, Int8);
        self == source || (both_wrap && self.size() == source.size())
    }

    /// The bits that it has.
    pub fn mask(self) -> u64 {
        u64::MAX >> (u64::BITS - u8::BITS * self.size())
    }

    /// ToNumber or ToBigInt, and then NumericToRawBytes.
    #[inline]
    pub fn encode(self, vm: &mut Vm, value: Value) -> Result<u64> {
        if self.is_bigint() {
            return Ok(to_bigint(vm, value)?.wrap_to_u64());
        }
        Ok(self.encode_number(to_number(vm, value)?))
    }

    #[inline]
    pub fn encode_number(self, number: f64) -> u64 {
        match self {
            Uint8Clamped => (number.round_ties_even() as u8).into(),
            Float16 => half_bits(number).into(),
            Float32 => Scalar::F32.encode(number.to_bits()),
            Float64 => number.to_bits(),
            _ => truncate_to_int32(number) as u64 & self.mask(),
        }
    }

    /// RawBytesToNumeric. A float is always in the form of a double, as compiled code gives it.
    #[inline]
    pub fn decode(self, vm: &mut Vm, bits: u64) -> Value {
        match self {
            BigInt64 => BigInt::from_i128(vm, (bits as i64).into()).value(),
            BigUint64 => BigInt::from_i128(vm, bits.into()).value(),
            Float16 | Float32 | Float64 => Value::double(self.decode_number(bits)),
            Uint32 => count(bits),
            _ => Value::int32(self.decode_number(bits) as i32),
        }
    }

    /// For any type but a BigInt's. A NaN is the canonical one.
    #[inline]
    pub fn decode_number(self, bits: u64) -> f64 {
        match self {
            Int8 => (bits as i8).into(),
            Int16 => (bits as i16).into(),
            Int32 => (bits as i32).into(),
            Float16 => half_value(bits as u16),
            Float32 => f64::from_bits(Scalar::F32.decode(bits)),
            Float64 => f64::from_bits(Scalar::F64.decode(bits)),
            _ => (bits as u32).into(),
        }
    }

    /// A number that grows with the element's place in a sorted array: −0 is before 0, and NaN is last.
    #[inline]
    pub fn rank(self, bits: u64) -> u64 {
        let sign = 1 << (u8::BITS * self.size() - 1);
        match self {
            Int8 | Int16 | Int32 | BigInt64 => bits ^ sign,
            _ if !self.is_float() => bits,
            _ if self.decode_number(bits).is_nan() => self.mask(),
            _ if bits & sign == 0 => bits | sign,
            _ => bits ^ self.mask(),
        }
    }

    /// The bits of an element with this [rank](Self::rank).
    #[inline]
    pub fn with_rank(self, rank: u64) -> u64 {
        let sign = 1 << (u8::BITS * self.size() - 1);
        match self {
            Int8 | Int16 | Int32 | BigInt64 => rank ^ sign,
            _ if !self.is_float() => rank,
            _ if rank == self.mask() => self.encode_number(f64::NAN),
            _ if rank & sign == 0 => rank ^ self.mask(),
            _ => rank ^ sign,
        }
    }
}

/// A half's exponent and fraction, moved to where a double has its own, make a double that is smaller by 2¹⁰⁰⁸.
const HALF_SCALE: f64 = f64::from_bits((1023 + 1008) << 52);
const HALF_SHIFT: u32 = 52 - 10;
const HALF_SIGN: u16 = 0x8000;
const HALF_INFINITY: u16 = 0x7C00;
const HALF_NAN: u16 = 0x7E00;

fn half_bits(number: f64) -> u16 {
    let sign = if number.is_sign_negative() { HALF_SIGN } else { 0 };
    match round_to_half(number).abs() {
        size if size.is_nan() => HALF_NAN,
        f64::INFINITY => sign | HALF_INFINITY,
        size => sign | ((size / HALF_SCALE).to_bits() >> HALF_SHIFT) as u16,
    }
}

fn half_value(bits: u16) -> f64 {
    let size = match bits & !HALF_SIGN {
        HALF_INFINITY => f64::INFINITY,
        size if size > HALF_INFINITY => return f64::NAN,
        size => f64::from_bits(u64::from(size) << HALF_SHIFT) * HALF_SCALE,
    };
    if bits & HALF_SIGN == 0 { size } else { -size }
}
