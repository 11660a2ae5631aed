//! Conditions, which become jumps without ever being booleans, and comparisons, many of which only ask what
//! kind a value is: `x == null`, `x === undefined`, `typeof x === "number"`.

use oxc_ast::ast::{BinaryExpression, Expression};
use oxc_span::GetSpan;
use oxc_syntax::operator::{BinaryOperator, LogicalOperator};
use patas_bytecode::{Comparison, Instruction, Label, Operand, Register};
use patas_layout::Kinds;

use super::Emitter;
use crate::{Site, immediates};

/// A comparison whose operands have been evaluated.
pub struct Test {
    question: Question,
    /// The answer that makes the comparison true.
    expected: bool,
}

enum Question {
    HasKind(Operand, Kinds),
    Site(Site, Operand),
    Compare(Comparison, Site, Operand, Operand),
}

impl Test {
    pub fn strict_equal(left: Operand, right: Operand) -> Self {
        Self {
            question: Question::Compare(Comparison::Equal, Site::StrictEqual, left, right),
            expected: true,
        }
    }
}

fn kinds_if(holds: bool, kinds: Kinds) -> Kinds {
    if holds { kinds } else { !kinds }
}

impl<'a> Emitter<'a> {
    /// Jumps to `label` if the truthiness of `condition` is `when`.
    pub(super) fn branch(&mut self, condition: &'a Expression<'a>, when: bool, label: Label) {
        let mark = self.code.mark();
        match condition.without_parentheses() {
            Expression::UnaryExpression(unary) if unary.operator.is_not() => {
                self.branch(&unary.argument, !when, label)
            }
            Expression::LogicalExpression(logical) if logical.operator != LogicalOperator::Coalesce => {
                let decisive = logical.operator == LogicalOperator::Or;
                let past = self.code.label();
                self.branch(&logical.left, decisive, if decisive == when { label } else { past });
                self.branch(&logical.right, when, label);
                self.code.bind(past);
            }
            Expression::SequenceExpression(sequence) => {
                let last = self.all_but_last(&sequence.expressions);
                self.branch(last, when, label);
            }
            Expression::BinaryExpression(binary) if let Some(test) = self.test(binary) => {
                self.jump_if_test(test, when, label)
            }
            _ if let Some(value) = self.scalar(condition) => {
                if immediates::TRUTHINESS.holds(value, || unreachable!("a scalar is not a string")) == when {
                    self.code.jump(label);
                }
            }
            _ => {
                let value = self.operand(condition);
                self.code.jump_if(when, value, label);
            }
        }
        self.code.release(mark);
    }

    /// Evaluates the operands of a comparison. It does nothing for other operators.
    pub(super) fn test(&mut self, binary: &'a BinaryExpression<'a>) -> Option<Test> {
        let (op, site, expected) = match binary.operator {
            BinaryOperator::Equality => (Comparison::Equal, Site::LooseEqual, true),
            BinaryOperator::Inequality => (Comparison::Equal, Site::LooseEqual, false),
            BinaryOperator::StrictEquality => (Comparison::Equal, Site::StrictEqual, true),
            BinaryOperator::StrictInequality => (Comparison::Equal, Site::StrictEqual, false),
            BinaryOperator::LessThan => (Comparison::Less, Site::Less, true),
            BinaryOperator::LessEqualThan => (Comparison::LessOrEqual, Site::LessOrEqual, true),
            BinaryOperator::GreaterThan => (Comparison::Greater, Site::Greater, true),
            BinaryOperator::GreaterEqualThan => (Comparison::GreaterOrEqual, Site::GreaterOrEqual, true),
            _ => return None,
        };
        if op == Comparison::Equal {
            for (subject, constant) in [(&binary.left, &binary.right), (&binary.right, &binary.left)] {
                if let Some(question) = self.ask_kind(subject, constant, site) {
                    self.at_operator_after(binary.left.span().end);
                    return Some(Test { question, expected });
                }
            }
        }
        let (left, right) = self.binary_operands(binary);
        Some(Test { question: Question::Compare(op, site, left, right), expected })
    }

    /// Evaluates `subject` if its `equality` with `constant` depends only on what kind of value it is.
    fn ask_kind(
        &mut self,
        subject: &'a Expression<'a>,
        constant: &Expression,
        equality: Site,
    ) -> Option<Question> {
        if let Some(value) = self.scalar(constant).filter(|&value| immediates::NULLISH.admits(value)) {
            let kinds = if equality == Site::StrictEqual { value.kind() } else { immediates::NULLISH };
            return Some(Question::HasKind(self.operand(subject), kinds));
        }
        let (Expression::UnaryExpression(unary), Expression::StringLiteral(name)) =
            (subject.without_parentheses(), constant)
        else {
            return None;
        };
        let kinds_or_site = match name.value.as_str() {
            _ if !unary.operator.is_typeof() => return None,
            "number" => Ok(Kinds::NUMBER),
            "string" => Ok(Kinds::STRING),
            "boolean" => Ok(Kinds::BOOL),
            "undefined" => Ok(Kinds::immediate(immediates::UNDEFINED)),
            "function" => Err(Site::TypeOfIsFunction),
            "object" => Err(Site::TypeOfIsObject),
            _ => return None,
        };
        let value = self.typeof_operand(&unary.argument);
        Some(
            kinds_or_site
                .map_or_else(|site| Question::Site(site, value), |kinds| Question::HasKind(value, kinds)),
        )
    }

    pub(super) fn jump_if_test(&mut self, test: Test, when: bool, label: Label) {
        let when = when == test.expected;
        match test.question {
            Question::HasKind(value, kinds) => self.code.jump_if_kind(value, kinds_if(when, kinds), label),
            Question::Site(site, value) => self.code.jump_if_site(when, site, value, label),
            Question::Compare(op, site, left, right) => {
                self.code.jump_if_compare(when, op, site, [left, right], label);
            }
        }
    }

    pub(super) fn test_value(&mut self, test: Test, dst: Register) -> Operand {
        match test.question {
            Question::HasKind(value, kinds) => {
                self.code.emit(Instruction::HasKind { dst, value, kinds: kinds_if(test.expected, kinds) });
                return dst.into();
            }
            Question::Site(site, value) => _ = self.code.site(dst, site, &[value]),
            Question::Compare(op, site, left, right) => {
                self.code.compare(dst, op, site, [left, right]);
            }
        }
        if !test.expected {
            self.code.emit(Instruction::Test { when: false, dst, value: dst.into() });
        }
        dst.into()
    }
}
