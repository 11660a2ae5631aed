//! Programs in a language whose integers are a type of their own, and a generator of them.

use patas::Value;
use patas::bytecode::{Arithmetic, Comparison};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

pub const OPERATIONS: [Arithmetic; 11] = {
    use Arithmetic::*;
    [Add, Sub, Mul, Div, Rem, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned]
};

pub const COMPARISONS: [Comparison; 5] = {
    use Comparison::*;
    [Equal, Less, LessOrEqual, Greater, GreaterOrEqual]
};

pub const EDGE_INTEGERS: [i32; 13] =
    [0, 1, -1, 2, 7, -7, 31, 32, 46_341, -65_536, i32::MAX, i32::MIN, i32::MIN + 1];
pub const EDGE_FLOATS: [f64; 9] = [0.0, -0.0, 1.0, -1.0, 0.5, -7.0, 2_147_483_648.0, f64::INFINITY, f64::NAN];

pub fn edge_values() -> Vec<Value> {
    EDGE_INTEGERS.map(Value::int32).into_iter().chain(EDGE_FLOATS.map(Value::double)).collect()
}

/// What a site makes of two integers that have no integer result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overflow {
    Throws,
    Wraps,
    GivesFloat,
}

pub const OVERFLOWS: [Overflow; 3] = [Overflow::Throws, Overflow::Wraps, Overflow::GivesFloat];

/// A function has this many variables. The first two are its parameters, and the rest start as the integer 0.
pub const VARIABLES: usize = 5;
pub const ARRAY_LENGTH: usize = 3;

#[derive(Clone, Debug)]
pub enum Expression {
    Constant(Value),
    Variable(usize),
    Element(usize),
    Arithmetic(Arithmetic, Overflow, Box<[Expression; 2]>),
    /// The same as `Arithmetic` that `GivesFloat`, but by a plain site whose stub has a `StrictInt`.
    InStub(Arithmetic, Box<[Expression; 2]>),
    /// Calls a function of the first two variables, which returns the first expression.
    Call(Box<Expression>, Box<[Expression; 2]>),
}

#[derive(Clone, Debug)]
pub enum Statement {
    Assign(usize, Expression),
    Store(usize, Expression),
    NewArray([Expression; ARRAY_LENGTH]),
    Show(Expression),
    If(Comparison, [Expression; 2], [Vec<Statement>; 2]),
    /// Runs the body with a variable that counts from 0 up to the limit.
    Repeat(usize, i32, Vec<Statement>),
}

pub fn generate(seed: u64) -> Vec<Statement> {
    let mut generator = Generator { random: SmallRng::seed_from_u64(seed), in_callee: false };
    let mut body = generator.block(2, 6);
    // What is not shown is dead, but an overflow in it must still be noticed.
    let variables = (0..VARIABLES).map(Expression::Variable);
    let shown = variables.chain((0..ARRAY_LENGTH).map(Expression::Element));
    body.extend(shown.filter(|_| generator.random.random_bool(0.7)).map(Statement::Show));
    body
}

struct Generator {
    random: SmallRng,
    in_callee: bool,
}

impl Generator {
    fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).unwrap()
    }

    fn below(&mut self, limit: usize) -> usize {
        self.random.random_range(0..limit)
    }

    fn block(&mut self, depth: u32, longest: usize) -> Vec<Statement> {
        (0..=self.below(longest)).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: u32) -> Statement {
        match self.below(if depth == 0 { 7 } else { 12 }) {
            0..=3 => Statement::Assign(self.below(VARIABLES), self.expression(2)),
            4 => Statement::Store(self.below(ARRAY_LENGTH), self.expression(1)),
            5 => Statement::NewArray(std::array::from_fn(|_| self.expression(0))),
            6 => Statement::Show(self.expression(2)),
            7 | 8 => {
                let arms = [(); 2].map(|()| self.block(depth - 1, 2));
                Statement::If(self.choose(&COMPARISONS), *self.pair(1), arms)
            }
            _ => Statement::Repeat(self.below(VARIABLES), self.choose(&[1, 3, 6]), self.block(depth - 1, 3)),
        }
    }

    fn pair(&mut self, depth: u32) -> Box<[Expression; 2]> {
        Box::new([(); 2].map(|()| self.expression(depth)))
    }

    fn expression(&mut self, depth: u32) -> Expression {
        match self.below(if depth == 0 { 8 } else { 24 }) {
            0 => Expression::Constant(self.choose(&edge_values())),
            1 | 2 => Expression::Constant(Value::int32(self.choose(&[0, 1, -1, 2, 3, 8, 255]))),
            _ if self.in_callee && depth == 0 => Expression::Variable(self.below(2)),
            3 if !self.in_callee => Expression::Element(self.below(ARRAY_LENGTH)),
            4..=7 if !self.in_callee => Expression::Variable(self.below(VARIABLES)),
            8 => Expression::InStub(self.choose(&OPERATIONS[..5]), self.pair(depth - 1)),
            9 | 10 if !self.in_callee => {
                self.in_callee = true;
                let result = self.expression(2);
                self.in_callee = false;
                Expression::Call(Box::new(result), self.pair(depth - 1))
            }
            choice => {
                let op = self.choose(if choice < 20 { &OPERATIONS[..5] } else { &OPERATIONS });
                // A throw ends the program, so it is the rarest.
                let overflow =
                    if self.below(8) == 0 { Overflow::Throws } else { self.choose(&OVERFLOWS[1..]) };
                Expression::Arithmetic(op, overflow, self.pair(depth - 1))
            }
        }
    }
}
