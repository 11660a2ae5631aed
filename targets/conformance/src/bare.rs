//! A backend with only the required instructions and no preferences, so that the shared expansions run.

use std::sync::Arc;

use patas_backend::{Backend, CodeBuffer, Conventions, Disassembled, Refusal, Triple};
use patas_lir::{Inst, Operand, Register};

pub(crate) struct Bare(pub Arc<dyn Backend>);

impl Backend for Bare {
    fn name(&self) -> &'static str {
        self.0.name()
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
        match *inst {
            Inst::Set { .. }
            | Inst::Select { .. }
            | Inst::RotateLeft { .. }
            | Inst::Shifted { .. }
            | Inst::Divide { .. }
            | Inst::Increment { .. }
            | Inst::SubtractOrBorrow { .. } => Err(Refusal::Instruction),
            Inst::Move { from: Operand::Memory(address), .. } if address.index.is_some() => {
                Err(Refusal::Address(address))
            }
            _ => self.0.emit(inst, code),
        }
    }

    fn pad(&self, gap: &mut [u8]) {
        self.0.pad(gap);
    }

    fn disassemble(&self, code: &[u8]) -> Option<Vec<Disassembled>> {
        self.0.disassemble(code)
    }
}
