//! Integer arithmetic.

use patas_backend::Refusal;
use patas_lir::Width::{I32, I64};
use patas_lir::{IntOp, Label, Operand, Register, Width};

use crate::conditions::{CSEL, Flag};
use crate::encode::{Encoder, bits, general, ra, sf, truncated};
use crate::immediates::{self, SUBTRACT};
use crate::registers::{SP, TEMPORARY, ZERO};

const ADD_IMMEDIATE: u32 = 0x1100_0000;
const ADD_SHIFTED: u32 = 0x0B00_0000;
const ADD_EXTENDED: u32 = 0x0B20_0000;
const SETS_FLAGS: u32 = 1 << 29;
/// Makes a logical instruction invert its right operand.
const INVERTS: u32 = 1 << 21;
const MADD: u32 = 0x1B00_0000;
const MSUB: u32 = 0x1B00_8000;
const SMADDL: u32 = 0x9B20_0000;
const SDIV: u32 = 0x1AC0_0C00;
const SHIFT_BY_REGISTER: u32 = 0x1AC0_2000;
const SBFM: u32 = 0x1300_0000;
const UBFM: u32 = 0x5300_0000;
const EXTR: u32 = 0x1380_0000;

/// The variants of addition, by the bits that tell them apart.
#[derive(Clone, Copy)]
#[repr(u32)]
pub(crate) enum Sum {
    Add = 0,
    Sub = SUBTRACT,
    Adds = SETS_FLAGS,
    Subs = SUBTRACT | SETS_FLAGS,
}

#[derive(Clone, Copy)]
pub(crate) enum Logic {
    And,
    Or,
    Xor,
    Ands,
}

impl Logic {
    pub const fn with_immediate(self) -> u32 {
        0x1200_0000 | (self as u32) << 29
    }

    pub const fn with_register(self) -> u32 {
        0x0A00_0000 | (self as u32) << 29
    }
}

/// How an addition widens its right operand.
#[derive(Clone, Copy)]
pub(crate) enum Extend {
    Uxtb = 0,
    Uxth = 1,
    Uxtx = 3,
    Sxtw = 6,
}

/// The right operand of an addition or a logical instruction.
#[derive(Clone, Copy)]
pub(crate) enum Right {
    Fields(u32),
    Register(Register),
}

impl Right {
    /// For an addition.
    pub const ZERO: Self = Self::Fields(0);
    pub const ONE: Self = Self::Fields(1 << 10);

    /// `fields` encodes the immediates that the instruction can take.
    pub fn new(
        width: Width,
        operand: Operand,
        fields: fn(Width, i64) -> Option<u32>,
    ) -> Result<Self, Refusal> {
        match operand {
            Operand::Immediate(value) if let Some(fields) = fields(width, value) => Ok(Self::Fields(fields)),
            _ => general(width, operand).map(Self::Register),
        }
    }
}

impl Sum {
    pub const fn extended(self, width: Width, extend: Extend) -> u32 {
        ADD_EXTENDED | self as u32 | sf(width) | (extend as u32) << 13
    }
}

/// The opcode of an operation whose right operand is a register, shifted by nothing yet.
fn on_registers(op: IntOp) -> u32 {
    match op {
        IntOp::Add => ADD_SHIFTED,
        IntOp::Sub => ADD_SHIFTED | SUBTRACT,
        _ => logic_of(op).with_register(),
    }
}

fn logic_of(op: IntOp) -> Logic {
    match op {
        IntOp::And => Logic::And,
        IntOp::Or => Logic::Or,
        IntOp::Xor => Logic::Xor,
        _ => unreachable!("{op:?} is not a logical operation"),
    }
}

fn shift_type(op: IntOp) -> u32 {
    match op {
        IntOp::ShiftLeft => 0,
        IntOp::ShiftRightUnsigned => 1,
        IntOp::ShiftRight => 2,
        _ => unreachable!("{op:?} is not a shift"),
    }
}

