//! Arithmetic whose rare cases are handled out of line.

use patas_lir::Width::{F64, I32, I64};
use patas_lir::{
    Address, Class, Condition, Conversion, Emit, FloatOp, FloatUnary, Half, IntOp, Label, Operand, Register,
    Test,
};

use super::Assembler;

const TWO_TO_THE_32: f64 = (1u64 << 32) as f64;

impl Assembler<'_> {
    pub(super) fn expand_increment(&mut self, address: Address) {
        let count = self.scratch();
        self.mov(I32, count, address);
        self.int(IntOp::Add, I32, count, count, 1);
        self.store(I32, address, count);
    }

    pub(super) fn expand_rotate_left(&mut self, to: Register, from: Register, count: u32) {
        let wrapped = self.scratch();
        self.int(IntOp::ShiftRightUnsigned, I32, wrapped, from, i32::BITS - count);
        self.int(IntOp::ShiftLeft, I32, to, from, count);
        self.int(IntOp::Or, I32, to, to, wrapped);
    }

    pub(super) fn expand_shifted(
        &mut self,
        op: IntOp,
        shift: IntOp,
        count: u32,
        to: Register,
        [left, right]: [Register; 2],
    ) {
        let shifted = self.scratch();
        self.int(shift, I32, shifted, right, count);
        self.int(op, I32, to, left, shifted);
    }

    pub(super) fn expand_subtract(&mut self, to: Register, left: Operand, right: u64, borrow: Label) {
        self.mov(I64, to, left);
        self.branch(Test::compare(I64, to, Condition::Below, right), borrow);
        self.int(IntOp::Sub, I64, to, to, right);
    }

    pub(super) fn expand_divide(&mut self, op: IntOp, to: Register, left: Register, right: Register) {
        let (zero_or_minus_one, scratch) = (self.new_label(), self.scratch());
        self.int(IntOp::Add, I32, scratch, right, 1);
        self.branch(Test::compare(I32, scratch, Condition::BelowOrEqual, 1), zero_or_minus_one);
        self.int(op, I32, to, left, right);
        let done = self.here();
        self.out_of_line(zero_or_minus_one, |asm| {
            // For these two divisors, the quotient is also the product.
            match op {
                IntOp::Div => asm.int(IntOp::Mul, I32, to, left, right),
                _ => asm.mov(I32, to, 0),
            }
            asm.jump(done);
        });
    }

    pub(super) fn expand_truncate(&mut self, to: Register, from: Register) {
        let (huge, not_finite, reduced) = (self.new_label(), self.new_label(), self.float_scratch());
        self.try_truncate(to, from, huge);
        let done = self.here();
        self.out_of_line(huge, |asm| {
            // A double this large is whole, and so each step of `x - floor(x / 2³²) * 2³²` is exact.
            asm.float(FloatOp::Mul, reduced, from, 1.0 / TWO_TO_THE_32);
            asm.float_unary(FloatUnary::Floor, reduced, reduced);
            asm.float(FloatOp::Mul, reduced, reduced, -TWO_TO_THE_32);
            asm.float(FloatOp::Add, reduced, reduced, from);
            asm.try_truncate(to, reduced, not_finite);
            asm.jump(done);
            asm.bind(not_finite);
            asm.mov(I32, to, 0);
            asm.jump(done);
        });
    }

    pub(super) fn expand_exact_int32(&mut self, to: Register, from: Register, inexact: Label) {
        let round_trip = self.float_scratch();
        self.convert(Conversion::FloatToInt32, to, from);
        self.convert(Conversion::Int32ToFloat, round_trip, to);
        self.branch(!Test::equal(F64, from, round_trip), inexact);
    }

    pub(super) fn expand_negative_zero(&mut self, result: Register, sign: Register, target: Label) {
        let zero = self.new_label();
        self.branch(Test::equal(I32, result, 0), zero);
        let done = self.here();
        self.out_of_line(zero, |asm| {
            let (width, bits) = match sign.class() {
                Class::Int => (I32, sign),
                Class::Float if asm.conventions.splits_words() => {
                    asm.float_half(Half::High, asm.scratch(), sign);
                    (I32, asm.scratch())
                }
                Class::Float => {
                    asm.convert(Conversion::FloatToBits, asm.scratch(), sign);
                    (I64, asm.scratch())
                }
            };
            asm.branch(Test::compare(width, bits, Condition::GreaterOrEqual, 0), done);
            asm.jump(target);
        });
    }

    /// Zeroes are commoner than negative numbers, and harder to predict, so the main line looks at the signs.
    pub(super) fn expand_negative_zero_product(&mut self, left: Register, right: Register, target: Label) {
        let (negative, signs) = (self.new_label(), self.scratch());
        self.int(IntOp::Or, I32, signs, left, right);
        self.branch(Test::compare(I32, signs, Condition::Less, 0), negative);
        let done = self.here();
        self.out_of_line(negative, |asm| {
            asm.branch(Test::equal(I32, left, 0), target);
            asm.branch(!Test::equal(I32, right, 0), done);
            asm.jump(target);
        });
    }
}
