//! The interpreter's place: a frame and an instruction. All unchecked access to bytecode is here, and
//! rests on what [`Bytecode::verify`](patas_bytecode::Bytecode::verify) checks.

use cranelift_entity::EntityRef;
use patas_bytecode::{CallId, Instruction, ListId, Operand, Pc, Register, SiteId};
use patas_layout::{Value, frame};
use patas_vm::{Activation, Body, CallSite, Frame, Function, Result, Site, Vm};

/// It is meant to stay in machine registers, so code that is not inlined takes a [`Saved`] instead.
#[derive(Clone, Copy)]
pub struct Cursor {
    next: *const Instruction,
    pub frame: Frame,
    body: *const Body,
}

/// A frame whose header holds its pc.
#[derive(Clone, Copy)]
pub struct Saved(Frame);

impl Saved {
    /// # Safety
    /// The frame must be that of a running guest function, and must have saved a pc.
    #[inline(always)]
    pub unsafe fn new(frame: Frame) -> Self {
        Self(frame)
    }

    #[inline(always)]
    pub fn load(self) -> Cursor {
        // SAFETY: a running function has a body.
        let body: *const Body = unsafe { self.0.function().body().unwrap_unchecked() };
        Cursor { next: self.0.pc(), frame: self.0, body }
    }

    #[cold]
    #[inline(never)]
    fn complete_site(self, result: Value) -> Self {
        let mut at = self.load();
        let instruction = at.instruction();
        instruction.site().into_iter().for_each(|site| at.site(site).results.record(result));
        match *instruction {
            Instruction::JumpIfCompare { when, target, .. } => {
                at.jump_if((result == Value::TRUE) == when, target)
            }
            _ => at.finish(instruction.dst().expect("an instruction that waits has a result"), result),
        }
        at.save()
    }
}

impl Cursor {
    /// Pushes the frame of a call whose arguments are written at the top of the register stack.
    #[inline(always)]
    pub fn enter(
        vm: &mut Vm,
        function: Function,
        body: &Body,
        frame: Frame,
        caller: Option<Frame>,
    ) -> Result<Self> {
        let code = &*body.bytecode;
        let arguments = code.collects_arguments.then(|| vm.collect_arguments()).transpose()?;
        vm.claim(frame, code.frame_size())?;
        frame.pad(code.parameter_count, vm.conventions.padding);
        if let Some(arguments) = arguments {
            frame.set(Register::parameter(code.parameter_count), arguments.into());
        }
        frame.set_link(caller);
        for (index, seen) in body.parameters.iter().enumerate().skip(frame::RECEIVER) {
            // SAFETY: these registers have just been written.
            seen.record(unsafe { frame.registers().add(index).read() });
        }
        function.entries.update(|entries| entries.wrapping_add(1));
        function.budget.update(|budget| budget - 1);
        Ok(Self { next: code.instructions.as_values_slice().as_ptr(), frame, body })
    }

    /// Tells the walker and the register stack that this frame is the innermost.
    #[inline(always)]
    pub fn make_innermost(self, vm: &mut Vm, activation: &Activation) {
        vm.set_top(self.frame, self.body().bytecode.frame_size());
        self.show(activation);
    }

    /// Tells only the walker.
    #[inline(always)]
    pub fn show(self, activation: &Activation) {
        // SAFETY: the interpreter saves its pc before it does anything that may walk the stack.
        unsafe { activation.set_innermost(Some(self.frame)) };
    }

    /// Pops the frame, and gives its caller's place if that is in the same activation.
    #[inline(always)]
    pub fn leave(self, vm: &mut Vm, activation: &Activation) -> Option<Self> {
        let caller = self.frame.link();
        vm.set_top(self.frame, 0);
        // SAFETY: a caller is a running interpreted frame that saved its pc at the call.
        unsafe {
            activation.set_innermost(caller);
            caller.map(|caller| Saved(caller).load())
        }
    }

