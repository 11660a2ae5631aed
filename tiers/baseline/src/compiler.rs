//! The pass itself: its state, and what each instruction becomes.

use std::hash::BuildHasher;

use patas_backend::{Assembler, Backend, Error};
use patas_bytecode::{Bytecode, Instruction, Operand, Pc, Quotable, Register, TableId};
use patas_jit::{FrameCode, FrameWriter, Registers, address_of_fn};
use patas_layout::{Address, Kinds};
use patas_lir::Width::I64;
use patas_lir::{Emit, Label, Test, Type};
use patas_vm::{Body, Function, Vm};
use rustc_hash::FxBuildHasher;

use crate::helpers;
use crate::numbers::{Destination, Operation};
use crate::operands::Known;
use crate::thunks::{Thunk, Thunks};

pub struct Compiler<'a> {
    pub asm: Assembler<'a>,
    pub registers: Registers,
    pub vm: &'a Vm,
    pub function: Function,
    pub body: &'a Body,
    pub code: &'a Bytecode,
    pub known: Known,
    pub frames: FrameWriter<'a>,
    /// Code without them is only for listing, with its source among it and with names for addresses.
    thunks: Option<&'a Thunks>,
    error: Option<Error>,
}

impl<'a> Compiler<'a> {
    pub fn new(
        backend: &'a dyn Backend,
        thunks: Option<&'a Thunks>,
        vm: &'a Vm,
        function: &'a Function,
    ) -> Self {
        let mut asm = Assembler::new(backend);
        let frames = FrameWriter::new(&mut asm, vm, function);
        Self {
            asm,
            registers: frames.registers,
            vm,
            function: *function,
            body: frames.body,
            code: &frames.body.bytecode,
            known: Known::default(),
            frames,
            thunks,
            error: None,
        }
    }

    pub fn run(mut self) -> Result<FrameCode, Error> {
        let (source, mut quoted) =
            (self.thunks.is_none().then(|| self.function.location().source), String::new());
        if source.is_some() {
            self.asm.make_up_addresses();
        }
        self.frames.push_frame(&mut self.asm);
        self.record_parameters();
        self.frames.count_entry(&mut self.asm);
        for (pc, &instruction) in &self.code.instructions {
            if self.frames.begin(&mut self.asm, pc) {
                self.known.start_block();
            }
            if let Some(source) = &source {
                let line = source.quote_line(self.code.positions[pc]);
                if line != quoted {
                    quoted.clone_from(&line);
                    self.asm.comment(line);
                }
                self.asm.comment(self.code.print_instruction(pc, self.vm.language()));
            }
            self.instruction(instruction);
        }
        self.error.map_or_else(|| self.frames.finish(self.asm), Err)
    }

