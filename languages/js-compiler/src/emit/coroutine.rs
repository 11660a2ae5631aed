//! `yield` and `await`. Each [suspends](patas_bytecode::Assembler::suspend) the call, and then does what the
//! [`Signal`] that resumed it says.

use oxc_ast::ast::{Expression, YieldExpression};
use patas_bytecode::{Instruction, Label, Operand, Register, SAVED_FRAME};

use super::{Destination, Emitter};
use crate::coroutine::{RESERVED, SENT, SIGNAL, Signal};
use crate::{FunctionFlags, Misuse, Site, Timing, immediates};

impl<'a> Emitter<'a> {
    fn timing(&self) -> Timing {
        Timing::async_if(self.is(FunctionFlags::ASYNC))
    }

    pub(super) fn start_async(&mut self) {
        self.code.open_saved_frame(RESERVED);
        self.code.perform(Site::StartAsync, &[Register::CALLEE.into(), SAVED_FRAME.into()]);
    }

    /// Returns the generator. Its first `next` goes on from here.
    pub(super) fn start_generator(&mut self) {
        self.code.open_saved_frame(RESERVED);
        let dst = self.code.scratch();
        let generator =
            self.code.site(dst, Site::NewGenerator, &[Register::CALLEE.into(), SAVED_FRAME.into()]);
        self.code.suspend(generator);
    }

    /// Emits a body whose exceptions reject a promise, or else end the generator on their way out.
    pub(super) fn coroutine_body(&mut self, body: impl FnOnce(&mut Self)) {
        let (start, (epilogue, result)) = (self.code.pc(), self.epilogue.expect("a coroutine has one"));
        body(self);
        self.code.catch_since(start, epilogue, result);
        if self.timing() == Timing::Sync {
            self.code.perform(Site::EndGenerator, &[SAVED_FRAME.into()]);
            return self.code.emit(Instruction::Throw { value: result.into() });
        }
        let value = self.code.site(result, Site::RejectAsync, &[SAVED_FRAME.into(), result.into()]);
        self.code.emit(Instruction::Return { value });
    }

    /// What the last resumption gives, where the body has returned `result`.
    pub(super) fn result_of_coroutine(&mut self, result: Register) -> Operand {
        if self.timing() == Timing::Async {
            return self.code.site(result, Site::ResolveAsync, &[SAVED_FRAME.into(), result.into()]);
        }
        self.code.perform(Site::EndGenerator, &[SAVED_FRAME.into()]);
        self.code.site(result, Site::NewIteratorResult.with_data(true.into()), &[result.into()])
    }

    fn load_saved(&mut self, dst: Register, index: u16) -> Operand {
        self.code.emit(Instruction::LoadCaptured { dst, environment: SAVED_FRAME.into(), depth: 0, index });
        dst.into()
    }

    /// Jumps to the label for `signal`, in the order of [`Signal`]. Any other falls through.
    fn on_signal(&mut self, signal: Option<Register>, labels: &[Label]) {
        let signal = signal.map(Operand::from).unwrap_or_else(|| {
            let dst = self.code.scratch();
            self.load_saved(dst, SIGNAL)
        });
        self.code.switch(signal, labels);
    }

    /// `dst = await value`, where `dst` is not a variable.
    pub(super) fn await_into(&mut self, dst: Register, value: Operand) {
        let (owner, fulfilled) =
            (self.code.site(dst, Site::Await, &[SAVED_FRAME.into(), value]), self.code.label());
        self.code.suspend(owner);
        let sent = self.load_saved(dst, SENT);
        self.on_signal(None, &[fulfilled]);
        self.code.emit(Instruction::Throw { value: sent });
        self.code.bind(fulfilled);
    }

    pub(super) fn await_expression(
        &mut self,
        value: &'a Expression<'a>,
        offset: u32,
        destination: Destination,
    ) -> Operand {
        let dst = self.working_register(destination);
        self.expression_into(value, dst);
        self.at(offset);
        self.await_into(dst, dst.into());
        dst.into()
    }

