//! The questions that branches, guards and selects ask.

use std::ops::Not;

use patas_layout::{Kinds, Truthiness};

use crate::{Operand, Width};

/// "Less" and "greater" are signed, and "below" and "above" unsigned. Doubles take only the signed
/// conditions, of which only `NotEqual` holds for NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// `left < right`, unsigned.
    Below,
    /// `left <= right`, unsigned.
    BelowOrEqual,
    /// `left > right`, unsigned.
    Above,
    /// `left >= right`, unsigned.
    AboveOrEqual,
}

impl Condition {
    /// The condition that says the same of the operands in the other order.
    pub const fn swapped(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            Self::Below => Self::Above,
            Self::BelowOrEqual => Self::AboveOrEqual,
            Self::Above => Self::Below,
            Self::AboveOrEqual => Self::BelowOrEqual,
        }
    }
}

impl From<patas_mir::Condition> for Condition {
    fn from(condition: patas_mir::Condition) -> Self {
        match condition {
            patas_mir::Condition::Equal => Self::Equal,
            patas_mir::Condition::NotEqual => Self::NotEqual,
            patas_mir::Condition::Less => Self::Less,
            patas_mir::Condition::LessOrEqual => Self::LessOrEqual,
            patas_mir::Condition::Greater => Self::Greater,
            patas_mir::Condition::GreaterOrEqual => Self::GreaterOrEqual,
            patas_mir::Condition::Below => Self::Below,
        }
    }
}

/// What a [`Test`] asks of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Predicate {
    /// Compares the two at the test's width.
    Compare(Condition),
    /// Compares the upper half of the left operand, where a value's tag is, with 32 bits on the right.
    CompareHigh(Condition),
    /// Whether the operands have a set bit in common.
    AnyBits,
    /// Whether the boxed left operand, known to be `among` some kinds, is of these. No backend sees it.
    HasKind {
        /// Those for which the test holds.
        kinds: Kinds,
        /// All that the value can have.
        among: Kinds,
    },
    /// Whether the boxed left operand, known to be `among` some kinds, counts as true. No backend sees it.
    Truthy {
        /// The language's.
        rules: Truthiness,
        /// All the kinds that the value can have.
        among: Kinds,
    },
}

/// A predicate with its operands. `!test` holds exactly when `test` does not, even for NaN.
///
/// ```
/// use patas_lir::{Class, Condition, Register, Test, Width};
///
/// let index = Register::physical(Class::Int, 0);
/// let in_bounds = Test::compare(Width::I32, index, Condition::Below, 10);
/// assert_eq!(Test::compare(Width::I32, 10, Condition::Above, index), in_bounds);
/// assert!((!in_bounds).negated);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    /// The question, before any negation.
    pub predicate: Predicate,
    /// Whether the test holds when the predicate does not.
    pub negated: bool,
    /// How much of each operand is read.
    pub width: Width,
    /// The value that is asked about.
    pub left: Operand,
    /// Ignored by `HasKind` and `Truthy`.
    pub right: Operand,
}

impl Test {
    fn new(predicate: Predicate, width: Width, left: impl Into<Operand>, right: impl Into<Operand>) -> Self {
        Self { predicate, negated: false, width, left: left.into(), right: right.into() }
    }

    /// `left condition right`. An immediate on the left is moved to the right, where machines want it.
    pub fn compare(
        width: Width,
        left: impl Into<Operand>,
        condition: Condition,
        right: impl Into<Operand>,
    ) -> Self {
        match left.into() {
            left @ Operand::Immediate(_) => {
                Self::new(Predicate::Compare(condition.swapped()), width, right, left)
            }
            left => Self::new(Predicate::Compare(condition), width, left, right),
        }
    }

    /// Compares bits, unless the width is `F64`.
    pub fn equal(width: Width, left: impl Into<Operand>, right: impl Into<Operand>) -> Self {
        Self::compare(width, left, Condition::Equal, right)
    }

    /// Compares the upper 32 bits of `left`, where a value's tag is.
    pub fn compare_high(left: impl Into<Operand>, condition: Condition, right: u32) -> Self {
        Self::new(Predicate::CompareHigh(condition), Width::I64, left, right)
    }

    /// Holds if `left & right` is not zero.
    pub fn any_bits(width: Width, left: impl Into<Operand>, right: impl Into<Operand>) -> Self {
        Self::new(Predicate::AnyBits, width, left, right)
    }

    /// Holds if the boxed value has one of the kinds.
    pub fn has_kind(value: impl Into<Operand>, kinds: Kinds) -> Self {
        Self::new(Predicate::HasKind { kinds, among: Kinds::ANY }, Width::I64, value, 0)
    }

    /// Holds if the boxed value counts as true by a language's rules.
    pub fn truthy(value: impl Into<Operand>, rules: Truthiness) -> Self {
        Self::new(Predicate::Truthy { rules, among: Kinds::ANY }, Width::I64, value, 0)
    }

    /// The same test of a boxed value, made shorter by knowing which kinds it can have.
    pub fn among(mut self, known: Kinds) -> Self {
        if let Predicate::HasKind { among, .. } | Predicate::Truthy { among, .. } = &mut self.predicate {
            *among &= known;
        }
        self
    }

    /// This test, or its negation if `negate`.
    pub fn negated_if(self, negate: bool) -> Self {
        Self { negated: self.negated != negate, ..self }
    }
}

impl Not for Test {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}
