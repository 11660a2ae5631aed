//! The formats of instructions, and those instructions that several modules use. A value of a format's type is an
//! instruction without its operands.

use patas::backend::CodeBuffer;
use patas::lir::Register;

use crate::registers::ZERO;

// The major opcodes, by the manual's names.
pub const LOAD: u32 = 0x03;
pub const LOAD_FP: u32 = 0x07;
pub const OP_IMM: u32 = 0x13;
pub const OP_IMM_32: u32 = 0x1B;
pub const STORE: u32 = 0x23;
pub const STORE_FP: u32 = 0x27;
pub const OP: u32 = 0x33;
pub const OP_32: u32 = 0x3B;
pub const OP_FP: u32 = 0x53;
pub const BRANCH: u32 = 0x63;

pub const ADD: R = R::new(OP, 0, 0);
pub const AND: R = R::new(OP, 7, 0);
pub const ADDI: I = I::new(OP_IMM, 0);
pub const ADDIW: I = I::new(OP_IMM_32, 0);
pub const ANDI: I = I::new(OP_IMM, 7);
pub const SLLI: I = I::new(OP_IMM, 1);
pub const SRLI: I = I::new(OP_IMM, 5);
pub const SRAI: I = I(SRLI.0 | 1 << 30);
pub const LD: I = I::new(LOAD, 3);
pub const SD: S = S::new(STORE, 3);
pub const JALR: I = I::new(0x67, 0);
pub const LUI: U = U(0x37);
pub const AUIPC: U = U(0x17);
pub const JAL: U = U(0x6F);

/// Whether a number fits the twelve signed bits of an immediate or an offset.
pub fn is_small(number: impl Into<i64>) -> bool {
    (-0x800..0x800).contains(&number.into())
}

// ANCHOR: formats
fn fields(rd: Register, rs1: Register, rs2: Register) -> u32 {
    (rd.number() << 7 | rs1.number() << 15 | rs2.number() << 20) as u32
}

/// A result from two registers.
#[derive(Clone, Copy)]
pub struct R(u32);

impl R {
    pub const fn new(opcode: u32, funct3: u32, funct7: u32) -> Self {
        Self(opcode | funct3 << 12 | funct7 << 25)
    }

    pub fn word(self, rd: Register, rs1: Register, rs2: Register) -> u32 {
        self.0 | fields(rd, rs1, rs2)
    }
}

/// A result from a register and an immediate.
#[derive(Clone, Copy)]
pub struct I(u32);

impl I {
    pub const fn new(opcode: u32, funct3: u32) -> Self {
        Self(opcode | funct3 << 12)
    }

    pub fn word(self, rd: Register, rs1: Register, immediate: i32) -> u32 {
        assert!(is_small(immediate));
        self.0 | fields(rd, rs1, ZERO) | (immediate as u32) << 20
    }
}
// ANCHOR_END: formats

/// An op on doubles with one operand. The bits of an immediate say which op, so it is given one of 0.
pub const fn unary(funct3: u32, funct7: u32, variant: u32) -> I {
    I(R::new(OP_FP, funct3, funct7).0 | variant << 20)
}

/// Two registers and an offset, with no result: a store, or a branch whose distance is patched in later.
#[derive(Clone, Copy)]
pub struct S(u32);

impl S {
    pub const fn new(opcode: u32, funct3: u32) -> Self {
        Self(opcode | funct3 << 12)
    }

    pub fn word(self, rs1: Register, rs2: Register, offset: i32) -> u32 {
        assert!(is_small(offset));
        self.0 | fields(ZERO, rs1, rs2) | (offset as u32 & 0x1F) << 7 | (offset as u32 >> 5) << 25
    }
}

/// A result and twenty bits.
#[derive(Clone, Copy)]
pub struct U(u32);

impl U {
    /// The low twelve bits of `upper` are zero.
    pub fn word(self, rd: Register, upper: i32) -> u32 {
        self.0 | fields(rd, ZERO, ZERO) | upper as u32
    }
}

// ANCHOR: split
/// The twenty upper and the twelve lower bits that add up to a number. The lower are signed, so the upper may be
/// rounded up.
pub fn split(number: i32) -> (i32, i32) {
    let lower = number << 20 >> 20;
    (number.wrapping_sub(lower), lower)
}
// ANCHOR_END: split

pub struct Encoder<'a> {
    pub code: &'a mut CodeBuffer,
}

impl Encoder<'_> {
    pub fn r(&mut self, op: R, rd: Register, rs1: Register, rs2: Register) {
        self.code.put_word(op.word(rd, rs1, rs2));
    }

    pub fn i(&mut self, op: I, rd: Register, rs1: Register, immediate: i32) {
        self.code.put_word(op.word(rd, rs1, immediate));
    }

    pub fn s(&mut self, op: S, rs1: Register, rs2: Register, offset: i32) {
        self.code.put_word(op.word(rs1, rs2, offset));
    }
}
