//! `Math.sumPrecise`, which rounds only once.

use num_bigint::{BigInt, Sign};
use num_traits::{Float, ToPrimitive};
use patas_vm::{Arguments, Result, Value, Vm};

use crate::function::not_a;
use crate::iterator::Iter;
use crate::value::describe;

/// The least exponent that [`Float::integer_decode`] gives, negated.
const BIAS: usize = 1075;
/// Each part of the sum is for this many exponents. That leaves it room for 2⁵⁸ numbers.
const PART_BITS: usize = 16;

struct Sum {
    /// A whole number of the least unit, in parts that may each carry into the next.
    parts: [i128; 2048 / PART_BITS],
    /// The sum of the infinities and NaNs, or else of the zeros.
    special: f64,
}

impl Sum {
    fn add(&mut self, number: f64) {
        if !number.is_finite() || number == 0.0 {
            return self.special += number;
        }
        // Numbers that cancel give a positive zero.
        self.special += 0.0;
        let (mantissa, exponent, sign) = number.integer_decode();
        let place = (i32::from(exponent) + BIAS as i32) as usize;
        self.parts[place / PART_BITS] += i128::from(sign) * (i128::from(mantissa) << (place % PART_BITS));
    }

    fn round(&self) -> f64 {
        let total = self.parts.iter().rev().fold(BigInt::ZERO, |total, &part| (total << PART_BITS) + part);
        let Some(zeros) = total.trailing_zeros().filter(|_| self.special.is_finite()) else {
            return self.special;
        };
        // The lowest bit is far below a double's precision, where all it can do is break a tie.
        let dropped = total.bits().saturating_sub(u64::BITS.into());
        let top = (total.magnitude() >> dropped).to_u64().expect("the rest has been dropped")
            | u64::from(zeros < dropped);
        let magnitude = libm::ldexp(top as f64, dropped as i32 - BIAS as i32);
        if total.sign() == Sign::Minus { -magnitude } else { magnitude }
    }
}

pub fn sum_precise(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let mut sum = Sum { parts: [0; _], special: -0.0 };
    Iter::of(vm, arguments.get(0))?.for_each(vm, |vm, value| {
        value.as_number().map(|number| sum.add(number)).ok_or_else(|| not_a(vm, "number", &describe(value)))
    })?;
    Ok(Value::number(sum.round()))
}
