//! The number operations of bytecode, and what they record.

use patas_bytecode::{Arithmetic, Comparison};
use patas_layout::Value;
use patas_layout::number::truncate_to_int32;
use patas_mir::eval::checked_int;
use patas_mir::{Checks, IntOp, Reason};

use crate::Site;

bitflags::bitflags! {
    /// What a number operation has met besides int32 operands with an int32 result, which leave no mark.
    /// If an operand was not a number, the site has a miss to show for it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[repr(transparent)]
    pub struct NumbersSeen: u8 {
        const LEFT_DOUBLE = 1 << 0;
        const RIGHT_DOUBLE = 1 << 1;
        /// The exact result of two int32s was too large, or not whole.
        const OVERFLOW = 1 << 2;
        const NEGATIVE_ZERO = 1 << 3;
    }
}

impl Site {
    #[inline]
    fn saw(&self, seen: NumbersSeen) {
        self.numbers.set(self.numbers.get() | seen);
    }

    /// Both operands as doubles, if both are numbers.
    #[inline]
    fn doubles(&self, left: Value, right: Value) -> Option<(f64, f64)> {
        let doubles = (left.as_number()?, right.as_number()?);
        self.saw(NumbersSeen::from_bits_retain(
            u8::from(left.is_double()) | u8::from(right.is_double()) << 1,
        ));
        Some(doubles)
    }
}

/// Does an `Arithmetic` instruction's work and records it, if both operands are numbers. It is inlined so
/// that a caller who knows `op` pays only for that.
#[inline(always)]
pub fn arithmetic(op: Arithmetic, left: Value, right: Value, site: &Site) -> Option<Value> {
    let int_op = IntOp::from(op);
    if let (Some(left), Some(right)) = (left.as_int32(), right.as_int32()) {
        match checked_int(int_op, int_op.all_checks(), left, right) {
            Ok(result) => return Some(Value::int32(result)),
            Err(Reason::NegativeZero) => site.saw(NumbersSeen::NEGATIVE_ZERO),
            Err(_) => site.saw(NumbersSeen::OVERFLOW),
        }
    }
    let (left, right) = site.doubles(left, right)?;
    let bits =
        || checked_int(int_op, Checks::empty(), truncate_to_int32(left), truncate_to_int32(right)).ok();
    Some(match op {
        Arithmetic::Add => Value::double(left + right),
        Arithmetic::Sub => Value::double(left - right),
        Arithmetic::Mul => Value::double(left * right),
        Arithmetic::Div => Value::double(left / right),
        Arithmetic::Rem => Value::double(patas_layout::number::remainder(left, right)),
        Arithmetic::ShiftRightUnsigned => match bits()? {
            result @ 0.. => Value::int32(result),
            result => {
                site.saw(NumbersSeen::OVERFLOW);
                Value::double(f64::from(result as u32))
            }
        },
        _ => Value::int32(bits()?),
    })
}

/// Does a comparison's work and records it, if both operands are numbers.
#[inline(always)]
pub fn compare(op: Comparison, left: Value, right: Value, site: &Site) -> Option<bool> {
    match (left.as_int32(), right.as_int32()) {
        (Some(left), Some(right)) => Some(op.holds(left, right)),
        _ => site.doubles(left, right).map(|(left, right)| op.holds(left, right)),
    }
}
