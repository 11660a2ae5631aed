//! Calls from Rust into any tier, and the steps of a call that all tiers share.

use patas_bytecode::Register;
use patas_layout::cell::ElementsForm;
use patas_layout::{Address, Value, frame};
use smallvec::SmallVec;

use crate::{
    Activation, Arguments, Closure, Elements, Fault, Frame, Function, FunctionKind, LoopEntry, Result,
    Thrown, Vm, Work,
};

/// What the interpreter does first with a frame that a bailout has rebuilt.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    /// Runs the instruction that the frame is at.
    Run,
    /// Completes that instruction with the outcome of its call.
    Complete(Result<Value>),
}

/// Linked frames on top of the register stack, for the interpreter to finish.
#[derive(Clone, Copy, Debug)]
pub struct Resumption {
    /// The frame to go on in. Its links lead to the others.
    pub innermost: Frame,
    /// What to do there first.
    pub action: Action,
}

/// Reads what compiled code returns.
#[inline]
pub(crate) fn from_status(status: Value) -> Result<Value> {
    if status == Value::THROWN { Err(Thrown) } else { Ok(status) }
}

impl Vm {
    /// Calls any value.
    #[inline]
    pub fn call(
        &mut self,
        callee: Value,
        receiver: Value,
        extra: Value,
        arguments: &[Value],
    ) -> Result<Value> {
        self.call_with(callee, receiver, extra, arguments.iter().copied())
    }

    /// Calls any value. The iterator must not collect.
    #[inline(always)]
    pub fn call_with(
        &mut self,
        callee: Value,
        receiver: Value,
        extra: Value,
        arguments: impl IntoIterator<Item = Value>,
    ) -> Result<Value> {
        self.write_frame(callee, receiver, extra, arguments)?;
        self.call_top()
    }

    /// Calls any value with the contents of an elements cell that has no holes.
    pub fn call_spread(
        &mut self,
        callee: Value,
        receiver: Value,
        extra: Value,
        list: Elements,
    ) -> Result<Value> {
        self.write_spread(callee, receiver, extra, list)?;
        self.call_top()
    }

    /// Writes the outgoing frame of such a call.
    #[inline]
    pub fn write_spread(
        &mut self,
        callee: Value,
        receiver: Value,
        extra: Value,
        list: Elements,
    ) -> Result<()> {
        self.write_frame(callee, receiver, extra, (0..list.len()).filter_map(|index| list.get(index)))
    }

    /// Writes an outgoing frame at the top of the register stack.
    #[inline(always)]
    pub fn write_frame(
        &mut self,
        callee: Value,
        receiver: Value,
        extra: Value,
        arguments: impl IntoIterator<Item = Value>,
    ) -> Result<()> {
        let top = self.top();
        top.set(Register::CALLEE, callee);
        top.set(Register::RECEIVER, receiver);
        top.set(Register::EXTRA, extra);
        let mut count = 0;
        for argument in arguments {
            if count == frame::MAX_ARGUMENTS {
                return Err(self.fault(Fault::TooManyArguments));
            }
            top.set_slot(frame::FIRST_ARGUMENT + count, argument);
            count += 1;
        }
        top.set_argument_count(count as u16);
        Ok(())
    }

    /// Makes the call whose frame is written at the top of the register stack.
    #[inline(always)]
    pub fn call_top(&mut self) -> Result<Value> {
        self.check_stack()?;
        let function = Closure::from_value(self.top().get(Register::CALLEE)).map(Closure::function);
        match function.filter(|function| !function.is_interpreted.get() && function.body().is_some()) {
            // SAFETY: the frame is written, and a function's entry follows the guest convention.
            Some(function) => from_status(unsafe { self.run_compiled(function.head.entry.get(), None) }),
            None => self.call_uncompiled(function),
        }
    }

    /// Apart from [`call_top`](Self::call_top), so that a built-in's loop holds only the call of compiled code.
    #[inline(never)]
    fn call_uncompiled(&mut self, function: Option<Function>) -> Result<Value> {
        let Some(function) = function else {
            return self.with_arguments(|vm, arguments| vm.language().call_other(vm, arguments));
        };
        match function.kind {
            FunctionKind::Native(native) => self.call_native(function, native.call),
            FunctionKind::Guest(_) => self.call_interpreted(function),
        }
    }

