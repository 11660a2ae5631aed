//! NaN-boxing by hand.

use crate::given::Unboxed;

const TAG_SHIFT: u32 = 48;
const LAST_DOUBLE: u64 = 0xFFF8;
const INT32: u64 = 0xFFF9;
const BOOL: u64 = 0xFFFA;
const OBJECT: u64 = 0xFFFF;
const PURE_NAN: u64 = 0x7FF8 << TAG_SHIFT;

/// The 64 bits of a value. A double may be any at all, and a NaN may become another NaN.
pub fn pack(value: Unboxed) -> u64 {
    match value {
        Unboxed::Int32(int) => INT32 << TAG_SHIFT | u64::from(int as u32),
        Unboxed::Double(double) if double.is_nan() => PURE_NAN,
        Unboxed::Double(double) => double.to_bits(),
        Unboxed::Bool(bool) => BOOL << TAG_SHIFT | u64::from(bool),
        Unboxed::Object(address) => OBJECT << TAG_SHIFT | address,
    }
}

/// Gives nothing for a value with any other tag, such as a string.
pub fn unpack(bits: u64) -> Option<Unboxed> {
    let payload = bits & ((1 << TAG_SHIFT) - 1);
    match bits >> TAG_SHIFT {
        ..=LAST_DOUBLE => Some(Unboxed::Double(f64::from_bits(bits))),
        INT32 => Some(Unboxed::Int32(payload as i32)),
        BOOL => Some(Unboxed::Bool(payload != 0)),
        OBJECT => Some(Unboxed::Object(payload)),
        _ => None,
    }
}
