//! What all instructions have in common, and the data-processing ones.
//!
//! An instruction is one word. Its top four bits say under which flags it runs, and most name their
//! registers in the same few fields:
//!
//! ```text
//! 31    28 27          20 19   16 15   12 11    8 7     4 3     0
//! │ flags │    opcode    │   n   │   d   │   s   │       │   m   │
//! ```

use std::ops::Not;

use patas_backend::{CodeBuffer, Refusal};
use patas_lir::{Class, Inst, Register, Width};

use crate::registers::CONVENTIONS;

pub(crate) const NOP: u32 = Flags::Always.on(0x0320_F000);

/// The program counter reads as this far past the instruction that reads it.
pub(crate) const PC_AHEAD: i64 = 8;

/// The flags under which an instruction runs.
#[derive(Clone, Copy)]
pub(crate) enum Flags {
    Equal = 0x0,
    NotEqual = 0x1,
    HigherOrSame = 0x2,
    Lower = 0x3,
    Minus = 0x4,
    Plus = 0x5,
    Overflow = 0x6,
    NoOverflow = 0x7,
    Higher = 0x8,
    LowerOrSame = 0x9,
    GreaterOrEqual = 0xA,
    Less = 0xB,
    Greater = 0xC,
    LessOrEqual = 0xD,
    Always = 0xE,
}

impl Flags {
    pub const fn on(self, instruction: u32) -> u32 {
        (self as u32) << 28 | instruction
    }
}

impl Not for Flags {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::HigherOrSame => Self::Lower,
            Self::Lower => Self::HigherOrSame,
            Self::Minus => Self::Plus,
            Self::Plus => Self::Minus,
            Self::Overflow => Self::NoOverflow,
            Self::NoOverflow => Self::Overflow,
            Self::Higher => Self::LowerOrSame,
            Self::LowerOrSame => Self::Higher,
            Self::GreaterOrEqual => Self::Less,
            Self::Less => Self::GreaterOrEqual,
            Self::Greater => Self::LessOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Always => unreachable!("no test always holds"),
        }
    }
}

/// A data-processing operation, as bits 20 to 24. The lowest says whether it sets the flags.
#[derive(Clone, Copy)]
pub(crate) enum Alu {
    And = 0x00,
    Eor = 0x02,
    Sub = 0x04,
    Subs = 0x05,
    Rsb = 0x06,
    Add = 0x08,
    Adds = 0x09,
    Tst = 0x11,
    Cmp = 0x15,
    Cmn = 0x17,
    Orr = 0x18,
    Mov = 0x1A,
    Bic = 0x1C,
    Mvn = 0x1E,
}

impl Alu {
    /// The instruction, but for its result and left operand.
    pub const fn with(self, right: Flexible) -> u32 {
        (self as u32) << 20 | right.0
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Shift {
    Lsl = 0,
    Lsr = 1,
    Asr = 2,
    Ror = 3,
}

/// The last operand of a data-processing instruction: a modified immediate, or a register that is shifted
/// on its way in.
#[derive(Clone, Copy)]
pub(crate) struct Flexible(u32);

impl Flexible {
    pub const fn rotated(byte: u8, rotation: u32) -> Self {
        Self(1 << 25 | (rotation / 2) << 8 | byte as u32)
    }

    pub const fn byte(byte: u8) -> Self {
        Self::rotated(byte, 0)
    }

    /// The count is taken modulo 32.
    pub const fn shifted(register: Register, shift: Shift, count: u32) -> Self {
        match count % u32::BITS {
            // In the encoding of a shift to the right, this count means 32.
            0 => Self(m(register)),
            count => Self(count << 7 | (shift as u32) << 5 | m(register)),
        }
    }

    /// The count is the whole low byte of its register.
    pub const fn shifted_by(register: Register, shift: Shift, count: Register) -> Self {
        Self(s(count) | (shift as u32) << 5 | 1 << 4 | m(register))
    }
}

impl From<Register> for Flexible {
    fn from(register: Register) -> Self {
        Self(m(register))
    }
}

pub(crate) const fn n(register: Register) -> u32 {
    m(register) << 16
}

pub(crate) const fn d(register: Register) -> u32 {
    m(register) << 12
}

pub(crate) const fn s(register: Register) -> u32 {
    m(register) << 8
}

pub(crate) const fn m(register: Register) -> u32 {
    register.number() as u32
}

/// The fields in which `movw` and `movt` hold their sixteen bits.
pub(crate) const fn halfword(bits: u16) -> u32 {
    (bits as u32 >> 12) << 16 | bits as u32 & 0xFFF
}

pub(crate) const MOVW: u32 = 0x0300_0000;
pub(crate) const MOVT: u32 = 0x0340_0000;

/// As many of an immediate's bits as `width` takes.
pub(crate) fn truncated(width: Width, bits: i64) -> u32 {
    match width {
        Width::I8 => (bits as u8).into(),
        Width::I16 => (bits as u16).into(),
        _ => bits as u32,
    }
}

/// Writes the machine code of one LIR instruction.
pub(crate) struct Encoder<'a> {
    pub code: &'a mut CodeBuffer,
    inst: &'a Inst,
}

impl<'a> Encoder<'a> {
    pub fn new(code: &'a mut CodeBuffer, inst: &'a Inst) -> Self {
        Self { code, inst }
    }

    /// The lowest scratch register that the instruction does not name. Expansions keep values in the others.
    pub fn temporary(&self, class: Class) -> Result<Register, Refusal> {
        let mut scratch = CONVENTIONS.scratch.of_class(class);
        scratch.find(|&register| !self.inst.mentions(register)).ok_or(Refusal::Instruction)
    }

    pub fn put_if(&mut self, flags: Flags, instruction: u32) {
        self.code.put_word(flags.on(instruction));
    }

    pub fn put(&mut self, instruction: u32) {
        self.put_if(Flags::Always, instruction);
    }

    pub fn alu(&mut self, op: Alu, to: Register, left: Register, right: impl Into<Flexible>) {
        self.put(op.with(right.into()) | n(left) | d(to));
    }

    /// `mov` or `mvn`, which have no left operand.
    pub fn unary(&mut self, op: Alu, to: Register, from: impl Into<Flexible>) {
        self.put(op.with(from.into()) | d(to));
    }

    /// `cmp`, `cmn` or `tst`, which have no result.
    pub fn compare(&mut self, op: Alu, left: Register, right: impl Into<Flexible>) {
        self.put(op.with(right.into()) | n(left));
    }
}
