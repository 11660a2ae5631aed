//! Division, rounding and truncation for machines that have no instructions for them, out of arithmetic on
//! doubles.
//!
//! Doubles from 2⁵² up have no fraction. So adding 2⁵² to a smaller one rounds it to the nearest whole number,
//! and leaves that number in the low bits of the sum.

use patas_lir::Width::{F64, I32, I64};
use patas_lir::{
    Class, Condition, Conversion, Emit, FloatOp, FloatUnary, Half, IntOp, Label, Operand, Register, Test,
};

use super::Assembler;

const TWO_TO_THE_31: f64 = (1u64 << 31) as f64;
const TWO_TO_THE_52: f64 = (1u64 << 52) as f64;

fn is_less(left: Register, right: impl Into<Operand>) -> Test {
    Test::compare(F64, left, Condition::Less, right)
}

impl Assembler<'_> {
    /// Neither the one that other expansions use, nor the one that constants are loaded into.
    fn second_float_scratch(&self) -> Register {
        let scratch = || self.conventions.scratch.of_class(Class::Float);
        let index = scratch().count().checked_sub(2).filter(|&index| index > 0);
        index
            .and_then(|index| scratch().nth(index))
            .expect("this expansion needs three float scratch registers")
    }

    /// The quotient of two int32s is never so near a whole number that a double would round to it.
    pub(super) fn expand_int_division(&mut self, op: IntOp, to: Register, left: Register, right: Operand) {
        let (quotient, divisor, int) = (self.float_scratch(), self.second_float_scratch(), self.scratch());
        self.convert(Conversion::Int32ToFloat, quotient, left);
        self.mov(I32, int, right);
        self.convert(Conversion::Int32ToFloat, divisor, int);
        self.float(FloatOp::Div, quotient, quotient, divisor);
        if op == IntOp::Div {
            return self.convert(Conversion::FloatToInt32, to, quotient);
        }
        self.convert(Conversion::FloatToInt32, int, quotient);
        self.int(IntOp::Mul, I32, int, int, right);
        self.int(IntOp::Sub, I32, to, left, int);
    }

    /// `Floor` or `Ceil`.
    pub(super) fn expand_rounding(&mut self, op: FloatUnary, to: Register, from: Register) {
        let whole = self.second_float_scratch();
        let [already_whole, signed, stepped, done] = [(); 4].map(|()| self.new_label());
        self.float_unary(FloatUnary::Abs, whole, from);
        self.branch(!is_less(whole, TWO_TO_THE_52), already_whole);
        self.float(FloatOp::Add, whole, whole, TWO_TO_THE_52);
        self.float(FloatOp::Sub, whole, whole, TWO_TO_THE_52);
        self.branch(!is_less(from, 0.0), signed);
        self.float_unary(FloatUnary::Negate, whole, whole);
        self.bind(signed);

        let (overshot, step) =
            if op == FloatUnary::Floor { (is_less(from, whole), -1.0) } else { (is_less(whole, from), 1.0) };
        self.branch(!overshot, stepped);
        self.float(FloatOp::Add, whole, whole, step);
        self.bind(stepped);

        let zero = self.new_label();
        self.branch(Test::equal(F64, whole, 0.0), zero);
        self.mov(F64, to, whole);
        self.bind(done);
        self.out_of_line(zero, |asm| {
            // A result of zero has the operand's sign.
            asm.float(FloatOp::Mul, to, from, 0.0);
            asm.jump(done);
            asm.bind(already_whole);
            asm.mov(F64, to, from);
            asm.jump(done);
        });
    }

    pub(super) fn expand_try_truncate(&mut self, to: Register, from: Register, gave_up: Label) {
        let (whole, wide) = (self.second_float_scratch(), self.new_label());
        self.float_unary(FloatUnary::Abs, whole, from);
        self.branch(!is_less(whole, TWO_TO_THE_31), wide);
        self.convert(Conversion::FloatToInt32, to, from);
        let done = self.here();
        self.out_of_line(wide, |asm| {
            asm.branch(!is_less(whole, TWO_TO_THE_52), gave_up);
            asm.float(FloatOp::Add, whole, whole, TWO_TO_THE_52);
            asm.float_half(Half::Low, to, whole);
            asm.float(FloatOp::Sub, whole, whole, TWO_TO_THE_52);

            // The magnitude was rounded to the nearest, and so may be one too large.
            let negative = asm.new_label();
            asm.branch(is_less(from, 0.0), negative);
            asm.branch(!is_less(from, whole), done);
            asm.int(IntOp::Sub, I32, to, to, 1);
            asm.jump(done);
            asm.bind(negative);
            asm.int(IntOp::Mul, I32, to, to, -1);
            asm.float_unary(FloatUnary::Negate, whole, whole);
            asm.branch(!is_less(whole, from), done);
            asm.int(IntOp::Add, I32, to, to, 1);
            asm.jump(done);
        });
    }

    /// For a 64-bit target, which moves a double's bits all at once.
    pub(super) fn expand_float_half(&mut self, half: Half, to: Register, from: Register) {
        self.convert(Conversion::FloatToBits, to, from);
        match half {
            Half::Low => self.mov(I32, to, to),
            Half::High => self.int(IntOp::ShiftRightUnsigned, I64, to, to, u32::BITS),
        }
    }
}
