//! Constants and integer arithmetic.

use patas_backend::Refusal;
use patas_lir::Width::I32;
use patas_lir::{Class, IntOp, Label, Operand, Register};

use crate::encode::{Alu, Encoder, Flags, Flexible, MOVT, MOVW, Shift, d, halfword, m, n, s};
use crate::immediate::{modified, summands};

const MUL: u32 = 0x0000_0090;
const SMULL: u32 = 0x00C0_0090;
const SMMUL: u32 = 0x0750_F010;
const UBFX: u32 = 0x07E0_0050;

/// An operation and its right operand. A constant that does not fit may do so negated or inverted, with the
/// opposite operation. That sets the same flags too, but for 0 and -2³¹, and those fit as they are.
pub(crate) fn encodable(op: Alu, right: Operand) -> Result<(Alu, Flexible), Refusal> {
    let Operand::Immediate(bits) = right else {
        return Ok((op, Refusal::unless_register(I32, right)?.into()));
    };
    let value = bits as u32;
    let opposite = match op {
        Alu::Add => Some((Alu::Sub, value.wrapping_neg())),
        Alu::Sub => Some((Alu::Add, value.wrapping_neg())),
        Alu::Adds => Some((Alu::Subs, value.wrapping_neg())),
        Alu::Subs => Some((Alu::Adds, value.wrapping_neg())),
        Alu::Cmp => Some((Alu::Cmn, value.wrapping_neg())),
        Alu::And => Some((Alu::Bic, !value)),
        Alu::Mov => Some((Alu::Mvn, !value)),
        _ => None,
    };
    let mut forms = [(op, value)].into_iter().chain(opposite);
    forms.find_map(|(op, value)| Some((op, modified(value)?))).ok_or(Refusal::Operand(I32, right))
}

fn as_alu(op: IntOp) -> Result<Alu, Refusal> {
    match op {
        IntOp::Add => Ok(Alu::Add),
        IntOp::Sub => Ok(Alu::Sub),
        IntOp::And => Ok(Alu::And),
        IntOp::Or => Ok(Alu::Orr),
        IntOp::Xor => Ok(Alu::Eor),
        _ => Err(Refusal::Instruction),
    }
}

fn as_shift(op: IntOp) -> Result<Shift, Refusal> {
    match op {
        IntOp::ShiftLeft => Ok(Shift::Lsl),
        IntOp::ShiftRight => Ok(Shift::Asr),
        IntOp::ShiftRightUnsigned => Ok(Shift::Lsr),
        _ => Err(Refusal::Instruction),
    }
}

/// Whether adding a constant piece by piece is as short as first making it in a register.
fn is_quick_to_add(value: u32) -> bool {
    summands((value as i32).unsigned_abs()).count() <= 2
}

/// The n for which `value` is 2ⁿ.
fn exponent(value: u32) -> Option<u32> {
    value.is_power_of_two().then(|| value.ilog2())
}

