//! Makes programs. Beside statements drawn at random, they have the patterns that passes look for: counted
//! loops, cells that live for a few statements, and loads and stores that may be redundant.

use patas::layout::Integers;
use patas::layout::cell::ElementsForm;
use patas::mir::{Condition, IntOp, Type};
use rand::Rng;
use rand::rngs::SmallRng;

use super::expressions::{Expressions, int, shape};
use super::program::{
    ARRAY, CLOSURE, COUNTERS, ENVIRONMENT, Expression, External, Instruction, OBJECTS, PARAMETERS, Place,
    Program, REGISTERS, VARIABLES,
};

const FUNCTIONS: usize = 3;

pub fn program(rng: &mut SmallRng) -> Program {
    let integers = if rng.random_bool(0.25) { Integers::OwnType } else { Integers::FormOfDouble };
    let doubles = [0.0, 0.0, 0.3, 1.0][rng.random_range(0..4)];
    let function = |function| {
        let make = Expressions { rng, integers, doubles, loops: 0, array: (ElementsForm::TAGGED, None) };
        let mut generator = Generator { make, code: Vec::new(), function, breaks: Vec::new() };
        generator.statements(if function == 0 { 3 } else { 1 });
        generator.finish();
        generator.code
    };
    Program { integers, functions: (0..FUNCTIONS).map(function).collect() }
}

struct Generator<'a> {
    make: Expressions<'a>,
    code: Vec<Instruction>,
    function: usize,
    /// For each open loop, the jumps that leave it.
    breaks: Vec<Vec<usize>>,
}

