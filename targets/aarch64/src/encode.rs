//! The fields that most instructions share.
//!
//! Names follow the Arm Architecture Reference Manual. An opcode here is a whole instruction with its fields
//! zero, in its 32-bit form if it has two.
//!
//! ```text
//! 31  30       21 20  16 15    10 9   5 4   0
//! sf │ opcode    │  Rm  │        │ Rn  │ Rd
//! ```

use patas_backend::{CodeBuffer, Refusal};
use patas_lir::{Operand, Register, Width};

use crate::registers::SP;

pub(crate) struct Encoder<'a> {
    pub code: &'a mut CodeBuffer,
}

pub(crate) const fn rd(register: Register) -> u32 {
    register.number() as u32
}

pub(crate) const fn rn(register: Register) -> u32 {
    rd(register) << 5
}

pub(crate) const fn rm(register: Register) -> u32 {
    rd(register) << 16
}

/// The addend of a multiplication, or the second register of a pair.
pub(crate) const fn ra(register: Register) -> u32 {
    rd(register) << 10
}

/// The bit that chooses between `w` and `x` registers.
pub(crate) const fn sf(width: Width) -> u32 {
    ((bits(width) == 64) as u32) << 31
}

pub(crate) const fn bits(width: Width) -> u32 {
    match width {
        Width::I8 => 8,
        Width::I16 => 16,
        Width::I32 => 32,
        Width::I64 | Width::Pointer | Width::F64 => 64,
    }
}

/// As much of an immediate as an instruction of this width reads.
pub(crate) const fn truncated(width: Width, immediate: i64) -> u64 {
    immediate as u64 & u64::MAX >> (64 - bits(width))
}

/// For a field in which the stack pointer's number would mean zero.
pub(crate) fn general(width: Width, operand: Operand) -> Result<Register, Refusal> {
    match Refusal::unless_register(width, operand)? {
        SP => Err(Refusal::Operand(width, operand)),
        register => Ok(register),
    }
}

impl Encoder<'_> {
    pub fn two(&mut self, opcode: u32, to: Register, from: Register) {
        self.code.put_word(opcode | rn(from) | rd(to));
    }

    pub fn three(&mut self, opcode: u32, to: Register, left: Register, right: Register) {
        self.two(opcode | rm(right), to, left);
    }
}
