//! Arithmetic on two int32s, where they are a type of their own.
//!
//! The main line finishes every case that has an int32 result. So two int32s reach the operation's thunk only
//! when they have none, and it hands them to the site.

use patas_backend::Assembler;
use patas_bytecode::Arithmetic;
use patas_jit::Registers;
use patas_layout::Kinds;
use patas_lir::Width::{I8, I32, Pointer};
use patas_lir::{Emit, IntOp, Label, Operand, Register, Test, Type};
use patas_vm::{NumbersSeen, Site};

use crate::compiler::Compiler;
use crate::numbers::Work;
use crate::operands::Input;

impl Compiler<'_> {
    /// Leaves the boxed result in the accumulator.
    pub fn integer_operation(
        &mut self,
        work: Work,
        op: Arithmetic,
        left: Register,
        right: Operand,
        thunk: Label,
    ) {
        let Registers { accumulator: result, link, temporaries: [_, spare, marks], .. } = self.registers;
        match op {
            Arithmetic::Div | Arithmetic::Rem => {
                let right = self.in_register(I32, right, spare);
                self.integer_division(op.into(), left, right, thunk);
            }
            _ if op.is_bitwise() => self.asm.int(op.into(), I32, result, left, right),
            _ => self.asm.checked(op.into(), result, left, right, thunk),
        }
        self.asm.box_value(Type::Int32, result, result);
        if !work.seen.contains(NumbersSeen::INTEGERS) {
            self.asm.mov(Pointer, link, self.address(work.site.address(), "site"));
            mark(&mut self.asm, link, marks, u32::from(NumbersSeen::INTEGERS.bits()));
        }
    }

    fn integer_division(&mut self, op: IntOp, left: Register, right: Register, thunk: Label) {
        self.asm.branch(Test::equal(I32, right, 0), thunk);
        if op == IntOp::Div {
            let fits = self.asm.new_label();
            self.asm.branch(!Test::equal(I32, right, -1), fits);
            self.asm.branch(Test::equal(I32, left, i32::MIN), thunk);
            self.asm.bind(fits);
        }
        self.asm.divide(op, self.registers.accumulator, left, right);
    }
}

/// Adds to the [`NumbersSeen`] of a site.
pub fn mark(asm: &mut Assembler, site: Register, spare: Register, marks: impl Into<Operand>) {
    asm.mov(I8, spare, site.at(Site::NUMBERS_OFFSET));
    asm.int(IntOp::Or, I32, spare, spare, marks);
    asm.store(I8, site.at(Site::NUMBERS_OFFSET), spare);
}

/// What `op` can give on operands that it is known to take.
pub fn result_kinds(op: Arithmetic, inputs: [Input; 2]) -> Kinds {
    match op {
        _ if op.is_bitwise() => Kinds::INT32,
        _ if inputs.iter().any(|input| input.kinds == Kinds::DOUBLE) => Kinds::DOUBLE,
        // The site may make anything of an overflow.
        _ => Kinds::ANY,
    }
}
