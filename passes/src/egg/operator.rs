//! The operators that rules speak of: the MIR op that each stands for, and what it costs.

use patas_mir::eval::{self, NoMachine};
use patas_mir::{Checks, Condition, Constant, FloatOp, FloatUnary, Graph, IntOp, Node, Op, Takes, Type};
use smallvec::SmallVec;

/// What one operation costs on a typical out-of-order processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    /// How much of the processor it takes up, where an addition takes 1. Less than that counts as 1.
    pub work: u32,
    /// The cycles until its result is ready.
    pub latency: u32,
}

/// The cost of an operator, given its last operand if that is an integer constant.
pub type Costs = fn(Operator, Option<i32>) -> Cost;

macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident = $op:expr, work $work:literal, latency $latency:literal;)*) => {
        /// An operation on int32s, which wraps, or on doubles. It means what its MIR op does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Operator {
            $($(#[$doc])* $name,)*
        }

        impl Operator {
            const ALL: &[Self] = &[$(Self::$name),*];

            /// The MIR op that it stands for.
            pub const fn op(self) -> Op {
                match self {
                    $(Self::$name => $op,)*
                }
            }

            fn general_cost(self) -> Cost {
                match self {
                    $(Self::$name => Cost { work: $work, latency: $latency },)*
                }
            }
        }
    };
}

pub(super) const fn wrapping(op: IntOp) -> Op {
    Op::Int(op, Checks::empty())
}

operators! {
    /// `x + y`
    Add = wrapping(IntOp::Add), work 1, latency 1;
    /// `x - y`
    Sub = wrapping(IntOp::Sub), work 1, latency 1;
    /// `x * y`
    Mul = wrapping(IntOp::Mul), work 2, latency 3;
    /// Signed, rounded toward zero, and zero for a divisor of zero.
    Div = wrapping(IntOp::Div), work 16, latency 18;
    /// With the sign of the dividend, and zero for a divisor of zero.
    Rem = wrapping(IntOp::Rem), work 16, latency 18;
    /// `x & y`
    And = wrapping(IntOp::And), work 1, latency 1;
    /// `x | y`
    Or = wrapping(IntOp::Or), work 1, latency 1;
    /// `x ^ y`
    Xor = wrapping(IntOp::Xor), work 1, latency 1;
    /// `x << y`. Like all shifts, it uses the low five bits of the count.
    Shl = wrapping(IntOp::ShiftLeft), work 1, latency 1;
    /// Shifts right, with copies of the sign bit coming in.
    Shr = wrapping(IntOp::ShiftRight), work 1, latency 1;
    /// Shifts right, with zeros coming in.
    Ushr = wrapping(IntOp::ShiftRightUnsigned), work 1, latency 1;
    /// Rotates left.
    Rotl = Op::RotateLeft, work 5, latency 3;

    /// `x == y` on int32s.
    Eq = Op::CompareInt(Condition::Equal), work 1, latency 1;
    /// `x != y` on int32s.
    Ne = Op::CompareInt(Condition::NotEqual), work 1, latency 1;
    /// `x < y` on signed int32s.
    Lt = Op::CompareInt(Condition::Less), work 1, latency 1;
    /// `x <= y` on signed int32s.
    Le = Op::CompareInt(Condition::LessOrEqual), work 1, latency 1;
    /// `x > y` on signed int32s.
    Gt = Op::CompareInt(Condition::Greater), work 1, latency 1;
    /// `x >= y` on signed int32s.
    Ge = Op::CompareInt(Condition::GreaterOrEqual), work 1, latency 1;
    /// Unsigned "less".
    Below = Op::CompareInt(Condition::Below), work 1, latency 1;

    /// `x + y` on doubles.
    FAdd = Op::Float(FloatOp::Add), work 1, latency 3;
    /// `x - y` on doubles.
    FSub = Op::Float(FloatOp::Sub), work 1, latency 3;
    /// `x * y` on doubles.
    FMul = Op::Float(FloatOp::Mul), work 1, latency 4;
    /// `x / y` on doubles.
    FDiv = Op::Float(FloatOp::Div), work 8, latency 13;
    /// Flips a double's sign.
    FNeg = Op::FloatUnary(FloatUnary::Negate), work 1, latency 1;
    /// Clears a double's sign.
    FAbs = Op::FloatUnary(FloatUnary::Abs), work 1, latency 1;
    /// A double's square root.
    Sqrt = Op::FloatUnary(FloatUnary::Sqrt), work 12, latency 18;
    /// Rounds a double toward −∞.
    Floor = Op::FloatUnary(FloatUnary::Floor), work 2, latency 6;
    /// Rounds a double toward +∞.
    Ceil = Op::FloatUnary(FloatUnary::Ceil), work 2, latency 6;

    /// An int32 as a double.
    Float = Op::Int32ToFloat, work 2, latency 5;
    /// An int32's bits, read as unsigned, as a double.
    UFloat = Op::Uint32ToFloat, work 2, latency 5;
    /// A double rounded toward zero and reduced modulo 2³².
    Truncate = Op::TruncateToInt32, work 3, latency 6;
    /// A double as an int32. It exits if there is no such int32, so a rule can remove it, where it never
    /// would, but not make it.
    Exact = Op::FloatToInt32(Checks::NEGATIVE_ZERO), work 7, latency 6;
}

