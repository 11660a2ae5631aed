//! Machine code as text.

use patas_backend::Disassembled;
use patas_backend::capstone::arch::arm::{ArchMode, ArchSyntax};
use patas_backend::capstone::prelude::{BuildsCapstone, BuildsCapstoneSyntax, Capstone};

use crate::encode::{MOVT, MOVW};

pub(crate) fn disassemble(code: &[u8]) -> Option<Vec<Disassembled>> {
    // It would otherwise call r9 to r12 by the names that old conventions gave them.
    let capstone = Capstone::new().arm().mode(ArchMode::Arm).syntax(ArchSyntax::NoRegName).build();
    let mut lines = Disassembled::all(&capstone.ok()?, code)?;

    // A listing can put a name to a constant only if it sees all of it.
    let words = code.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
    for (line, (before, word)) in lines.iter_mut().skip(1).zip(words.clone().zip(words.skip(1))) {
        if let (Some(low), Some(high)) = (halfword_in(MOVW, before), halfword_in(MOVT, word)) {
            line.text += &format!("  @ {:#x}", high << 16 | low);
        }
    }
    Some(lines)
}

/// The sixteen bits in an instruction, if it has this opcode.
fn halfword_in(opcode: u32, word: u32) -> Option<u32> {
    (word & 0x0FF0_0000 == opcode).then_some(word >> 4 & 0xF000 | word & 0xFFF)
}
