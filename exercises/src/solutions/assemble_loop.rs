//! Euclid's algorithm in bytecode.

use patas::Value;
use patas::bytecode::{Arithmetic, Assembler, Comparison, Instruction, Register};

use crate::given::toy::Sites;

/// Writes the body of `gcd(a, b)`.
pub fn gcd(asm: &mut Assembler) {
    let (a, b) = (Register::parameter(0), Register::parameter(1));
    let zero = asm.scalar(Value::int32(0));
    let (rest, done) = (asm.temporary(), asm.label());
    let header = asm.start_loop();
    asm.jump_if_compare(true, Comparison::Equal, Sites::NotNumbers, [b.into(), zero], done);
    asm.arithmetic(rest, Arithmetic::Rem, Sites::NotNumbers, [a.into(), b.into()]);
    asm.copy(a, b.into());
    asm.copy(b, rest.into());
    asm.jump(header);
    asm.bind(done);
    asm.emit(Instruction::Return { value: a.into() });
}
