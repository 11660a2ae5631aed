//! Calls and `new`.
//!
//! `f.call(…)`, `f.apply(…, arguments)` and `eval(…)` test for the built-in and then do its work in bytecode.
//! So the real callee has a call instruction of its own, whose feedback lets the optimiser inline it.

use oxc_ast::ast::{Argument, CallExpression, Expression, NewExpression};
use oxc_span::GetSpan;
use patas_bytecode::{Operand, Register};
use patas_layout::Kinds;

use super::place::Place;
use super::{Destination, Emitter};
use crate::{Site, syntax};

/// Where a call is said to be: at the name of its callee, or else at its arguments.
pub fn call_offset(call: &CallExpression) -> u32 {
    match call.callee.without_parentheses() {
        Expression::Identifier(name) => name.span.start,
        Expression::StaticMemberExpression(member) => member.property.span.start,
        _ => call.callee.span().end,
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn call(&mut self, call: &'a CallExpression<'a>, destination: Destination) -> Operand {
        let mark = self.code.mark();
        let (callee, receiver) = self.callee(&call.callee, call.span.end);
        let applies_list = syntax::applied_arguments(call).is_some_and(|name| self.is_argument_list(name));
        let arguments = self.argument_operands(
            &call.arguments[..if applies_list { 1 } else { call.arguments.len() }],
            call.span.end,
        );
        self.at(call_offset(call));
        // The result may share a register with an operand, as each path below writes it last. Their scratch
        // registers may not, so the operands stay taken until the end.
        let dst = match destination {
            Destination::Prefer(dst) => dst,
            _ => self.code.first_after(mark),
        };
        let (ordinary, done) = (self.code.label(), self.code.label());
        if applies_list {
            self.apply_arguments(dst, callee, receiver, arguments[0]);
        } else {
            if syntax::is_direct_eval(call) {
                self.code.jump_if_site(false, Site::IsBuiltinEval, callee, ordinary);
                self.direct_eval(dst, arguments.first().copied().unwrap_or(self.undefined()));
                self.code.jump(done);
            } else if syntax::method_name(call) == Some("call") {
                let (this, rest) =
                    arguments.split_first().map_or((self.undefined(), &[][..]), |(&this, rest)| (this, rest));
                self.code.jump_if_site(false, Site::IsBuiltinCall, callee, ordinary);
                self.code.call(dst, receiver, this, self.undefined(), rest);
                self.code.jump(done);
            }
            self.code.bind(ordinary);
            self.code.call(dst, callee, receiver, self.undefined(), &arguments);
            self.code.bind(done);
        }
        self.result_register(mark, destination).into()
    }

    /// Evaluates the function to call and its receiver.
    fn callee(&mut self, callee: &'a Expression<'a>, end: u32) -> (Operand, Operand) {
        let inner = callee.without_parentheses();
        let place = match (inner, inner.as_member_expression()) {
            (Expression::Identifier(name), _) => Place::Name(self.name(name.name.as_str(), name.span.start)),
            (_, Some(member)) => self.member_place(member, end),
            (_, None) => return (self.operand_until(callee, end), self.undefined()),
        };
        let function = self.load(&place, Destination::Anywhere);
        (self.preserve(function, callee.span().end, end), place.receiver())
    }

    fn argument_operands(&mut self, arguments: &'a [Argument<'a>], end: u32) -> Vec<Operand> {
        arguments.iter().map(|argument| self.operand_until(argument.to_expression(), end)).collect()
    }

    fn direct_eval(&mut self, dst: Register, source: Operand) {
        let (is_text, done) = (self.code.label(), self.code.label());
        self.code.jump_if_kind(source, Kinds::STRING, is_text);
        self.code.copy(dst, source);
        self.code.jump(done);
        self.code.bind(is_text);
        let (site, scratch) = (Site::CompileEval.with_data(self.scope().as_u32()), self.code.scratch());
        let closure = self.code.site(scratch, site, &[source, self.environment()]);
        self.code.call(dst, closure, self.undefined(), self.undefined(), &[]);
        self.code.bind(done);
    }

    pub(super) fn construct(&mut self, new: &'a NewExpression<'a>, destination: Destination) -> Operand {
        let dst = self.register_for(destination);
        let mark = self.code.mark();
        let callee = self.operand_until(&new.callee, new.span.end);
        let arguments = self.argument_operands(&new.arguments, new.span.end);
        let (this, done) = (self.code.temporary(), self.code.label());
        self.at(new.span.start);
        let this = self.code.site(this, Site::CreateThis, &[callee]);
        self.code.call(dst, callee, this, callee, &arguments);
        self.code.jump_if_kind(dst.into(), Kinds::OBJECT, done);
        self.code.copy(dst, this);
        self.code.bind(done);
        self.code.release(mark);
        dst.into()
    }
}
