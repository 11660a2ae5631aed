//! The toy language's interpreter, and the memory that it shares with the evaluator.

use patas_layout::cell::{self, CellKind, ElementsForm};
use patas_layout::number::truncate_to_int32;
use patas_layout::{Address, Tag, Value, WORD};
use patas_mir::eval::{self, Frame, Machine, Stop};
use patas_mir::{Barrier, Condition, ExternalId, IntOp, Op};
use rand::Rng;
use rand::rngs::SmallRng;

use super::generate;
use super::program::{
    ARRAY, ARRAY_SHAPE, Expression, FIRST_OBJECT, Instruction, OBJECTS, PARAMETERS, Program, REGISTERS,
    SHAPES, slot,
};
use crate::support::{NIL, TRUTHINESS};

const CAPACITY: usize = 6;
const ELEMENTS: Address = ARRAY as Address + 1;
const FUEL: usize = 1000;

/// A cell's address is its index, and so is the value of an external.
#[derive(Clone)]
pub struct World<'a> {
    program: &'a Program,
    cells: Vec<Vec<u64>>,
    escaped: Vec<Value>,
    fuel: usize,
}

fn number(value: Value) -> f64 {
    value.as_number().unwrap_or(f64::NAN)
}

fn is_true(value: Value) -> bool {
    TRUTHINESS.holds(value, || 0)
}

fn arithmetic(op: IntOp, left: f64, right: f64) -> f64 {
    let (a, b) = (truncate_to_int32(left), truncate_to_int32(right));
    match op {
        IntOp::Add => left + right,
        IntOp::Sub => left - right,
        IntOp::Mul => left * right,
        IntOp::Div => left / right,
        IntOp::Rem => left % right,
        IntOp::And => (a & b).into(),
        IntOp::Or => (a | b).into(),
        IntOp::Xor => (a ^ b).into(),
        IntOp::ShiftLeft => (a << (b & 31)).into(),
        IntOp::ShiftRight => (a >> (b & 31)).into(),
        IntOp::ShiftRightUnsigned => (a as u32 >> (b & 31)).into(),
    }
}

impl<'a> World<'a> {
    pub fn new(program: &'a Program, rng: &mut SmallRng) -> Self {
        let cells = vec![Vec::new(); FIRST_OBJECT as usize];
        let mut world = Self { program, cells, escaped: Vec::new(), fuel: FUEL };
        for _ in OBJECTS {
            world.new_object(
                SHAPES[usize::from(rng.random_bool(0.1))],
                [(); 2].map(|()| generate::value(rng)),
            );
        }
        world.add_cell(CellKind::OBJECT, ARRAY_SHAPE, &[0, ELEMENTS]);
        let values: Vec<_> = (0..CAPACITY).map(|_| generate::value(rng).bits()).collect();
        let length = rng.random_range(0..=2 * CAPACITY).min(CAPACITY) as u32;
        world.add_cell(ElementsForm::TAGGED.kind(), length, &[&[CAPACITY as u64], &values[..]].concat());
        world
    }

    /// All that a program can show: its result, what escaped, and the first cells. A number's form is hidden.
    pub fn observable(&self, result: Value) -> Vec<Value> {
        let words = self.cells[..=ELEMENTS as usize].iter().flatten().map(|&bits| Value::from_bits(bits));
        let values = [result].into_iter().chain(self.escaped.iter().copied()).chain(words);
        values.map(|value| value.as_number().map_or(value, Value::number)).collect()
    }

    fn add_cell(&mut self, kind: CellKind, tag: u32, words: &[u64]) -> Address {
        self.cells.push([&[cell::header(tag, kind, 0)], words].concat());
        self.cells.len() as Address - 1
    }

    fn new_object(&mut self, shape: u32, slots: [Value; 2]) -> Value {
        Value::tagged(
            Tag::Object,
            self.add_cell(CellKind::OBJECT, shape, &[0, 0, slots[0].bits(), slots[1].bits()]),
        )
    }