impl Encoder<'_> {
    /// On the left, number 31 is the stack pointer. So it is as the result, unless flags are set.
    pub fn sum(&mut self, sum: Sum, width: Width, to: Register, left: Register, right: Right) {
        match right {
            Right::Fields(fields) => self.two((ADD_IMMEDIATE | sum as u32 | sf(width)) ^ fields, to, left),
            Right::Register(right) => self.scaled_sum(sum, width, to, left, right, 0),
        }
    }

    pub fn scaled_sum(
        &mut self,
        sum: Sum,
        width: Width,
        to: Register,
        left: Register,
        right: Register,
        shift: u32,
    ) {
        let names_stack = left == SP || (to == SP && sum as u32 & SETS_FLAGS == 0);
        let opcode = if names_stack {
            sum.extended(width, Extend::Uxtx)
        } else {
            ADD_SHIFTED | sum as u32 | sf(width)
        };
        self.three(opcode | shift << 10, to, left, right);
    }

    pub fn logic(&mut self, logic: Logic, width: Width, to: Register, left: Register, right: Right) {
        match right {
            Right::Fields(fields) => self.two(logic.with_immediate() | sf(width) | fields, to, left),
            Right::Register(right) => self.three(logic.with_register() | sf(width), to, left, right),
        }
    }

    pub fn int(
        &mut self,
        op: IntOp,
        width: Width,
        to: Register,
        left: Register,
        right: Operand,
    ) -> Result<(), Refusal> {
        match (op, right) {
            (IntOp::Add | IntOp::Sub, _) => {
                let sum = if op == IntOp::Add { Sum::Add } else { Sum::Sub };
                self.sum(sum, width, to, left, Right::new(width, right, immediates::arithmetic)?);
            }
            (IntOp::Xor, Operand::Immediate(ones)) if truncated(width, !ones) == 0 => {
                self.three(Logic::Or.with_register() | INVERTS | sf(width), to, ZERO, left);
            }
            (IntOp::And | IntOp::Or | IntOp::Xor, _) => {
                self.logic(logic_of(op), width, to, left, Right::new(width, right, immediates::logical)?);
            }
            (IntOp::Mul, _) => self.multiply(width, to, left, right)?,
            (IntOp::Div, _) => self.three(SDIV, to, left, general(width, right)?),
            (IntOp::Rem, _) => self.remainder(to, left, general(width, right)?),
            (_, Operand::Immediate(count)) => self.shift(op, width, to, left, count as u32 % bits(width)),
            _ => self.three(
                SHIFT_BY_REGISTER | shift_type(op) << 10 | sf(width),
                to,
                left,
                general(width, right)?,
            ),
        }
        Ok(())
    }

    fn multiply(
        &mut self,
        width: Width,
        to: Register,
        left: Register,
        right: Operand,
    ) -> Result<(), Refusal> {
        let factor = if let Operand::Immediate(factor) = right { truncated(width, factor) } else { 0 };
        if factor.is_power_of_two() {
            self.shift(IntOp::ShiftLeft, width, to, left, factor.ilog2());
        } else if factor.saturating_sub(1).is_power_of_two() {
            self.scaled_sum(Sum::Add, width, to, left, left, factor.ilog2());
        } else {
            self.three(MADD | sf(width) | ra(ZERO), to, left, general(width, right)?);
        }
        Ok(())
    }

    fn remainder(&mut self, to: Register, left: Register, right: Register) {
        self.three(SDIV, TEMPORARY, left, right);
        self.three(MSUB | ra(left), to, TEMPORARY, right);
    }

    /// `sdiv` wraps and gives 0 for a divisor of 0, just as `Divide` must. Only the remainder needs mending.
    pub fn divide(&mut self, op: IntOp, to: Register, left: Register, right: Register) {
        if op == IntOp::Div {
            return self.three(SDIV, to, left, right);
        }
        self.sum(Sum::Subs, I32, ZERO, right, Right::ZERO);
        self.remainder(to, left, right);
        self.three(CSEL | Flag::EQ.as_choice(), to, ZERO, to);
    }

    /// A shift by a constant is a move of a bit field.
    pub fn shift(&mut self, op: IntOp, width: Width, to: Register, from: Register, count: u32) {
        let top = bits(width) - 1;
        match op {
            IntOp::ShiftLeft => {
                self.bit_field(UBFM, width, to, from, count.wrapping_neg() & top, top - count)
            }
            IntOp::ShiftRightUnsigned => self.bit_field(UBFM, width, to, from, count, top),
            _ => self.bit_field(SBFM, width, to, from, count, top),
        }
    }

    fn bit_field(&mut self, opcode: u32, width: Width, to: Register, from: Register, immr: u32, imms: u32) {
        let size = sf(width) | u32::from(bits(width) == 64) << 22;
        self.two(opcode | size | immr << 16 | imms << 10, to, from);
    }

    pub fn zero_extend(&mut self, width: Width, to: Register, from: Register) {
        self.bit_field(UBFM, I32, to, from, 0, bits(width) - 1);
    }

    pub fn sign_extend(&mut self, to: Register, from: Register) {
        self.bit_field(SBFM, I64, to, from, 0, bits(I32) - 1);
    }

    pub fn shifted(
        &mut self,
        op: IntOp,
        to: Register,
        left: Register,
        right: Register,
        shift: IntOp,
        count: u32,
    ) {
        self.three(on_registers(op) | shift_type(shift) << 22 | count << 10, to, left, right);
    }

    pub fn rotate_left(&mut self, to: Register, from: Register, count: u32) {
        self.three(EXTR | (bits(I32) - count) << 10, to, from, from);
    }

    pub fn checked(
        &mut self,
        op: IntOp,
        to: Register,
        left: Register,
        right: Operand,
        overflow: Label,
    ) -> Result<(), Refusal> {
        if op == IntOp::Mul {
            // Multiplying sets no flags, so the whole product is compared with its lower half.
            self.three(SMADDL | ra(ZERO), TEMPORARY, left, general(I32, right)?);
            self.copy(I32, to, TEMPORARY);
            self.three(Sum::Subs.extended(I64, Extend::Sxtw), ZERO, TEMPORARY, TEMPORARY);
            self.jump_if(Flag::NE, overflow);
        } else {
            let sum = if op == IntOp::Add { Sum::Adds } else { Sum::Subs };
            self.sum(sum, I32, to, left, Right::new(I32, right, immediates::arithmetic)?);
            self.jump_if(Flag::VS, overflow);
        }
        Ok(())
    }

    pub fn subtract_or_borrow(
        &mut self,
        to: Register,
        left: Operand,
        right: u64,
        borrow: Label,
    ) -> Result<(), Refusal> {
        let left = general(I64, left)?;
        self.constant(I64, TEMPORARY, right as i64);
        self.sum(Sum::Subs, I64, to, left, Right::Register(TEMPORARY));
        self.jump_if(Flag::LO, borrow);
        Ok(())
    }
}
