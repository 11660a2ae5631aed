//! Calls to helpers, guest functions and stubs.

use patas_layout::cell::{self, CellKind, closure};
use patas_layout::context::{Context, Routine};
use patas_layout::function::{FunctionHead, StubLink};
use patas_layout::{Value, WORD, frame};
use patas_lir::Width::{I8, I32, I64, Pointer};
use patas_lir::{Condition, Emit, Operand, Register, Test, Type};

use super::Assembler;

impl Assembler<'_> {
    /// Writes `padding` for each of a function's parameters that the frame at `frame` has no argument for.
    pub fn pad_arguments(&mut self, frame: Register, parameter_count: usize, padding: Value) {
        if parameter_count == 0 {
            return;
        }
        let given = |count: usize| {
            Test::compare(I32, frame.at(frame::ARGUMENT_COUNT_OFFSET), Condition::AboveOrEqual, count)
        };
        let too_few = self.new_label();
        self.branch(!given(parameter_count), too_few);
        let done = self.here();
        self.out_of_line(too_few, |asm| {
            for index in (0..parameter_count).rev() {
                asm.store(I64, frame.at(frame::register_offset(frame::FIRST_ARGUMENT + index)), padding);
                if index > 0 {
                    asm.branch(given(index), done);
                }
            }
            asm.jump(done);
        });
    }

    /// Goes on to the link after the one in the link register.
    pub fn jump_to_next_stub(&mut self) {
        let code = self.follow_link();
        self.jump_to(code);
    }

    pub(super) fn expand_call_site(&mut self) {
        let code = self.follow_link();
        self.call(code);
    }

    fn follow_link(&mut self) -> Operand {
        let link = self.conventions.stub_link;
        self.mov(Pointer, link, link.at(StubLink::NEXT_OFFSET));
        link.at(StubLink::CODE_OFFSET).into()
    }

    pub(super) fn expand_call_leaf(&mut self, function: u64) {
        self.prepare_c_call(function);
        self.call(self.conventions.routine);
    }

    /// As `CallLeaf`, and fills in `Context::leaf_call`.
    pub(crate) fn call_leaf_in_view(&mut self, function: u64) {
        let (record, after) = (self.context(Context::LEAF_CALL_OFFSET), self.new_label());
        self.address_of_label(self.scratch(), after);
        self.store(Pointer, record.plus(WORD), self.scratch());
        self.store(Pointer, record, self.conventions.frame_pointer);
        self.store(Pointer, self.context(Context::EXIT_FRAME_OFFSET), 0usize);
        self.call_leaf(function);
        self.bind(after);
    }

    pub(super) fn expand_call_rust(&mut self, function: u64) {
        self.prepare_c_call(function);
        self.call_routine(Routine::CallRust);
    }

    fn prepare_c_call(&mut self, function: u64) {
        self.mov(Pointer, self.conventions.c.arguments[0], self.conventions.context);
        self.mov(Pointer, self.conventions.routine, function);
    }

    pub(super) fn expand_call_entry(&mut self, entry: u64) {
        self.mov(Pointer, self.scratch(), entry);
        self.call(self.scratch().at(0));
    }

    /// Both paths share one call instruction, so that the call has one return address.
    pub(super) fn expand_call_value(&mut self, callee: Operand) {
        let (other, target) = (self.new_label(), self.scratch());
        self.unbox(Type::Object, target, callee, other);
        self.branch(!Test::equal(I8, target.at(cell::KIND_OFFSET), u32::from(CellKind::CLOSURE.0)), other);
        self.mov(Pointer, target, target.at(closure::FUNCTION_OFFSET));
        self.mov(Pointer, target, target.at(FunctionHead::ENTRY_OFFSET));
        let call = self.here();
        self.call(target);
        self.out_of_line(other, |asm| {
            asm.mov(Pointer, target, asm.context(Routine::CallOther.offset()));
            asm.jump(call);
        });
    }
}
