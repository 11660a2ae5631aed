//! Integer constants.

use patas::backend::Encoding;
use patas::lir::{Register, Width};

use crate::distances::UPPER_AND_LOWER;
use crate::encode::{ADDI, ADDIW, AUIPC, Encoder, LD, LUI, SLLI, split};
use crate::registers::ZERO;

/// The bits of an immediate that `width` takes, with zeroes above them.
pub fn zero_extended(width: Width, value: i64) -> i64 {
    match width {
        Width::I8 => (value as u8).into(),
        Width::I16 => (value as u16).into(),
        Width::I32 => (value as u32).into(),
        Width::I64 | Width::Pointer | Width::F64 => value,
    }
}

impl Encoder<'_> {
    // ANCHOR: constant
    /// Sets all 64 bits of a register, and uses no other.
    pub fn constant(&mut self, to: Register, value: i64) {
        let zeroes = value.trailing_zeros();
        if let Ok(value) = i32::try_from(value) {
            self.signed_32_bits(to, value);
        } else if let Ok(significant) = i32::try_from(value >> zeroes) {
            // Every tag is of this form, and so are the commonest doubles.
            self.signed_32_bits(to, significant);
            self.i(SLLI, to, to, zeroes as i32);
        } else {
            let load = Encoding::words(&[AUIPC.word(to, 0), LD.word(to, to, 0)], &UPPER_AND_LOWER);
            let place = self.code.constant(value as u64);
            self.code.refer(place, load, None);
        }
    }

    fn signed_32_bits(&mut self, to: Register, value: i32) {
        match split(value) {
            (0, lower) => self.i(ADDI, to, ZERO, lower),
            (upper, 0) => self.code.put_word(LUI.word(to, upper)),
            (upper, lower) => {
                self.code.put_word(LUI.word(to, upper));
                // Just below 2³¹ the upper bits have wrapped, and only a 32-bit addition wraps them back.
                self.i(ADDIW, to, to, lower);
            }
        }
    }
    // ANCHOR_END: constant
}
