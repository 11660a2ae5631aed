//! Standard frames: the frame pointer points at its old value, and the return address is in the word above.

use patas::backend::Refusal;

use crate::encode::{ADDI, Encoder, LD, SD, is_small};
use crate::registers::{FP, RA, SP};

const STACK_ALIGNMENT: u32 = 16;

impl Encoder<'_> {
    // ANCHOR: frames
    pub fn enter_frame(&mut self, bytes: u32) -> Result<(), Refusal> {
        let room = bytes.next_multiple_of(STACK_ALIGNMENT);
        if !is_small(room) {
            return Err(Refusal::Instruction);
        }
        self.i(ADDI, SP, SP, -16);
        self.s(SD, SP, RA, 8);
        self.s(SD, SP, FP, 0);
        self.i(ADDI, FP, SP, 0);
        if room > 0 {
            self.i(ADDI, SP, SP, -(room as i32));
        }
        Ok(())
    }

    pub fn leave_frame(&mut self) {
        // A signal may overwrite whatever is below the stack pointer, so that rises last.
        self.i(ADDI, SP, FP, 0);
        self.i(LD, RA, SP, 8);
        self.i(LD, FP, SP, 0);
        self.i(ADDI, SP, SP, 16);
    }
    // ANCHOR_END: frames
}
