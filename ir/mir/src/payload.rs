//! The small constants that select among the variants of an op.

use std::fmt;

use patas_bytecode::{Arithmetic, Comparison};
use patas_layout::cell::{CellKind, ElementsForm};

/// An operation on two int32s. Without [`Checks`] it gives the exact result truncated to 32 bits, and zero
/// for a division by zero. Shifts use the low five bits of the count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray)]
pub enum IntOp {
    /// `left + right`
    Add,
    /// `left - right`
    Sub,
    /// `left * right`
    Mul,
    /// Signed, and rounded toward zero.
    Div,
    /// Signed, with the sign of the dividend.
    Rem,
    /// `left & right`
    And,
    /// `left | right`
    Or,
    /// `left ^ right`
    Xor,
    /// `left << right`
    ShiftLeft,
    /// Shifts copies of the sign bit in.
    ShiftRight,
    /// Shifts zeros in. A result of 2³¹ or more counts as an overflow.
    ShiftRightUnsigned,
}

bitflags::bitflags! {
    /// The ways in which an int32 result may differ from the same operation on doubles. Each exits.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Checks: u8 {
        /// The result is outside the range of an int32.
        const OVERFLOW = 1 << 0;
        /// The result is −0.
        const NEGATIVE_ZERO = 1 << 1;
        /// The result is not a whole number: a fraction, NaN or an infinity.
        const INEXACT = 1 << 2;
    }
}

impl From<Arithmetic> for IntOp {
    #[inline]
    fn from(op: Arithmetic) -> Self {
        match op {
            Arithmetic::Add => Self::Add,
            Arithmetic::Sub => Self::Sub,
            Arithmetic::Mul => Self::Mul,
            Arithmetic::Div => Self::Div,
            Arithmetic::Rem => Self::Rem,
            Arithmetic::And => Self::And,
            Arithmetic::Or => Self::Or,
            Arithmetic::Xor => Self::Xor,
            Arithmetic::ShiftLeft => Self::ShiftLeft,
            Arithmetic::ShiftRight => Self::ShiftRight,
            Arithmetic::ShiftRightUnsigned => Self::ShiftRightUnsigned,
        }
    }
}

impl IntOp {
    /// The checks that make this op agree with doubles on all operands.
    #[inline]
    pub fn all_checks(self) -> Checks {
        match self {
            Self::Add | Self::Sub | Self::ShiftRightUnsigned => Checks::OVERFLOW,
            Self::Mul => Checks::OVERFLOW | Checks::NEGATIVE_ZERO,
            Self::Div => Checks::all(),
            Self::Rem => Checks::NEGATIVE_ZERO | Checks::INEXACT,
            _ => Checks::empty(),
        }
    }

    /// The checks that a `StrictInt` makes, besides that for a zero divisor.
    #[inline]
    pub fn strict_checks(self) -> Checks {
        self.all_checks() & Checks::OVERFLOW
    }

    /// Whether the right operand is a divisor, so that zero needs care.
    #[inline]
    pub fn divides(self) -> bool {
        matches!(self, Self::Div | Self::Rem)
    }

    /// Whether the operands may change places.
    pub fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor)
    }

    /// The right operand that leaves the bits of the left one as they are.
    pub fn identity(self) -> Option<i32> {
        match self {
            Self::Add | Self::Sub | Self::Or | Self::Xor => Some(0),
            Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightUnsigned => Some(0),
            Self::Mul | Self::Div => Some(1),
            Self::And => Some(-1),
            Self::Rem => None,
        }
    }
}

/// An operation on two doubles. A remainder is a helper, since few machines have one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray)]
pub enum FloatOp {
    /// `left + right`
    Add,
    /// `left - right`
    Sub,
    /// `left * right`
    Mul,
    /// `left / right`
    Div,
}

/// An operation on one double, as IEEE 754 has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray)]
pub enum FloatUnary {
    /// Flips the sign, of zero too.
    Negate,
    /// Clears the sign.
    Abs,
    /// Correctly rounded. NaN for a negative operand.
    Sqrt,
    /// Rounds toward −∞.
    Floor,
    /// Rounds toward +∞.
    Ceil,
}

/// A comparison. On doubles, only `NotEqual` holds for NaN, and the unsigned ones are not allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray)]
pub enum Condition {
    /// `left == right`
    Equal,
    /// `left != right`
    NotEqual,
    /// `left < right`, signed.
    Less,
    /// `left <= right`, signed.
    LessOrEqual,
    /// `left > right`, signed.
    Greater,
    /// `left >= right`, signed.
    GreaterOrEqual,
    /// Unsigned "less".
    Below,
}

impl From<Comparison> for Condition {
    fn from(comparison: Comparison) -> Self {
        match comparison {
            Comparison::Equal => Self::Equal,
            Comparison::Less => Self::Less,
            Comparison::LessOrEqual => Self::LessOrEqual,
            Comparison::Greater => Self::Greater,
            Comparison::GreaterOrEqual => Self::GreaterOrEqual,
        }
    }
}

/// Accepts the cell kinds that equal `expected` in the bits of `mask`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KindTest {
    /// The bits of the kind that are looked at.
    pub mask: u8,
    /// Has no bit outside the mask, or no kind would pass.
    pub expected: u8,
}

impl KindTest {
    /// Accepts that one kind.
    #[inline]
    pub const fn exactly(kind: CellKind) -> Self {
        Self { mask: u8::MAX, expected: kind.0 }
    }

    /// For an elements cell: accepts the forms that have none of these bits.
    #[inline]
    pub const fn form_without(form: ElementsForm) -> Self {
        Self { mask: form.bits(), expected: 0 }
    }

    /// For an elements cell: accepts the forms that have all of these bits.
    #[inline]
    pub const fn form_with(form: ElementsForm) -> Self {
        Self { mask: form.bits(), expected: form.bits() }
    }

    /// Makes the test, as compiled code would.
    #[inline]
    pub const fn accepts(self, kind: CellKind) -> bool {
        kind.0 & self.mask == self.expected
    }

    /// Whether every kind that this accepts, `other` accepts too.
    #[inline]
    pub const fn implies(self, other: Self) -> bool {
        self.mask & other.mask == other.mask && self.expected & other.mask == other.expected
    }
}

/// Whether a store must tell the collector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Barrier {
    /// If the value is a cell. Lowering leaves it out where the value's kinds say that it cannot be.
    Needed,
    /// Whatever the value is, because later stores rely on it.
    Forced,
    /// No: the cell is young or [already remembered](crate::collection). The verifier checks that.
    Covered,
    /// No: the value is never a cell. Whoever says so answers for it.
    Omitted,
}

/// How often a call ran for every hundred entries to its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Frequency(pub u32);

/// The name of an enum's variant as it is written in listings.
pub fn snake_case(variant: &impl fmt::Debug) -> String {
    let mut text = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && !text.is_empty() {
            text.push('_');
        }
        text.push(letter.to_ascii_lowercase());
    }
    text
}
