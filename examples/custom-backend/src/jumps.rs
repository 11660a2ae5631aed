//! Jumps, calls and returns. They differ only in the register that gets the return address, which may be `zero`.

use patas::backend::{Encoding, Refusal};
use patas::lir::{Label, Operand, Register, Width};

use crate::distances::{JUMP, UPPER_AND_LOWER};
use crate::encode::{ADDI, AUIPC, Encoder, JAL, JALR};
use crate::registers::{RA, TEMP, ZERO};

const EBREAK: u32 = 0x0010_0073;

impl Encoder<'_> {
    // ANCHOR: ret
    pub fn ret(&mut self) {
        self.i(JALR, ZERO, RA, 0);
    }
    // ANCHOR_END: ret

    // ANCHOR: jumps
    pub fn go_to_address(&mut self, link: Register, code: Operand) -> Result<(), Refusal> {
        self.i(JALR, link, Refusal::unless_register(Width::Pointer, code)?, 0);
        Ok(())
    }

    pub fn go_to_label(&mut self, link: Register, target: Label) {
        let long = Encoding::words(&[AUIPC.word(TEMP, 0), JALR.word(link, TEMP, 0)], &UPPER_AND_LOWER);
        let short = Encoding::words(&[JAL.word(link, 0)], &JUMP);
        self.code.refer(target, long, Some(short));
    }

    pub fn address_of_label(&mut self, to: Register, label: Label) {
        let sum = Encoding::words(&[AUIPC.word(to, 0), ADDI.word(to, to, 0)], &UPPER_AND_LOWER);
        self.code.refer(label, sum, None);
    }

    pub fn trap(&mut self) {
        self.code.put_word(EBREAK);
    }
    // ANCHOR_END: jumps
}
