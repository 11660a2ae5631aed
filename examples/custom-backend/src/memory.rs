//! Moves, loads, stores and addresses. The machine's only addressing mode is a base with a small offset.

use patas::backend::Refusal;
use patas::lir::Width::{F64, I8, I16, I32, I64, Pointer};
use patas::lir::{Address, Conversion, Operand, Register, Width};

use crate::constants::zero_extended;
use crate::encode::{
    ADD, ADDI, ANDI, Encoder, I, LD, LOAD, LOAD_FP, S, SD, SLLI, SRLI, STORE, STORE_FP, is_small,
};
use crate::registers::{TEMP, ZERO};

// ANCHOR: accesses
/// The load and the store for a width. These loads zero the rest of the register.
fn accesses(width: Width) -> (I, S) {
    match width {
        I8 => (I::new(LOAD, 4), S::new(STORE, 0)),        // lbu, sb
        I16 => (I::new(LOAD, 5), S::new(STORE, 1)),       // lhu, sh
        I32 => (I::new(LOAD, 6), S::new(STORE, 2)),       // lwu, sw
        F64 => (I::new(LOAD_FP, 3), S::new(STORE_FP, 3)), // fld, fsd
        I64 | Pointer => (LD, SD),
    }
}

fn base_and_offset(address: Address) -> Result<(Register, i32), Refusal> {
    match address {
        Address { offset, .. } if !is_small(offset) => Err(Refusal::Address(address)),
        Address { index: Some(_), offset, .. } => Err(Refusal::Base { address, kept: offset }),
        Address { base, offset, .. } => Ok((base, offset)),
    }
}
// ANCHOR_END: accesses

impl Encoder<'_> {
    // ANCHOR: moves
    pub fn mov(&mut self, width: Width, to: Register, from: Operand) -> Result<(), Refusal> {
        match from {
            Operand::Immediate(bits) if width == F64 => {
                self.constant(TEMP, bits);
                self.convert(Conversion::BitsToFloat, to, TEMP);
            }
            Operand::Immediate(value) => self.constant(to, zero_extended(width, value)),
            Operand::Memory(address) => {
                let (base, offset) = base_and_offset(address)?;
                self.i(accesses(width).0, to, base, offset);
            }
            Operand::Register(from) => self.copy(width, to, from),
        }
        Ok(())
    }

    pub fn store(&mut self, width: Width, address: Address, value: Operand) -> Result<(), Refusal> {
        let value = match value {
            Operand::Immediate(0) if width != F64 => ZERO,
            _ => Refusal::unless_register(width, value)?,
        };
        let (base, offset) = base_and_offset(address)?;
        self.s(accesses(width).1, base, value, offset);
        Ok(())
    }
    // ANCHOR_END: moves

    // ANCHOR: copy
    /// Copies the bits that `width` takes, and zeroes the rest.
    pub fn copy(&mut self, width: Width, to: Register, from: Register) {
        match width {
            I8 => self.i(ANDI, to, from, 0xFF),
            I16 | I32 => {
                let unused_bits = if width == I16 { 48 } else { 32 };
                self.i(SLLI, to, from, unused_bits);
                self.i(SRLI, to, to, unused_bits);
            }
            _ if to == from => {}
            I64 | Pointer => self.i(ADDI, to, from, 0),
            F64 => self.copy_double(to, from),
        }
    }
    // ANCHOR_END: copy

    // ANCHOR: address_of
    pub fn address_of(&mut self, to: Register, address: Address) -> Result<(), Refusal> {
        let Address { mut base, index, shift, offset } = address;
        if !is_small(offset) {
            return Err(Refusal::Address(address));
        }
        if let Some(index) = index {
            self.i(SLLI, TEMP, index, shift.into());
            self.r(ADD, to, base, TEMP);
            base = to;
        }
        if to != base || offset != 0 {
            self.i(ADDI, to, base, offset);
        }
        Ok(())
    }
    // ANCHOR_END: address_of
}