    #[inline(always)]
    pub fn body<'a>(self) -> &'a Body {
        // SAFETY: the frame's callee keeps the function, and so its body, alive.
        unsafe { &*self.body }
    }

    #[inline(always)]
    pub fn function(self) -> Function {
        // SAFETY: the frame is that of a running function.
        unsafe { self.frame.function() }
    }

    #[inline(always)]
    pub fn instruction<'a>(self) -> &'a Instruction {
        // SAFETY: verified code neither jumps out of itself nor runs off its end.
        unsafe { &*self.next }
    }

    #[inline(always)]
    fn first(self) -> *const Instruction {
        self.body().bytecode.instructions.as_values_slice().as_ptr()
    }

    #[inline(always)]
    pub fn pc(self) -> Pc {
        Pc::new((self.next.addr() - self.first().addr()) / size_of::<Instruction>())
    }

    /// Records the place in the frame, for stack traces, handlers and returns.
    #[inline(always)]
    pub fn save(self) -> Saved {
        self.frame.set_pc(self.next);
        Saved(self.frame)
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        self.next = self.next.wrapping_add(1);
    }

    #[inline(always)]
    pub fn jump(&mut self, target: Pc) {
        self.next = self.first().wrapping_add(target.index());
    }

    #[inline(always)]
    pub fn jump_if(&mut self, condition: bool, target: Pc) {
        if condition {
            // A conditional move here would make the next dispatch wait for the condition.
            std::hint::black_box(());
            self.jump(target);
        } else {
            self.advance();
        }
    }

    #[inline(always)]
    pub fn read(self, operand: Operand) -> Value {
        let table = if operand.is_constant() {
            self.body().constants.values().as_slice().as_ptr()
        } else {
            self.frame.registers().cast_const()
        };
        // SAFETY: verified operands name registers and constants that exist.
        unsafe { table.add(operand.index()).read() }
    }

    /// Writes the instruction's result and moves on.
    #[inline(always)]
    pub fn finish(&mut self, dst: Register, value: Value) {
        self.frame.set(dst, value);
        self.advance();
    }

    #[inline(always)]
    pub fn list<'a>(self, start: ListId, count: u16) -> &'a [Operand] {
        // SAFETY: verified lists lie within the pool.
        unsafe { self.body().bytecode.lists.get_unchecked(start.index()..start.index() + usize::from(count)) }
    }

    #[inline(always)]
    pub fn site<'a>(self, site: SiteId) -> &'a Site {
        // SAFETY: verified code names only sites that exist.
        unsafe { self.body().sites.get(site).unwrap_unchecked() }
    }

    #[inline(always)]
    pub fn call_site<'a>(self, call: CallId) -> &'a CallSite {
        // SAFETY: verified code names only calls that exist.
        unsafe { self.body().calls.get(call).unwrap_unchecked() }
    }

    /// Writes a call's outgoing frame at the top of the register stack.
    #[inline(always)]
    pub fn write_call(self, top: Frame, operands: &[Operand]) {
        // SAFETY: a verified call has at least its callee, receiver and extra value.
        unsafe { std::hint::assert_unchecked(operands.len() >= frame::FIRST_ARGUMENT) };
        top.set_argument_count((operands.len() - frame::FIRST_ARGUMENT) as u16);
        for (index, &operand) in operands.iter().enumerate() {
            // SAFETY: there is always room above the top for the longest list. Being volatile keeps this
            // short loop from being unrolled or vectorised.
            unsafe { top.registers().add(index).write_volatile(self.read(operand)) };
        }
    }

    /// Finishes the instruction, which was waiting for a call or a site, with that one's result.
    #[inline(always)]
    pub fn complete(&mut self, result: Value) {
        match *self.instruction() {
            Instruction::Call { dst, call, .. } | Instruction::CallSpread { dst, call, .. } => {
                self.call_site(call).results.record(result);
                self.finish(dst, result);
            }
            _ => *self = self.save().complete_site(result).load(),
        }
    }
}
