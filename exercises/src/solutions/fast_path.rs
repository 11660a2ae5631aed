//! The fast path of a multiplication, as a baseline compiler emits it.

use patas::backend::Assembler;
use patas::lir::{Emit, IntOp, Label, Type};

use crate::given::Registers;

/// Leaves the boxed product of the boxed `left` and `right` in `result`, or jumps to `slow` with those two intact.
pub fn multiply(asm: &mut Assembler, registers: Registers, slow: Label) {
    let Registers { left, right, result, temporaries: [first, second] } = registers;
    asm.unbox(Type::Int32, first, left, slow);
    asm.unbox(Type::Int32, second, right, slow);
    asm.branch_negative_zero_product(first, second, slow);
    asm.checked(IntOp::Mul, first, first, second, slow);
    asm.box_value(Type::Int32, result, first);
}
