//! Integer arithmetic. The machine's 32-bit instructions sign-extend their results, and LIR's are zero-extended, so
//! each is followed by a copy of its low half.

use patas::backend::Refusal;
use patas::lir::Width::I32;
use patas::lir::{IntOp, Label, Operand, Register, Width};

use crate::branches::{Relation, Side};
use crate::encode::{ADDIW, Encoder, I, OP, OP_32, OP_IMM, OP_IMM_32, R, is_small};
use crate::registers::{SECOND_TEMP, TEMP};

/// The fields `funct3` and `funct7`, which are the same in both widths.
fn functions(op: IntOp) -> (u32, u32) {
    match op {
        IntOp::Add => (0, 0),
        IntOp::Sub => (0, 0x20),
        IntOp::Mul => (0, 1),
        IntOp::Div => (4, 1),
        IntOp::Rem => (6, 1),
        IntOp::And => (7, 0),
        IntOp::Or => (6, 0),
        IntOp::Xor => (4, 0),
        IntOp::ShiftLeft => (1, 0),
        IntOp::ShiftRight => (5, 0x20),
        IntOp::ShiftRightUnsigned => (5, 0),
    }
}

/// The immediate field for a right operand, if the op has one and the operand fits.
fn immediate(op: IntOp, width: Width, right: Operand) -> Option<i32> {
    let Operand::Immediate(value) = right else { return None };
    let (value, bits) = if width == I32 { (i64::from(value as i32), 32) } else { (value, 64) };
    match op {
        IntOp::Add | IntOp::And | IntOp::Or | IntOp::Xor => is_small(value).then_some(value as i32),
        // `funct7` keeps its place, above the count.
        IntOp::ShiftLeft | IntOp::ShiftRight | IntOp::ShiftRightUnsigned => {
            Some((functions(op).1 as i32) << 5 | value.rem_euclid(bits) as i32)
        }
        IntOp::Sub | IntOp::Mul | IntOp::Div | IntOp::Rem => None,
    }
}

impl Encoder<'_> {
    // ANCHOR: int
    pub fn int(
        &mut self,
        op: IntOp,
        width: Width,
        to: Register,
        left: Register,
        right: Operand,
    ) -> Result<(), Refusal> {
        // Bitwise ops have no 32-bit form, and need none.
        let is_narrow = width == I32 && !matches!(op, IntOp::And | IntOp::Or | IntOp::Xor);
        let (on_registers, on_immediate) = if is_narrow { (OP_32, OP_IMM_32) } else { (OP, OP_IMM) };
        let (funct3, funct7) = functions(op);
        if let Some(immediate) = immediate(op, width, right) {
            self.i(I::new(on_immediate, funct3), to, left, immediate);
        } else {
            let right = Refusal::unless_register(width, right)?;
            self.r(R::new(on_registers, funct3, funct7), to, left, right);
        }
        self.copy(width, to, to);
        Ok(())
    }
    // ANCHOR_END: int

    // ANCHOR: checked
    /// The exact result always fits 64 bits. It has overflowed if it differs from its own low half, sign-extended.
    pub fn checked(
        &mut self,
        op: IntOp,
        to: Register,
        left: Register,
        right: Operand,
        overflow: Label,
    ) -> Result<(), Refusal> {
        let right = self.widen(I32, Side::new(I32, right)?, SECOND_TEMP);
        let left = self.widen(I32, Side::Register(left), TEMP);
        let (funct3, funct7) = functions(op);
        self.r(R::new(OP, funct3, funct7), TEMP, left, right);
        self.i(ADDIW, SECOND_TEMP, TEMP, 0);
        self.copy(I32, to, TEMP);
        self.jump_if(TEMP, Relation::NotEqual, SECOND_TEMP, overflow);
        Ok(())
    }
    // ANCHOR_END: checked
}
