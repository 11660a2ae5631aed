//! The toy language. All its numbers are doubles, and each function has a fixed set of registers: first
//! its variables, of which the first few are its parameters, then loop counters, then objects.

use std::ops::Range;

use patas_layout::{Kinds, Value};
use patas_mir::{Condition, IntOp, Type};

pub const PARAMETERS: usize = 3;
pub const VARIABLES: Range<usize> = 0..5;
pub const COUNTERS: Range<usize> = 5..7;
pub const OBJECTS: Range<usize> = 7..9;
pub const REGISTERS: usize = OBJECTS.end;

/// The module's externals: two shapes that keep their two fields in opposite slots, an array's shape, an
/// object for each object register to start with, and the one array.
pub const SHAPES: [u32; 2] = [0, 1];
pub const ARRAY_SHAPE: u32 = 2;
pub const FIRST_OBJECT: u32 = 3;
pub const ARRAY: u32 = 5;

pub fn slot(shape: u32, field: u32) -> i32 {
    (shape ^ field) as i32
}

/// Has no effects. A `Type`, a shape or `Kinds` is feedback: it steers the compiled code and not the meaning.
#[derive(Debug)]
pub enum Expression {
    Constant(Value),
    Register(usize),
    Arithmetic(IntOp, Type, Box<[Expression; 2]>),
    Compare(Condition, Type, Box<[Expression; 2]>),
    IsNumber(Box<Expression>),
    /// The second if the first is true, and the third if not.
    Choose(Box<[Expression; 3]>),
    Field {
        object: usize,
        field: u32,
        shape: Option<u32>,
    },
    Length,
    Element(Box<Expression>),
    Observed(Kinds, Box<Expression>),
}

#[derive(Debug)]
pub enum Instruction {
    Assign(usize, Expression),
    SetField {
        object: usize,
        field: u32,
        shape: u32,
        value: Expression,
    },
    SetElement(Expression, Expression),
    /// Gives an object this shape, and leaves its slots as they are.
    Reshape(usize, u32),
    New(usize, u32, [Expression; 2]),
    /// Shows a value to the outside world, which then changes the objects and the array.
    Escape(Expression),
    Call(usize, usize, Vec<Expression>),
    Return(Expression),
    Jump(usize),
    JumpUnless(Expression, usize),
    /// Only jumps from further down lead here.
    LoopHeader,
}

/// Each function's instructions. The first function is the one that is run.
pub type Program = Vec<Vec<Instruction>>;
