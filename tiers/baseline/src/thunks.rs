//! The slow paths that all functions share. Each is assembled when the first function needs it.
//!
//! A thunk is called like a stub, and makes no frame unless it goes on to Rust.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use patas_backend::{Assembler, Error};
use patas_jit::{Jit, Registers, address_of_fn};
use patas_layout::cell::{self, CellKind, closure};
use patas_layout::function::FunctionHead;
use patas_layout::{Address, Kinds};
use patas_lir::Width::{F64, I8, I32, I64, Pointer};
use patas_lir::{Emit, IntOp, Test, Type};
use patas_vm::{CallSite, NumbersSeen};
use rustc_hash::FxHashMap;

use crate::compiler::box_test;
use crate::helpers;
use crate::integers::mark;
use crate::numbers::{Operation, box_float_result, comparison, float_op};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Thunk {
    /// Does and records an operation on any two values, given its site.
    Numbers(Operation),
    /// Makes the call whose frame is written, given its `CallSite` and a callee that is not the known one.
    Call,
}

pub struct Thunks {
    jit: Rc<Jit>,
    assembled: RefCell<FxHashMap<Thunk, Address>>,
}

impl Thunks {
    pub fn new(jit: Rc<Jit>) -> Self {
        Self { jit, assembled: RefCell::default() }
    }

    pub fn address(&self, thunk: Thunk) -> Result<Address, Error> {
        Ok(match self.assembled.borrow_mut().entry(thunk) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => *entry.insert(self.assemble(thunk)?),
        })
    }

    fn assemble(&self, thunk: Thunk) -> Result<Address, Error> {
        let mut asm = Assembler::new(&**self.jit.backend());
        let registers = Registers::new(asm.conventions());
        match thunk {
            Thunk::Numbers(operation) => numbers(&mut asm, registers, operation),
            Thunk::Call => call(&mut asm, registers),
        }
        let name = if thunk == Thunk::Call { "call" } else { "numbers" };
        self.jit.publish_shared("thunk", name, &asm.finish()?.bytes)
    }
}

fn numbers(asm: &mut Assembler, registers: Registers, operation: Operation) {
    let Registers { link: site, temporaries: [left, right, spare], floats, accumulator, .. } = registers;
    let [stubs, rare] = [(); 2].map(|()| asm.new_label());
    asm.branch(!Test::has_kind(left, operation.takes()), stubs);
    asm.branch(!Test::has_kind(right, operation.takes()), stubs);
    asm.out_of_line(stubs, Assembler::jump_to_next_stub);

    let (op, helper) = match operation {
        Operation::Compare(op) => {
            find_doubles(asm, registers);
            take_doubles(asm, registers);
            box_test(asm, accumulator, comparison(F64, op, floats[0], floats[1].into()));
            return asm.ret();
        }
        Operation::Arithmetic(op) => {
            if float_op(op).is_some() {
                find_doubles(asm, registers);
                asm.branch(Test::equal(I32, accumulator, 0), rare);
            }
            (op, address_of_fn!(helpers::arithmetic))
        }
        Operation::OwnTypes(op) => {
            let [overflow, marked] = [(); 2].map(|()| asm.new_label());
            find_doubles(asm, registers);
            asm.branch(Test::equal(I32, accumulator, 0), overflow);
            asm.out_of_line(overflow, |asm| {
                mark(asm, site, spare, u32::from((NumbersSeen::INTEGERS | NumbersSeen::OVERFLOW).bits()));
                asm.jump(stubs);
            });
            asm.branch(Test::equal(I32, accumulator, u32::from(NumbersSeen::DOUBLES.bits())), marked);
            asm.int(IntOp::Or, I32, accumulator, accumulator, u32::from(NumbersSeen::MIXED.bits()));
            asm.bind(marked);
            (op, address_of_fn!(helpers::own_type_arithmetic))
        }
    };
    if let Some(op) = float_op(op) {
        take_doubles(asm, registers);
        box_float_result(asm, registers, op);
        asm.ret();
    }
    asm.bind(rare);
    asm.mov(I32, spare, op as u32);
    let arguments = [(Pointer, site), (I64, left), (I64, right), (I32, spare)];
    asm.forward_to_rust(helper, &arguments.map(|(width, register)| (width, register.into())));
}

/// Leaves in the accumulator the marks for the sides that have a double.
fn find_doubles(asm: &mut Assembler, registers: Registers) {
    const _: () = assert!(NumbersSeen::LEFT_DOUBLE.bits() == 1 && NumbersSeen::RIGHT_DOUBLE.bits() == 2);
    let Registers { temporaries: [left, right, spare], accumulator: marks, .. } = registers;
    asm.set(marks, Test::has_kind(left, Kinds::DOUBLE));
    asm.set(spare, Test::has_kind(right, Kinds::DOUBLE));
    asm.address_of(marks, marks.at(0).indexed(spare, 2));
}

/// Records the marks in the accumulator, and unboxes two numbers into the float registers.
fn take_doubles(asm: &mut Assembler, registers: Registers) {
    let Registers { link: site, temporaries: [left, right, spare], floats, accumulator: marks, .. } =
        registers;
    mark(asm, site, spare, marks);
    asm.payload(Type::Float64, floats[0], left);
    asm.payload(Type::Float64, floats[1], right);
}

fn call(asm: &mut Assembler, registers: Registers) {
    let Registers { link: site, temporaries: [callee, function, _], .. } = registers;
    let (known, news) = (site.at(CallSite::KNOWN_FUNCTION_OFFSET), asm.new_label());
    asm.unbox(Type::Object, function, callee, news);
    asm.branch(!Test::equal(I8, function.at(cell::KIND_OFFSET), u32::from(CellKind::CLOSURE.0)), news);
    asm.mov(Pointer, function, function.at(closure::FUNCTION_OFFSET));
    let other = asm.new_label();
    asm.branch(!Test::equal(Pointer, function, known), other);
    let expected = asm.here();
    asm.jump_to(function.at(FunctionHead::ENTRY_OFFSET));

    asm.bind(other);
    asm.branch(Test::equal(Pointer, known, CallSite::ANY_FUNCTION), expected);
    asm.bind(news);
    asm.forward_to_rust(address_of_fn!(helpers::record_and_call), &[(Pointer, site.into())]);
}
