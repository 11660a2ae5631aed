//! The fast path of a multiplication, as a baseline compiler emits it.
//!
//! Each row of the table in `ir/lir/src/inst.rs` is a method of the assembler.

use patas::backend::Assembler;
use patas::lir::{Emit, IntOp, Label, Type};

use crate::given::Registers;

/// Leaves the boxed product of the boxed `left` and `right` in `result`, or jumps to `slow` with those two intact.
pub fn multiply(asm: &mut Assembler, registers: Registers, slow: Label) {
    let Registers { left, right, result, temporaries: [first, second] } = registers;
    // Your code, in place of this jump.
    asm.jump(slow);
}
