//! The ways into and out of a function, and the counting that moves it up a tier.
//!
//! The native frame holds only the frame pointer and the return address that the stack walker follows.
//! All else is in the frame on the register stack.

use patas_backend::{Assembler, Mark};
use patas_layout::context::Context;
use patas_layout::{Value, WORD};
use patas_lir::Width::{I32, I64, Pointer};
use patas_lir::{Address, Condition, Emit, IntOp, Label, Operand, Register, Test, Type, Width};
use patas_vm::{FunctionData, entry};

use super::FrameWriter;
use crate::address_of_fn;
use crate::routines::leave;
use crate::routines::write_frame_from_registers;

impl FrameWriter<'_> {
    /// All that comes before the first instruction. None of its calls is marked, since the function is not yet
    /// running as far as a stack trace can tell.
    pub fn enter(&mut self, asm: &mut Assembler) {
        self.push_frame(asm);
        self.count_entry(asm);
    }

    /// The first half of [`enter`](Self::enter), for a tier that looks at the parameters before the policy runs.
    pub fn push_frame(&mut self, asm: &mut Assembler) {
        let code = &self.body.bytecode;
        // Optimised callers come in here, and fall through.
        if asm.conventions().has_register_entry(code.parameter_count, code.collects_arguments) {
            self.entries.registers = Some(asm.here());
            write_frame_from_registers(asm, code.parameter_count);
        }
        self.entries.call = Some(asm.here());
        let refused = asm.new_label();
        asm.out_of_line(refused, leave);

        // The arguments wait in the native frame until their register is known to fit.
        let arguments = code.arguments_register();
        let waiting = Address::new(asm.conventions().frame_pointer, -(WORD as i32));
        asm.enter_frame(if arguments.is_some() { WORD as u32 } else { 0 });
        if arguments.is_some() {
            asm.call_rust(address_of_fn!(entry::collect_arguments));
            asm.branch(self.has_thrown(), refused);
            asm.store(I64, waiting, self.registers.accumulator);
        }
        self.claim_frame(asm, refused);
        if let Some(register) = arguments {
            asm.store(I64, self.slot(register), waiting);
        }
    }

    /// Checks both stacks, pads the parameters and moves the top past the frame.
    fn claim_frame(&self, asm: &mut Assembler, refused: Label) {
        let (start, top, no_room) = (self.registers.temporaries[0], self.registers.top, asm.new_label());
        let (code, stack_pointer) = (&self.body.bytecode, asm.conventions().stack_pointer);
        let [stack_limit, register_limit] =
            [Context::STACK_LIMIT_OFFSET, Context::REGISTER_LIMIT_OFFSET].map(|at| asm.context(at));

        self.find_frame(asm, start);
        asm.branch(Test::compare(Pointer, stack_pointer, Condition::BelowOrEqual, stack_limit), no_room);
        asm.branch(Test::compare(Pointer, top, Condition::Above, register_limit), no_room);
        let fits = asm.here();
        asm.pad_arguments(start, code.parameter_count.into(), self.padding);
        asm.store(Pointer, asm.context(Context::TOP_OFFSET), top);

        asm.out_of_line(no_room, |asm| {
            self.call_helper(asm, address_of_fn!(entry::make_room), &[(I32, code.frame_size().into())]);
            asm.branch(self.has_thrown(), refused);
            self.find_frame(asm, start);
            asm.jump(fits);
        });
    }

    /// While the top is still at the frame's start, puts that in `start` and its end in the top register.
    fn find_frame(&self, asm: &mut Assembler, start: Register) {
        asm.mov(Pointer, start, asm.context(Context::TOP_OFFSET));
        asm.address_of(self.registers.top, start.at(self.body.bytecode.frame_size()));
    }

    /// The second half of [`enter`](Self::enter).
    pub fn count_entry(&self, asm: &mut Assembler) {
        let (function, spent) = (self.own_code(asm), self.spend_budget(asm));
        let counted = asm.here();
        asm.out_of_line(spent, |asm| {
            self.call_helper(asm, address_of_fn!(entry::warm_up_at_entry), &[(Pointer, function.into())]);
            asm.branch(self.has_thrown(), self.unwind);
            asm.mov(Pointer, self.registers.link, function);
            asm.jump(counted);
        });
        asm.increment(self.registers.link.at(FunctionData::ENTRIES_OFFSET));
    }

    /// Takes one from the budget, and jumps to the label that it gives if there was none. It leaves the
    /// function's address in the link register.
    fn spend_budget(&self, asm: &mut Assembler) -> Label {
        let (function, left, spent) = (self.registers.link, self.registers.temporaries[0], asm.new_label());
        let budget = function.at(FunctionData::BUDGET_OFFSET);
        asm.mov(Pointer, function, self.own_code(asm));
        asm.mov(I32, left, budget);
        asm.int(IntOp::Sub, I32, left, left, 1);
        asm.store(I32, budget, left);
        asm.branch(Test::compare(I32, left, Condition::Less, 0), spent);
        spent
    }

    /// All of a `LoopHeader`. It counts an iteration and takes interrupts, and running frames move in and out
    /// of the code here.
    pub fn loop_header(&mut self, asm: &mut Assembler) {
        let (spent, way_in) = (self.spend_budget(asm), asm.new_label());
        // The usual limit is aligned, so its low half tells it from an interrupt's.
        asm.branch(Test::equal(I32, asm.context(Context::STACK_LIMIT_OFFSET), -1), spent);
        let counted = asm.here();
        self.entries.loops.push((self.pc, way_in));
        asm.out_of_line(way_in, |asm| {
            asm.enter_frame(0);
            self.find_frame(asm, self.registers.temporaries[0]);
            asm.store(Pointer, asm.context(Context::TOP_OFFSET), self.registers.top);
            asm.jump(counted);
        });
        asm.out_of_line(spent, |asm| {
            self.call_helper(asm, address_of_fn!(entry::warm_up_in_loop), &self.place(asm));
            self.check_status(asm);
            asm.branch(!Test::equal(I64, self.registers.accumulator, Value::TRUE), counted);
            self.give_frame_to(asm, address_of_fn!(entry::replace_frame));
        });
    }

    /// A label that has the interpreter run this instruction and the rest of the call. Nothing must have
    /// been written to the frame for the instruction. The code stays in use, and a loop may come back to it.
    pub fn hand_back(&mut self, asm: &mut Assembler) -> Label {
        if let Some(label) = self.hand_back {
            return label;
        }
        let label = asm.new_label();
        asm.out_of_line(label, |asm| self.give_frame_to(asm, address_of_fn!(entry::hand_back)));
        *self.hand_back.insert(label)
    }

    /// Ends the call with a helper that has another tier finish it.
    fn give_frame_to(&self, asm: &mut Assembler, helper: u64) {
        // From here the frame is that tier's: it shows in stack traces, and it puts the top back.
        asm.set_mark(None);
        self.call_helper(asm, helper, &self.place(asm));
        leave(asm);
        asm.set_mark(Some(Mark(self.pc.as_u32())));
    }

    fn place(&self, asm: &Assembler) -> [(Width, Operand); 2] {
        [(Pointer, self.own_code(asm).into()), (I32, self.pc.as_u32().into())]
    }

    fn own_code(&self, asm: &Assembler) -> u64 {
        asm.symbol(self.function.address(), Type::Pointer, "own code")
    }

    /// Pops both frames, and returns a boxed value.
    pub fn ret(&self, asm: &mut Assembler, value: Operand) {
        asm.mov(I64, self.registers.accumulator, value);
        self.epilogue(asm);
    }

    pub(super) fn epilogue(&self, asm: &mut Assembler) {
        asm.address_of(self.registers.top, self.frame());
        asm.store(Pointer, asm.context(Context::TOP_OFFSET), self.registers.top);
        leave(asm);
    }
}
