//! The number operations of bytecode, and what they record.

use patas_bytecode::{Arithmetic, Comparison};
use patas_layout::number::{remainder, truncate_to_int32};
use patas_layout::{Integers, Value};
use patas_mir::eval::{checked_int, strict_int};
use patas_mir::{Checks, IntOp, Reason};

use crate::Site;

bitflags::bitflags! {
    /// What a number operation has met besides int32 operands with an int32 result, which leave no mark.
    /// If an operand was not a number, the site has a miss to show for it.
    ///
    /// Arithmetic on integers of their own type marks more, since one path on doubles cannot cover it all.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[repr(transparent)]
    pub struct NumbersSeen: u8 {
        /// Two numbers, of which the left was a double.
        const LEFT_DOUBLE = 1 << 0;
        /// Two numbers, of which the right was a double.
        const RIGHT_DOUBLE = 1 << 1;
        /// The exact result of two int32s was not an int32.
        const OVERFLOW = 1 << 2;
        /// Two int32s gave -0, which only a double can hold.
        const NEGATIVE_ZERO = 1 << 3;
        /// Two int32s, where they are a type of their own.
        const INTEGERS = 1 << 4;
        /// An int32 and a double, where they are different types.
        const MIXED = 1 << 5;
        /// To test for a double on either side.
        const DOUBLES = Self::LEFT_DOUBLE.bits() | Self::RIGHT_DOUBLE.bits();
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

/// Does an `Arithmetic` instruction's work and records it, unless that work is the site's. It is inlined so
/// that a caller who knows `integers` and `op` pays only for those.
#[inline(always)]
pub fn arithmetic(
    integers: Integers,
    op: Arithmetic,
    left: Value,
    right: Value,
    site: &Site,
) -> Option<Value> {
    match integers {
        Integers::FormOfDouble => as_doubles(op, left, right, site),
        Integers::OwnType => as_own_types(op, left, right, site),
    }
}

#[inline(always)]
fn as_doubles(op: Arithmetic, left: Value, right: Value, site: &Site) -> Option<Value> {
    // ANCHOR: record
    let int_op = IntOp::from(op);
    if let (Some(left), Some(right)) = (left.as_int32(), right.as_int32()) {
        match checked_int(int_op, int_op.all_checks(), left, right) {
            Ok(result) => return Some(Value::int32(result)),
            Err(Reason::NegativeZero) => site.saw(NumbersSeen::NEGATIVE_ZERO),
            Err(_) => site.saw(NumbersSeen::OVERFLOW),
        }
    }
    // ANCHOR_END: record
    let (left, right) = site.doubles(left, right)?;
    if let Some(result) = on_doubles(op, left, right) {
        return Some(result);
    }
    let bits =
        checked_int(int_op, Checks::empty(), truncate_to_int32(left), truncate_to_int32(right)).ok()?;
    if op == Arithmetic::ShiftRightUnsigned && bits < 0 {
        site.saw(NumbersSeen::OVERFLOW);
        return Some(Value::double(f64::from(bits as u32)));
    }
    Some(Value::int32(bits))
}

#[inline(always)]
fn as_own_types(op: Arithmetic, left: Value, right: Value, site: &Site) -> Option<Value> {
    if let (Some(left), Some(right)) = (left.as_int32(), right.as_int32()) {
        site.saw(NumbersSeen::INTEGERS);
        let result = match op.is_bitwise() {
            true => checked_int(op.into(), Checks::empty(), left, right),
            false => strict_int(op.into(), left, right),
        };
        return result.inspect_err(|_| site.saw(NumbersSeen::OVERFLOW)).ok().map(Value::int32);
    }
    if op.is_bitwise() {
        return None;
    }
    let doubles = site.doubles(left, right)?;
    if left.is_int32() || right.is_int32() {
        site.saw(NumbersSeen::MIXED);
    }
    on_doubles(op, doubles.0, doubles.1)
}

/// `None` for a bit operation.
#[inline(always)]
fn on_doubles(op: Arithmetic, left: f64, right: f64) -> Option<Value> {
    Some(Value::double(match op {
        Arithmetic::Add => left + right,
        Arithmetic::Sub => left - right,
        Arithmetic::Mul => left * right,
        Arithmetic::Div => left / right,
        Arithmetic::Rem => remainder(left, right),
        _ => return None,
    }))
}

/// Does a comparison's work and records it, if both operands are numbers.
#[inline(always)]
pub fn compare(op: Comparison, left: Value, right: Value, site: &Site) -> Option<bool> {
    match (left.as_int32(), right.as_int32()) {
        (Some(left), Some(right)) => Some(op.holds(left, right)),
        _ => site.doubles(left, right).map(|(left, right)| op.holds(left, right)),
    }
}
