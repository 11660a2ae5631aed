//! What the toy language means. Everything here gives nothing if the fuel runs out, or if wrongly optimised code
//! has left it a state that makes no sense.

use patas::layout::cell::{self, ElementsForm};
use patas::layout::frame::{CALLEE, FIRST_ARGUMENT, RECEIVER};
use patas::layout::number::truncate_to_int32;
use patas::layout::{Tag, Value, WORD};
use patas::mir::eval::{self, Frame, NoMachine};
use patas::mir::{Checks, IntOp, Op, Resume};

use super::program::{
    ARRAY, Arithmetic, CLOSURE, ENVIRONMENT, Expression, External, Instruction, LINK_SLOT, NIL, OBJECTS,
    PARAMETERS, Place, REFUSED, REGISTERS, TRUTHINESS, slot,
};
use super::world::World;
use crate::cells::address_in;
use crate::numbers::{in_doubles, is_bitwise};

type Registers = [Value; REGISTERS];

fn number(value: Value) -> f64 {
    value.as_number().unwrap_or(f64::NAN)
}

fn is_true(value: Value) -> bool {
    TRUTHINESS.holds(value, || 0)
}

/// The result of an op that takes doubles.
fn on_doubles(op: Op, operands: &[Value]) -> Option<u64> {
    let bits: Vec<_> = operands.iter().map(|&value| number(value).to_bits()).collect();
    eval::evaluate(op, &bits, &mut NoMachine).ok()
}

fn binary(op: IntOp, how: Arithmetic, operands: [Value; 2]) -> Value {
    let [left, right] = operands.map(number);
    match how {
        Arithmetic::Doubles if !is_bitwise(op) || op == IntOp::ShiftRightUnsigned => {
            Value::double(in_doubles(op, left, right))
        }
        Arithmetic::Speculated | Arithmetic::Doubles => Value::number(in_doubles(op, left, right)),
        Arithmetic::Wrapping => {
            let result =
                eval::checked_int(op, Checks::empty(), truncate_to_int32(left), truncate_to_int32(right));
            result.map_or(REFUSED, Value::int32)
        }
        Arithmetic::Strict => match operands.map(Value::as_int32) {
            [Some(left), Some(right)] => eval::strict_int(op, left, right).map_or(REFUSED, Value::int32),
            _ => REFUSED,
        },
    }
}

fn as_element(form: ElementsForm, value: Value) -> Value {
    if form == ElementsForm::INT32 { Value::int32(truncate_to_int32(number(value))) } else { value }
}

