//! Tests. A branch of the machine compares two whole registers, so every test is first brought into that form.

use patas::backend::{Encoding, Refusal};
use patas::lir::Width::{F64, I8, I16, I32};
use patas::lir::{Condition, Label, Operand, Predicate, Register, Test, Width};

use crate::constants::zero_extended;
use crate::distances::{FAR_BRANCH, NEAR_BRANCH};
use crate::encode::{ADDIW, AND, AUIPC, BRANCH, Encoder, JALR, S, SRAI};
use crate::registers::{SECOND_TEMP, TEMP, ZERO};

/// What a branch can ask, numbered by its `funct3`.
#[derive(Clone, Copy)]
pub enum Relation {
    Equal = 0,
    NotEqual = 1,
    Less = 4,
    GreaterOrEqual = 5,
    Below = 6,
    AboveOrEqual = 7,
}

impl Relation {
    fn opposite(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::GreaterOrEqual => Self::Less,
            Self::Below => Self::AboveOrEqual,
            Self::AboveOrEqual => Self::Below,
        }
    }
}

fn relate(left: Register, condition: Condition, right: Register) -> (Register, Relation, Register) {
    match condition {
        Condition::Equal => (left, Relation::Equal, right),
        Condition::NotEqual => (left, Relation::NotEqual, right),
        Condition::Less => (left, Relation::Less, right),
        Condition::GreaterOrEqual => (left, Relation::GreaterOrEqual, right),
        Condition::Below => (left, Relation::Below, right),
        Condition::AboveOrEqual => (left, Relation::AboveOrEqual, right),
        Condition::Greater | Condition::LessOrEqual | Condition::Above | Condition::BelowOrEqual => {
            relate(right, condition.swapped(), left)
        }
    }
}

/// An operand of a test that will not be refused. A refusal must come before any code, so both are looked at first.
#[derive(Clone, Copy)]
pub enum Side {
    Register(Register),
    Constant(i64),
}

impl Side {
    pub fn new(width: Width, operand: Operand) -> Result<Self, Refusal> {
        match operand {
            Operand::Immediate(value) if width != F64 => Ok(Self::Constant(value)),
            _ => Refusal::unless_register(width, operand).map(Self::Register),
        }
    }
}

impl Encoder<'_> {
    // ANCHOR: widen
    /// A register with an operand in all of its bits, which is `temp` if need be. Sign-extending keeps the order of
    /// `I32`s, unsigned as well as signed.
    pub fn widen(&mut self, width: Width, side: Side, temp: Register) -> Register {
        match (side, width) {
            (Side::Constant(0), _) => return ZERO,
            (Side::Constant(value), I32) => self.constant(temp, (value as i32).into()),
            (Side::Constant(value), _) => self.constant(temp, zero_extended(width, value)),
            (Side::Register(register), I32) => self.i(ADDIW, temp, register, 0),
            (Side::Register(register), I8 | I16) => self.copy(width, temp, register),
            (Side::Register(register), _) => return register,
        }
        temp
    }
    // ANCHOR_END: widen

    // ANCHOR: branch
    pub fn branch(&mut self, test: Test, target: Label) -> Result<(), Refusal> {
        let Test { predicate, negated, width, .. } = test;
        let (left, right) = (Side::new(width, test.left)?, Side::new(width, test.right)?);
        let right_width = if matches!(predicate, Predicate::CompareHigh(_)) { I32 } else { width };
        let (left, right) = (self.widen(width, left, TEMP), self.widen(right_width, right, SECOND_TEMP));
        let (left, relation, right) = match predicate {
            Predicate::Compare(condition) if width == F64 => {
                (TEMP, self.compare_doubles(TEMP, left, condition, right), ZERO)
            }
            Predicate::Compare(condition) => relate(left, condition, right),
            Predicate::CompareHigh(condition) => {
                self.i(SRAI, TEMP, left, 32);
                relate(TEMP, condition, right)
            }
            Predicate::AnyBits => {
                self.r(AND, TEMP, left, right);
                (TEMP, Relation::NotEqual, ZERO)
            }
            Predicate::HasKind { .. } | Predicate::Truthy { .. } => {
                unreachable!("the assembler expands these")
            }
        };
        self.jump_if(left, if negated { relation.opposite() } else { relation }, right, target);
        Ok(())
    }
    // ANCHOR_END: branch

    // ANCHOR: jump_if
    pub fn jump_if(&mut self, left: Register, relation: Relation, right: Register, target: Label) {
        let branch = |relation: Relation| S::new(BRANCH, relation as u32).word(left, right, 0);
        let long = [branch(relation.opposite()), AUIPC.word(TEMP, 0), JALR.word(ZERO, TEMP, 0)];
        let short = Encoding::words(&[branch(relation)], &NEAR_BRANCH);
        self.code.refer(target, Encoding::words(&long, &FAR_BRANCH), Some(short));
    }
    // ANCHOR_END: jump_if
}
