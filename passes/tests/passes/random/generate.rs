//! Makes programs whose feedback is mostly right, so that most runs get far in compiled code.

use patas_layout::{Kinds, Value};
use patas_mir::{Condition, IntOp, Type};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::program::{COUNTERS, Expression, Instruction, OBJECTS, PARAMETERS, Program, SHAPES, VARIABLES};
use crate::support::NIL;

const FUNCTIONS: usize = 3;

pub fn value(rng: &mut SmallRng) -> Value {
    let edges = [i32::MAX, i32::MIN, i32::MAX - 1, 1 << 30, 0xFFFF, 31, -1];
    let others = [Value::double(0.5), Value::double(-0.0), Value::NAN, Value::double(4e9), Value::TRUE, NIL];
    match rng.random_range(0..40) {
        0 => *others.choose(rng).unwrap(),
        1..6 => Value::int32(*edges.choose(rng).unwrap()),
        6..10 => Value::int32(0),
        _ => Value::int32(rng.random_range(-2..6)),
    }
}

pub fn arguments(rng: &mut SmallRng) -> Vec<Value> {
    (0..PARAMETERS).map(|_| value(rng)).collect()
}

pub fn program(rng: &mut SmallRng) -> Program {
    let doubles = *[0.0, 0.3, 0.95].choose(rng).unwrap();
    let function = |index| {
        let mut generator = Generator { rng, code: Vec::new(), function: index, loops: Vec::new(), doubles };
        generator.statements(if index == 0 { 3 } else { 1 });
        let result = generator.test();
        generator.code.push(Instruction::Return(result));
        generator.code
    };
    (0..FUNCTIONS).map(function).collect()
}

struct Generator<'a> {
    rng: &'a mut SmallRng,
    code: Vec<Instruction>,
    function: usize,
    /// For each open loop, the jumps that leave it.
    loops: Vec<Vec<usize>>,
    /// How often arithmetic is compiled for doubles.
    doubles: f64,
}

fn int(value: i32) -> Expression {
    Expression::Constant(Value::int32(value))
}

fn on_ints(op: IntOp, left: Expression, right: Expression) -> Expression {
    Expression::Arithmetic(op, Type::Int32, Box::new([left, right]))
}

