//! What programs mean, written from the book's table and sharing no arithmetic with the engine.

use patas::Value;
use patas::bytecode::Arithmetic::{self, *};

use crate::program::{ARRAY_LENGTH, Expression, Overflow, Statement, VARIABLES};

/// All that one call does. Values are kept as text, which tells `1` from `1.0` and `0.0` from `-0.0`, but not
/// one NaN from another.
#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    pub shown: Vec<String>,
    pub threw: bool,
}

struct Threw;

/// What the instruction itself gives, or `None` if that is left to its site.
pub fn instruction(op: Arithmetic, left: Value, right: Value) -> Option<Value> {
    let (Some(a), Some(b)) = (left.as_int32(), right.as_int32()) else { return on_floats(op, left, right) };
    let result = match op {
        Add => a.checked_add(b)?,
        Sub => a.checked_sub(b)?,
        Mul => a.checked_mul(b)?,
        Div => a.checked_div(b)?,
        Rem => i64::from(a).checked_rem(b.into())? as i32,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        ShiftLeft => a << (b & 31),
        ShiftRight => a >> (b & 31),
        ShiftRightUnsigned => (a as u32 >> (b & 31)) as i32,
    };
    Some(Value::int32(result))
}

pub fn on_floats(op: Arithmetic, left: Value, right: Value) -> Option<Value> {
    let (a, b) = (left.as_number()?, right.as_number()?);
    Some(Value::any_double(match op {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        Div => a / b,
        Rem => a % b,
        _ => return None,
    }))
}

/// What a site gives, or `None` if it throws. A bit operation on a float gives its right operand.
pub fn site(op: Arithmetic, overflow: Overflow, left: Value, right: Value) -> Option<Value> {
    match (overflow, left.as_int32().zip(right.as_int32())) {
        (Overflow::Throws, _) => None,
        (_, None) => Some(right),
        (Overflow::GivesFloat, _) => on_floats(op, left, right),
        (Overflow::Wraps, Some((a, b))) => Some(Value::int32(match op {
            Add => a.wrapping_add(b),
            Sub => a.wrapping_sub(b),
            Mul => a.wrapping_mul(b),
            _ if b == 0 => 0,
            _ => a.wrapping_div(b),
        })),
    }
}

pub fn arithmetic(op: Arithmetic, overflow: Overflow, left: Value, right: Value) -> Option<Value> {
    instruction(op, left, right).or_else(|| site(op, overflow, left, right))
}

pub fn run(body: &[Statement], arguments: [Value; 2]) -> Outcome {
    let mut frame = Frame::new(arguments);
    let threw = frame.block(body).is_err();
    Outcome { shown: frame.shown, threw }
}

struct Frame {
    variables: [Value; VARIABLES],
    array: [Value; ARRAY_LENGTH],
    shown: Vec<String>,
}

impl Frame {
    fn new(arguments: [Value; 2]) -> Self {
        let variables = std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(Value::int32(0)));
        Self { variables, array: [Value::int32(0); _], shown: Vec::new() }
    }

    fn block(&mut self, body: &[Statement]) -> Result<(), Threw> {
        body.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Threw> {
        match statement {
            Statement::Assign(variable, value) => self.variables[*variable] = self.value(value)?,
            Statement::Store(index, value) => self.array[*index] = self.value(value)?,
            Statement::NewArray([a, b, c]) => self.array = [self.value(a)?, self.value(b)?, self.value(c)?],
            Statement::Show(value) => self.shown.push(format!("{:?}", self.value(value)?)),
            Statement::If(comparison, operands, [then, otherwise]) => {
                let [left, right] = self.pair(operands)?.map(|value| value.as_number().unwrap());
                self.block(if comparison.holds(left, right) { then } else { otherwise })?;
            }
            Statement::Repeat(variable, limit, body) => {
                for count in 0..*limit {
                    self.variables[*variable] = Value::int32(count);
                    self.block(body)?;
                }
            }
        }
        Ok(())
    }

    fn pair(&self, [left, right]: &[Expression; 2]) -> Result<[Value; 2], Threw> {
        Ok([self.value(left)?, self.value(right)?])
    }

    fn value(&self, expression: &Expression) -> Result<Value, Threw> {
        let apply =
            |op, overflow, [left, right]: [Value; 2]| arithmetic(op, overflow, left, right).ok_or(Threw);
        match expression {
            Expression::Constant(value) => Ok(*value),
            Expression::Variable(variable) => Ok(self.variables[*variable]),
            Expression::Element(index) => Ok(self.array[*index]),
            Expression::Arithmetic(op, overflow, operands) => apply(*op, *overflow, self.pair(operands)?),
            Expression::InStub(op, operands) => apply(*op, Overflow::GivesFloat, self.pair(operands)?),
            Expression::Call(result, arguments) => Self::new(self.pair(arguments)?).value(result),
        }
    }
}
