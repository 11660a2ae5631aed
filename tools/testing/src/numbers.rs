//! The numbers that find faults, and what arithmetic on them should give.

use patas::layout::number::truncate_to_int32;
use patas::mir::IntOp;

pub const EDGE_INTS: [i32; 16] =
    [0, 1, -1, 31, 32, 255, 0xFFFF, 0x1_0000, 46_341, 1 << 30, -(1 << 30), MAX - 1, MAX, MIN + 1, MIN, -7];
const MIN: i32 = i32::MIN;
const MAX: i32 = i32::MAX;

pub const EDGE_DOUBLES: [f64; 16] = [
    0.0,
    -0.0,
    0.1,
    0.5,
    -1.5,
    1.0,
    MAX as f64 + 1.0,
    MIN as f64 - 1.0,
    4e9,
    // Past this, not every whole number is a double.
    (1u64 << 53) as f64,
    1e300,
    f64::MAX,
    f64::MIN_POSITIVE,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

pub fn is_bitwise(op: IntOp) -> bool {
    !matches!(op, IntOp::Add | IntOp::Sub | IntOp::Mul | IntOp::Div | IntOp::Rem)
}

/// What an interpreter whose numbers are all doubles gives for the operation that `op` speculates on.
pub fn in_doubles(op: IntOp, left: f64, right: f64) -> f64 {
    let (a, b) = (truncate_to_int32(left), truncate_to_int32(right));
    match op {
        IntOp::Add => left + right,
        IntOp::Sub => left - right,
        IntOp::Mul => left * right,
        IntOp::Div => left / right,
        IntOp::Rem => left % right,
        IntOp::And => (a & b).into(),
        IntOp::Or => (a | b).into(),
        IntOp::Xor => (a ^ b).into(),
        IntOp::ShiftLeft => (a << (b & 31)).into(),
        IntOp::ShiftRight => (a >> (b & 31)).into(),
        IntOp::ShiftRightUnsigned => (a as u32 >> (b & 31)).into(),
    }
}
