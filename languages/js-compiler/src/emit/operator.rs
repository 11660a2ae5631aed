//! Unary and binary operators, where their value is wanted.

use oxc_ast::ast::{BinaryExpression, Expression, UnaryExpression};
use oxc_span::GetSpan;
use oxc_syntax::operator::{BinaryOperator, UnaryOperator};
use patas_bytecode::{Arithmetic, Instruction, Mark, Operand, Register};
use patas_layout::Value;

use super::{Destination, Emitter};
use crate::Site;

impl<'a> Emitter<'a> {
    pub(super) fn arithmetic(
        &mut self,
        op: Arithmetic,
        site: Site,
        dst: Register,
        left: Operand,
        right: Operand,
    ) -> Operand {
        self.code.arithmetic(dst, op, site, [left, right])
    }

    /// A unary operator, as a binary one with a constant. It releases the temporaries since `mark`.
    pub(super) fn unary_arithmetic(
        &mut self,
        op: Arithmetic,
        site: Site,
        value: Operand,
        constant: i32,
        mark: Mark,
        destination: Destination,
    ) -> Operand {
        let constant = self.code.scalar(Value::int32(constant));
        let dst = self.result_register(mark, destination);
        self.arithmetic(op, site, dst, value, constant)
    }

    pub(super) fn unary(&mut self, unary: &'a UnaryExpression<'a>, destination: Destination) -> Operand {
        let mark = self.code.mark();
        let (op, site, constant) = match unary.operator {
            UnaryOperator::UnaryNegation => (Arithmetic::Mul, Site::Negate, -1),
            UnaryOperator::UnaryPlus => (Arithmetic::Sub, Site::ToNumber, 0),
            UnaryOperator::BitwiseNot => (Arithmetic::Xor, Site::BitNot, -1),
            UnaryOperator::Delete => return self.delete(&unary.argument, destination),
            UnaryOperator::Void => {
                self.discard(&unary.argument);
                return self.undefined();
            }
            UnaryOperator::Typeof => {
                let value = self.typeof_operand(&unary.argument);
                let dst = self.result_register(mark, destination);
                self.at(unary.span.start);
                return self.code.site(dst, Site::TypeOf, &[value]);
            }
            UnaryOperator::LogicalNot => {
                let (when, value) = match unary.argument.without_parentheses() {
                    Expression::UnaryExpression(inner) if inner.operator.is_not() => (true, &inner.argument),
                    value => (false, value),
                };
                let value = self.operand(value);
                let dst = self.result_register(mark, destination);
                self.at(unary.span.start);
                self.code.emit(Instruction::Test { when, dst, value });
                return dst.into();
            }
        };
        let value = self.operand(&unary.argument);
        self.at(unary.span.start);
        self.unary_arithmetic(op, site, value, constant, mark, destination)
    }

    /// Evaluates the operand of `typeof`, which may be a name that nothing declares.
    pub(super) fn typeof_operand(&mut self, operand: &'a Expression<'a>) -> Operand {
        let Expression::Identifier(name) = operand.without_parentheses() else {
            return self.operand(operand);
        };
        let name = self.name(name.name.as_str(), name.span.start);
        self.load_name(&name, Site::GetGlobalForTypeOf, Destination::Anywhere)
    }

    pub(super) fn binary(&mut self, binary: &'a BinaryExpression<'a>, destination: Destination) -> Operand {
        let mark = self.code.mark();
        if let Some(test) = self.test(binary) {
            let dst = self.result_register(mark, destination);
            return self.test_value(test, dst);
        }
        let (left, right) = self.binary_operands(binary);
        let dst = self.result_register(mark, destination);
        self.apply_operator(binary.operator, dst, left, right)
    }

    pub(super) fn binary_operands(&mut self, binary: &'a BinaryExpression<'a>) -> (Operand, Operand) {
        let operands = (self.operand_until(&binary.left, binary.span.end), self.operand(&binary.right));
        self.at_operator_after(binary.left.span().end);
        operands
    }

    /// Applies a binary operator that is not a comparison.
    pub(super) fn apply_operator(
        &mut self,
        operator: BinaryOperator,
        dst: Register,
        left: Operand,
        right: Operand,
    ) -> Operand {
        let (op, site) = match operator {
            BinaryOperator::Addition => (Arithmetic::Add, Site::Add),
            BinaryOperator::Subtraction => (Arithmetic::Sub, Site::Subtract),
            BinaryOperator::Multiplication => (Arithmetic::Mul, Site::Multiply),
            BinaryOperator::Division => (Arithmetic::Div, Site::Divide),
            BinaryOperator::Remainder => (Arithmetic::Rem, Site::Remainder),
            BinaryOperator::BitwiseAnd => (Arithmetic::And, Site::BitAnd),
            BinaryOperator::BitwiseOR => (Arithmetic::Or, Site::BitOr),
            BinaryOperator::BitwiseXOR => (Arithmetic::Xor, Site::BitXor),
            BinaryOperator::ShiftLeft => (Arithmetic::ShiftLeft, Site::ShiftLeft),
            BinaryOperator::ShiftRight => (Arithmetic::ShiftRight, Site::ShiftRight),
            BinaryOperator::ShiftRightZeroFill => (Arithmetic::ShiftRightUnsigned, Site::ShiftRightUnsigned),
            BinaryOperator::Exponential => return self.code.site(dst, Site::Exponentiate, &[left, right]),
            BinaryOperator::Instanceof => return self.code.site(dst, Site::InstanceOf, &[left, right]),
            BinaryOperator::In => return self.code.site(dst, Site::In, &[left, right]),
            _ => unreachable!("a comparison is a test"),
        };
        self.arithmetic(op, site, dst, left, right)
    }
}
