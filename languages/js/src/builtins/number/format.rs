//! Finite numbers in the less common notations.

use std::iter::successors;

/// No double has more significant decimal digits than this.
const EXACT_DIGITS: usize = 767;

/// From here on, doubles lie more than one apart.
const EXACT_INTEGERS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// `d.ddde+x`, with this many significant digits or else as few as identify the number.
pub fn exponential(number: f64, precision: Option<u8>) -> String {
    let (digits, exponent) = decimal(number.abs(), precision);
    format!("{}e{exponent:+}", spell(number, &digits, 1))
}

pub fn with_precision(number: f64, precision: u8) -> String {
    let (mut digits, exponent) = decimal(number.abs(), Some(precision));
    if !(-6..i32::from(precision)).contains(&exponent) {
        return exponential(number, Some(precision));
    }
    digits.splice(..0, (exponent..0).map(|_| 0));
    spell(number, &digits, exponent.max(0) as usize + 1)
}

/// The fraction has digits for as long as they tell the number from its neighbours.
pub fn in_radix(number: f64, radix: u8) -> String {
    let (size, base) = (number.abs(), f64::from(radix));
    let mut digits = whole_digits(size.trunc(), radix);
    let mut point = digits.len();
    let (mut rest, mut tolerance) = (size.fract(), ((size.next_up() - size) / 2.0).max(0_f64.next_up()));
    while rest >= tolerance {
        (rest, tolerance) = (rest * base, tolerance * base);
        digits.push(rest as u8);
        rest = rest.fract();
        if rest > 0.5 && 1.0 - rest < tolerance {
            point += usize::from(round_up(&mut digits, radix));
            break;
        }
    }
    while digits.len() > point && digits.pop_if(|digit| *digit == 0).is_some() {}
    spell(number, &digits, point)
}

/// Exact at any size: a double is a small integer, doubled some number of times.
fn whole_digits(mut whole: f64, radix: u8) -> Vec<u8> {
    let mut doublings = 0;
    while whole >= EXACT_INTEGERS {
        (whole, doublings) = (whole / 2.0, doublings + 1);
    }
    let rests = successors(Some(whole as u64), |rest| Some(rest / u64::from(radix)).filter(|&rest| rest > 0));
    let mut digits: Vec<u8> = rests.map(|rest| (rest % u64::from(radix)) as u8).collect();
    for _ in 0..doublings {
        let mut carry = 0;
        for digit in &mut digits {
            let doubled = 2 * *digit + carry;
            (*digit, carry) = (doubled % radix, doubled / radix);
        }
        digits.extend((carry > 0).then_some(carry));
    }
    digits.reverse();
    digits
}

/// The significant digits of `size`, and the power of ten of the first.
fn decimal(size: f64, precision: Option<u8>) -> (Vec<u8>, i32) {
    // Rust rounds a tie to even where the standard rounds it up, so this asks for every digit.
    let text = if precision.is_some() { format!("{size:.EXACT_DIGITS$e}") } else { format!("{size:e}") };
    let (mantissa, exponent) = text.split_once('e').expect("the format has an exponent");
    let mut exponent = exponent.parse().expect("an exponent is an integer");
    let mut digits: Vec<u8> = mantissa.bytes().filter(u8::is_ascii_digit).map(|digit| digit - b'0').collect();
    if let Some(precision) = precision.map(usize::from)
        && digits.split_off(precision)[0] >= 5
        && round_up(&mut digits, 10)
    {
        digits.pop();
        exponent += 1;
    }
    (digits, exponent)
}

/// Adds one to the last digit, and says whether that took a new first digit.
fn round_up(digits: &mut Vec<u8>, radix: u8) -> bool {
    for digit in digits.iter_mut().rev() {
        *digit = (*digit + 1) % radix;
        if *digit != 0 {
            return false;
        }
    }
    digits.insert(0, 1);
    true
}

/// The sign of `number` and then the digits, of which the first `point` are before the point.
fn spell(number: f64, digits: &[u8], point: usize) -> String {
    let mut text: String = digits.iter().filter_map(|&digit| char::from_digit(digit.into(), 36)).collect();
    if point < text.len() {
        text.insert(point, '.');
    }
    if number < 0.0 { format!("-{text}") } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_integers_are_exact_in_every_radix() {
        for radix in 2..=36 {
            for number in [0.0, EXACT_INTEGERS + 2.0, 1e21, 1e38] {
                assert_eq!(u128::from_str_radix(&in_radix(number, radix), radix.into()), Ok(number as u128));
            }
        }
    }
}