    fn instruction(&mut self, instruction: Instruction) {
        match instruction {
            Instruction::Move { dst, src } => self.copy(dst, self.input(src)),
            Instruction::LoadConstant { dst, constant } => {
                self.copy(dst, self.constant(self.body.constants[constant]))
            }

            Instruction::Arithmetic { op, dst, left, right, site } => {
                self.number_operation(
                    Operation::arithmetic(self.vm.conventions.integers, op),
                    [left, right],
                    site,
                    Destination::Register(dst),
                );
            }
            Instruction::Compare { op, dst, left, right, site } => {
                self.number_operation(
                    Operation::Compare(op),
                    [left, right],
                    site,
                    Destination::Register(dst),
                );
            }
            Instruction::Test { when, dst, value } => {
                let test = self.truthiness(value, when);
                self.set(dst, test);
            }
            Instruction::HasKind { dst, value, kinds } => self.set(dst, self.input(value).has_kind(kinds)),

            Instruction::Jump { target } => {
                let target = self.label(target);
                self.asm.jump(target);
            }
            Instruction::JumpIf { when, value, target } => {
                let (test, target) = (self.truthiness(value, when), self.label(target));
                self.asm.branch(test, target);
            }
            Instruction::JumpIfKind { value, kinds, target } => {
                let (input, target) = (self.input(value), self.label(target));
                self.asm.branch(input.has_kind(kinds), target);
                value.as_register().into_iter().for_each(|it| self.known.narrow(it, input.kinds - kinds));
            }
            Instruction::JumpIfCompare { op, when, left, right, site, target } => {
                let jump = Destination::Jump { when, target: self.label(target) };
                self.number_operation(Operation::Compare(op), [left, right], site, jump);
            }
            Instruction::Switch { value, table } => self.switch(value, table),
            Instruction::LoopHeader {} => self.frames.loop_header(&mut self.asm),

            Instruction::Site0 { dst, site } => self.site(dst, site, []),
            Instruction::Site1 { dst, a, site } => self.site(dst, site, [a]),
            Instruction::Site2 { dst, a, b, site } => self.site(dst, site, [a, b]),
            Instruction::Site3 { dst, a, b, c, site } => self.site(dst, site, [a, b, c]),

            Instruction::Call { dst, operands, count, call } => {
                self.call(dst, self.code.list(operands, count), call)
            }
            Instruction::CallSpread { dst, callee, receiver, extra, arguments, call } => {
                self.call_spread(dst, [callee, receiver, extra, arguments], call);
            }
            Instruction::Return { value } => {
                let value = self.input(value).place;
                self.frames.ret(&mut self.asm, value);
            }
            Instruction::Throw { value } => {
                self.call_helper(address_of_fn!(helpers::throw), &[(I64, self.input(value).home)]);
                let handler = self.frames.handler(&mut self.asm);
                self.asm.jump(handler);
            }
            Instruction::Catch { dst } => {
                self.call_helper(address_of_fn!(helpers::catch), &[]);
                self.check_status();
                self.finish(dst, Kinds::ANY);
            }

            Instruction::NewElements { dst, operands, count, site } => {
                self.new_elements(dst, self.code.list(operands, count), site);
            }
            Instruction::NewClosure { dst, environment, child } => self.new_closure(dst, environment, child),
            Instruction::LoadEnvironment { dst } => self.load_environment(dst),
            Instruction::NewEnvironment { dst, parent, fill, size } => {
                self.new_environment(dst, parent, fill, size)
            }
            Instruction::LoadCaptured { dst, environment, depth, index } => {
                self.load_captured(dst, environment, depth, index);
            }
            Instruction::StoreCaptured { environment, depth, index, value } => {
                self.store_captured(environment, depth, index, value);
            }
        }
    }

    /// A test of whether the truthiness of `value` is `when`.
    fn truthiness(&mut self, value: Operand, when: bool) -> Test {
        let input = self.input(value);
        let value = self.in_register(I64, input.place, self.registers.temporaries[0]);
        Test::truthy(value, self.vm.conventions.truthiness).among(input.kinds).negated_if(!when)
    }

    fn set(&mut self, dst: Register, test: Test) {
        box_test(&mut self.asm, self.registers.accumulator, test);
        self.finish(dst, Kinds::BOOL);
    }

    fn switch(&mut self, value: Operand, table: TableId) {
        let cases: Vec<Label> = self.code.tables[table].iter().map(|&target| self.label(target)).collect();
        let (input, index, otherwise) =
            (self.input(value), self.registers.temporaries[0], self.asm.new_label());
        self.asm.branch(!input.has_kind(Kinds::INT32), otherwise);
        self.asm.payload(Type::Int32, index, input.place);
        self.asm.switch(index, cases, otherwise);
        self.asm.bind(otherwise);
    }

    fn label(&mut self, pc: Pc) -> Label {
        self.frames.label(&mut self.asm, pc)
    }

    /// Goes to the handler if the call just made has thrown.
    pub fn check_status(&mut self) {
        self.frames.check_status(&mut self.asm);
    }

    /// The address of a shared slow path. If there is no room for it, the whole compile fails at its end.
    pub fn thunk(&mut self, thunk: Thunk) -> Address {
        // A listing only needs to tell them apart.
        let found =
            self.thunks.map_or_else(|| Ok(FxBuildHasher.hash_one(thunk)), |thunks| thunks.address(thunk));
        let real = found.unwrap_or_else(|error| {
            self.error = Some(error);
            0
        });
        self.address(real, "shared slow path")
    }

    /// Every address goes into the code by way of this, so that a listing can name it.
    pub fn address(&self, real: Address, name: impl std::fmt::Display) -> Address {
        self.asm.symbol(real, patas_lir::Type::Pointer, name)
    }

    pub fn own_code(&self) -> Address {
        self.address(self.function.address(), "own code")
    }

    /// Puts what `body` emits at `label`, after the main line. What that forgets, the main line forgets too.
    pub fn out_of_line(&mut self, label: Label, body: impl FnOnce(&mut Self)) {
        self.asm.begin_out_of_line(label);
        body(self);
        self.asm.end_out_of_line();
    }
}

/// Gives whether `test` holds, as a boxed boolean.
pub fn box_test(asm: &mut Assembler, to: patas_lir::Register, test: Test) {
    asm.set(to, test);
    asm.box_value(Type::Bool, to, to);
}
