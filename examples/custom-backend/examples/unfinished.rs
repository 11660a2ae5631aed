//! The backend as it is after the kit's first step: it can return a constant, and refuses all else. The kit then
//! names the step to do next.

use custom_backend::Riscv64;
use patas::backend::{CodeBuffer, Conventions, Refusal};
use patas::lir::{Inst, Operand, Register};
use patas::{Backend, Triple};

// ANCHOR: backend
struct Unfinished(Riscv64);

impl Backend for Unfinished {
    fn name(&self) -> &'static str {
        "unfinished"
    }

    fn triple(&self) -> &Triple {
        self.0.triple()
    }

    fn conventions(&self) -> &Conventions {
        self.0.conventions()
    }

    fn register_name(&self, register: Register) -> String {
        self.0.register_name(register)
    }

    fn emit(&self, inst: &Inst, code: &mut CodeBuffer) -> Result<(), Refusal> {
        match inst {
            Inst::Move { from: Operand::Immediate(_), .. } | Inst::Return {} => self.0.emit(inst, code),
            _ => Err(Refusal::Instruction),
        }
    }

    fn pad(&self, gap: &mut [u8]) {
        self.0.pad(gap);
    }
}
// ANCHOR_END: backend

fn main() -> std::process::ExitCode {
    patas_conformance::Kit::new(Unfinished(Riscv64::default())).main()
}
