//! A backend for RISC-V 64 (RV64GC, with the LP64D calling convention). It emits only the instructions that LIR
//! requires, and only in their 32-bit encodings.
//!
//! Read the modules in the order in which the conformance kit comes to need them: `registers`, `encode`,
//! `constants`, `memory`, `frames`, `jumps` with `distances`, `integers`, `branches` and `doubles`.

mod branches;
mod constants;
mod distances;
mod doubles;
mod encode;
mod frames;
mod integers;
mod jumps;
mod memory;
mod registers;

use std::sync::Arc;

use capstone::arch::riscv::ArchMode;
use capstone::prelude::{BuildsCapstone, Capstone};
use patas::backend::{CodeBuffer, Conventions, Disassembled, Error, Refusal};
use patas::lir::{Inst, Register};
use patas::{Backend, Target, Triple};
use target_lexicon::Architecture;
use target_lexicon::Riscv64Architecture::Riscv64gc;

use crate::encode::Encoder;
use crate::registers::{RA, ZERO};

// ANCHOR: target
/// What to give [`patas::Builder::standard_with`].
pub const TARGET: Target = Target {
    name: "riscv64",
    triple: "riscv64gc-unknown-linux-gnu",
    stated_features: "rv64g",
    make: |triple, _| Ok(Arc::new(Riscv64::new(triple)?)),
};

/// The backend. Its default is for Linux.
pub struct Riscv64 {
    triple: Triple,
}

impl Riscv64 {
    /// Refuses any architecture but `riscv64gc`.
    pub fn new(triple: Triple) -> Result<Self, Error> {
        if triple.architecture != Architecture::Riscv64(Riscv64gc) {
            let triple = Box::new(triple);
            return Err(Error::UnsupportedTarget { backend: TARGET.name, triple, needs: "riscv64gc" });
        }
        Ok(Self { triple })
    }
}
// ANCHOR_END: target

impl Default for Riscv64 {
    fn default() -> Self {
        Self { triple: TARGET.triple.parse().expect("the triple is well formed") }
    }
}

impl Backend for Riscv64 {
    fn name(&self) -> &'static str {
        TARGET.name
    }

    fn triple(&self) -> &Triple {
        &self.triple
    }

    fn conventions(&self) -> &Conventions {
        &registers::CONVENTIONS
    }

    fn register_name(&self, register: Register) -> String {
        registers::name(register).to_owned()
    }

    // ANCHOR: emit
    fn emit(&self, inst: &Inst, code: &mut CodeBuffer) -> Result<(), Refusal> {
        let mut rv = Encoder { code };
        match *inst {
            Inst::Move { width, to, from } => rv.mov(width, to, from)?,
            Inst::Return {} => rv.ret(),
            Inst::Store { width, address, value } => rv.store(width, address, value)?,
            Inst::EnterFrame { bytes } => rv.enter_frame(bytes)?,
            Inst::LeaveFrame {} => rv.leave_frame(),
            Inst::Jump { target } => rv.go_to_label(ZERO, target),
            Inst::CallLabel { target } => rv.go_to_label(RA, target),
            Inst::JumpTo { code } => rv.go_to_address(ZERO, code)?,
            Inst::Call { code } => rv.go_to_address(RA, code)?,
            Inst::AddressOfLabel { to, label } => rv.address_of_label(to, label),
            Inst::Trap {} => rv.trap(),
            Inst::Int { op, width, to, left, right } => rv.int(op, width, to, left, right)?,
            Inst::AddressOf { to, address } => rv.address_of(to, address)?,
            Inst::Branch { test, target } => rv.branch(test, target)?,
            Inst::Checked { op, to, left, right, overflow } => rv.checked(op, to, left, right, overflow)?,
            Inst::Float { op, to, left, right } => rv.float(op, to, left, right)?,
            Inst::FloatUnary { op, to, from } => rv.float_unary(op, to, from)?,
            Inst::Convert { conversion, to, from } => rv.convert(conversion, to, from),
            _ => return Err(Refusal::Instruction),
        }
        Ok(())
    }
    // ANCHOR_END: emit

    fn pad(&self, gap: &mut [u8]) {
        let nop = encode::ADDI.word(ZERO, ZERO, 0);
        gap.as_chunks_mut().0.fill(nop.to_le_bytes());
    }

    // ANCHOR: disassemble
    fn disassemble(&self, code: &[u8]) -> Option<Vec<Disassembled>> {
        Disassembled::all(&Capstone::new().riscv().mode(ArchMode::RiscV64).build().ok()?, code)
    }
    // ANCHOR_END: disassemble
}
