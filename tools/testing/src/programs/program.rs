//! The toy language. Each function has a fixed set of registers: first its variables, of which the first few
//! are its parameters, then loop counters, and then registers that always hold one sort of cell.

use std::fmt;
use std::ops::Range;

use patas::layout::cell::ElementsForm;
use patas::layout::{Immediate, Integers, Kinds, Truthiness, Value};
use patas::mir::{Condition, FloatUnary, IntOp, Type};

pub const PARAMETERS: usize = 3;
pub const VARIABLES: Range<usize> = 0..5;
pub const COUNTERS: Range<usize> = 5..7;
pub const OBJECTS: Range<usize> = 7..9;
pub const ARRAY: usize = 9;
pub const ENVIRONMENT: usize = 10;
pub const CLOSURE: usize = 11;
pub const REGISTERS: usize = 12;

pub const NIL: Value = Value::immediate(Immediate::new(1));
pub const TRUTHINESS: Truthiness =
    Truthiness { false_immediates: Kinds::IMM1, zero_and_nan_are_false: true, empty_string_is_false: true };

/// The cells and shapes that code names. A cell's number is also the order in which a world makes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum External {
    /// The elements of whatever is not an array.
    NoElements,
    GlobalObject,
    OtherObject,
    GlobalElements,
    GlobalArray,
    GlobalEnvironment,
    GlobalClosure,
    /// An object has two fields and a link to another object. These shapes keep the fields in opposite slots.
    Straight,
    Crossed,
    ArrayShape,
    ClosureShape,
}

pub const LINK_SLOT: i32 = 2;

pub fn slot(shape: External, field: i32) -> i32 {
    if shape == External::Straight { field } else { 1 - field }
}

/// How arithmetic is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// It means what doubles give, and guesses that all will be int32.
    Speculated,
    Doubles,
    Wrapping,
    /// Only where integers are a type of their own. Whatever is not int32 arithmetic gives [`REFUSED`].
    Strict,
}

/// Stands for an error that the program would notice.
pub const REFUSED: Value = Value::int32(-404);

/// Has no effects. A `Type`, a shape, a form or `Kinds` is feedback: it steers compiled code and not the meaning.
#[derive(Clone, Debug)]
pub enum Expression {
    Constant(Value),
    Register(usize),
    Binary(IntOp, Arithmetic, Box<[Expression; 2]>),
    Unary(FloatUnary, Box<Expression>),
    Compare(Condition, Type, Box<[Expression; 2]>),
    HasKind(Kinds, Box<Expression>),
    /// The second if the first is true, and the third if not.
    Choose(Box<[Expression; 3]>),
    Observed(Kinds, Box<Expression>),
    /// What a place holds, or nil for an element out of bounds.
    Read(Box<Place>),
    SameObjects,
    Length,
    Parent,
    NewObject {
        shape: External,
        fields: Box<[Expression; 2]>,
        link: usize,
    },
    NewArray(ElementsForm, Vec<Expression>),
    /// One with two variables, inside the current one.
    NewEnvironment(Box<[Expression; 2]>),
    /// One over the current environment.
    NewClosure,
}

#[derive(Clone, Debug)]
pub enum Place {
    /// With no shape, the code handles both.
    Field {
        object: usize,
        field: i32,
        shape: Option<External>,
    },
    Link {
        object: usize,
    },
    /// An array of the int32 form truncates what is stored in it.
    Element(ElementsForm, Expression),
    Captured {
        depth: usize,
        index: i32,
    },
}

#[derive(Debug)]
pub enum Instruction {
    Assign(usize, Expression),
    Write(Place, Expression),
    /// Gives an object this shape, and leaves its slots as they are.
    Reshape(usize, External),
    /// Shows a value to the outside world, which then changes what it can reach.
    Escape(Expression),
    /// Runs a function in the closure's environment, with the first object as its receiver.
    Call {
        result: usize,
        function: usize,
        arguments: Vec<Expression>,
    },
    Return(Expression),
    Jump(usize),
    JumpUnless(Expression, usize),
    /// Only jumps from further down lead here.
    LoopHeader,
}

pub struct Program {
    pub integers: Integers,
    /// Each function's instructions. The first function is the one that is run.
    pub functions: Vec<Vec<Instruction>>,
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (function, instructions) in self.functions.iter().enumerate() {
            for (pc, instruction) in instructions.iter().enumerate() {
                writeln!(f, "  fn{function}@{pc}: {instruction:?}")?;
            }
        }
        Ok(())
    }
}
