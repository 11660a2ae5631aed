//! Which constants fit inside instructions, and how the others are built.

use patas_lir::{Register, Width};

use crate::encode::{Encoder, bits, rd, sf, truncated};
use crate::integer::Logic;
use crate::registers::ZERO;

pub(crate) const MOVN: u32 = 0x1280_0000;
pub(crate) const MOVZ: u32 = 0x5280_0000;
pub(crate) const MOVK: u32 = 0x7280_0000;

/// Turns an addition into a subtraction, and the other way.
pub(crate) const SUBTRACT: u32 = 1 << 30;

/// The fields of an addition of `value`: twelve bits, perhaps shifted by twelve. For a negative value they
/// include [`SUBTRACT`], and the flags come out the same.
pub(crate) fn arithmetic(width: Width, value: i64) -> Option<u32> {
    let value = if bits(width) == 32 { (value as i32).into() } else { truncated(width, value) as i64 };
    let field = match value.unsigned_abs() {
        small @ ..0x1000 => small,
        large if large & !0xFF_F000 == 0 => 1 << 12 | large >> 12,
        _ => return None,
    };
    Some((field as u32) << 10 | if value < 0 { SUBTRACT } else { 0 })
}

/// The fields `N`, `immr` and `imms` of a logical instruction. They describe one run of ones, rotated within
/// an element of 2 to 64 bits, which is repeated to fill the register.
pub(crate) fn logical(width: Width, value: i64) -> Option<u32> {
    let value = truncated(width, value);
    let value = if bits(width) == 64 { value } else { value << 32 | value };
    let starts_of_runs = value & !value.rotate_left(1);
    if starts_of_runs == 0 {
        return None;
    }
    // With one run to each element, the number of runs gives the size of an element.
    let runs = starts_of_runs.count_ones();
    let size = 64 / runs;
    if !runs.is_power_of_two() || value.rotate_left(size) != value {
        return None;
    }
    let (ones, rotation) = (value.count_ones() / runs, (size - starts_of_runs.trailing_zeros()) % size);
    // The leading bits of `imms` give the size, and the rest the length of the run.
    let imms = (!(2 * size - 1) | (ones - 1)) & 0x3F;
    Some(u32::from(size == 64) << 22 | rotation << 16 | imms << 10)
}

impl Encoder<'_> {
    /// Builds a constant sixteen bits at a time, from a background of zeroes or of ones.
    pub fn constant(&mut self, width: Width, to: Register, value: i64) {
        let value = truncated(width, value);
        let (width, count) = if value >> 32 == 0 { (Width::I32, 2) } else { (Width::I64, 4) };
        let halfwords = move |background: u16| {
            let all = (0..count).map(move |index: u32| (index, (value >> (16 * index)) as u16));
            all.filter(move |&(_, halfword)| halfword != background)
        };
        let inverted = halfwords(u16::MAX).count() < halfwords(0).count();
        let background = if inverted { u16::MAX } else { 0 };
        if halfwords(background).count() > 1
            && let Some(fields) = logical(width, value as i64)
        {
            return self.two(Logic::Or.with_immediate() | sf(width) | fields, to, ZERO);
        }
        let mut put = |opcode: u32, (index, halfword): (u32, u16)| {
            self.code.put_word(opcode | sf(width) | index << 21 | u32::from(halfword) << 5 | rd(to));
        };
        let mut halfwords = halfwords(background);
        let (index, first) = halfwords.next().unwrap_or((0, background));
        put(if inverted { MOVN } else { MOVZ }, (index, first ^ background));
        halfwords.for_each(|halfword| put(MOVK, halfword));
    }
}
