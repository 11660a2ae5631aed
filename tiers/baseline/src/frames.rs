//! The ways into and out of a function, and the counting that moves it up a tier.
//!
//! The native frame holds only the frame pointer and the return address that the stack walker follows.
//! All else is in the frame on the register stack.

use patas_jit::{address_of_fn, write_frame_from_registers};
use patas_layout::context::Context;
use patas_layout::{Value, WORD};
use patas_lir::Width::{I32, I64, Pointer};
use patas_lir::{Address, Condition, Emit, IntOp, Label, Test};
use patas_vm::{FunctionData, entry};

use crate::compiler::Compiler;

impl Compiler<'_> {
    /// The entry that optimised callers use. It falls through to the prologue.
    pub fn register_entry(&mut self) -> Option<Label> {
        let (count, collects) = (self.code.parameter_count, self.code.collects_arguments);
        self.asm.conventions().has_register_entry(count, collects).then(|| {
            let start = self.asm.here();
            write_frame_from_registers(&mut self.asm, count);
            start
        })
    }

    /// None of its calls is marked, since the function is not yet running as far as a stack trace can tell.
    pub fn prologue(&mut self) -> Label {
        let (start, refused) = (self.asm.here(), self.asm.new_label());
        self.out_of_line(refused, Self::leave);

        // The arguments wait in the native frame until their register is known to fit.
        let (arguments, accumulator) = (self.code.arguments_register(), self.registers.accumulator);
        let waiting = Address::new(self.asm.conventions().frame_pointer, -(WORD as i32));
        self.asm.enter_frame(if arguments.is_some() { WORD as u32 } else { 0 });
        if arguments.is_some() {
            self.asm.call_rust(address_of_fn!(entry::collect_arguments));
            self.asm.branch(self.has_thrown(), refused);
            self.asm.store(I64, waiting, accumulator);
        }
        self.claim_frame(refused);
        if let Some(register) = arguments {
            self.asm.store(I64, self.slot(register), waiting);
        }

        self.record_parameters();
        self.count_entry();
        start
    }

    /// Checks both stacks, pads the parameters and moves the top past the frame.
    fn claim_frame(&mut self, refused: Label) {
        let (start, top, no_room) = (self.registers.temporaries[0], self.registers.top, self.asm.new_label());
        let stack_pointer = self.asm.conventions().stack_pointer;
        let [stack_limit, register_limit] =
            [Context::STACK_LIMIT_OFFSET, Context::REGISTER_LIMIT_OFFSET].map(|at| self.asm.context(at));

        self.find_frame(start);
        self.asm.branch(Test::compare(Pointer, stack_pointer, Condition::BelowOrEqual, stack_limit), no_room);
        self.asm.branch(Test::compare(Pointer, top, Condition::Above, register_limit), no_room);
        let fits = self.asm.here();
        self.asm.pad_arguments(start, self.code.parameter_count.into(), self.vm.conventions.padding);
        self.asm.store(Pointer, self.asm.context(Context::TOP_OFFSET), top);

        self.out_of_line(no_room, |this| {
            this.call_helper(address_of_fn!(entry::make_room), &[this.code.frame_size().into()]);
            this.asm.branch(this.has_thrown(), refused);
            this.find_frame(start);
            this.asm.jump(fits);
        });
    }

    /// While the top is still at the frame's start, puts that in `start` and its end in the top register.
    fn find_frame(&mut self, start: patas_lir::Register) {
        self.asm.mov(Pointer, start, self.asm.context(Context::TOP_OFFSET));
        self.asm.address_of(self.registers.top, start.at(self.code.frame_size()));
    }

    fn count_entry(&mut self) {
        let spent = self.spend_budget();
        let counted = self.asm.here();
        self.out_of_line(spent, |this| {
            this.call_helper(address_of_fn!(entry::warm_up_at_entry), &[this.own_code().into()]);
            this.asm.branch(this.has_thrown(), this.unwind);
            this.asm.mov(Pointer, this.registers.link, this.own_code());
            this.asm.jump(counted);
        });
        self.asm.increment(self.registers.link.at(FunctionData::ENTRIES_OFFSET));
    }

    /// Takes one from the budget, and jumps to the label that it gives if there was none. It leaves the
    /// function's address in the link register.
    fn spend_budget(&mut self) -> Label {
        let (function, left, spent) =
            (self.registers.link, self.registers.temporaries[0], self.asm.new_label());
        let budget = function.at(FunctionData::BUDGET_OFFSET);
        self.asm.mov(Pointer, function, self.own_code());
        self.asm.mov(I32, left, budget);
        self.asm.int(IntOp::Sub, I32, left, left, 1);
        self.asm.store(I32, budget, left);
        self.asm.branch(Test::compare(I32, left, Condition::Less, 0), spent);
        spent
    }

    /// Counts an iteration, and gives the entry through which an interpreted frame moves here.
    pub fn loop_header(&mut self) -> Label {
        let (spent, entry) = (self.spend_budget(), self.asm.new_label());
        let counted = self.asm.here();
        self.out_of_line(entry, |this| {
            this.asm.enter_frame(0);
            this.find_frame(this.registers.temporaries[0]);
            this.asm.store(Pointer, this.asm.context(Context::TOP_OFFSET), this.registers.top);
            this.asm.jump(counted);
        });
        self.out_of_line(spent, |this| {
            let arguments = [this.own_code().into(), this.pc.as_u32().into()];
            this.call_helper(address_of_fn!(entry::warm_up_in_loop), &arguments);
            this.check_status();
            this.asm.branch(!Test::equal(I64, this.registers.accumulator, Value::TRUE), counted);
            // From here the frame is the better tier's: it shows in stack traces, and it puts the top back.
            this.asm.set_mark(None);
            this.call_helper(address_of_fn!(entry::replace_frame), &arguments);
            this.leave();
        });
        entry
    }

    /// Pops both frames, and returns the accumulator.
    pub fn epilogue(&mut self) {
        self.asm.address_of(self.registers.top, self.frame());
        self.asm.store(Pointer, self.asm.context(Context::TOP_OFFSET), self.registers.top);
        self.leave();
    }

    fn leave(&mut self) {
        self.asm.leave_frame();
        self.asm.ret();
    }
}
