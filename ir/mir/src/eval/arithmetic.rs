//! The meaning of the numeric ops.

use crate::{Checks, Condition, FloatOp, FloatUnary, IntOp, Reason};

/// An `Int` op. With all its checks, it either gives what doubles would or says why it cannot.
#[inline(always)]
pub fn checked_int(op: IntOp, checks: Checks, left: i32, right: i32) -> Result<i32, Reason> {
    let fails = |check: Checks, when: bool| when && checks.contains(check);
    let (wide_left, wide_right) = (i64::from(left), i64::from(right));
    let exact = match op {
        IntOp::Add => wide_left + wide_right,
        IntOp::Sub => wide_left - wide_right,
        IntOp::Mul => wide_left * wide_right,
        IntOp::Div | IntOp::Rem if right == 0 => {
            return if checks.contains(Checks::INEXACT) { Err(Reason::Inexact) } else { Ok(0) };
        }
        IntOp::Div if fails(Checks::INEXACT, wide_left % wide_right != 0) => return Err(Reason::Inexact),
        IntOp::Div => wide_left / wide_right,
        IntOp::Rem => i64::from(left.wrapping_rem(right)),
        IntOp::And => return Ok(left & right),
        IntOp::Or => return Ok(left | right),
        IntOp::Xor => return Ok(left ^ right),
        IntOp::ShiftLeft => return Ok(left.wrapping_shl(right as u32)),
        IntOp::ShiftRight => return Ok(left.wrapping_shr(right as u32)),
        IntOp::ShiftRightUnsigned => i64::from((left as u32).wrapping_shr(right as u32)),
    };
    let negative_zero = match op {
        IntOp::Mul => exact == 0 && (left | right) < 0,
        IntOp::Div => left == 0 && right < 0,
        IntOp::Rem => exact == 0 && left < 0,
        _ => false,
    };
    if fails(Checks::OVERFLOW, exact != i64::from(exact as i32)) {
        Err(Reason::Overflow)
    } else if fails(Checks::NEGATIVE_ZERO, negative_zero) {
        Err(Reason::NegativeZero)
    } else {
        Ok(exact as i32)
    }
}

/// A `StrictInt` op.
#[inline(always)]
pub fn strict_int(op: IntOp, left: i32, right: i32) -> Result<i32, Reason> {
    if op.divides() && right == 0 {
        return Err(Reason::Inexact);
    }
    checked_int(op, op.strict_checks(), left, right)
}

pub(super) fn float(op: FloatOp, left: f64, right: f64) -> f64 {
    match op {
        FloatOp::Add => left + right,
        FloatOp::Sub => left - right,
        FloatOp::Mul => left * right,
        FloatOp::Div => left / right,
    }
}

pub(super) fn float_unary(op: FloatUnary, value: f64) -> f64 {
    match op {
        FloatUnary::Negate => -value,
        FloatUnary::Abs => value.abs(),
        FloatUnary::Sqrt => value.sqrt(),
        FloatUnary::Floor => value.floor(),
        FloatUnary::Ceil => value.ceil(),
    }
}

/// What [`Op::CompareInt`](crate::Op::CompareInt) gives.
pub fn compare_int(condition: Condition, left: i32, right: i32) -> bool {
    match condition {
        Condition::Below => (left as u32) < right as u32,
        _ => compare(condition, left, right),
    }
}

pub(super) fn compare<T: PartialOrd>(condition: Condition, left: T, right: T) -> bool {
    match condition {
        Condition::Equal => left == right,
        Condition::NotEqual => left != right,
        Condition::Less | Condition::Below => left < right,
        Condition::LessOrEqual => left <= right,
        Condition::Greater => left > right,
        Condition::GreaterOrEqual => left >= right,
    }
}
