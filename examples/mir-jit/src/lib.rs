//! Compiles a formula in `x`, such as `sqrt(1 - x * x)`, into two functions: one for its value, and a loop for
//! its integral. There is no heap, `Vm` or language here, only MIR.
//!
//! ```
//! use mir_jit::Formula;
//! use patas::standalone::MirJit;
//!
//! let formula = Formula::compile(&MirJit::standard()?, "x * x + 1")?;
//! assert_eq!(formula.value.call(3.0), Ok(10.0));
//! # Ok::<(), mir_jit::Error>(())
//! ```

mod parse;

use patas::bytecode::Position;
use patas::mir::{Builder, Condition, FloatOp, FloatUnary, IntOp, Module, Node, Op, Reason, Type};
use patas::standalone::{self, Exited, Function, Import, MirJit};

use crate::parse::Step;
pub use crate::parse::SyntaxError;

/// Why a formula has no code, or a call of it no value.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The text is no formula.
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    /// The JIT refused its MIR.
    #[error(transparent)]
    Compile(#[from] standalone::Error),
    /// A call left the domain of a square root.
    #[error("the square root at column {column} was given a negative number or NaN")]
    Domain {
        /// Of the `sqrt`, counted in bytes from 1.
        column: u32,
    },
}

impl From<Exited> for Error {
    fn from(exited: Exited) -> Self {
        Self::Domain { column: exited.position.0 + 1 }
    }
}

// ANCHOR: compile
static SIN: Import = Import::pure("sin", f64::sin);
static EXP: Import = Import::pure("exp", f64::exp);
static POWER: Import = Import::pure("power", f64::powf);

/// A formula as machine code.
pub struct Formula {
    /// Takes `x`.
    pub value: Function<fn(f64) -> f64>,
    /// Takes the two ends, and the number of strips.
    pub integral: Function<fn(f64, f64, i32) -> f64>,
}

impl Formula {
    /// Parses `text`, and compiles both functions.
    pub fn compile(jit: &MirJit, text: &str) -> Result<Self, Error> {
        let steps = parse::parse(text)?;
        let jit = jit.clone().import(&SIN).import(&EXP).import(&POWER);
        let value = Module::standalone("value", [Type::Float64], |mir, [x]| evaluate(mir, &steps, x));
        Ok(Self { value: jit.compile(value)?, integral: jit.compile(integral(&steps))? })
    }
}
// ANCHOR_END: compile

// ANCHOR: evaluate
fn evaluate(mir: &mut Builder, steps: &[(Step, usize)], x: Node) -> Node {
    let mut stack = Vec::new();
    for &(step, offset) in steps {
        mir.origin.position = Position(offset as u32);
        let mut pop = || stack.pop().expect("a step follows its operands");
        let result = match step {
            Step::Number(number) => mir.float64(number),
            Step::X => x,
            Step::Negate => mir.float_unary(FloatUnary::Negate, pop()),
            Step::Abs => mir.float_unary(FloatUnary::Abs, pop()),
            Step::Sin => mir.call(&SIN, &[pop()]),
            Step::Exp => mir.call(&EXP, &[pop()]),
            Step::Sqrt => {
                let (operand, zero) = (pop(), mir.float64(0.0));
                let has_root = mir.compare(operand, Condition::GreaterOrEqual, zero);
                mir.require(has_root, Reason::Bounds);
                mir.float_unary(FloatUnary::Sqrt, operand)
            }
            Step::Binary(op) => {
                let (right, left) = (pop(), pop());
                mir.float(op, left, right)
            }
            Step::Power => {
                let (exponent, base) = (pop(), pop());
                mir.call(&POWER, &[base, exponent])
            }
        };
        stack.push(result);
    }
    stack[0]
}
// ANCHOR_END: evaluate

// ANCHOR: integral
/// Adds up strips of equal width, each as high as the formula is in its middle.
fn integral(steps: &[(Step, usize)]) -> Module {
    Module::standalone("integral", [Type::Float64, Type::Float64, Type::Int32], |mir, [from, to, strips]| {
        let (span, count) = (mir.float(FloatOp::Sub, to, from), mir.emit(Op::Int32ToFloat, &[strips]));
        let width = mir.float(FloatOp::Div, span, count);
        let first = [mir.int32(0), mir.float64(0.5), mir.float64(0.0)];
        let [_, _, sum] = mir.while_loop(
            first,
            |mir, [index, ..]| mir.compare(index, Condition::Less, strips),
            |mir, [index, middle, sum]| {
                let distance = mir.float(FloatOp::Mul, middle, width);
                let x = mir.float(FloatOp::Add, from, distance);
                let height = evaluate(mir, steps, x);
                let (one, one_strip) = (mir.int32(1), mir.float64(1.0));
                [
                    mir.wrapping(IntOp::Add, index, one),
                    mir.float(FloatOp::Add, middle, one_strip),
                    mir.float(FloatOp::Add, sum, height),
                ]
            },
        );
        mir.float(FloatOp::Mul, sum, width)
    })
}
// ANCHOR_END: integral
