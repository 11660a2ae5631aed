//! Moves and integer arithmetic.

use patas_backend::Refusal;
use patas_lir::Width::{F64, I8, I16, I32, I64};
use patas_lir::{Address, Conversion, IntOp, Label, Operand, Register, Width};

use crate::control::Flag;
use crate::encode::{Encoder, Map, Opcode, Prefix, Rm, immediate, is_wide, number};
use crate::registers::{FLOAT_SCRATCH, RAX, RCX, RDX, SCRATCH};

/// The operations that share their encodings, by the number that tells them apart.
#[derive(Clone, Copy)]
pub(crate) enum Alu {
    Add = 0,
    Or = 1,
    And = 4,
    Sub = 5,
    Xor = 6,
    Cmp = 7,
}

const PUSH: u8 = 0x50;
const POP: u8 = 0x58;

impl Encoder<'_> {
    pub fn mov(&mut self, width: Width, to: Register, from: Operand) {
        match (width, from) {
            (F64, _) => self.move_float(to, from),
            (_, Operand::Immediate(bits)) => self.constant(width, to, bits),
            (_, Operand::Register(from)) if from == to && is_wide(width) => {}
            _ => {
                let from = self.rm(from);
                match width {
                    I8 => self.op(I8, &[0x0F, 0xB6], number(to), from), // movzx
                    I16 => self.op(I32, &[0x0F, 0xB7], number(to), from), // movzx
                    _ => self.op(width, &[0x8B], number(to), from),
                }
            }
        }
    }

    fn constant(&mut self, width: Width, to: Register, bits: i64) {
        const MOV_IMMEDIATE: u8 = 0xB8;
        let bits = match width {
            I8 => (bits as u8).into(),
            I16 => (bits as u16).into(),
            I32 => (bits as u32).into(),
            _ => bits,
        };
        if bits == 0 {
            self.alu(Alu::Xor, I32, to, to.into());
        } else if let Ok(unsigned) = u32::try_from(bits) {
            self.short_form(I32, MOV_IMMEDIATE, to);
            self.code.put(&unsigned.to_le_bytes());
        } else if let Ok(signed) = i32::try_from(bits) {
            self.move_immediate(I64, to.into(), signed);
        } else {
            self.short_form(I64, MOV_IMMEDIATE, to);
            self.code.put(&bits.to_le_bytes());
        }
    }

    fn move_immediate(&mut self, width: Width, to: Rm, value: i32) {
        self.sized(width, 0xC7, 0, to);
        self.sized_immediate(width, value);
    }

    pub fn store(&mut self, width: Width, address: Address, value: Operand) -> Result<(), Refusal> {
        match (value, immediate(width, value)) {
            (Operand::Register(value), _) if width == F64 => self.store_float(address, value),
            (Operand::Register(value), _) => self.sized(width, 0x89, number(value), address.into()),
            (_, Some(value)) => {
                self.move_immediate(if width == F64 { I64 } else { width }, address.into(), value)
            }
            _ => return Err(Refusal::Operand(width, value)),
        }
        Ok(())
    }

    pub fn lea(&mut self, width: Width, to: Register, place: Rm) {
        self.op(width, &[0x8D], number(to), place);
    }

    pub fn push(&mut self, register: Register) {
        self.short_form(I32, PUSH, register);
    }

    pub fn alu(&mut self, op: Alu, width: Width, left: Register, right: Operand) {
        if let Some(value) = immediate(width, right) {
            return self.alu_immediate(op, width, left.into(), value);
        }
        let right = self.rm(right);
        self.sized(width, (op as u8) << 3 | 3, number(left), right);
    }

    pub fn alu_immediate(&mut self, op: Alu, width: Width, left: Rm, right: i32) {
        self.with_immediate(width, 0x81, op as u8, left, right);
    }

    pub fn increment(&mut self, address: Address) {
        self.alu_immediate(Alu::Add, I32, address.into(), 1);
    }

    pub fn int(
        &mut self,
        op: IntOp,
        width: Width,
        to: Register,
        left: Register,
        right: Operand,
    ) -> Result<(), Refusal> {
        // With `lea`, the result need not overwrite an input.
        let sum = match (op, right, immediate(width, right)) {
            (IntOp::Add, Operand::Register(right), _) if to != left && to != right => {
                Some(left.at(0).indexed(right, 1))
            }
            (IntOp::Add, _, Some(addend)) if to != left => Some(Address::new(left, addend)),
            (IntOp::Sub, _, Some(value)) if to != left => {
                value.checked_neg().map(|addend| Address::new(left, addend))
            }
            (IntOp::Mul, _, Some(factor @ (2 | 3 | 5 | 9))) => {
                Some(left.at(0).indexed(left, factor as usize - 1))
            }
            (IntOp::Mul, _, Some(factor @ 4..)) if factor.count_ones() == 1 => {
                return self.shift(IntOp::ShiftLeft, width, to, left, factor.trailing_zeros().into());
            }
            (IntOp::ShiftLeft | IntOp::ShiftRight | IntOp::ShiftRightUnsigned, ..) => {
                return self.shift(op, width, to, left, right);
            }
            (IntOp::Div | IntOp::Rem, ..) => return self.divide(op, to, left, right),
            _ => None,
        };
        match sum {
            Some(sum) => self.lea(width, to, sum.into()),
            None => self.setting_flags(op, width, to, left, right)?,
        }
        Ok(())
    }

    pub fn checked(
        &mut self,
        op: IntOp,
        to: Register,
        left: Register,
        right: Operand,
        overflow: Label,
    ) -> Result<(), Refusal> {
        self.setting_flags(op, I32, to, left, right)?;
        self.jump_if(Flag::OVERFLOW, overflow);
        Ok(())
    }

    fn setting_flags(
        &mut self,
        op: IntOp,
        width: Width,
        to: Register,
        left: Register,
        mut right: Operand,
    ) -> Result<(), Refusal> {
        let alu = match (op, immediate(width, right)) {
            (IntOp::Add, _) => Some(Alu::Add),
            (IntOp::Sub, _) => Some(Alu::Sub),
            (IntOp::And, _) => Some(Alu::And),
            (IntOp::Or, _) => Some(Alu::Or),
            (IntOp::Xor, _) => Some(Alu::Xor),
            (IntOp::Mul, None) => None,
            (IntOp::Mul, Some(factor)) => {
                self.with_immediate(width, 0x69, number(to), left.into(), factor); // imul
                return Ok(());
            }
            _ => return Err(Refusal::Instruction),
        };
        if to != left {
            let is_long_constant =
                matches!(right, Operand::Immediate(_)) && immediate(width, right).is_none();
            match op {
                IntOp::Sub if right.mentions(to) => return Err(Refusal::Operand(width, right)),
                _ if right == to.into() => right = left.into(),
                _ if right.mentions(to) || (is_long_constant && op != IntOp::Sub) => {
                    self.mov(width, to, std::mem::replace(&mut right, left.into()));
                }
                _ => self.mov(width, to, left.into()),
            }
        }
        match alu {
            Some(alu) => self.alu(alu, width, to, right),
            None => {
                let right = self.rm(right);
                self.op(width, &[0x0F, 0xAF], number(to), right); // imul
            }
        }
        Ok(())
    }

    pub fn subtract_or_borrow(&mut self, to: Register, left: Operand, right: u64, borrow: Label) {
        if left.mentions(to) || right == 0 {
            self.mov(I64, to, left);
            self.alu(Alu::Sub, I64, to, right.into());
            self.jump_if(Flag::CARRY, borrow);
        } else {
            // Adding the negation carries just when subtracting would not borrow, and it needs no copy.
            self.mov(I64, to, right.wrapping_neg().into());
            self.alu(Alu::Add, I64, to, left);
            self.jump_if(!Flag::CARRY, borrow);
        }
    }

    pub fn shift(
        &mut self,
        op: IntOp,
        width: Width,
        to: Register,
        left: Register,
        count: Operand,
    ) -> Result<(), Refusal> {
        let (extension, bmi2_prefix) = match op {
            IntOp::ShiftLeft => (4, Prefix::X66),
            IntOp::ShiftRightUnsigned => (5, Prefix::XF2),
            _ => (7, Prefix::XF3),
        };
        match count {
            Operand::Immediate(count) => {
                if to != left {
                    self.mov(width, to, left.into());
                }
                self.op(width, &[0xC1], extension, to.into());
                self.code.put(&[count as u8 & if is_wide(width) { 63 } else { 31 }]);
            }
            Operand::Register(count) if self.features.bmi2 => {
                self.vex(Opcode(bmi2_prefix, Map::X0F38, 0xF7), width, to, Some(count), left.into());
            }
            _ if self.features.bmi2 => return Err(Refusal::Operand(I32, count)),
            _ if count.mentions(SCRATCH) || (left == SCRATCH && to != SCRATCH) => {
                return Err(Refusal::Instruction);
            }
            _ => {
                // The count must be in `cl`, so `rcx` is borrowed.
                self.mov(width, SCRATCH, left.into());
                self.convert(Conversion::BitsToFloat, FLOAT_SCRATCH, RCX);
                self.mov(I32, RCX, count);
                self.op(width, &[0xD3], extension, SCRATCH.into());
                self.convert(Conversion::FloatToBits, RCX, FLOAT_SCRATCH);
                self.mov(width, to, SCRATCH.into());
            }
        }
        Ok(())
    }

    pub fn rotate_left(&mut self, to: Register, from: Register, count: u8) {
        if self.features.bmi2 && to != from {
            self.vex(Opcode(Prefix::XF2, Map::X0F3A, 0xF0), I32, to, None, from.into()); // rorx
            self.code.put(&[32 - count]);
        } else {
            if to != from {
                self.mov(I32, to, from.into());
            }
            self.op(I32, &[0xC1], 0, to.into()); // rol
            self.code.put(&[count]);
        }
    }

    /// `idiv` needs `rax` and `rdx`. Saving them costs little beside it, and spares everybody a constraint.
    fn divide(&mut self, op: IntOp, to: Register, left: Register, right: Operand) -> Result<(), Refusal> {
        if left == SCRATCH {
            return Err(Refusal::Instruction);
        }
        let borrowed = [RAX, RDX].into_iter().filter(|&register| register != to);
        self.mov(I32, SCRATCH, right);
        borrowed.clone().for_each(|register| self.push(register));
        self.mov(I32, RAX, left.into());
        self.code.put(&[0x99]); // cdq
        self.op(I32, &[0xF7], 7, SCRATCH.into()); // idiv
        self.mov(I64, to, if op == IntOp::Div { RAX } else { RDX }.into());
        borrowed.rev().for_each(|register| self.short_form(I32, POP, register));
        Ok(())
    }
}