    fn tag(&self, cell: Address) -> u32 {
        self.cells[cell as usize][0] as u32
    }

    fn set_tag(&mut self, cell: Address, tag: u32) {
        self.write(cell, cell::TAG_OFFSET, 4, tag.into(), Barrier::Omitted).unwrap();
    }

    fn field(&mut self, object: Value, field: u32) -> &mut u64 {
        let cell = object.as_address().unwrap();
        let word = cell::object::INLINE_OFFSET / WORD + slot(self.tag(cell), field) as usize;
        &mut self.cells[cell as usize][word]
    }

    fn element(&mut self, index: Value) -> Option<&mut u64> {
        let index = (0..self.tag(ELEMENTS)).find(|&it| f64::from(it) == number(index))?;
        Some(&mut self.cells[ELEMENTS as usize][cell::elements::VALUES_OFFSET / WORD + index as usize])
    }

    fn escape(&mut self, value: Value) {
        self.escaped.push(value);
        let turn = self.escaped.len() as u32;
        *self.field(Value::tagged(Tag::Object, FIRST_OBJECT.into()), 0) = Value::int32(turn as i32).bits();
        self.set_tag(ELEMENTS, CAPACITY as u32 - turn % 3);
        if turn.is_multiple_of(4) {
            self.set_tag(FIRST_OBJECT.into(), self.tag(FIRST_OBJECT.into()) ^ 1);
        }
    }

    /// Gives nothing if the fuel runs out.
    pub fn call(&mut self, function: usize, arguments: &[Value]) -> Option<Value> {
        let mut registers = [Value::int32(0); REGISTERS];
        (0..PARAMETERS).for_each(|index| registers[index] = arguments.get(index).copied().unwrap_or(NIL));
        OBJECTS
            .zip(FIRST_OBJECT..)
            .for_each(|(index, cell)| registers[index] = Value::tagged(Tag::Object, cell.into()));
        self.interpret(function, 0, registers)
    }

    pub fn resume(&mut self, frames: &[Frame]) -> Option<Value> {
        let mut result = None;
        for frame in frames {
            let (function, mut pc) = (frame.function.as_u32() as usize, frame.pc.as_u32() as usize);
            let mut registers: [_; REGISTERS] = std::array::from_fn(|index| frame.registers[index].1);
            if let Some(result) = result {
                let Instruction::Call(register, ..) = self.program[function][pc] else {
                    panic!("not at a call")
                };
                (registers[register], pc) = (result, pc + 1);
            }
            result = Some(self.interpret(function, pc, registers)?);
        }
        result
    }

    fn interpret(
        &mut self,
        function: usize,
        mut pc: usize,
        mut registers: [Value; REGISTERS],
    ) -> Option<Value> {
        loop {
            self.fuel = self.fuel.checked_sub(1)?;
            pc += 1;
            match &self.program[function][pc - 1] {
                Instruction::Assign(register, value) => registers[*register] = self.value(value, &registers),
                Instruction::SetField { object, field, value, .. } => {
                    *self.field(registers[*object], *field) = self.value(value, &registers).bits();
                }
                Instruction::SetElement(index, value) => {
                    let [index, value] = [index, value].map(|it| self.value(it, &registers));
                    self.element(index).into_iter().for_each(|element| *element = value.bits());
                }
                Instruction::Reshape(object, shape) => {
                    self.set_tag(registers[*object].as_address().unwrap(), *shape)
                }
                Instruction::New(register, shape, slots) => {
                    let slots = slots.each_ref().map(|it| self.value(it, &registers));
                    registers[*register] = self.new_object(*shape, slots);
                }
                Instruction::Escape(value) => {
                    let value = self.value(value, &registers);
                    self.escape(value);
                }
                Instruction::Call(register, callee, arguments) => {
                    let arguments: Vec<_> = arguments.iter().map(|it| self.value(it, &registers)).collect();
                    registers[*register] = self.call(*callee, &arguments)?;
                }
                Instruction::Return(value) => return Some(self.value(value, &registers)),
                Instruction::Jump(target) => pc = *target,
                Instruction::JumpUnless(test, target) if !is_true(self.value(test, &registers)) => {
                    pc = *target
                }
                Instruction::JumpUnless(..) | Instruction::LoopHeader => {}
            }
        }
    }

