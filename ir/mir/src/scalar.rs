//! Numbers as they lie in memory outside the heap.

use std::ops::RangeInclusive;

use patas_layout::Value;

use crate::Type;

/// An entry of a raw array, in the target's byte order. Any bits are a valid one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray)]
pub enum Scalar {
    /// A byte, sign-extended to an int32.
    I8,
    /// A byte, zero-extended to an int32.
    U8,
    /// Two bytes, sign-extended to an int32.
    I16,
    /// Two bytes, zero-extended to an int32.
    U16,
    /// An int32.
    I32,
    /// A single, which is loaded as a double. A store rounds to the nearest.
    F32,
    /// A double.
    F64,
}

impl Scalar {
    /// The type that is loaded or stored.
    pub const fn ty(self) -> Type {
        if matches!(self, Self::F32 | Self::F64) { Type::Float64 } else { Type::Int32 }
    }

    /// The size in bytes, which is also the alignment and the stride of an array.
    pub const fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    /// The values of an integer that is narrower than an int32.
    pub const fn range(self) -> Option<RangeInclusive<i32>> {
        match self {
            Self::I8 => Some(-0x80..=0x7F),
            Self::U8 => Some(0..=0xFF),
            Self::I16 => Some(-0x8000..=0x7FFF),
            Self::U16 => Some(0..=0xFFFF),
            _ => None,
        }
    }

    /// The evaluator's form of an entry, given its bytes zero-extended. Every NaN becomes the canonical one,
    /// since another might pass for a tagged value.
    #[inline]
    pub fn decode(self, bits: u64) -> u64 {
        let canonical = |float: f64| if float.is_nan() { Value::NAN.bits() } else { float.to_bits() };
        match self {
            Self::I8 => u64::from(i32::from(bits as i8) as u32),
            Self::I16 => u64::from(i32::from(bits as i16) as u32),
            Self::U8 | Self::U16 | Self::I32 => bits,
            Self::F32 => canonical(f32::from_bits(bits as u32).into()),
            Self::F64 => canonical(f64::from_bits(bits)),
        }
    }

    /// Bits whose low bytes are the entry for a value in the evaluator's form.
    #[inline]
    pub fn encode(self, value: u64) -> u64 {
        if self == Self::F32 { (f64::from_bits(value) as f32).to_bits().into() } else { value }
    }
}
