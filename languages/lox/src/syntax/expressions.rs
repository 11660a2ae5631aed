//! The grammar of expressions.

use patas_bytecode::{Arithmetic, Comparison};
use patas_layout::Value;

use super::parser::{Parsed, Parser};
use super::scanner::{Kind, Token};
use super::tree::{Expression, ExpressionId, Variable};
use crate::NIL;

/// The binary operators, from those that bind most loosely. All group to the left.
const LEVELS: [&[&str]; 6] =
    [&["or"], &["and"], &["==", "!="], &["<", "<=", ">", ">="], &["+", "-"], &["*", "/"]];

impl<'s> Parser<'s> {
    pub fn expression(&mut self) -> Parsed<ExpressionId> {
        self.nested(Self::assignment)
    }

    pub fn expression_then(&mut self, symbol: &str, place: &str) -> Parsed<ExpressionId> {
        let expression = self.expression()?;
        self.expect(symbol, place)?;
        Ok(expression)
    }

    fn assignment(&mut self) -> Parsed<ExpressionId> {
        let target = self.binary(0)?;
        // Parentheses leave no trace in the tree, but `(a) = 1` is not allowed.
        let ends_in_name = self.previous.kind == Kind::Name;
        if !self.accept("=") {
            return Ok(target);
        }
        let (equals, value) = (self.previous, self.expression()?);
        match self.program.expressions[target] {
            (Expression::Variable(variable), at) if ends_in_name => {
                let assignment = self.add(Expression::Assign(variable, value), at);
                if let Variable::Local(_) = variable {
                    self.program.assignments.push(assignment);
                }
                Ok(assignment)
            }
            (Expression::Get { object, name }, at) if ends_in_name => {
                Ok(self.add(Expression::Set { object, name, value }, at))
            }
            _ => {
                self.complain(equals, "Invalid assignment target.");
                Ok(value)
            }
        }
    }

    fn binary(&mut self, level: usize) -> Parsed<ExpressionId> {
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        while operators.iter().any(|operator| self.next.is(operator)) {
            let (operator, right) = (self.advance(), self.binary(level + 1)?);
            left = self.apply(operator, [left, right]);
        }
        Ok(left)
    }

    fn apply(&mut self, operator: Token, operands: [ExpressionId; 2]) -> ExpressionId {
        let expression = match operator.text {
            "or" => Expression::Logical { stops_at: true, operands },
            "and" => Expression::Logical { stops_at: false, operands },
            "==" => Expression::Compare(Comparison::Equal, operands),
            "!=" => Expression::Not(self.apply(Token { text: "==", ..operator }, operands)),
            "<" => Expression::Compare(Comparison::Less, operands),
            "<=" => Expression::Compare(Comparison::LessOrEqual, operands),
            ">" => Expression::Compare(Comparison::Greater, operands),
            ">=" => Expression::Compare(Comparison::GreaterOrEqual, operands),
            "+" => Expression::Arithmetic(Arithmetic::Add, operands),
            "-" => Expression::Arithmetic(Arithmetic::Sub, operands),
            "*" => Expression::Arithmetic(Arithmetic::Mul, operands),
            "/" => Expression::Arithmetic(Arithmetic::Div, operands),
            other => unreachable!("`{other}` is not in the table of operators"),
        };
        self.add(expression, operator.position())
    }

    fn unary(&mut self) -> Parsed<ExpressionId> {
        if !self.next.is("!") && !self.next.is("-") {
            return self.calls_and_properties();
        }
        let (operator, operand) = (self.advance(), self.nested(Self::unary)?);
        let expression = match self.program.expressions[operand].0 {
            _ if operator.is("!") => Expression::Not(operand),
            Expression::Scalar(value) if let Some(number) = value.as_number() => {
                Expression::Scalar(Value::number(-number))
            }
            _ => Expression::Negate(operand),
        };
        Ok(self.add(expression, operator.position()))
    }

    fn calls_and_properties(&mut self) -> Parsed<ExpressionId> {
        let mut left = self.primary()?;
        loop {
            let expression = if self.accept("(") {
                Expression::Call { callee: left, arguments: self.list("arguments", Self::expression)? }
            } else if self.accept(".") {
                Expression::Get { object: left, name: self.expect_name("property name after '.'")?.text }
            } else {
                return Ok(left);
            };
            left = self.add(expression, self.previous.position());
        }
    }

    fn primary(&mut self) -> Parsed<ExpressionId> {
        let token = self.next;
        let literal = match (token.kind, token.text) {
            (Kind::Number, digits) => {
                Expression::Scalar(Value::number(digits.parse().expect("the scanner checked it")))
            }
            (Kind::String, quoted) => Expression::String(quoted.trim_matches('"').replace("\r\n", "\n")),
            (Kind::Symbol, "true") => Expression::Scalar(Value::TRUE),
            (Kind::Symbol, "false") => Expression::Scalar(Value::FALSE),
            (Kind::Symbol, "nil") => Expression::Scalar(NIL),
            (Kind::Name, _) | (Kind::Symbol, "this") => {
                self.advance();
                return Ok(self.variable(token));
            }
            _ if self.accept("super") => return self.super_method(token),
            _ if self.accept("(") => return self.expression_then(")", "after expression"),
            _ => return self.fail("Expect expression."),
        };
        self.advance();
        Ok(self.add(literal, token.position()))
    }

    /// The variable `name`, which has just been taken.
    pub fn variable(&mut self, name: Token<'s>) -> ExpressionId {
        let local = self.resolve(name.text);
        if local.is_none() && name.is("this") {
            self.complain(name, "Can't use 'this' outside of a class.");
        } else if local.is_some() && local == self.being_defined && !self.next.is("=") {
            self.complain(name, "Can't read local variable in its own initializer.");
        }
        self.add(
            Expression::Variable(local.map_or(Variable::Global(name.text), Variable::Local)),
            name.position(),
        )
    }

    fn super_method(&mut self, keyword: Token) -> Parsed<ExpressionId> {
        self.expect(".", "after 'super'")?;
        let name = self.expect_name("superclass method name")?;
        let problem = match (self.open_classes.last().copied(), self.resolve("super"), self.resolve("this")) {
            (Some(true), Some(methods), Some(this)) => {
                return Ok(self.add(Expression::Super { methods, this, name: name.text }, name.position()));
            }
            (Some(_), ..) => "Can't use 'super' in a class with no superclass.",
            (None, ..) => "Can't use 'super' outside of a class.",
        };
        self.complain(keyword, problem);
        Ok(self.add(Expression::Scalar(NIL), keyword.position()))
    }
}
