//! Optional chains. Each `?.` that finds undefined or null jumps past the rest of its chain.

use oxc_ast::ast::{ChainElement, MemberExpression};
use patas_bytecode::{Operand, Register};
use patas_layout::Value;

use super::{Destination, Emitter};
use crate::immediates;

const UNDEFINED: Value = Value::immediate(immediates::UNDEFINED);

impl<'a> Emitter<'a> {
    /// Emits a chain that leaves its results in these registers. If it is cut short, each gets `otherwise`.
    pub(super) fn in_chain(&mut self, results: &[Register], otherwise: Value, body: impl FnOnce(&mut Self)) {
        let (mark, cut, done) = (self.code.mark(), self.code.label(), self.code.label());
        let outer = self.chain_end.replace(cut);
        body(self);
        self.chain_end = outer;
        self.code.release(mark);
        self.code.jump(done);
        self.code.bind(cut);
        results.iter().for_each(|&result| self.set_scalar(result, otherwise));
        self.code.bind(done);
    }

    /// The `?.` after `value`.
    pub(super) fn cut_chain_if_nullish(&mut self, value: Operand) {
        self.code.jump_if_kind(value, immediates::NULLISH, self.chain_end.expect("`?.` is in a chain"));
    }

    pub(super) fn chain(&mut self, chain: &'a ChainElement<'a>, destination: Destination) -> Operand {
        let dst = self.register_for(destination);
        self.in_chain(&[dst], UNDEFINED, |this| {
            let value = match chain {
                ChainElement::CallExpression(call) => this.call(call, Destination::Prefer(dst)),
                member => this.member(member.to_member_expression(), Destination::Prefer(dst)),
            };
            this.code.copy(dst, value);
        });
        dst.into()
    }

    /// The function and the receiver for `(a?.b)()`.
    pub(super) fn chain_as_callee(
        &mut self,
        member: &'a MemberExpression<'a>,
        end: u32,
    ) -> (Operand, Operand) {
        let (function, receiver) = (self.code.temporary(), self.code.temporary());
        self.in_chain(&[function, receiver], UNDEFINED, |this| {
            let place = this.member_place(member, end);
            let value = this.load(&place, Destination::Prefer(function));
            this.code.copy(function, value);
            this.code.copy(receiver, place.receiver());
        });
        (function.into(), receiver.into())
    }
}
