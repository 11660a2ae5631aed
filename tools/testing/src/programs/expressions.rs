//! Makes expressions whose feedback is mostly right, so that most runs get far in compiled code.

use patas::layout::cell::ElementsForm;
use patas::layout::{Integers, Kinds, Value};
use patas::mir::{Condition, FloatUnary, IntOp, Type};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::program::{Arithmetic, COUNTERS, Expression, External, NIL, OBJECTS, Place};
use crate::numbers::{EDGE_DOUBLES, EDGE_INTS};

/// `wildness` is how often it is an edge value, which is likely to end a run in compiled code.
pub fn value(rng: &mut SmallRng, wildness: f64) -> Value {
    if !rng.random_bool(wildness) {
        return Value::int32(rng.random_range(-3..6));
    }
    match rng.random_range(0..16) {
        0 => [Value::TRUE, NIL][rng.random_range(0..2)],
        1..4 => Value::double(EDGE_DOUBLES[rng.random_range(0..EDGE_DOUBLES.len())]),
        4..7 => Value::int32(0),
        _ => Value::int32(EDGE_INTS[rng.random_range(0..EDGE_INTS.len())]),
    }
}

pub fn shape(rng: &mut SmallRng) -> External {
    if rng.random_bool(0.02) { External::Crossed } else { External::Straight }
}

pub fn int(value: i32) -> Expression {
    Expression::Constant(Value::int32(value))
}

pub struct Expressions<'a> {
    pub rng: &'a mut SmallRng,
    pub integers: Integers,
    /// How often arithmetic is compiled for doubles.
    pub doubles: f64,
    /// How many loops are open, and so how many counters are in use.
    pub loops: usize,
    /// The form that the array probably has, and its length if that is probably known.
    pub array: (ElementsForm, Option<i32>),
}

