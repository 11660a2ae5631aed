//! What a target must supply.

use patas_lir::{Address, Inst, Operand, Register, Width};
use target_lexicon::Triple;

use crate::{CodeBuffer, Conventions};

/// Why a backend emitted nothing. This is how it states its legal operand forms: the assembler does as the
/// refusal says, and offers the instruction again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It has no such instruction, so the shared expansion must do.
    Instruction,
    /// This operand must first be loaded into a register.
    Operand(Width, Operand),
    /// This address must first be computed into a register.
    Address(Address),
}

/// One machine instruction, as text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Disassembled {
    pub offset: u32,
    pub text: String,
}

/// A machine and its ABI.
pub trait Backend: Send + Sync {
    fn name(&self) -> &'static str;

    fn triple(&self) -> &Triple;

    fn conventions(&self) -> &Conventions;

    fn register_name(&self, register: Register) -> String;

    /// Encodes an instruction on physical registers, or refuses it and leaves `code` as it was. Besides the
    /// result, it may overwrite the scratch registers that the instruction does not name.
    fn emit(&self, inst: &Inst, code: &mut CodeBuffer) -> Result<(), Refusal>;

    /// Fills a gap with instructions that do nothing.
    fn pad(&self, gap: &mut [u8]);

    /// Whether arithmetic can read memory, so that it pays to fold loads and leave spilled values in place.
    fn has_memory_operands(&self) -> bool {
        false
    }

    /// Whether the instruction is shorter if its result is in the register of its first input.
    fn prefers_in_place(&self, _inst: &Inst) -> bool {
        false
    }

    /// The instructions in `code`, if the backend was built with a disassembler.
    fn disassemble(&self, _code: &[u8]) -> Option<Vec<Disassembled>> {
        None
    }
}
