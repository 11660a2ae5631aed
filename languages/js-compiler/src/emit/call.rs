//! Calls and `new`.
//!
//! `f.call(…)`, `f.apply(…, arguments)` and `eval(…)` test for the built-in and then do its work in bytecode.
//! So the real callee has a call instruction of its own, whose feedback lets the optimiser inline it. The same goes
//! for [the callbacks of arrays](super::walk).

use oxc_ast::ast::{Argument, CallExpression, Expression, NewExpression, TaggedTemplateExpression};
use oxc_span::{GetSpan, Span};
use patas_bytecode::{Operand, Register};
use patas_layout::{Kinds, Value};

use super::literal::Item;
use super::place::Place;
use super::{Destination, Emitter};
use crate::{Site, syntax};

/// The arguments of a call, evaluated.
pub enum Actuals {
    Each(Vec<Operand>),
    /// Some are spread, so they are all in a list.
    List(Operand),
}

/// Where a call is said to be: at the name of its callee, or else at its arguments.
pub fn call_offset(call: &CallExpression) -> u32 {
    match call.callee.without_parentheses() {
        Expression::Identifier(name) => name.span.start,
        Expression::StaticMemberExpression(member) => member.property.span.start,
        Expression::PrivateFieldExpression(member) => member.field.span.start,
        Expression::Super(_) => call.span.start,
        _ => call.callee.span().end,
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn call(&mut self, call: &'a CallExpression<'a>, destination: Destination) -> Operand {
        if call.callee.is_super() {
            return self.super_call(call, destination);
        }
        let mark = self.code.mark();
        let (callee, receiver) = self.callee(&call.callee, call.span.end);
        if call.optional {
            self.cut_chain_if_nullish(callee);
        }
        let applies_list = syntax::applied_arguments(call).is_some_and(|name| self.is_argument_list(name));
        let actuals = self
            .actuals(&call.arguments[..if applies_list { 1 } else { call.arguments.len() }], call.span.end);
        self.at(call_offset(call));
        // The result may share a register with an operand, as each path below writes it last. Their scratch
        // registers may not, so the operands stay taken until the end.
        let dst = match destination {
            Destination::Prefer(dst) => dst,
            _ => self.code.first_after(mark),
        };
        let (ordinary, done) = (self.code.label(), self.code.label());
        match &actuals {
            Actuals::Each(arguments) if applies_list => {
                self.apply_arguments(dst, callee, receiver, arguments[0]);
                return self.result_register(mark, destination).into();
            }
            _ if syntax::is_direct_eval(call) => {
                self.code.jump_if_site(false, Site::IsBuiltinEval, callee, ordinary);
                let source = self.first_of(&actuals);
                self.direct_eval(dst, source);
                self.code.jump(done);
            }
            Actuals::Each(arguments) if syntax::method_name(call) == Some("call") => {
                let (this, rest) =
                    arguments.split_first().map_or((self.undefined(), &[][..]), |(&this, rest)| (this, rest));
                self.code.jump_if_site(false, Site::IsBuiltinCall, callee, ordinary);
                self.code.call(dst, receiver, this, self.undefined(), rest);
                self.code.jump(done);
            }
            Actuals::Each(arguments) if let Some(walk) = self.walk_of(call, arguments.len()) => {
                self.walk(walk, dst, [callee, receiver], arguments, ordinary);
                self.code.jump(done);
            }
            _ => {}
        }
        self.code.bind(ordinary);
        self.call_with(dst, [callee, receiver, self.undefined()], &actuals);
        self.code.bind(done);
        self.result_register(mark, destination).into()
    }

    fn call_with(&mut self, dst: Register, [callee, receiver, extra]: [Operand; 3], actuals: &Actuals) {
        match actuals {
            Actuals::Each(arguments) => self.code.call(dst, callee, receiver, extra, arguments),
            &Actuals::List(list) => self.code.call_spread(dst, callee, receiver, extra, list),
        }
    }

    fn first_of(&mut self, actuals: &Actuals) -> Operand {
        match actuals {
            Actuals::Each(arguments) => arguments.first().copied().unwrap_or(self.undefined()),
            &Actuals::List(list) => {
                let (dst, zero) = (self.code.temporary(), self.code.scalar(Value::int32(0)));
                self.code.site(dst, Site::GetArgument, &[list, zero, Register::CALLEE.into()])
            }
        }
    }

    pub(super) fn tagged_template(
        &mut self,
        tagged: &'a TaggedTemplateExpression<'a>,
        destination: Destination,
    ) -> Operand {
        let (mark, end) = (self.code.mark(), tagged.span.end);
        let (callee, receiver) = self.callee(&tagged.tag, end);
        let mut arguments = vec![self.template_object(&tagged.quasi)];
        arguments.extend(tagged.quasi.expressions.iter().map(|value| self.operand_until(value, end)));
        let dst = self.result_register(mark, destination);
        self.at(tagged.quasi.span.start);
        self.code.call(dst, callee, receiver, self.undefined(), &arguments);
        dst.into()
    }

    /// Evaluates the function to call and its receiver.
    fn callee(&mut self, callee: &'a Expression<'a>, end: u32) -> (Operand, Operand) {
        let inner = callee.without_parentheses();
        let place = match (inner, inner.as_member_expression()) {
            (Expression::Identifier(name), _) => Place::Name(self.name(name.name.as_str(), name.span.start)),
            (Expression::ChainExpression(chain), _)
                if let Some(member) = chain.expression.as_member_expression() =>
            {
                return self.chain_as_callee(member, end);
            }
            (_, Some(member)) => self.member_place(member, end),
            (_, None) => return (self.operand_until(callee, end), self.undefined()),
        };
        let function = self.load(&place, Destination::Anywhere);
        (self.preserve(function, callee.span().end, end), place.receiver())
    }

    pub(super) fn actuals(&mut self, arguments: &'a [Argument<'a>], end: u32) -> Actuals {
        if !arguments.iter().any(Argument::is_spread) {
            return Actuals::Each(
                arguments.iter().map(|it| self.operand_until(it.to_expression(), end)).collect(),
            );
        }
        let items = arguments.iter().map(|argument| match argument {
            Argument::SpreadElement(spread) => Item::Spread(&spread.argument),
            value => Item::Value(value.to_expression()),
        });
        let (list, span) = (self.code.temporary(), Span::new(arguments[0].span().start, end));
        let array = self.array_of(&items.collect::<Vec<_>>(), span, Destination::Prefer(list));
        Actuals::List(self.code.site(list, Site::ToList, &[array]))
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
        let actuals = self.actuals(&new.arguments, new.span.end);
        self.at(new.span.start);
        self.construct_into(dst, Site::CreateThis, &[callee], &actuals);
        self.code.release(mark);
        dst.into()
    }

    /// `inputs` are those of the site that makes `this`: the constructor first, and `new.target` last.
    pub(super) fn construct_into(
        &mut self,
        dst: Register,
        site: Site,
        inputs: &[Operand],
        actuals: &Actuals,
    ) {
        let (this, done) = (self.code.temporary(), self.code.label());
        let this = self.code.site(this, site, inputs);
        self.call_with(dst, [inputs[0], this, inputs[inputs.len() - 1]], actuals);
        self.code.jump_if_kind(dst.into(), Kinds::OBJECT, done);
        self.code.copy(dst, this);
        self.code.bind(done);
    }
}
