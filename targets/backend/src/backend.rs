//! What a target must supply.

use patas_lir::{Address, Inst, Operand, Register, Width};
use target_lexicon::Triple;

use crate::{CodeBuffer, Conventions};

// ANCHOR: refusal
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
    /// Likewise, but for `kept` bytes of its offset, which the instruction can add for itself.
    Base {
        /// The whole of it.
        address: Address,
        /// The part to leave out of the register.
        kept: i32,
    },
}
// ANCHOR_END: refusal

impl Refusal {
    /// For an operand that the machine can take only from a register.
    ///
    /// ```
    /// use patas_backend::Refusal;
    /// use patas_lir::{Class, Operand, Register, Width};
    ///
    /// let (register, seven) = (Register::physical(Class::Int, 3), Operand::Immediate(7));
    /// assert_eq!(Refusal::unless_register(Width::I32, register.into()), Ok(register));
    /// assert_eq!(Refusal::unless_register(Width::I32, seven), Err(Refusal::Operand(Width::I32, seven)));
    /// ```
    pub fn unless_register(width: Width, operand: Operand) -> Result<Register, Self> {
        match operand {
            Operand::Register(register) => Ok(register),
            _ => Err(Self::Operand(width, operand)),
        }
    }
}

/// The direction of a [`Pair`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    /// From memory to the registers.
    Load,
    /// From the registers to memory.
    Store,
}

/// Two loads, or two stores, of neighbours in memory. Loaded registers differ from each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    /// The same for both.
    pub transfer: Transfer,
    /// Of each of the two: `I32`, `I64` or `F64`.
    pub width: Width,
    /// That of the lower address comes first.
    pub registers: [Register; 2],
    /// The lower address. It has no index.
    pub address: Address,
}

/// One machine instruction, as text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Disassembled {
    /// In bytes, from the start of the code.
    pub offset: u32,
    /// The mnemonic and the operands.
    pub text: String,
}

#[cfg(feature = "disassembler")]
impl Disassembled {
    /// The instructions in `code`, up to the first that capstone does not know.
    pub fn all(capstone: &capstone::Capstone, code: &[u8]) -> Option<Vec<Self>> {
        let instructions = capstone.disasm_all(code, 0).ok()?;
        let lines = instructions.iter().map(|instruction| {
            let words = [instruction.mnemonic(), instruction.op_str()].map(Option::unwrap_or_default);
            Self { offset: instruction.address() as u32, text: words.join(" ").trim_end().to_owned() }
        });
        Some(lines.collect())
    }
}

/// A machine and its ABI. One of these brings every tier to a target.
///
/// Its work is in [`emit`](Self::emit), which need only take the required instructions, and those in their
/// simplest forms: it [refuses](Refusal) the rest. `patas-conformance` tests one step by step, and
/// `examples/custom-backend` is a whole one for RISC-V.
pub trait Backend: Send + Sync {
    /// A short one for messages, such as `x64`.
    fn name(&self) -> &'static str;

    /// The machine that the code is for, which need not be the host.
    fn triple(&self) -> &Triple;

    /// Which register does what. The answer must never change.
    fn conventions(&self) -> &Conventions;

    /// What listings call a physical register.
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

    /// Whether it emits `Shifted`, so that it pays to fold a shift into its use.
    fn has_shifted_operands(&self) -> bool {
        false
    }

    /// Whether to offer it neighbouring loads and stores as [pairs](Self::emit_pair).
    fn has_paired_accesses(&self) -> bool {
        false
    }

    /// Encodes both accesses as one instruction, or says that it cannot and leaves `code` as it was.
    fn emit_pair(&self, _pair: Pair, _code: &mut CodeBuffer) -> bool {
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
