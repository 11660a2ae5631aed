//! The iterator protocol. Its calls are ordinary ones, so the optimiser can inline them.
//!
//! An array that the original iterator would walk is walked by index instead, which makes no iterator and no
//! results. Both ways are emitted, and the optimiser keeps only those that have run.

use patas_bytecode::{Arithmetic, Comparison, Label, Operand, Register};
use patas_layout::{Kinds, Value};

use super::Emitter;
use crate::{Misuse, Site, Timing, immediates};

/// The registers of an open iterator.
#[derive(Clone, Copy)]
pub struct Iteration {
    pub iterator: Register,
    /// Its `next` method, or the hole if `iterator` is really an array.
    pub next: Register,
    index: Register,
    timing: Timing,
}

impl Emitter<'_> {
    fn new_iteration(&mut self, timing: Timing) -> Iteration {
        let [iterator, next, index] = [(); 3].map(|()| self.code.temporary());
        self.set_scalar(index, Value::int32(0));
        Iteration { iterator, next, index, timing }
    }

    /// GetIterator, with the short cut for arrays.
    pub(super) fn open_iterator(&mut self, subject: Operand, timing: Timing) -> Iteration {
        let (iteration, other, opened) = (self.new_iteration(timing), self.code.label(), self.code.label());
        if timing == Timing::Sync {
            self.code.jump_if_site(false, Site::IsPlainArray, subject, other);
            self.code.copy(iteration.iterator, subject);
            self.set_scalar(iteration.next, Value::HOLE);
            self.code.jump(opened);
        }
        self.code.bind(other);
        self.get_iterator(iteration, subject);
        self.code.bind(opened);
        iteration
    }

    /// GetIterator, for when the iterator itself is needed.
    pub(super) fn open_real_iterator(&mut self, subject: Operand, timing: Timing) -> Iteration {
        let iteration = self.new_iteration(timing);
        self.get_iterator(iteration, subject);
        iteration
    }

    fn get_iterator(&mut self, Iteration { iterator, next, timing, .. }: Iteration, subject: Operand) {
        if timing == Timing::Async {
            self.code.site(iterator, Site::GetAsyncIterator, &[subject]);
        } else {
            let (method, is_iterable) =
                (self.code.site(next, Site::GetIteratorMethod, &[subject]), self.code.label());
            self.code.jump_if_kind(method, Kinds::OBJECT, is_iterable);
            self.throw_misuse(Misuse::NotIterable, subject);
            self.code.bind(is_iterable);
            self.code.call(iterator, method, subject, self.undefined(), &[]);
            self.require(iterator.into(), Kinds::OBJECT, Misuse::IteratorProtocol);
        }
        self.code.site(next, Site::GetProperty.named("next"), &[iterator.into()]);
    }

    /// Calls one of the iterator's methods, and leaves its result in `dst`.
    pub(super) fn call_iterator(
        &mut self,
        iteration: Iteration,
        dst: Register,
        method: Operand,
        arguments: &[Operand],
    ) {
        self.code.call(dst, method, iteration.iterator.into(), self.undefined(), arguments);
        if iteration.timing == Timing::Async {
            self.await_into(dst, dst.into());
        }
        self.require(dst.into(), Kinds::OBJECT, Misuse::IteratorProtocol);
    }

    /// Puts the next value in `dst`, or else jumps to `ended`.
    pub(super) fn step_iterator(&mut self, iteration: Iteration, dst: Option<Register>, ended: Label) {
        let Iteration { iterator, next, index, timing } = iteration;
        let (mark, other, stepped) = (self.code.mark(), self.code.label(), self.code.label());
        let result = self.code.temporary();
        if timing == Timing::Sync {
            self.code.jump_if_kind(next.into(), !Kinds::HOLE, other);
            let length = self.code.site(result, Site::GetProperty.named("length"), &[iterator.into()]);
            self.code.jump_if_compare(false, Comparison::Less, Site::Less, [index.into(), length], ended);
            self.code.site(dst.unwrap_or(result), Site::GetElement, &[iterator.into(), index.into()]);
            let one = self.code.scalar(Value::int32(1));
            self.arithmetic(Arithmetic::Add, Site::Increment, index, index.into(), one);
            self.code.jump(stepped);
        }
        self.code.bind(other);
        self.call_iterator(iteration, result, next.into(), &[]);
        self.code.jump_if_site(true, Site::GetProperty.named("done"), result.into(), ended);
        if let Some(dst) = dst {
            self.code.site(dst, Site::GetProperty.named("value"), &[result.into()]);
        }
        self.code.bind(stepped);
        self.code.release(mark);
    }

    /// IteratorClose or AsyncIteratorClose. While one exception is on its way, any other is dropped.
    pub(super) fn close_iterator(&mut self, iteration: Iteration, has_thrown: bool) {
        let Iteration { iterator, next, index, timing } = iteration;
        if timing == Timing::Sync {
            let site = Site::CloseIterator.with_data(has_thrown.into());
            return self.code.perform(site, &[iterator.into(), next.into(), index.into()]);
        }
        let (mark, start, closed) = (self.code.mark(), self.code.pc(), self.code.label());
        let result = self.code.temporary();
        let method = self.code.site(result, Site::GetProperty.named("return"), &[iterator.into()]);
        self.code.jump_if_kind(method, immediates::NULLISH, closed);
        self.call_iterator(iteration, result, method, &[]);
        if has_thrown {
            self.code.catch_since(start, closed, result);
        }
        self.code.bind(closed);
        self.code.release(mark);
    }
}