impl Generator<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(self.rng).unwrap()
    }

    fn number_type(&mut self) -> Type {
        if self.rng.random_bool(self.doubles) { Type::Float64 } else { Type::Int32 }
    }

    fn shape(&mut self) -> u32 {
        SHAPES[usize::from(self.rng.random_bool(0.1))]
    }

    fn index(&mut self) -> Expression {
        let counter =
            Expression::Register(COUNTERS.start + self.rng.random_range(0..self.loops.len().max(1)));
        match self.rng.random_range(0..8) {
            0 => on_ints(IntOp::Add, counter, int(self.pick(&[-1, 1]))),
            1 => on_ints(IntOp::And, self.number(1), int(3)),
            2 => on_ints(IntOp::Rem, self.number(1), Expression::Length),
            _ => counter,
        }
    }

    fn number(&mut self, depth: u32) -> Expression {
        use IntOp::*;
        let observed = |this: &mut Self, value| {
            let kinds = if this.number_type() == Type::Int32 { Kinds::INT32 } else { Kinds::NUMBER };
            Expression::Observed(kinds, Box::new(value))
        };
        match self.rng.random_range(0..if depth == 0 { 7 } else { 18 }) {
            0..2 => Expression::Constant(value(self.rng)),
            2..5 => Expression::Register(self.rng.random_range(0..COUNTERS.end)),
            5 => Expression::Length,
            6 => {
                let shape = Some(self.shape()).filter(|_| self.rng.random());
                let (object, field) = (self.rng.random_range(OBJECTS), self.pick(&[0, 1]));
                observed(self, Expression::Field { object, field, shape })
            }
            7 => {
                let index = self.index();
                observed(self, Expression::Element(Box::new(index)))
            }
            8 => Expression::Choose(Box::new([self.test(), self.number(depth - 1), self.number(depth - 1)])),
            9 => on_ints(Or, self.number(depth), int(0)),
            _ => {
                let bitwise = self.pick(&[And, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned]);
                let division = self.pick(&[Div, Rem]);
                let op = self.pick(&[Add, Add, Sub, Mul, Mul, division, bitwise, bitwise]);
                let ty = if op == Rem { Type::Int32 } else { self.number_type() };
                Expression::Arithmetic(op, ty, Box::new([self.number(depth - 1), self.number(depth - 1)]))
            }
        }
    }

    fn test(&mut self) -> Expression {
        use Condition::*;
        match self.rng.random_range(0..10) {
            0..2 => self.number(2),
            2 => Expression::IsNumber(Box::new(self.number(0))),
            3 => Expression::Choose(Box::new([self.test(), self.test(), Expression::Constant(Value::FALSE)])),
            _ => {
                let condition = self.pick(&[Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual]);
                Expression::Compare(condition, self.number_type(), Box::new([self.number(2), self.number(0)]))
            }
        }
    }

    /// Adds a jump whose target is still to come.
    fn jump_unless(&mut self, test: Expression) -> usize {
        self.code.push(Instruction::JumpUnless(test, 0));
        self.code.len() - 1
    }

    fn land(&mut self, jump: usize) {
        let here = self.code.len();
        if let Instruction::Jump(target) | Instruction::JumpUnless(_, target) = &mut self.code[jump] {
            *target = here;
        }
    }

    fn statements(&mut self, depth: u32) {
        (0..self.rng.random_range(1..4)).for_each(|_| self.statement(depth));
    }

    fn statement(&mut self, depth: u32) {
        let (variable, object) = (self.rng.random_range(VARIABLES), self.rng.random_range(OBJECTS));
        let instruction = match self.rng.random_range(0..if depth == 0 { 15 } else { 25 }) {
            0..5 => Instruction::Assign(variable, self.number(3)),
            5..7 => Instruction::SetField {
                object,
                field: self.pick(&[0, 1]),
                shape: self.shape(),
                value: self.number(2),
            },
            7 => Instruction::SetElement(self.index(), self.number(2)),
            8 => Instruction::Reshape(object, self.pick(&SHAPES)),
            9 => Instruction::New(object, self.shape(), [self.number(1), self.number(1)]),
            10 => Instruction::Assign(object, Expression::Register(self.rng.random_range(OBJECTS))),
            11 => Instruction::Escape(self.number(2)),
            12..14 if self.function + 1 < FUNCTIONS => {
                let count = self.pick(&[PARAMETERS - 1, PARAMETERS, PARAMETERS, PARAMETERS + 1]);
                let callee = self.rng.random_range(self.function + 1..FUNCTIONS);
                Instruction::Call(variable, callee, (0..count).map(|_| self.number(1)).collect())
            }
            12..15 => return self.leave_early(),
            15..20 if self.loops.len() < COUNTERS.len() => return self.counted_loop(depth - 1),
            _ => return self.conditional(depth - 1),
        };
        self.code.push(instruction);
    }

    /// A conditional `break`, or outside loops a conditional `return`.
    fn leave_early(&mut self) {
        let test = self.test();
        let jump = self.jump_unless(test);
        match self.loops.last_mut() {
            Some(exits) => exits.push(jump),
            None => {
                let result = self.test();
                self.code.push(Instruction::Return(result));
                self.land(jump);
            }
        }
    }

    fn conditional(&mut self, depth: u32) {
        let test = self.test();
        let to_else = self.jump_unless(test);
        self.statements(depth);
        let to_end = self.code.len();
        self.code.push(Instruction::Jump(0));
        self.land(to_else);
        self.statements(depth);
        self.land(to_end);
    }

    fn counted_loop(&mut self, depth: u32) {
        use Condition::*;
        let counter = COUNTERS.start + self.loops.len();
        let last = on_ints(IntOp::Sub, Expression::Length, int(self.pick(&[1, 1, 0])));
        let (start, condition, limit, step) = match self.rng.random_range(0..6) {
            0 => (last, self.pick(&[GreaterOrEqual, Greater, NotEqual]), int(self.pick(&[0, 0, -1])), -1),
            1 => (self.number(0), Less, Expression::Length, 1),
            2 => (int(i32::MAX - 2), self.pick(&[Less, LessOrEqual]), int(i32::MAX), self.pick(&[1, 2])),
            3 => (int(0), LessOrEqual, last, 1),
            _ => (int(0), Less, Expression::Length, 1),
        };
        self.code.extend([Instruction::Assign(counter, start), Instruction::LoopHeader]);
        let header = self.code.len() - 1;
        let operands = Box::new([Expression::Register(counter), limit]);
        let exit = self.jump_unless(Expression::Compare(condition, Type::Int32, operands));
        self.loops.push(vec![exit]);
        self.statements(depth);
        self.code.push(Instruction::Assign(
            counter,
            on_ints(IntOp::Add, Expression::Register(counter), int(step)),
        ));
        if self.rng.random_bool(0.2) {
            let test = self.test();
            self.code.push(Instruction::JumpUnless(test, header));
            self.statement(0);
        }
        self.code.push(Instruction::Jump(header));
        self.loops.pop().unwrap().into_iter().for_each(|exit| self.land(exit));
    }
}
