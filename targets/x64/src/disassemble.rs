//! Machine code as text, in Intel's syntax.

use capstone::arch::x86::ArchMode;
use capstone::prelude::{BuildsCapstone, Capstone, CsResult};
use patas_backend::Disassembled;

pub(crate) fn disassemble(code: &[u8]) -> CsResult<Vec<Disassembled>> {
    let capstone = Capstone::new().x86().mode(ArchMode::Mode64).build()?;
    let instructions = capstone.disasm_all(code, 0)?;
    let lines = instructions.iter().map(|instruction| {
        let words = [instruction.mnemonic(), instruction.op_str()].map(Option::unwrap_or_default);
        Disassembled { offset: instruction.address() as u32, text: words.join(" ").trim_end().to_owned() }
    });
    Ok(lines.collect())
}
