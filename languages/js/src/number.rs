//! Numbers as text, and text as numbers. Both directions are exact.

use patas_layout::number::exact_int32;
use patas_regex::is_space;
use patas_vm::Units;

/// Calls `visit` with Number::toString of `number`.
pub fn with_text<R>(number: f64, visit: impl FnOnce(&str) -> R) -> R {
    match exact_int32(number) {
        Some(int) => visit(itoa::Buffer::new().format(int)),
        None => visit(ryu_js::Buffer::new().format(number)),
    }
}

pub fn trim_start(units: Units<'_>) -> Units<'_> {
    units.slice(units.iter().take_while(|&unit| is_space(unit)).count()..units.len())
}

pub fn trim_end(units: Units<'_>) -> Units<'_> {
    units.slice(0..units.len() - units.iter().rev().take_while(|&unit| is_space(unit)).count())
}

/// The value of a code unit as a digit.
pub fn digit(unit: u16, radix: u32) -> Option<u32> {
    char::from_u32(unit.into())?.to_digit(radix)
}

/// StringToNumber.
pub fn parse(units: Units<'_>) -> f64 {
    if let Some(number) = parse_short_decimal(units) {
        return number;
    }
    let units = trim_end(trim_start(units));
    let letter = |index| units.get(index).and_then(|unit| u8::try_from(unit).ok());
    let radix = match (letter(0), letter(1)) {
        _ if units.is_empty() => return 0.0,
        (Some(b'0'), Some(b'x' | b'X')) => 16,
        (Some(b'0'), Some(b'o' | b'O')) => 8,
        (Some(b'0'), Some(b'b' | b'B')) => 2,
        _ => {
            let whole = parse_decimal_prefix(units).filter(|&(_, length)| length == units.len());
            return whole.map_or(f64::NAN, |(number, _)| number);
        }
    };
    let digits = units.iter().skip(2).map(|unit| digit(unit, radix));
    if units.len() == 2 || digits.clone().any(|digit| digit.is_none()) {
        return f64::NAN;
    }
    from_binary_digits(digits.flatten(), radix)
}

/// The value and the length of the longest prefix that is a StrDecimalLiteral.
pub fn parse_decimal_prefix(units: Units<'_>) -> Option<(f64, usize)> {
    const INFINITY: &[u8] = b"Infinity";
    let is = |at, letters: &[u8]| letters.iter().any(|&letter| units.get(at) == Some(letter.into()));
    let after_sign = |at| at + usize::from(is(at, b"+-"));
    let after_digits = |at| (at..).find(|&at| !is(at, b"0123456789")).unwrap_or(at);

    let start = after_sign(0);
    let end = if INFINITY.iter().zip(start..).all(|(&letter, at)| is(at, &[letter])) {
        start + INFINITY.len()
    } else {
        let point = after_digits(start);
        let mantissa = if is(point, b".") { after_digits(point + 1) } else { point };
        let exponent = after_sign(mantissa + 1);
        let has_exponent = is(mantissa, b"eE") && after_digits(exponent) > exponent;
        if has_exponent { after_digits(exponent) } else { mantissa }
    };
    // Rust's grammar has all of these forms, and refuses those with no digit in the mantissa.
    let text: smallvec::SmallVec<[u8; 32]> = units.iter().take(end).map(|unit| unit as u8).collect();
    Some((std::str::from_utf8(&text).ok()?.parse().ok()?, end))
}

/// The correctly rounded value of digits in a radix that is a power of two.
pub fn from_binary_digits(digits: impl Iterator<Item = u32>, radix: u32) -> f64 {
    let width = radix.ilog2();
    let (mut bits, mut scale) = (0u64, 1.0);
    for digit in digits {
        if bits.leading_zeros() >= width {
            bits = bits << width | u64::from(digit);
        } else {
            // The lowest bit is far below a double's precision, where all it can do is break a tie.
            bits |= u64::from(digit != 0);
            scale *= f64::from(radix);
        }
    }
    bits as f64 * scale
}

/// Number::exponentiate, which differs from IEEE 754 where the base is 1 or -1.
pub fn exponentiate(base: f64, exponent: f64) -> f64 {
    match exponent {
        // One rounding, so at least as exact as the library.
        2.0 => base * base,
        _ if base.abs() == 1.0 && !exponent.is_finite() => f64::NAN,
        _ => base.powf(exponent),
    }
}

/// The nearest value that a 16-bit float has, with one rounding.
pub fn round_to_half(number: f64) -> f64 {
    const GREATEST: f64 = 65_504.0;
    const LEAST_EXPONENT: i32 = -14;
    const FRACTION_BITS: i32 = 10;
    if !number.is_finite() {
        return number;
    }
    let step = libm::ldexp(1.0, libm::ilogb(number).max(LEAST_EXPONENT) - FRACTION_BITS);
    let rounded = (number / step).round_ties_even() * step;
    if rounded.abs() > GREATEST { f64::INFINITY.copysign(number) } else { rounded }
}

/// The commonest numerals: a few digits, perhaps with a point. Both they and a power of ten are then exact doubles, so
/// one division rounds rightly.
#[inline]
fn parse_short_decimal(units: Units<'_>) -> Option<f64> {
    const MOST_UNITS: usize = 15;
    let Units::Latin1(text @ [b'0'..=b'9', ..]) = units else { return None };
    if text.len() > MOST_UNITS {
        return None;
    }
    let (mut digits, mut scale) = (0u64, None);
    for &byte in text {
        match byte {
            b'0'..=b'9' => (digits, scale) = (digits * 10 + u64::from(byte - b'0'), scale.map(|it| it * 10)),
            b'.' if scale.is_none() => scale = Some(1u64),
            _ => return None,
        }
    }
    Some(scale.map_or(digits as f64, |scale| digits as f64 / scale as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> f64 {
        Units::of_text(text, parse)
    }

    #[test]
    fn every_form_of_literal_parses() {
        let cases = [
            ("", 0.0),
            (" \u{feff}\n\u{2028}12\u{a0}", 12.0),
            ("-0", -0.0),
            ("+.5e1", 5.0),
            ("5.", 5.0),
            ("5.E-1", 0.5),
            ("-Infinity", f64::NEG_INFINITY),
            ("1e999", f64::INFINITY),
            ("0XfF", 255.0),
            ("0o17", 15.0),
            ("0b101", 5.0),
            ("010", 10.0),
        ];
        for (text, expected) in cases {
            assert_eq!(number(text).to_bits(), expected.to_bits(), "{text:?}");
        }
    }

    #[test]
    fn what_only_rust_would_accept_is_not_a_number() {
        for text in
            ["inf", "infinity", "nan", ".", "+", "e5", ".e5", "1e", "1_0", "0x", "-0x1", "0b2", "\u{85}1"]
        {
            assert!(number(text).is_nan(), "{text:?}");
        }
    }

    #[test]
    fn long_hexadecimal_numbers_round_once() {
        let tie = 2f64.powi(53 + 24);
        assert_eq!(number("0x20000000000001000000"), tie);
        assert_eq!(number("0x20000000000001000001"), tie.next_up());
    }
}
