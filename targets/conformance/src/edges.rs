//! The ops, and the values at which they tend to go wrong.

use patas_mir::{Condition, FloatOp, FloatUnary, IntOp};

/// What a register or a word holds when nothing should read it.
pub const RUBBISH: u64 = 0x0BAD_0BAD_0BAD_0BAD;

pub const INTS: [i32; 17] =
    [0, 1, -1, 2, -2, 3, 5, -7, 8, 31, 32, 641, 65536, -65536, i32::MAX, i32::MIN, i32::MIN + 1];
pub const INT_OPS: [IntOp; 11] = {
    use IntOp::*;
    [Add, Sub, Mul, Div, Rem, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned]
};
pub const FLOAT_OPS: [FloatOp; 4] = [FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Div];
pub const FLOAT_UNARIES: [FloatUnary; 5] = {
    use FloatUnary::*;
    [Negate, Abs, Sqrt, Floor, Ceil]
};
/// The last is only for integers.
pub const CONDITIONS: [Condition; 7] = {
    use Condition::*;
    [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, Below]
};
#[rustfmt::skip]
pub const DOUBLES: [f64; 20] = [
    0.0, -0.0, 1.0, -0.5, 2.5, -4.0, 5e-324, 8.98846567431158e307, 2147483647.0, 2147483648.0, -2147483648.0, -2147483649.5,
    4294967297.0, -9223372036854775808.0, 9223372036854777856.0, -1.2345678912345e22, 1e300, f64::INFINITY, f64::NEG_INFINITY, f64::NAN,
];

/// Where one machine or another stops being able to encode a constant.
#[rustfmt::skip]
pub const IMMEDIATES: [i32; 25] = [
    7, 10, 33, 63, 64, 127, 128, -128, -129, 255, 256, -256, 2047, 2048, -2048, -2049, 4095, 4096, -4095,
    0xFFFF, 0x00FF_F000, 0x00FF_00FF, 0x5555_5555, 0x7FFF_F800, -0x0FFF_FFF1,
];
#[rustfmt::skip]
pub const WORDS: [u64; 12] = [
    0x8000_0000, 0xFFFF_FFFF, 1 << 32, 0x1_0000_0001, 0x0000_7FFF_FFFF_FFF8, 0x1234_5678_9ABC_DEF0,
    0x00FF_00FF_00FF_00FF, i64::MAX as u64, 1 << 63, 0xFFF9_0000_0000_0000, 0xFFFF_0000_0000_0000, 0xFFFF_FFFF_7FFF_FFFF,
];
/// Where one machine or another stops being able to encode an offset, and each is tried negated too.
#[rustfmt::skip]
pub const OFFSETS: [i32; 23] = [
    0, 1, 4, 8, 127, 128, 248, 255, 256, 504, 512, 1020, 1024, 2044, 2048, 4092, 4095, 4096, 16_380, 32_760, 32_768,
    0x1_0008, 0x123_4568,
];