impl Expressions<'_> {
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(self.rng).expect("there is a choice")
    }

    fn int_arithmetic(&self) -> Arithmetic {
        if self.integers == Integers::OwnType { Arithmetic::Strict } else { Arithmetic::Speculated }
    }

    pub fn on_ints(&self, op: IntOp, left: Expression, right: Expression) -> Expression {
        Expression::Binary(op, self.int_arithmetic(), Box::new([left, right]))
    }

    fn number_type(&mut self) -> Type {
        if self.rng.random_bool(self.doubles) { Type::Float64 } else { Type::Int32 }
    }

    /// Arithmetic with no checks, which a pass is free to regroup.
    pub fn unchecked_arithmetic(&mut self) -> Arithmetic {
        if self.number_type() == Type::Float64 { Arithmetic::Doubles } else { Arithmetic::Wrapping }
    }

    pub fn arithmetic(&mut self) -> Arithmetic {
        match self.number_type() {
            Type::Float64 => Arithmetic::Doubles,
            _ if self.rng.random_bool(0.2) => Arithmetic::Wrapping,
            _ => self.int_arithmetic(),
        }
    }

    pub fn field(&mut self, object: usize) -> Place {
        let shape = Some(shape(self.rng)).filter(|_| self.rng.random_bool(0.7));
        Place::Field { object, field: self.pick(&[0, 1]), shape }
    }

    pub fn element(&mut self) -> Place {
        let counter = Expression::Register(COUNTERS.start + self.rng.random_range(0..self.loops.max(1)));
        let step = self.pick(&[-1, 1]);
        let index = match (self.rng.random_range(0..10), self.array.1) {
            (0..7, Some(length)) => int(self.rng.random_range(0..length)),
            (0, _) => self.on_ints(IntOp::Add, counter, int(step)),
            (1..3, _) => {
                let (op, limit) =
                    if step > 0 { (IntOp::And, int(3)) } else { (IntOp::Rem, Expression::Length) };
                let number = self.number(1);
                self.on_ints(op, number, limit)
            }
            (3..5, _) => int(self.pick(&[0, 1])),
            _ => counter,
        };
        Place::Element(self.array.0, index)
    }

    pub fn captured(&mut self) -> Place {
        Place::Captured { depth: self.pick(&[0, 0, 1]), index: self.pick(&[0, 1]) }
    }

    /// A place that holds a number.
    pub fn place(&mut self) -> Place {
        match self.rng.random_range(0..4) {
            0 => self.element(),
            1 => self.captured(),
            _ => {
                let object = self.rng.random_range(OBJECTS);
                self.field(object)
            }
        }
    }

    /// A place that is reached in another way, and that may or may not be the same one.
    pub fn rival(&mut self, place: &Place) -> Place {
        match *place {
            Place::Field { object, field, shape } => {
                let other = OBJECTS.clone().find(|&other| other != object).unwrap_or(object);
                Place::Field { object: other, field, shape }
            }
            Place::Captured { depth, index } => Place::Captured { depth: depth + 1, index },
            Place::Element(..) | Place::Link { .. } => self.element(),
        }
    }

    pub fn read(&mut self, place: Place) -> Expression {
        let kinds = if self.number_type() == Type::Int32 { Kinds::INT32 } else { Kinds::NUMBER };
        Expression::Observed(kinds, Box::new(Expression::Read(Box::new(place))))
    }

    /// One that needs no check, so that stores of such can follow one another with no exit between.
    pub fn plain(&mut self) -> Expression {
        match self.rng.random_range(0..5) {
            0..2 => Expression::Constant(value(self.rng, 0.15)),
            _ => Expression::Register(self.rng.random_range(0..COUNTERS.end)),
        }
    }

    pub fn number(&mut self, depth: u32) -> Expression {
        use FloatUnary::{Abs, Ceil, Floor, Negate, Sqrt};
        match self.rng.random_range(0..if depth == 0 { 15 } else { 38 }) {
            0..10 => self.plain(),
            10 => Expression::Length,
            11..15 => {
                let place = self.place();
                self.read(place)
            }
            15..17 => {
                Expression::Choose(Box::new([self.test(), self.number(depth - 1), self.number(depth - 1)]))
            }
            17..19 => {
                Expression::Binary(IntOp::Or, self.arithmetic(), Box::new([self.number(depth), int(0)]))
            }
            19..21 if self.number_type() == Type::Float64 => Expression::Unary(
                self.pick(&[Negate, Negate, Abs, Sqrt, Floor, Ceil]),
                Box::new(self.number(depth - 1)),
            ),
            21..26 => {
                let how = self.arithmetic();
                self.algebra(how, depth - 1)
            }
            _ => {
                let how = self.arithmetic();
                Expression::Binary(
                    self.operator(how),
                    how,
                    Box::new([self.number(depth - 1), self.number(depth - 1)]),
                )
            }
        }
    }

    fn operator(&mut self, how: Arithmetic) -> IntOp {
        use IntOp::{Add, And, Div, Mul, Or, Rem, ShiftLeft, ShiftRight, ShiftRightUnsigned, Sub, Xor};
        let bitwise = self.pick(&[And, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned]);
        // MIR has no remainder of doubles.
        let division = if how == Arithmetic::Doubles { Div } else { self.pick(&[Div, Rem]) };
        self.pick(&[Add, Add, Sub, Sub, Mul, Mul, division, bitwise, bitwise])
    }

    /// Has the look of one side of a law of algebra, with terms that repeat and constants that invite a rewrite.
    /// The operators are random, so the law is as often false as true.
    pub fn algebra(&mut self, how: Arithmetic, depth: u32) -> Expression {
        let (outer, inner) = (self.operator(how), self.operator(how));
        let outer = self.pick(&[outer, outer, inner]);
        let [x, y, z] = [self.number(depth), self.plain(), self.plain()];
        let [first, second] = [(); 2].map(|()| self.inviting_constant(how));
        let apply = |op, left, right| Expression::Binary(op, how, Box::new([left, right]));
        match self.rng.random_range(0..7) {
            0 => apply(outer, x.clone(), x),
            1 => apply(outer, x, first),
            2 => apply(outer, apply(inner, x, first), second),
            3 => apply(outer, apply(inner, x, y.clone()), y),
            4 => apply(outer, apply(inner, x.clone(), y), apply(inner, x, z)),
            5 => apply(outer, apply(inner, x.clone(), first), apply(inner, x, second)),
            _ => apply(outer, x, apply(inner, first, y)),
        }
    }

    fn inviting_constant(&mut self, how: Arithmetic) -> Expression {
        if how == Arithmetic::Doubles && self.rng.random() {
            return Expression::Constant(Value::double(self.pick(&[-0.0, 0.1, 0.5, 0.25, f64::INFINITY])));
        }
        int(self.pick(&[0, 1, -1, 2, 3, 4, 8, 16, 24, 31, 32, 255]))
    }

    pub fn test(&mut self) -> Expression {
        use Condition::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        match self.rng.random_range(0..20) {
            0..4 => self.number(2),
            4..6 => {
                // Only where integers are a type of their own can a program ask for a number's form.
                let kinds = if self.integers == Integers::OwnType { Kinds::INT32 } else { Kinds::NUMBER };
                Expression::HasKind(kinds, Box::new(self.number(0)))
            }
            6..8 => {
                Expression::Choose(Box::new([self.test(), self.test(), Expression::Constant(Value::FALSE)]))
            }
            8 => Expression::SameObjects,
            _ => {
                let condition = self.pick(&[Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual]);
                Expression::Compare(condition, self.number_type(), Box::new([self.number(2), self.number(0)]))
            }
        }
    }
}