    /// Hands out what is in `dst`, and replaces it with what is sent. That is an iterator's result if the generator
    /// is not async.
    fn hand_out(&mut self, dst: Register) {
        let resumed = self.code.label();
        if self.timing() == Timing::Async {
            let has_request = self.code.site(dst, Site::AsyncYield, &[SAVED_FRAME.into(), dst.into()]);
            self.code.jump_if(true, has_request, resumed);
        }
        self.code.suspend(dst.into());
        self.code.bind(resumed);
        self.load_saved(dst, SENT);
    }

    /// Returns a value that the generator was sent.
    fn return_sent(&mut self, value: Register) {
        if self.timing() == Timing::Async {
            self.await_into(value, value.into());
        }
        self.return_operand(value.into());
    }

    pub(super) fn yield_expression(
        &mut self,
        expression: &'a YieldExpression<'a>,
        destination: Destination,
    ) -> Operand {
        let dst = self.working_register(destination);
        match &expression.argument {
            Some(value) => self.expression_into(value, dst),
            None => self.code.copy(dst, self.undefined()),
        }
        self.at(expression.span.start);
        if expression.delegate {
            self.delegate(dst);
            return dst.into();
        }
        match self.timing() {
            Timing::Async => self.await_into(dst, dst.into()),
            Timing::Sync => _ = self.code.site(dst, Site::NewIteratorResult, &[dst.into()]),
        }
        self.hand_out(dst);
        let (next, throw) = (self.code.label(), self.code.label());
        self.on_signal(None, &[next, throw]);
        self.return_sent(dst);
        self.code.bind(throw);
        self.code.emit(Instruction::Throw { value: dst.into() });
        self.code.bind(next);
        dst.into()
    }

    /// `value = yield* value`: passes each signal on to the iterator, and each of its results back.
    fn delegate(&mut self, value: Register) {
        let mark = self.code.mark();
        let iteration = self.open_real_iterator(value.into(), self.timing());
        let (signal, method) = (self.code.temporary(), self.code.temporary());
        let [throw, call, finished, done] = [(); 4].map(|()| self.code.label());
        self.set_scalar(signal, Signal::Next.value());
        self.code.copy(value, self.undefined());

        let header = self.code.start_loop();
        self.code.copy(method, iteration.next.into());
        self.on_signal(Some(signal), &[call, throw]);
        self.code.site(method, Site::GetProperty.named("return"), &[iteration.iterator.into()]);
        self.code.jump_if_kind(method.into(), !immediates::NULLISH, call);
        self.return_sent(value);

        self.code.bind(throw);
        self.code.site(method, Site::GetProperty.named("throw"), &[iteration.iterator.into()]);
        self.code.jump_if_kind(method.into(), !immediates::NULLISH, call);
        self.close_iterator(iteration, false);
        self.throw_misuse(Misuse::NoThrowMethod, self.undefined());

        self.code.bind(call);
        self.call_iterator(iteration, value, method.into(), &[value.into()]);
        self.code.jump_if_site(true, Site::GetProperty.named("done"), value.into(), finished);
        if self.timing() == Timing::Async {
            self.code.site(value, Site::GetProperty.named("value"), &[value.into()]);
        }
        self.hand_out(value);
        self.load_saved(signal, SIGNAL);
        if self.timing() == Timing::Async {
            self.await_if_returned(signal, value);
        }
        self.code.jump(header);

        self.code.bind(finished);
        self.code.site(value, Site::GetProperty.named("value"), &[value.into()]);
        self.on_signal(Some(signal), &[done, done]);
        self.return_operand(value.into());
        self.code.bind(done);
        self.code.release(mark);
    }

    /// A value that is sent to be returned is awaited first, which may turn the signal into a throw.
    fn await_if_returned(&mut self, signal: Register, value: Register) {
        let settled = self.code.label();
        self.on_signal(Some(signal), &[settled, settled]);
        let start = self.code.pc();
        self.await_into(value, value.into());
        self.code.catch_since(start, settled, value);
        self.set_scalar(signal, Signal::Throw.value());
        self.code.bind(settled);
    }
}
