//! Arithmetic, and the checks that stop an int32 from wrapping or from differing from a double.

use patas_lir::Width::{I32, I64};
use patas_lir::{Condition, Conversion, Emit, FloatOp, IntOp, Operand, Register, Test};
use patas_mir::{Checks, Node, Op, Reason};

use super::Lowering;

const SIGN_BIT: u32 = i32::BITS - 1;

fn is_zero(value: Register) -> Test {
    Test::equal(I32, value, 0)
}

fn is_negative(value: Register) -> Test {
    Test::compare(I32, value, Condition::Less, 0)
}

impl Lowering<'_> {
    /// A node's two operands. If they commute, the first is the one that is better overwritten.
    pub(super) fn ordered(&self, node: Node, commutes: bool) -> [Node; 2] {
        let [left, right] = [0, 1].map(|index| self.uses.source(self.graph.operands(node)[index]));
        let worth_keeping = |value: Node| {
            let is_parameter = matches!(self.graph.op(value), Op::Parameter(_));
            let is_needed_again = self.uses.reads(value) > 1 || !self.uses.is_in_loop_of(value, self.block);
            (self.constant(value).is_some(), self.can_fold(value), is_needed_again, !is_parameter)
        };
        if commutes && worth_keeping(left) > worth_keeping(right) { [right, left] } else { [left, right] }
    }

    pub(super) fn float_op(&mut self, node: Node, op: FloatOp) {
        let [left, right] = self.ordered(node, matches!(op, FloatOp::Add | FloatOp::Mul));
        let (left, right, to) = (self.register(left), self.operand(right), self.result(node));
        match (op, right) {
            (FloatOp::Div, Operand::Immediate(bits)) if let Some(factor) = exact_reciprocal(bits as u64) => {
                self.float(FloatOp::Mul, to, left, factor);
            }
            _ => self.float(op, to, left, right),
        }
    }

    pub(super) fn float_to_int32(&mut self, node: Node, checks: Checks) {
        let (from, to) = (self.register(self.graph.operands(node)[0]), self.result(node));
        self.checking(node, Reason::Inexact, |lir, exit| lir.exact_int32(to, from, exit));
        if checks.contains(Checks::NEGATIVE_ZERO) {
            self.check_sign_of_zero(node, to, from);
        }
    }

    pub(super) fn strict_int_op(&mut self, node: Node, op: IntOp) {
        let divisor = self.graph.operands(node)[1];
        if op.divides() && self.constant(divisor).is_none_or(|bits| bits == 0) {
            let divisor = self.register(divisor);
            self.exit_if(node, Reason::Inexact, is_zero(divisor));
        }
        self.int_op(node, op, op.strict_checks());
    }

    pub(super) fn int_op(&mut self, node: Node, op: IntOp, checks: Checks) {
        if let Some(folded) = self.shifted_operand(node, op, checks) {
            return self.shifted_op(node, op, folded);
        }
        let [left, right] = self.ordered(node, op.commutes());
        let (left, to, constant) =
            (self.register(left), self.result(node), self.constant(right).map(|bits| bits as i32));
        if op.divides() {
            return match constant {
                Some(divisor) if divisor.unsigned_abs() > 1 => {
                    self.divide_by_constant(node, op, checks, left, divisor)
                }
                _ => self.divide_by_any(node, op, checks, left, right),
            };
        }

        let checks_sign = op == IntOp::Mul && checks.contains(Checks::NEGATIVE_ZERO);
        let right = if checks_sign { self.value(right) } else { self.operand(right) };
        if checks_sign {
            self.check_sign_of_product(node, left, right);
        }
        if checks.contains(Checks::OVERFLOW) && matches!(op, IntOp::Add | IntOp::Sub | IntOp::Mul) {
            return self.checking(node, Reason::Overflow, |lir, exit| lir.checked(op, to, left, right, exit));
        }
        self.int(op, I32, to, left, right);
        let may_keep_sign = op == IntOp::ShiftRightUnsigned && constant.is_none_or(|count| count % 32 == 0);
        if may_keep_sign && checks.contains(Checks::OVERFLOW) {
            self.exit_if(node, Reason::Overflow, is_negative(to));
        }
    }

    pub(super) fn rotation(&mut self, node: Node) {
        let [value, count] = self.ordered(node, false);
        let (from, to) = (self.register(value), self.result(node));
        match self.constant(count).map(|count| count as u32 % i32::BITS) {
            Some(0) => self.mov(I32, to, from),
            Some(count) => self.rotate_left(count, to, from),
            None => {
                let (count, zero) = (self.register(count), self.copy(I32, 0));
                let rest = self.compute(IntOp::Sub, I32, zero, count);
                let wrapped = self.compute(IntOp::ShiftRightUnsigned, I32, from, rest);
                let shifted = self.compute(IntOp::ShiftLeft, I32, from, count);
                self.int(IntOp::Or, I32, to, shifted, wrapped);
            }
        }
    }

    /// It comes before the multiplication, which can then overwrite a factor.
    fn check_sign_of_product(&mut self, node: Node, left: Register, right: Operand) {
        match right {
            Operand::Register(right) if right == left => {}
            Operand::Register(right) => {
                self.checking(node, Reason::NegativeZero, |lir, exit| {
                    lir.branch_negative_zero_product(left, right, exit)
                });
            }
            Operand::Immediate(0) => self.exit_if(node, Reason::NegativeZero, is_negative(left)),
            Operand::Immediate(bits) if (bits as i32) < 0 => {
                self.exit_if(node, Reason::NegativeZero, is_zero(left))
            }
            _ => {}
        }
    }

    fn check_sign_of_zero(&mut self, node: Node, result: Register, sign: Register) {
        self.checking(node, Reason::NegativeZero, |lir, exit| lir.branch_negative_zero(result, sign, exit));
    }

    fn divide_by_any(&mut self, node: Node, op: IntOp, checks: Checks, left: Register, right: Node) {
        let (right, to) = (self.register(right), self.result(node));
        if checks.contains(Checks::INEXACT) {
            self.exit_if(node, Reason::Inexact, is_zero(right));
        }
        self.divide(op, to, left, right);
        if op == IntOp::Rem {
            if checks.contains(Checks::NEGATIVE_ZERO) {
                let sign =
                    if checks.contains(Checks::INEXACT) { left } else { self.zero_if_zero(right, left) };
                self.check_sign_of_zero(node, to, sign);
            }
            return;
        }
        if checks.contains(Checks::INEXACT) {
            let product = self.compute(IntOp::Mul, I32, to, right);
            self.exit_if(node, Reason::Inexact, !Test::equal(I32, product, left));
        }
        if checks.contains(Checks::OVERFLOW) {
            // The quotient of two negative numbers is negative only when it has wrapped.
            let both = self.compute(IntOp::And, I32, left, right);
            let all = self.compute(IntOp::And, I32, both, to);
            self.exit_if(node, Reason::Overflow, is_negative(all));
        }
        if checks.contains(Checks::NEGATIVE_ZERO) {
            self.check_sign_of_zero(node, left, right);
        }
    }

    fn zero_if_zero(&mut self, tested: Register, otherwise: Register) -> Register {
        let to = self.temporary(I32);
        self.select(I32, to, is_zero(tested), tested, otherwise);
        to
    }

    fn divide_by_constant(&mut self, node: Node, op: IntOp, checks: Checks, left: Register, divisor: i32) {
        let (to, magnitude) = (self.result(node), divisor.unsigned_abs());
        if op == IntOp::Rem {
            let quotient = self.temporary(I32);
            self.quotient(quotient, left, magnitude);
            let multiple = self.compute(IntOp::Mul, I32, quotient, magnitude);
            self.int(IntOp::Sub, I32, to, left, multiple);
            if checks.contains(Checks::NEGATIVE_ZERO) {
                self.check_sign_of_zero(node, to, left);
            }
            return;
        }
        if divisor > 0 {
            self.quotient(to, left, magnitude);
        } else {
            let (quotient, zero) = (self.temporary(I32), self.copy(I32, 0));
            self.quotient(quotient, left, magnitude);
            self.int(IntOp::Sub, I32, to, zero, quotient);
            if checks.contains(Checks::NEGATIVE_ZERO) {
                self.exit_if(node, Reason::NegativeZero, is_zero(left));
            }
        }
        if checks.contains(Checks::INEXACT) {
            let inexact = match magnitude.is_power_of_two() {
                true => Test::any_bits(I32, left, magnitude - 1),
                false => !Test::equal(I32, self.compute(IntOp::Mul, I32, to, divisor), left),
            };
            self.exit_if(node, Reason::Inexact, inexact);
        }
    }

    /// Divides by a constant above 1, rounding toward zero. Both ways round down, and correct for that if the
    /// dividend is negative. The multiplier is Granlund and Montgomery's.
    fn quotient(&mut self, to: Register, dividend: Register, divisor: u32) {
        let bits = (divisor - 1).ilog2() + 1;
        let sign = self.compute(IntOp::ShiftRight, I32, dividend, SIGN_BIT);
        if divisor.is_power_of_two() {
            let bias = self.compute(IntOp::ShiftRightUnsigned, I32, sign, i32::BITS - bits);
            let biased = self.compute(IntOp::Add, I32, bias, dividend);
            return self.int(IntOp::ShiftRight, I32, to, biased, bits);
        }
        let multiplier = (1u64 << (SIGN_BIT + bits)) / u64::from(divisor) + 1;
        let floor = if self.conventions.splits_words() {
            // As a signed `I32` the multiplier is 2³² too small, which adding the dividend makes up for.
            let (high, multiplier) = (self.temporary(I32), self.copy(I32, multiplier as i32));
            self.multiply_high(high, dividend, multiplier);
            let high = self.compute(IntOp::Add, I32, high, dividend);
            self.compute(IntOp::ShiftRight, I32, high, bits - 1)
        } else {
            let wide = self.temporary(I64);
            self.convert(Conversion::SignExtend, wide, dividend);
            let product = self.compute(IntOp::Mul, I64, wide, multiplier);
            self.compute(IntOp::ShiftRight, I64, product, SIGN_BIT + bits)
        };
        self.int(IntOp::Sub, I32, to, floor, sign);
    }
}

/// One over a power of two, by which multiplying is the same as dividing by that power.
fn exact_reciprocal(bits: u64) -> Option<f64> {
    let (value, has_no_fraction) = (f64::from_bits(bits), bits.trailing_zeros() >= f64::MANTISSA_DIGITS - 1);
    Some(1.0 / value).filter(|reciprocal| has_no_fraction && reciprocal.is_normal())
}