impl Generator<'_> {
    fn any(&mut self, range: std::ops::Range<usize>) -> usize {
        self.make.rng.random_range(range)
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.make.rng.random_bool(probability)
    }

    fn assign(&mut self, register: usize, value: Expression) {
        self.code.push(Instruction::Assign(register, value));
    }

    fn any_cell(&mut self) -> Expression {
        Expression::Register(self.any(OBJECTS.start..REGISTERS))
    }

    fn finish(&mut self) {
        let result = match self.any(0..8) {
            0 if self.function == 0 => self.any_cell(),
            // A wrong value in a variable would seldom show otherwise.
            1..6 if self.function == 0 => {
                let shown = VARIABLES.filter(|_| self.chance(0.7));
                Expression::NewArray(ElementsForm::TAGGED, shown.map(Expression::Register).collect())
            }
            6 if self.function == 0 => self.make.test(),
            _ => self.make.number(2),
        };
        self.code.push(Instruction::Return(result));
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
        (0..self.any(1..4)).for_each(|_| self.statement(depth));
    }

    fn statement(&mut self, depth: u32) {
        let (variable, object, other) = (self.any(VARIABLES), self.any(OBJECTS), self.any(OBJECTS));
        let instruction = match self.any(0..if depth == 0 { 31 } else { 54 }) {
            0..4 => Instruction::Assign(variable, self.make.number(3)),
            4..6 => {
                let how = self.make.arithmetic();
                Instruction::Escape(self.make.algebra(how, 0))
            }
            6..10 => Instruction::Write(self.make.place(), self.make.number(2)),
            10 => Instruction::Reshape(object, self.make.pick(&[External::Straight, External::Crossed])),
            11 => Instruction::Assign(object, Expression::Register(other)),
            12 => Instruction::Assign(object, Expression::Read(Box::new(Place::Link { object: other }))),
            13 => Instruction::Write(Place::Link { object }, Expression::Register(other)),
            14 => Instruction::Escape(self.make.number(2)),
            15 => Instruction::Escape(self.any_cell()),
            16..19 if self.function + 1 < FUNCTIONS => self.call(variable),
            16..20 => return self.leave_early(),
            20..27 => return self.repeated_access(),
            27..31 => return self.new_cell(None),
            31..36 => return self.new_cell(Some(depth - 1)),
            36..46 if self.make.loops < COUNTERS.len() => return self.counted_loop(depth - 1),
            _ => return self.conditional(depth - 1),
        };
        self.code.push(instruction);
    }

    fn call(&mut self, result: usize) -> Instruction {
        let count =
            if self.chance(0.8) { PARAMETERS } else { self.make.pick(&[PARAMETERS - 1, PARAMETERS + 1]) };
        let function = self.any(self.function + 1..FUNCTIONS);
        Instruction::Call { result, function, arguments: (0..count).map(|_| self.make.number(1)).collect() }
    }

    /// Reads or writes one place twice. What comes between may or may not make both matter.
    fn repeated_access(&mut self) {
        let (place, variable) = (self.make.place(), self.any(VARIABLES));
        let read = Expression::Read(Box::new(place.clone()));
        let first_reads = self.chance(0.5);
        self.code.push(if first_reads {
            Instruction::Assign(variable, read.clone())
        } else {
            Instruction::Write(place.clone(), self.make.plain())
        });
        match self.any(0..8) {
            0 => self.statement(0),
            1 => self.code.push(Instruction::Escape(self.make.plain())),
            2..5 => self.code.push(Instruction::Write(self.make.rival(&place), self.make.plain())),
            5 => self.code.push(Instruction::Write(self.make.place(), self.make.plain())),
            _ => {}
        }
        let second = match self.any(0..5) {
            0..2 => Instruction::Assign(self.any(VARIABLES), read),
            _ if first_reads => Instruction::Write(place, Expression::Register(variable)),
            _ => Instruction::Write(place, self.make.plain()),
        };
        self.code.push(second);
    }

    /// Makes a cell and uses it. With a `depth`, more statements follow, and then most cells are let go of.
    fn new_cell(&mut self, depth: Option<u32>) {
        let (object, link) = (self.any(OBJECTS), self.any(OBJECTS));
        let values = Box::new([self.make.number(1), self.make.plain()]);
        let (register, release) = match self.any(0..4) {
            0 => {
                let (form, length) =
                    (self.make.pick(&[ElementsForm::TAGGED, ElementsForm::INT32]), self.any(1..3));
                self.assign(ARRAY, Expression::NewArray(form, values[..length].to_vec()));
                self.make.array = (form, Some(length as i32));
                (ARRAY, None)
            }
            1 => {
                self.assign(ENVIRONMENT, Expression::NewEnvironment(values));
                self.assign(CLOSURE, Expression::NewClosure);
                (ENVIRONMENT, Some(Expression::Parent))
            }
            _ => {
                let shape = shape(self.make.rng);
                self.assign(object, Expression::NewObject { shape, fields: values, link });
                (object, Some(Expression::Read(Box::new(Place::Link { object }))))
            }
        };
        self.use_cell(register);
        let Some(depth) = depth else { return };
        self.statements(depth);
        self.use_cell(register);
        if let Some(release) = release.filter(|_| self.chance(0.8)) {
            self.assign(register, release);
        }
    }

    fn use_cell(&mut self, register: usize) {
        for _ in 0..self.any(1..3) {
            let variable = self.any(VARIABLES);
            let place = match register {
                ARRAY => self.make.element(),
                ENVIRONMENT => self.make.captured(),
                _ => self.make.field(register),
            };
            let instruction = match self.any(0..5) {
                0 if self.function + 1 < FUNCTIONS => self.call(variable),
                0..3 => Instruction::Write(place, self.make.number(0)),
                _ => Instruction::Assign(variable, self.make.read(place)),
            };
            self.code.push(instruction);
        }
    }

    /// A conditional `break`, or outside loops a conditional `return`.
    fn leave_early(&mut self) {
        let test = self.make.test();
        let jump = self.jump_unless(test);
        match self.breaks.last_mut() {
            Some(breaks) => breaks.push(jump),
            None => {
                self.finish();
                self.land(jump);
            }
        }
    }

    fn conditional(&mut self, depth: u32) {
        let test = self.make.test();
        let to_else = self.jump_unless(test);
        self.statements(depth);
        let to_end = self.code.len();
        self.code.push(Instruction::Jump(0));
        self.land(to_else);
        self.statements(depth);
        self.land(to_end);
    }

    /// `flag` is a variable that is true on the first turn only.
    fn loop_body(&mut self, depth: u32, flag: Option<usize>) {
        if let Some(flag) = flag {
            let to_rest = self.jump_unless(Expression::Register(flag));
            self.statement(0);
            self.land(to_rest);
        }
        if self.chance(0.6) {
            let (sum, how) = (self.any(VARIABLES), self.make.unchecked_arithmetic());
            let operands = [Expression::Register(sum), self.make.algebra(how, 0)];
            self.assign(sum, Expression::Binary(IntOp::Add, how, Box::new(operands)));
        }
        self.statements(depth);
        self.code.extend(flag.map(|flag| Instruction::Assign(flag, int(0))));
    }

    fn counted_loop(&mut self, depth: u32) {
        use Condition::{Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let make = &mut self.make;
        let (counter, margin) = (COUNTERS.start + make.loops, make.pick(&[1, 1, 0]));
        let last = make.on_ints(IntOp::Sub, Expression::Length, int(margin));
        let (start, condition, limit, step) = match make.rng.random_range(0..7) {
            0 => (last, make.pick(&[GreaterOrEqual, Greater, NotEqual]), int(make.pick(&[0, 0, -1])), -1),
            1 => (make.number(0), Less, Expression::Length, 1),
            2 => (int(i32::MAX - 2), make.pick(&[Less, LessOrEqual]), int(i32::MAX), make.pick(&[1, 2])),
            3 => (int(0), LessOrEqual, last, 1),
            4 => (int(0), Less, int(3), 1),
            _ => (int(0), Less, Expression::Length, 1),
        };
        let flag = Some(self.any(VARIABLES)).filter(|_| self.chance(0.3));
        self.code.extend(flag.map(|flag| Instruction::Assign(flag, int(1))));
        self.code.extend([Instruction::Assign(counter, start), Instruction::LoopHeader]);
        let header = self.code.len() - 1;
        let operands = Box::new([Expression::Register(counter), limit]);
        let exit = self.jump_unless(Expression::Compare(condition, Type::Int32, operands));
        self.breaks.push(vec![exit]);
        self.make.loops += 1;

        self.loop_body(depth, flag);
        self.assign(counter, self.make.on_ints(IntOp::Add, Expression::Register(counter), int(step)));
        if self.chance(0.2) {
            self.code.push(Instruction::JumpUnless(self.make.test(), header));
            self.statement(0);
        }
        self.code.push(Instruction::Jump(header));

        self.make.loops -= 1;
        self.breaks.pop().into_iter().flatten().for_each(|exit| self.land(exit));
    }
}
