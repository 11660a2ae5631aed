//! Euclid's algorithm in bytecode.
//!
//! The assembler is in `ir/bytecode/src/assembler.rs`. Each number instruction needs a site for operands that
//! are no numbers: give it `Sites::NotNumbers`.

use patas::Value;
use patas::bytecode::{Arithmetic, Assembler, Comparison, Instruction, Register};

use crate::given::toy::Sites;

/// Writes the body of `gcd(a, b)`.
pub fn gcd(asm: &mut Assembler) {
    let (a, b) = (Register::parameter(0), Register::parameter(1));
    let zero = asm.scalar(Value::int32(0));
    // Your code: the loop.
    asm.emit(Instruction::Return { value: a.into() });
}
