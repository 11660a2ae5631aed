//! BigInts to and from text. Long ones go by halves, which is quicker and lets the program be interrupted.

use num_bigint::{BigUint, Sign};
use num_traits::Euclid;
use patas_vm::{Result, Str, Units, Vm};

use super::{BigInt, too_large};
use crate::number;

impl BigInt {
    /// BigInt::toString.
    pub fn to_text(self, vm: &mut Vm, radix: u32) -> Result<Str> {
        let mut text = String::from(if self.is_negative() { "-" } else { "" });
        write_digits(vm, self.to_big().magnitude(), radix, 0, &mut text)?;
        Str::from_text(vm, &text)
    }
}

/// Zeros go in front, to make up `width` digits.
fn write_digits(vm: &mut Vm, magnitude: &BigUint, radix: u32, width: usize, text: &mut String) -> Result<()> {
    const SHORT_BITS: u64 = 1 << 21;
    vm.check_interrupt()?;
    if magnitude.bits() <= SHORT_BITS || radix.is_power_of_two() {
        let digits = magnitude.to_str_radix(radix);
        text.extend(std::iter::repeat_n('0', width.saturating_sub(digits.len())).chain(digits.chars()));
        return Ok(());
    }
    let low_width = (magnitude.bits() as f64 / f64::from(radix).log2()) as usize / 2;
    let (high, low) = magnitude.div_rem_euclid(&BigUint::from(radix).pow(low_width as u32));
    write_digits(vm, &high, radix, width.saturating_sub(low_width), text)?;
    write_digits(vm, &low, radix, low_width, text)
}

/// StringToBigInt.
pub(crate) fn parse(vm: &mut Vm, string: Str) -> Result<Option<BigInt>> {
    let Some((sign, radix, digits)) = read_digits(string.units(vm)?) else { return Ok(None) };
    let digits = &digits[digits.iter().take_while(|&&digit| digit == 0).count()..];
    if digits.len().saturating_sub(1) as f64 * f64::from(radix).log2() > BigInt::MAX_BITS as f64 {
        return Err(too_large(vm));
    }
    let magnitude = magnitude_of(vm, digits, radix)?;
    BigInt::from_big(vm, &num_bigint::BigInt::from_biguint(sign, magnitude)).map(Some)
}

/// The library's conversion from decimal is quadratic, and its multiplication is not.
fn magnitude_of(vm: &mut Vm, digits: &[u8], radix: u32) -> Result<BigUint> {
    const SHORT: usize = 4_000;
    if digits.len() <= SHORT || radix.is_power_of_two() {
        return Ok(BigUint::from_radix_be(digits, radix).expect("each digit is below the radix"));
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    let (high_part, low_part) = (magnitude_of(vm, high, radix)?, magnitude_of(vm, low, radix)?);
    vm.check_interrupt()?;
    Ok(high_part * BigUint::from(radix).pow(low.len() as u32) + low_part)
}

/// The sign, the radix and the value of each digit.
fn read_digits(units: Units<'_>) -> Option<(Sign, u32, Vec<u8>)> {
    let units = number::trim_end(number::trim_start(units));
    let text: Vec<u8> = units.iter().map(|unit| u8::try_from(unit).ok()).collect::<Option<_>>()?;
    let (sign, radix, digits) = match &text[..] {
        [] => return Some((Sign::Plus, 10, Vec::new())),
        [b'0', b'x' | b'X', digits @ ..] => (Sign::Plus, 16, digits),
        [b'0', b'o' | b'O', digits @ ..] => (Sign::Plus, 8, digits),
        [b'0', b'b' | b'B', digits @ ..] => (Sign::Plus, 2, digits),
        [b'-', digits @ ..] => (Sign::Minus, 10, digits),
        [b'+', digits @ ..] | digits => (Sign::Plus, 10, digits),
    };
    let values = digits.iter().map(|&digit| number::digit(digit.into(), radix).map(|value| value as u8));
    Some((sign, radix, values.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())?))
}
