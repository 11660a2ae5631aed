//! Lets the original go on past a failed conversion, as the interpreter would: with the exact number.
//!
//! That is what shows whether a pass was right to drop the check. `(a + b) | 0` comes out the same when the
//! sum wraps, and `a * b` does not when it loses a negative zero.
//!
//! An `Int32` that does not fit is *wide*: its bits are an index into a table of doubles, with bit 32 set.

use patas::layout::Value;
use patas::layout::number::{exact_int32, truncate_to_int32};
use patas::mir::eval::{self, NoMachine, Stop};
use patas::mir::{Condition, Op, Type};

use crate::numbers::{in_doubles, is_bitwise};

const WIDE: u64 = 1 << 32;

#[derive(Default)]
pub struct WideNumbers(Vec<f64>);

pub fn is_wide(ty: Type, bits: u64) -> bool {
    ty == Type::Int32 && bits >= WIDE
}

impl WideNumbers {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn number(&self, bits: u64) -> f64 {
        if bits >= WIDE { self.0[bits as u32 as usize] } else { (bits as i32).into() }
    }

    fn bits(&mut self, number: f64) -> u64 {
        if let Some(int) = exact_int32(number) {
            return u64::from(int as u32);
        }
        self.0.push(number);
        WIDE | (self.0.len() as u64 - 1)
    }

    /// The result of a conversion that has failed, if the op is one that the model understands.
    pub fn convert(&mut self, op: Op, operands: &[u64]) -> Option<u64> {
        let exact = match op {
            Op::Int(op, _) => in_doubles(op, self.number(operands[0]), self.number(operands[1])),
            Op::FloatToInt32(_) => f64::from_bits(operands[0]),
            _ => return None,
        };
        Some(self.bits(exact))
    }

    /// Runs an op that has a wide operand. Most have no meaning there.
    pub fn evaluate(&mut self, op: Op, operands: &[u64]) -> eval::Result<u64> {
        let number = |index: usize| self.number(operands[index]);
        match op {
            Op::Int(int_op, checks) if checks == int_op.all_checks() => {
                self.convert(op, operands).ok_or(Stop::Unsupported)
            }
            Op::Int(int_op, _) if is_bitwise(int_op) => {
                let ints = [0, 1].map(|index| u64::from(truncate_to_int32(number(index)) as u32));
                eval::evaluate(op, &ints, &mut NoMachine)
            }
            Op::CompareInt(condition) if condition != Condition::Below => {
                let doubles = [0, 1].map(|index| number(index).to_bits());
                eval::evaluate(Op::CompareFloat(condition), &doubles, &mut NoMachine)
            }
            Op::Box(_) => Ok(Value::number(number(0)).bits()),
            Op::Int32ToFloat => Ok(number(0).to_bits()),
            Op::Select => eval::evaluate(op, operands, &mut NoMachine),
            _ => Err(Stop::Unsupported),
        }
    }

    /// Puts right a value that an exit has boxed, in case it was wide.
    pub fn rebox(&self, value: Value) -> Value {
        let bits = value.bits() & Value::PAYLOAD_MASK;
        let is_wide = value.is_number() && !value.is_double() && !value.is_int32();
        if is_wide { Value::number(self.number(bits)) } else { value }
    }
}