impl Encoder<'_> {
    pub fn constant(&mut self, to: Register, value: u32) {
        if let Ok((op, value)) = encodable(Alu::Mov, value.into()) {
            return self.unary(op, to, value);
        }
        self.put(MOVW | d(to) | halfword(value as u16));
        if value > u16::MAX.into() {
            self.put(MOVT | d(to) | halfword((value >> 16) as u16));
        }
    }

    pub fn copy(&mut self, to: Register, from: Register) {
        if to != from {
            self.unary(Alu::Mov, to, from);
        }
    }

    /// Keeps the low 1 to 32 bits.
    pub fn zero_extend(&mut self, to: Register, from: Register, bits: u32) {
        self.put(UBFX | (bits - 1) << 16 | d(to) | m(from));
    }

    /// Adds any constant a byte at a time, which takes no other register. No step overshoots, so a signal
    /// never finds the stack pointer outside the stack.
    pub fn add_constant(&mut self, to: Register, mut from: Register, value: i32) {
        let op = if value < 0 { Alu::Sub } else { Alu::Add };
        for step in summands(value.unsigned_abs()) {
            self.alu(op, to, from, step);
            from = to;
        }
        self.copy(to, from);
    }

    pub fn int(&mut self, op: IntOp, to: Register, left: Register, right: Operand) -> Result<(), Refusal> {
        let constant = if let Operand::Immediate(bits) = right { Some(bits as u32) } else { None };
        let times = |exponent| Flexible::shifted(left, Shift::Lsl, exponent);
        match (op, constant) {
            (IntOp::Add, Some(value)) if is_quick_to_add(value) => self.add_constant(to, left, value as i32),
            (IntOp::Sub, Some(value)) if is_quick_to_add(value) => {
                self.add_constant(to, left, value.wrapping_neg() as i32);
            }
            (IntOp::Xor, Some(u32::MAX)) => self.unary(Alu::Mvn, to, left),
            (IntOp::And, Some(mask)) if let Some(bits @ 9..) = exponent(mask.wrapping_add(1)) => {
                self.zero_extend(to, left, bits);
            }
            (IntOp::Mul, Some(u32::MAX)) => self.alu(Alu::Rsb, to, left, Flexible::byte(0)),
            (IntOp::Mul, Some(factor)) if let Some(power) = exponent(factor) => {
                self.unary(Alu::Mov, to, times(power));
            }
            (IntOp::Mul, Some(factor)) if let Some(power) = exponent(factor.wrapping_sub(1)) => {
                self.alu(Alu::Add, to, left, times(power));
            }
            (IntOp::Mul, Some(factor)) if let Some(power) = exponent(factor.wrapping_add(1)) => {
                self.alu(Alu::Rsb, to, left, times(power));
            }
            (IntOp::Mul, _) => self.put(MUL | n(to) | m(left) | s(Refusal::unless_register(I32, right)?)),
            _ if let Ok(shift) = as_shift(op) => match constant {
                Some(count) => self.unary(Alu::Mov, to, Flexible::shifted(left, shift, count)),
                None => self.shift_by_register(shift, to, left, Refusal::unless_register(I32, right)?)?,
            },
            _ => {
                let (op, right) = encodable(as_alu(op)?, right)?;
                self.alu(op, to, left, right);
            }
        }
        Ok(())
    }

    /// The machine shifts by up to 255 bits, where LIR takes the count modulo 32.
    fn shift_by_register(
        &mut self,
        shift: Shift,
        to: Register,
        left: Register,
        count: Register,
    ) -> Result<(), Refusal> {
        let reduced = if to == left { self.temporary(Class::Int)? } else { to };
        self.alu(Alu::And, reduced, count, Flexible::byte(31));
        self.unary(Alu::Mov, to, Flexible::shifted_by(left, shift, reduced));
        Ok(())
    }

    pub fn shifted(
        &mut self,
        op: IntOp,
        to: Register,
        left: Register,
        right: Register,
        shift: IntOp,
        count: u32,
    ) -> Result<(), Refusal> {
        self.alu(as_alu(op)?, to, left, Flexible::shifted(right, as_shift(shift)?, count));
        Ok(())
    }

    pub fn rotate_left(&mut self, to: Register, from: Register, count: u32) {
        self.unary(Alu::Mov, to, Flexible::shifted(from, Shift::Ror, u32::BITS - count));
    }

    pub fn multiply_high(&mut self, to: Register, left: Register, right: Register) {
        self.put(SMMUL | n(to) | m(left) | s(right));
    }

    pub fn checked(
        &mut self,
        op: IntOp,
        to: Register,
        left: Register,
        right: Operand,
        overflow: Label,
    ) -> Result<(), Refusal> {
        let (op, right) = match op {
            IntOp::Add => encodable(Alu::Adds, right)?,
            IntOp::Sub => encodable(Alu::Subs, right)?,
            IntOp::Mul => return self.checked_multiply(to, left, right, overflow),
            _ => return Err(Refusal::Instruction),
        };
        self.alu(op, to, left, right);
        self.jump_if(Flags::Overflow, overflow);
        Ok(())
    }

    /// No multiplication sets the overflow flag. The product fits if its high half only repeats its sign.
    fn checked_multiply(
        &mut self,
        to: Register,
        left: Register,
        right: Operand,
        overflow: Label,
    ) -> Result<(), Refusal> {
        let high = self.temporary(Class::Int)?;
        let right = self.register_or_load(high, right);
        self.put(SMULL | n(high) | d(to) | m(left) | s(right));
        self.compare(Alu::Cmp, high, Flexible::shifted(to, Shift::Asr, 31));
        self.jump_if(Flags::NotEqual, overflow);
        Ok(())
    }
}
