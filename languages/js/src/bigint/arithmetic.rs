//! Operations on BigInts. Those on small ones take no memory outside the heap.

use std::cmp::Ordering;

use num_traits::{FromPrimitive, ToPrimitive};
use patas_bytecode::Arithmetic;
use patas_vm::{Result, Vm};

use super::{BigInt, too_large};
use crate::error::{range_error, type_error};

/// The operation on two values whose magnitudes are below 2¹²⁷, if its result is sure to fit.
fn apply_small(op: Arithmetic, left: i128, right: i128) -> Option<i128> {
    let count = u32::try_from(right).ok().filter(|&count| count < i128::BITS);
    Some(match op {
        Arithmetic::Add => left.checked_add(right)?,
        Arithmetic::Sub => left.checked_sub(right)?,
        Arithmetic::Mul => left.checked_mul(right)?,
        Arithmetic::Div => left.checked_div(right)?,
        Arithmetic::Rem => left.checked_rem(right)?,
        Arithmetic::And => left & right,
        Arithmetic::Or => left | right,
        Arithmetic::Xor => left ^ right,
        Arithmetic::ShiftLeft => {
            left << count.filter(|&count| count < left.unsigned_abs().leading_zeros())?
        }
        Arithmetic::ShiftRight => left >> count?,
        Arithmetic::ShiftRightUnsigned => return None,
    })
}

impl BigInt {
    /// Its value, if its magnitude is below 2¹²⁷.
    #[inline]
    fn small(self) -> Option<i128> {
        let mut digits = Some(self.digits()).filter(|digits| digits.len() <= 2)?;
        let [low, high] = [(); 2].map(|()| u128::from(digits.next().unwrap_or(0)));
        let magnitude = i128::try_from(high << u64::BITS | low).ok()?;
        Some(if self.is_negative() { -magnitude } else { magnitude })
    }

    /// How many bits its magnitude has.
    pub fn bits(self) -> u64 {
        let length = self.digits().len() as u64 * u64::from(u64::BITS);
        self.digits().next_back().map_or(0, |top| length - u64::from(top.leading_zeros()))
    }

    /// `self op right`.
    pub fn apply(self, vm: &mut Vm, op: Arithmetic, right: Self) -> Result<Self> {
        if let Some(result) =
            self.small().zip(right.small()).and_then(|(left, right)| apply_small(op, left, right))
        {
            return Ok(Self::from_i128(vm, result));
        }
        let result = match op {
            Arithmetic::ShiftRightUnsigned => return Err(type_error(vm, "BigInts have no unsigned shift")),
            Arithmetic::Div | Arithmetic::Rem if right.bits() == 0 => {
                return Err(range_error(vm, "division by zero"));
            }
            Arithmetic::Mul if self.bits() + right.bits() > Self::MAX_BITS + 1 => return Err(too_large(vm)),
            Arithmetic::ShiftLeft | Arithmetic::ShiftRight => {
                let count =
                    right.small().and_then(|count| count.unsigned_abs().try_into().ok()).unwrap_or(u64::MAX);
                match (op == Arithmetic::ShiftLeft) != right.is_negative() {
                    _ if self.bits() == 0 => return Ok(self),
                    true if count > Self::MAX_BITS - self.bits() => return Err(too_large(vm)),
                    true => self.to_big() << count,
                    false => self.to_big() >> count.min(self.bits()),
                }
            }
            Arithmetic::Add => self.to_big() + right.to_big(),
            Arithmetic::Sub => self.to_big() - right.to_big(),
            Arithmetic::Mul if let Some(factor) = right.small() => self.to_big() * factor,
            Arithmetic::Mul => self.to_big() * right.to_big(),
            Arithmetic::Div => self.to_big() / right.to_big(),
            Arithmetic::Rem => self.to_big() % right.to_big(),
            Arithmetic::And => self.to_big() & right.to_big(),
            Arithmetic::Or => self.to_big() | right.to_big(),
            Arithmetic::Xor => self.to_big() ^ right.to_big(),
        };
        Self::from_big(vm, &result)
    }

    /// `self ** exponent`.
    pub fn power(self, vm: &mut Vm, exponent: Self) -> Result<Self> {
        if exponent.is_negative() {
            return Err(range_error(vm, "the exponent of a BigInt must not be negative"));
        }
        let exponent = match exponent.small().and_then(|it| u32::try_from(it).ok()) {
            // The powers of 0, 1 and -1 repeat.
            None if self.bits() <= 1 => 2 + (exponent.wrap_to_u64() & 1) as u32,
            Some(exponent) if self.bits().saturating_sub(1) * u64::from(exponent) < Self::MAX_BITS => {
                exponent
            }
            _ => return Err(too_large(vm)),
        };
        Self::from_big(vm, &self.to_big().pow(exponent))
    }

    /// The order of the two values.
    pub fn compare(self, other: Self) -> Ordering {
        let by_magnitude =
            self.bits().cmp(&other.bits()).then_with(|| self.digits().rev().cmp(other.digits().rev()));
        let by_sign = other.is_negative().cmp(&self.is_negative());
        by_sign.then(if self.is_negative() { by_magnitude.reverse() } else { by_magnitude })
    }

    /// The exact order of it and a number. `None` for NaN.
    pub fn compare_to_number(self, number: f64) -> Option<Ordering> {
        // Rounding keeps any order but a tie, and a number that ties is whole or infinite.
        Some(self.to_number().partial_cmp(&number)?.then_with(|| {
            match num_bigint::BigInt::from_f64(number) {
                Some(whole) => self.to_big().cmp(&whole),
                None => 0.0.partial_cmp(&number).expect("it is an infinity"),
            }
        }))
    }

    /// The nearest number.
    pub fn to_number(self) -> f64 {
        self.small().map_or_else(|| self.to_big().to_f64().expect("too large is infinite"), |int| int as f64)
    }

    /// NumberToBigInt.
    pub fn from_number(vm: &mut Vm, number: f64) -> Result<Self> {
        if number == f64::from(number as i32) {
            return Ok(Self::from_i128(vm, (number as i32).into()));
        }
        match num_bigint::BigInt::from_f64(number).filter(|_| number.fract() == 0.0) {
            Some(big) => Self::from_big(vm, &big),
            None => Err(range_error(vm, "only a whole number can become a BigInt")),
        }
    }

    /// Its value modulo 2 to the power of `bits`, which is in two's complement if it `is_signed`.
    pub fn wrap(self, vm: &mut Vm, bits: u64, is_signed: bool) -> Result<Self> {
        if bits == 0 {
            return Ok(Self::ZERO);
        }
        if self.bits() < bits && (is_signed || !self.is_negative()) {
            return Ok(self);
        }
        if let Some(spare) = u64::from(u64::BITS).checked_sub(bits) {
            let top = self.wrap_to_u64() << spare;
            return Ok(Self::from_i128(
                vm,
                if is_signed { (top as i64 >> spare).into() } else { (top >> spare).into() },
            ));
        }
        if bits > Self::MAX_BITS {
            return Err(too_large(vm));
        }
        let modulus = num_bigint::BigInt::from(1) << bits;
        let low: num_bigint::BigInt = self.to_big() & (&modulus - 1);
        Self::from_big(vm, &if is_signed && low.bit(bits - 1) { low - modulus } else { low })
    }
}
