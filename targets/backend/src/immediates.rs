//! Forms of constants that more than one instruction set has.

/// A double as one byte: a sign, three bits of exponent and four of fraction. These are the numbers
/// ±(16 to 31)/16 × 2ⁿ for n from -3 to 4, so zero is not among them.
pub fn float_byte(bits: u64) -> Option<u32> {
    const EXPONENTS: std::ops::RangeInclusive<u64> = 1023 - 3..=1023 + 4;
    let fits = bits.trailing_zeros() >= 48 && EXPONENTS.contains(&(bits >> 52 & 0x7FF));
    fits.then_some((bits >> 63 << 7 | bits >> 48 & 0x7F) as u32)
}