    #[inline]
    pub(crate) fn call_native(&mut self, function: Function, call: crate::NativeFn) -> Result<Value> {
        let call = |vm: &mut Self| vm.working(Work::native(function), |vm| vm.with_arguments(call));
        let result = self.in_realm(function.realm, call)?;
        // It may have stopped short.
        self.check_interrupt().map(|()| result)
    }

    /// Calls a guest function that had no compiled entry when the caller looked.
    #[inline]
    pub(crate) fn call_interpreted(&mut self, function: Function) -> Result<Value> {
        if function.budget.get() <= 0 {
            self.with_arguments(|vm, arguments| {
                vm.ensure_body(function)?;
                vm.warm_up_at_entry(function, arguments.frame)
            })?;
            if !function.is_interpreted.get() {
                return self.call_top();
            }
        }
        (self.tiers.interpreter.call)(self, function)
    }

    /// Keeps the frame at the top of the register stack traced while `action` runs.
    #[inline]
    pub(crate) fn with_arguments<T>(
        &mut self,
        action: impl FnOnce(&mut Self, Arguments) -> Result<T>,
    ) -> Result<T> {
        let frame = self.top();
        self.claim(frame, frame::register_offset(frame::FIRST_ARGUMENT + frame.argument_count()))?;
        let result = action(self, Arguments { frame, padding: self.conventions.padding });
        self.set_top(frame, 0);
        result
    }

    /// The actual arguments of the frame at the top of the register stack, as a tagged elements cell.
    pub fn collect_arguments(&mut self) -> Result<Elements> {
        self.with_arguments(Self::list_of)
    }

    /// The same, for code that has no further use for that frame, which this leaves untraced.
    pub fn copy_arguments(&mut self) -> Result<Elements> {
        self.list_of(Arguments { frame: self.top(), padding: self.conventions.padding })
    }

    fn list_of(&mut self, arguments: Arguments) -> Result<Elements> {
        Elements::from_values_in(self, ElementsForm::TAGGED, &arguments.iter().collect::<SmallVec<[_; 8]>>())
    }

    /// Hands `frame`, which is the topmost, to compiled code that takes over at a loop header. The result
    /// is the whole call's, or [`Value::RESUME`] with a [`Resumption`] waiting whose outermost frame is at
    /// the same address. The frame's header does not survive.
    ///
    /// # Safety
    /// `entry` must come from [`warm_up`](Self::warm_up) for this frame's function and loop header.
    pub unsafe fn replace_frame(&mut self, frame: Frame, entry: LoopEntry) -> Value {
        self.set_top(frame, 0);
        // SAFETY: a loop entry follows the guest convention, with this frame as the outgoing one.
        unsafe { self.run_compiled(entry.address, entry.keeps_frame.then_some(frame)) }
    }

    /// Has the interpreter finish frames that a bailout has rebuilt.
    pub fn resume(&mut self, resumption: Resumption) -> Result<Value> {
        (self.tiers.interpreter.resume)(self, resumption)
    }

    /// Leaves rebuilt frames to whoever called [`replace_frame`](Self::replace_frame), and gives the
    /// status to return to it. Nothing may collect until they are taken.
    pub fn defer_resumption(&mut self, resumption: Resumption) -> Value {
        self.resumption = Some(resumption);
        Value::RESUME
    }

    /// The frames that [`defer_resumption`](Self::defer_resumption) left.
    ///
    /// # Panics
    /// Unless compiled code has just returned [`Value::RESUME`].
    pub fn take_resumption(&mut self) -> Resumption {
        self.resumption.take().expect("a bailout has left frames to resume")
    }

    /// # Safety
    /// `entry` must be compiled code that follows the guest convention, and its frame must be at the top.
    #[inline]
    unsafe fn run_compiled(&mut self, entry: Address, replaced: Option<Frame>) -> Value {
        let enter = self.routines.enter.expect("there is no compiled code without a bridge");
        let exit_frame = self.context.exit_frame;
        let activation = Activation::compiled(exit_frame, replaced);
        // SAFETY: the caller's promise.
        let status = self.activate(&activation, |vm| unsafe { enter(vm, entry as usize) });
        self.context.exit_frame = exit_frame;
        status
    }
}
