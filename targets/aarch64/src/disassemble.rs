//! Machine code as text. A constant that is built in parts is also shown whole, so that a listing can name it.

use patas_backend::Disassembled;
use patas_backend::capstone::arch::arm64::ArchMode;
use patas_backend::capstone::prelude::{BuildsCapstone, Capstone};
use patas_lir::Width::{I32, I64};

use crate::encode::{sf, truncated};
use crate::immediates::{MOVK, MOVN, MOVZ};

/// The bits that tell `movn`, `movz` and `movk` from each other and from all else.
const WIDE_MOVE: u32 = 0x7F80_0000;

pub(crate) fn disassemble(code: &[u8]) -> Option<Vec<Disassembled>> {
    let mut lines = Disassembled::all(&Capstone::new().arm64().mode(ArchMode::Arm).build().ok()?, code)?;
    let mut words = code.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).peekable();
    let mut value = 0;
    for line in &mut lines {
        let word = words.next()?;
        let shift = 16 * (word >> 21 & 3);
        let halfword = i64::from(word >> 5 & 0xFFFF) << shift;
        value = match word & WIDE_MOVE {
            MOVZ => halfword,
            MOVN => !halfword,
            MOVK => value & !(0xFFFF << shift) | halfword,
            _ => continue,
        };
        if word & WIDE_MOVE == MOVK && words.peek().is_none_or(|next| next & WIDE_MOVE != MOVK) {
            let width = if word & sf(I64) == 0 { I32 } else { I64 };
            line.text += &format!("  ; {:#x}", truncated(width, value));
        }
    }
    Some(lines)
}