impl Operator {
    /// The operator of a MIR op, if it has one.
    pub fn of(op: Op) -> Option<Self> {
        match op {
            // What cannot fail the stricter check cannot fail the laxer one.
            Op::FloatToInt32(_) => Some(Self::Exact),
            Op::Int(..) | Op::Float(_) | Op::FloatUnary(_) | Op::CompareInt(_) => Self::find(op),
            Op::RotateLeft | Op::Int32ToFloat | Op::Uint32ToFloat | Op::TruncateToInt32 => Self::find(op),
            _ => None,
        }
    }

    fn find(op: Op) -> Option<Self> {
        Self::ALL.iter().copied().find(|operator| operator.op() == op)
    }

    /// The default [`Costs`]. Lowering has shorter ways to multiply, divide and rotate by a constant.
    pub fn cost(self, last: Option<i32>) -> Cost {
        let is_shift = |constant: i32| constant > 0 && constant.count_ones() == 1;
        let (work, latency) = match (self, last) {
            (Self::Mul, Some(factor)) if is_shift(factor) => (1, 1),
            (Self::Mul, Some(3 | 5 | 9)) => (1, 2),
            (Self::Div, Some(divisor)) if is_shift(divisor) => (4, 4),
            (Self::Div, Some(_)) => (6, 6),
            (Self::Rem, Some(divisor)) if is_shift(divisor) => (6, 6),
            (Self::Rem, Some(_)) => (9, 10),
            (Self::Rotl, Some(_)) => (1, 1),
            _ => return self.general_cost(),
        };
        Cost { work, latency }
    }

    /// What it costs on these operands, of which those that are constants are given.
    pub(super) fn cost_on(self, operands: impl Iterator<Item = Option<Constant>>, costs: Costs) -> Cost {
        // Lowering puts the constant last, if it may.
        let last = if self.commutes() { operands.flatten().last() } else { operands.last().flatten() };
        let cost = costs(self, if let Some(Constant::Int32(int)) = last { Some(int) } else { None });
        Cost { work: cost.work.max(1), ..cost }
    }

    /// What it costs on the operands of this node.
    pub(super) fn cost_at(self, graph: &Graph, node: Node, costs: Costs) -> Cost {
        let constant = |&operand: &Node| graph.constant(graph.resolve(operand));
        self.cost_on(graph.operands(node).iter().map(constant), costs)
    }

    pub(super) fn commutes(self) -> bool {
        match self.op() {
            Op::Int(op, _) => op.commutes(),
            _ => matches!(self, Self::Eq | Self::Ne | Self::FAdd | Self::FMul),
        }
    }

    /// The last operand that makes it give its first.
    pub(super) fn identity(self) -> Option<Constant> {
        match self.op() {
            Op::Int(op, _) => op.identity().map(Constant::Int32),
            _ => (self == Self::Rotl).then_some(Constant::Int32(0)),
        }
    }

    pub(super) fn operand_types(self) -> impl ExactSizeIterator<Item = Type> {
        self.op().signature().operands.into_iter().map(|takes| match takes {
            Takes::Exactly(ty) => ty,
            _ => unreachable!("an operator takes numbers of one type"),
        })
    }

    pub(super) fn ty(self) -> Type {
        self.op().gives().resolve(|_| None).expect("an operator gives a value of one type")
    }

    /// What the reference evaluator makes of it. `None` if an operand is unknown, or if it exits.
    pub(super) fn evaluate(self, operands: impl Iterator<Item = Option<Constant>>) -> Option<Constant> {
        let bits: SmallVec<[u64; 2]> = operands.map(|operand| operand?.bits()).collect::<Option<_>>()?;
        Constant::from_bits(self.ty(), eval::evaluate(self.op(), &bits, &mut NoMachine).ok()?)
    }
}