    fn value(&mut self, expression: &Expression, registers: &[Value]) -> Value {
        match expression {
            Expression::Constant(value) => *value,
            Expression::Register(index) => registers[*index],
            Expression::Arithmetic(op, _, operands) => {
                let [left, right] = operands.each_ref().map(|it| number(self.value(it, registers)));
                Value::number(arithmetic(*op, left, right))
            }
            Expression::Compare(condition, _, operands) => {
                let [left, right] = operands.each_ref().map(|it| number(self.value(it, registers)));
                Value::bool(match condition {
                    Condition::Equal => left == right,
                    Condition::NotEqual => left != right,
                    Condition::Less | Condition::Below => left < right,
                    Condition::LessOrEqual => left <= right,
                    Condition::Greater => left > right,
                    Condition::GreaterOrEqual => left >= right,
                })
            }
            Expression::IsNumber(value) => Value::bool(self.value(value, registers).is_number()),
            Expression::Choose(parts) => {
                let arm = if is_true(self.value(&parts[0], registers)) { 1 } else { 2 };
                self.value(&parts[arm], registers)
            }
            Expression::Field { object, field, .. } => {
                Value::from_bits(*self.field(registers[*object], *field))
            }
            Expression::Length => Value::int32(self.tag(ELEMENTS) as i32),
            Expression::Element(index) => {
                let index = self.value(index, registers);
                self.element(index).map_or(NIL, |bits| Value::from_bits(*bits))
            }
            Expression::Observed(_, value) => self.value(value, registers),
        }
    }

    /// The word that holds some bytes of a cell, and their mask and shift. Outside a cell, the run is stuck.
    fn bytes(&mut self, cell: Address, offset: usize, size: usize) -> eval::Result<(&mut u64, u64, usize)> {
        let word = self.cells.get_mut(cell as usize).and_then(|words| words.get_mut(offset / WORD));
        Ok((word.ok_or(Stop::Unsupported)?, u64::MAX >> (8 * (WORD - size)), 8 * (offset % WORD)))
    }
}

impl Machine for World<'_> {
    fn external(&mut self, id: ExternalId) -> eval::Result<u64> {
        Ok(id.as_u32().into())
    }

    fn read(&mut self, cell: Address, offset: usize, size: usize) -> eval::Result<u64> {
        self.bytes(cell, offset, size).map(|(word, mask, shift)| *word >> shift & mask)
    }

    fn write(
        &mut self,
        cell: Address,
        offset: usize,
        size: usize,
        bits: u64,
        _: Barrier,
    ) -> eval::Result<()> {
        self.bytes(cell, offset, size)
            .map(|(word, mask, shift)| *word = *word & !(mask << shift) | (bits & mask) << shift)
    }

    fn allocate(&mut self, kind: CellKind, tag: u32, words: &[u64]) -> eval::Result<Address> {
        Ok(self.add_cell(kind, tag, words))
    }

    fn call(&mut self, op: Op, operands: &[u64]) -> eval::Result<u64> {
        let values: Vec<_> = operands.iter().map(|&bits| Value::from_bits(bits)).collect();
        match op {
            Op::Call => self.escape(values[0]),
            Op::CallKnown(callee, _) => {
                return World::call(self, callee.as_u32() as usize, &values[3..])
                    .map(Value::bits)
                    .ok_or(Stop::Unsupported);
            }
            _ => {}
        }
        Ok(NIL.bits())
    }
}
