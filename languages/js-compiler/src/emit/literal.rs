//! Constants, templates, closures, and literals that make objects.

use cranelift_entity::EntityRef;
use oxc_ast::ast::{
    ArrayExpression, ArrayExpressionElement, Expression, ObjectExpression, ObjectProperty,
    ObjectPropertyKind, PropertyKind, RegExpLiteral, TemplateElement, TemplateLiteral,
};
use oxc_span::GetSpan;
use oxc_syntax::operator::UnaryOperator;
use patas_bytecode::{Arithmetic, Instruction, Operand, RecordId};
use patas_layout::Value;

use super::{Destination, Emitter};
use crate::{Site, immediates, syntax};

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

    /// The record of the inner function whose parameters start at `offset`.
    pub(super) fn record_at(&self, offset: u32) -> RecordId {
        let (position, records) = (self.position(offset), self.analysis.records.values().as_slice());
        RecordId::new(records.partition_point(|record| record.parameters_start <= position) - 1)
    }

    /// Makes a closure of the inner function whose parameters start at `offset`.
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

    pub(super) fn array(&mut self, array: &'a ArrayExpression<'a>, destination: Destination) -> Operand {
        let (first, rest) = array.elements.split_at(array.elements.len().min(Instruction::MAX_NEW_ELEMENTS));
        let mark = self.code.mark();
        let end = first.last().map_or(0, |last| last.span().end);
        let elements: Vec<_> = first.iter().map(|element| self.array_element(element, end)).collect();
        self.code.release(mark);
        let (list, dst) = match destination {
            Destination::Prefer(dst) if rest.is_empty() => (self.code.scratch(), dst),
            _ => (self.code.scratch(), self.working_register(destination)),
        };
        self.at(array.span.start);
        self.code.new_elements(list, Site::ArrayElements, &elements);
        self.code.site(dst, Site::NewArray, &[list.into()]);
        for element in rest {
            let mark = self.code.mark();
            let value = self.array_element(element, 0);
            self.at(element.span().start);
            self.code.perform(Site::AppendElement, &[dst.into(), value]);
            self.code.release(mark);
        }
        dst.into()
    }

    fn array_element(&mut self, element: &'a ArrayExpressionElement<'a>, end: u32) -> Operand {
        match element.as_expression() {
            Some(value) => self.operand_until(value, end),
            None => self.code.scalar(Value::HOLE),
        }
    }

    pub(super) fn object(&mut self, object: &'a ObjectExpression<'a>, destination: Destination) -> Operand {
        let dst = if object.properties.is_empty() {
            self.register_for(destination)
        } else {
            self.working_register(destination)
        };
        self.at(object.span.start);
        self.code.site(dst, Site::NewObject.with_data(object.properties.len() as u32), &[]);
        for property in &object.properties {
            let ObjectPropertyKind::ObjectProperty(property) = property else {
                unreachable!("analysis refuses spreading")
            };
            let mark = self.code.mark();
            self.define_property(dst.into(), property);
            self.code.release(mark);
        }
        dst.into()
    }

    fn define_property(&mut self, object: Operand, property: &'a ObjectProperty<'a>) {
        let name = syntax::property_name(&property.key);
        if let (Some(name), PropertyKind::Init) = (name, property.kind) {
            let value = self.operand(&property.value);
            let site = if syntax::sets_prototype(property) {
                Site::SetLiteralPrototype.into()
            } else {
                Site::DefineProperty.named(name)
            };
            self.at(property.span.start);
            return self.code.perform(site, &[object, value]);
        }
        let key = match name {
            Some(name) => self.code.text(name),
            None => {
                let key = self.operand_until(property.key.to_expression(), property.span.end);
                self.primitive_key(object, key, property.key.to_expression())
            }
        };
        let value = self.operand(&property.value);
        self.at(property.span.start);
        if name.is_none() && property.value.is_anonymous_function_definition() {
            self.code.perform(Site::SetFunctionName, &[value, key]);
        }
        let site = match property.kind {
            PropertyKind::Init => Site::DefineElement,
            PropertyKind::Get => Site::DefineGetter,
            PropertyKind::Set => Site::DefineSetter,
        };
        self.code.perform(site, &[object, key, value]);
    }
}