impl World<'_> {
    /// `operands` start with the callee, the receiver and the extra value.
    pub fn call(&mut self, function: usize, operands: &[Value]) -> Option<Value> {
        let mut registers = [Value::int32(0); REGISTERS];
        for (index, register) in registers[..PARAMETERS].iter_mut().enumerate() {
            *register = operands.get(FIRST_ARGUMENT + index).copied().unwrap_or(NIL);
        }
        let environment = *self.word(operands[CALLEE].bits(), cell::closure::ENVIRONMENT_OFFSET)?;
        registers[OBJECTS].copy_from_slice(&[operands[RECEIVER], External::OtherObject.object()]);
        registers[ARRAY] = External::GlobalArray.object();
        registers[ENVIRONMENT] = Value::tagged(Tag::Cell, environment);
        registers[CLOSURE] = operands[CALLEE];
        self.interpret(function, 0, registers)
    }

    /// Finishes the frames that an exit has rebuilt.
    pub fn resume(&mut self, frames: &[Frame]) -> Option<Value> {
        let mut value = NIL;
        for frame in frames {
            let (function, mut pc) = (frame.function.as_u32() as usize, frame.pc.as_u32() as usize);
            let mut registers = [NIL; REGISTERS];
            frame.registers.iter().for_each(|&(register, value)| registers[register.index()] = value);
            if frame.mode == Resume::After {
                if let Instruction::Call { result, .. } = self.program.functions[function].get(pc)? {
                    registers[*result] = value;
                }
                pc += 1;
            }
            value = self.interpret(function, pc, registers)?;
        }
        Some(value)
    }

    fn interpret(&mut self, function: usize, mut pc: usize, mut registers: Registers) -> Option<Value> {
        loop {
            self.fuel = self.fuel.checked_sub(1)?;
            let instruction = self.program.functions[function].get(pc)?;
            pc += 1;
            match instruction {
                Instruction::Assign(register, value) => {
                    registers[*register] = self.value(value, &registers)?
                }
                Instruction::Write(place, value) => {
                    let mut value = self.value(value, &registers)?;
                    if let Place::Element(..) = place {
                        let elements = self.elements(&registers)?;
                        value = as_element(ElementsForm::of(self.header(elements)?.0), value);
                    }
                    if let Some((cell, offset)) = self.locate(place, &registers)? {
                        *self.word(cell, offset)? = value.bits();
                    }
                }
                Instruction::Reshape(object, shape) => {
                    self.set_tag(registers[*object].bits(), *shape as u32)?
                }
                Instruction::Escape(value) => {
                    let value = self.value(value, &registers)?;
                    self.escape(value);
                }
                Instruction::Call { result, function, arguments } => {
                    let mut operands = vec![registers[CLOSURE], registers[OBJECTS.start], NIL];
                    operands.extend(self.values(arguments, &registers)?);
                    registers[*result] = self.call(*function, &operands)?;
                }
                Instruction::Return(value) => return self.value(value, &registers),
                Instruction::Jump(target) => pc = *target,
                Instruction::JumpUnless(test, target) => {
                    if !is_true(self.value(test, &registers)?) {
                        pc = *target;
                    }
                }
                Instruction::LoopHeader => {}
            }
        }
    }

    fn values(&mut self, expressions: &[Expression], registers: &Registers) -> Option<Vec<Value>> {
        expressions.iter().map(|expression| self.value(expression, registers)).collect()
    }

    fn pair(&mut self, [first, second]: &[Expression; 2], registers: &Registers) -> Option<[Value; 2]> {
        Some([self.value(first, registers)?, self.value(second, registers)?])
    }

    fn value(&mut self, expression: &Expression, registers: &Registers) -> Option<Value> {
        let environment = address_in(registers[ENVIRONMENT].bits());
        Some(match expression {
            Expression::Constant(value) => *value,
            Expression::Register(index) => registers[*index],
            Expression::Binary(op, how, operands) => binary(*op, *how, self.pair(operands, registers)?),
            Expression::Unary(op, operand) => {
                Value::from_bits(on_doubles(Op::FloatUnary(*op), &[self.value(operand, registers)?])?)
            }
            Expression::Compare(condition, _, operands) => {
                Value::bool(on_doubles(Op::CompareFloat(*condition), &self.pair(operands, registers)?)? != 0)
            }
            Expression::HasKind(kinds, value) => Value::bool(kinds.admits(self.value(value, registers)?)),
            Expression::Choose(parts) => {
                let arm = if is_true(self.value(&parts[0], registers)?) { 1 } else { 2 };
                self.value(&parts[arm], registers)?
            }
            Expression::Observed(_, value) => self.value(value, registers)?,
            Expression::Read(place) => match self.locate(place, registers)? {
                Some((cell, offset)) => Value::from_bits(*self.word(cell, offset)?),
                None => NIL,
            },
            Expression::SameObjects => Value::bool(registers[OBJECTS.start] == registers[OBJECTS.start + 1]),
            Expression::Length => {
                let elements = self.elements(registers)?;
                Value::int32(self.header(elements)?.1 as i32)
            }
            Expression::Parent => {
                Value::tagged(Tag::Cell, *self.word(environment, cell::environment::PARENT_OFFSET)?)
            }
            Expression::NewObject { shape, fields, link } => {
                let fields = self.pair(fields, registers)?;
                self.new_object(*shape, fields, registers[*link])
            }
            Expression::NewArray(form, values) => {
                let mut values = self.values(values, registers)?;
                values.iter_mut().for_each(|value| *value = as_element(*form, *value));
                self.new_array(*form, &values)
            }
            Expression::NewEnvironment(values) => {
                let values = self.pair(values, registers)?;
                self.new_environment(environment, values)
            }
            Expression::NewClosure => self.new_closure(environment),
        })
    }

    fn elements(&mut self, registers: &Registers) -> Option<u64> {
        self.word(registers[ARRAY].bits(), cell::object::ELEMENTS_OFFSET).copied()
    }

    /// A place's cell and offset. An element that is out of bounds has none.
    fn locate(&mut self, place: &Place, registers: &Registers) -> Option<Option<(u64, usize)>> {
        let entry = |cell: u64, first: usize, index: i32| (cell, first + index as usize * WORD);
        Some(match place {
            Place::Field { object, field, .. } => {
                let object = registers[*object].bits();
                let is_straight = self.header(object)?.1 == External::Straight as u32;
                let shape = if is_straight { External::Straight } else { External::Crossed };
                Some(entry(object, cell::object::INLINE_OFFSET, slot(shape, *field)))
            }
            Place::Link { object } => {
                Some(entry(registers[*object].bits(), cell::object::INLINE_OFFSET, LINK_SLOT))
            }
            Place::Element(_, index) => {
                let (wanted, elements) = (number(self.value(index, registers)?), self.elements(registers)?);
                let index = (0..self.header(elements)?.1 as i32).find(|&index| f64::from(index) == wanted);
                index.map(|index| entry(elements, cell::elements::VALUES_OFFSET, index))
            }
            Place::Captured { depth, index } => {
                let mut environment = registers[ENVIRONMENT].bits();
                for _ in 0..*depth {
                    environment = *self.word(environment, cell::environment::PARENT_OFFSET)?;
                }
                Some(entry(environment, cell::environment::VALUES_OFFSET, *index))
            }
        })
    }
}
