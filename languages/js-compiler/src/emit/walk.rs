//! `array.map(callback)` and its kin, as loops in the caller's bytecode.
//!
//! The built-in would call every program's callbacks from one place in Rust, where nothing can be inlined. This way
//! each use has a call instruction of its own, and with the callback in view the optimiser can do without its closure.

use oxc_ast::ast::CallExpression;
use patas_bytecode::{Arithmetic, Comparison, Label, Operand, Register};
use patas_layout::{Kinds, Value};

use super::Emitter;
use crate::{Site, Walk, immediates, syntax};

/// A function with more source than this is mostly the body of a module, which loops would make look hot.
const LONGEST_SOURCE: u32 = 10_000;

impl Emitter<'_> {
    /// The method that a call with so many arguments seems to be of.
    pub(super) fn walk_of(&self, call: &CallExpression, arguments: usize) -> Option<Walk> {
        let walk = Walk::named(syntax::method_name(call)?)?;
        let is_short = self.record.source.end.0 - self.record.source.start.0 <= LONGEST_SOURCE;
        (is_short && arguments == if walk == Walk::Reduce { 2 } else { 1 }).then_some(walk)
    }

    /// Does the method's work and leaves its result in `dst`, or else jumps to `ordinary`.
    pub(super) fn walk(
        &mut self,
        walk: Walk,
        dst: Register,
        [method, array]: [Operand; 2],
        arguments: &[Operand],
        ordinary: Label,
    ) {
        let (mark, callback) = (self.code.mark(), arguments[0]);
        let [result, length, index, element] = [(); 4].map(|()| self.code.temporary());
        self.code.jump_if_site(false, Site::IsBuiltinWalk.with_data(walk.data()), method, ordinary);
        self.code.site(length, Site::StartWalk.with_data(walk.data()), &[array, callback]);
        self.code.jump_if_kind(length.into(), Kinds::HOLE, ordinary);
        match walk {
            Walk::ForEach | Walk::Find => self.set_scalar(result, Value::immediate(immediates::UNDEFINED)),
            Walk::Some | Walk::Every => self.set_scalar(result, Value::bool(walk == Walk::Every)),
            Walk::FindIndex => self.set_scalar(result, Value::int32(-1)),
            Walk::Reduce => self.code.copy(result, arguments[1]),
            Walk::Map | Walk::Filter => {
                let room = if walk == Walk::Map { length.into() } else { self.code.scalar(Value::int32(0)) };
                self.code.site(result, Site::NewArrayWithRoom, &[room]);
            }
        }
        self.set_scalar(index, Value::int32(0));

        let (header, next, exit) = (self.code.start_loop(), self.code.label(), self.code.label());
        self.code.jump_if_compare(false, Comparison::Less, Site::Less, [index.into(), length.into()], exit);
        self.read_for_walk(walk, [result, element], [array, index.into()], next);
        let (answer, undefined) = (self.code.temporary(), self.undefined());
        let given = [result.into(), element.into(), index.into(), array];
        if walk == Walk::Reduce {
            self.code.call(result, callback, undefined, undefined, &given);
        } else {
            self.code.call(answer, callback, undefined, undefined, &given[1..]);
        }
        let stop_with = |code: &mut patas_bytecode::Assembler, when: bool, found| {
            code.jump_if(!when, answer.into(), next);
            code.copy(result, found);
            code.jump(exit);
        };
        match walk {
            Walk::ForEach | Walk::Reduce => {}
            Walk::Map => self.code.perform(Site::AppendElement, &[result.into(), answer.into()]),
            Walk::Filter => {
                self.code.jump_if(false, answer.into(), next);
                self.code.perform(Site::AppendElement, &[result.into(), element.into()]);
            }
            Walk::Some | Walk::Every => {
                let found = self.code.scalar(Value::bool(walk == Walk::Some));
                stop_with(&mut self.code, walk == Walk::Some, found);
            }
            Walk::Find => stop_with(&mut self.code, true, element.into()),
            Walk::FindIndex => stop_with(&mut self.code, true, index.into()),
        }
        self.code.bind(next);
        let one = self.code.scalar(Value::int32(1));
        self.arithmetic(Arithmetic::Add, Site::Increment, index, index.into(), one);
        self.code.jump(header);
        self.code.bind(exit);
        self.code.copy(dst, result.into());
        self.code.release(mark);
    }

    /// Reads the element at `place`, or jumps to `next` if the method passes over it.
    fn read_for_walk(
        &mut self,
        walk: Walk,
        [result, element]: [Register; 2],
        place: [Operand; 2],
        next: Label,
    ) {
        if matches!(walk, Walk::Find | Walk::FindIndex) {
            self.code.site(element, Site::GetElement, &place);
            return;
        }
        self.code.site(element, Site::GetPresentElement, &place);
        if walk != Walk::Map {
            return self.code.jump_if_kind(element.into(), Kinds::HOLE, next);
        }
        let (is_present, hole) = (self.code.label(), self.hole());
        self.code.jump_if_kind(element.into(), !Kinds::HOLE, is_present);
        self.code.perform(Site::AppendElement, &[result.into(), hole]);
        self.code.jump(next);
        self.code.bind(is_present);
    }
}
