//! Constants, templates, closures and arrays.

use oxc_ast::ast::{
    ArrayExpression, ArrayExpressionElement, Expression, RegExpLiteral, TemplateElement, TemplateLiteral,
};
use oxc_span::{GetSpan, Span};
use oxc_syntax::operator::UnaryOperator;
use patas_bytecode::{Arithmetic, Instruction, Operand, RecordId, Register};
use patas_layout::{Kinds, Value};

use super::{Destination, Emitter};
use crate::{Site, immediates, syntax};

/// One part of an array literal or of a call's arguments.
#[derive(Clone, Copy)]
pub enum Item<'a> {
    Value(&'a Expression<'a>),
    Spread(&'a Expression<'a>),
    Hole,
}

impl<'a> Emitter<'a> {
    /// The value of an expression that is a constant other than a string.
    pub(super) fn scalar(&self, expression: &Expression) -> Option<Value> {
        match expression.without_parentheses() {
            Expression::BooleanLiteral(literal) => Some(Value::bool(literal.value)),
            Expression::NullLiteral(_) => Some(Value::immediate(immediates::NULL)),
            Expression::NumericLiteral(literal) => Some(Value::number(literal.value)),
            Expression::Identifier(name) => self.global_constant(&name.name, name.span.start),
            Expression::UnaryExpression(unary)
                if !matches!(unary.argument.without_parentheses(), Expression::UnaryExpression(_)) =>
            {
                let number = self.scalar(&unary.argument)?.as_number()?;
                match unary.operator {
                    UnaryOperator::UnaryNegation => Some(Value::number(-number)),
                    UnaryOperator::UnaryPlus => Some(Value::number(number)),
                    UnaryOperator::LogicalNot => Some(Value::bool(number == 0.0 || number.is_nan())),
                    UnaryOperator::Void => Some(Value::immediate(immediates::UNDEFINED)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The record of the inner function whose anchor is at `offset`.
    pub(super) fn record_at(&self, offset: u32) -> RecordId {
        self.analysis.functions_from(self.position(offset))[0].1
    }

    /// Makes a closure of the inner function whose anchor is at `offset`.
    pub(super) fn closure(&mut self, offset: u32, destination: Destination) -> Operand {
        let id = self.record_at(offset);
        let record = &self.analysis.records[id];
        let (dst, child) = (self.register_for(destination), self.code.child(record.declaration(id)));
        self.code.set_position(record.source.start);
        self.code.emit(Instruction::NewClosure { dst, environment: self.environment(), child });
        dst.into()
    }

    pub(super) fn regular_expression(
        &mut self,
        literal: &RegExpLiteral,
        destination: Destination,
    ) -> Operand {
        let start = literal.span.start + 1;
        let pattern = self
            .source
            .utf16(self.position(start)..self.position(start + literal.regex.pattern.text.len() as u32));
        let mark = self.code.mark();
        let flags = self.code.text(&literal.regex.flags.to_string());
        let dst = self.result_register(mark, destination);
        self.at(literal.span.start);
        self.code.site(dst, Site::NewRegExp.with_text(&pattern), &[flags])
    }

    pub(super) fn template(
        &mut self,
        template: &'a TemplateLiteral<'a>,
        destination: Destination,
    ) -> Operand {
        let cooked = |element: &TemplateElement| {
            syntax::utf16(
                element.value.cooked.as_ref().expect("only a tag allows bad escapes"),
                element.lone_surrogates,
            )
        };
        let mut text = self.code.string(cooked(&template.quasis[0]));
        if template.expressions.is_empty() {
            return text;
        }
        let dst = self.working_register(destination);
        for (expression, element) in template.expressions.iter().zip(&template.quasis[1..]) {
            let mark = self.code.mark();
            let (value, converted) = (self.operand(expression), self.code.temporary());
            self.at(expression.span().start);
            let value = self.code.site(converted, Site::ToString, &[value]);
            text = self.arithmetic(Arithmetic::Add, Site::Add, dst, text, value);
            let tail = cooked(element);
            if !tail.is_empty() {
                let tail = self.code.string(tail);
                self.arithmetic(Arithmetic::Add, Site::Add, dst, text, tail);
            }
            self.code.release(mark);
        }
        text
    }

    /// The first argument of a template's tag. It is the same object each time.
    pub(super) fn template_object(&mut self, template: &TemplateLiteral) -> Operand {
        let (dst, position, is_known) =
            (self.code.temporary(), self.position(template.span.start), self.code.label());
        let known = self.code.site(dst, Site::KnownTemplate.with_data(position.0), &[]);
        self.code.jump_if_kind(known, Kinds::OBJECT, is_known);
        let (mark, raw) = (self.code.mark(), self.code.temporary());
        let arrays = [self.new_array(dst, &[]), self.new_array(raw, &[])];
        for TemplateElement { value, lone_surrogates, .. } in &template.quasis {
            let mark = self.code.mark();
            let cooked = value.cooked.map(|text| self.code.string(syntax::utf16(&text, *lone_surrogates)));
            for (array, text) in
                arrays.into_iter().zip([cooked.unwrap_or(self.undefined()), self.code.text(&value.raw)])
            {
                self.code.perform(Site::AppendElement, &[array, text]);
            }
            self.code.release(mark);
        }
        self.code.site(dst, Site::NewTemplate.with_data(position.0), &arrays);
        self.code.release(mark);
        self.code.bind(is_known);
        dst.into()
    }

    pub(super) fn array(&mut self, array: &'a ArrayExpression<'a>, destination: Destination) -> Operand {
        let items = array.elements.iter().map(|element| match element {
            ArrayExpressionElement::SpreadElement(spread) => Item::Spread(&spread.argument),
            element => element.as_expression().map_or(Item::Hole, Item::Value),
        });
        self.array_of(&items.collect::<Vec<_>>(), array.span, destination)
    }

    pub(super) fn array_of(&mut self, items: &[Item<'a>], span: Span, destination: Destination) -> Operand {
        let count = items
            .iter()
            .take(Instruction::MAX_NEW_ELEMENTS)
            .take_while(|item| !matches!(item, Item::Spread(_)))
            .count();
        let (first, rest) = items.split_at(count);
        let mark = self.code.mark();
        let elements: Vec<_> = first.iter().map(|&item| self.item(item, span.end)).collect();
        self.code.release(mark);
        let list = self.code.scratch();
        let dst =
            if rest.is_empty() { self.register_for(destination) } else { self.working_register(destination) };
        self.at(span.start);
        let array = self.array_through(list, dst, &elements);
        for &item in rest {
            let mark = self.code.mark();
            let value = self.item(item, 0);
            if let Item::Value(expression) | Item::Spread(expression) = item {
                self.at(expression.span().start);
            }
            let site = if let Item::Spread(_) = item { Site::AppendSpread } else { Site::AppendElement };
            self.code.perform(site, &[array, value]);
            self.code.release(mark);
        }
        array
    }

    pub(super) fn new_array(&mut self, dst: Register, elements: &[Operand]) -> Operand {
        let list = self.code.scratch();
        self.array_through(list, dst, elements)
    }

    fn array_through(&mut self, list: Register, dst: Register, elements: &[Operand]) -> Operand {
        self.code.new_elements(list, Site::ArrayElements, elements);
        self.code.site(dst, Site::NewArray, &[list.into()])
    }

    fn item(&mut self, item: Item<'a>, end: u32) -> Operand {
        match item {
            Item::Value(value) | Item::Spread(value) => self.operand_until(value, end),
            Item::Hole => self.hole(),
        }
    }
}
