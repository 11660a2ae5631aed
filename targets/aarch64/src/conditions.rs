//! Tests, and the branches and choices that depend on them.
//!
//! A test for zero, for a sign or for one bit needs no flags: it is part of its branch. A test of a tag
//! shifts the upper half down, and every tag is then an immediate of `cmn`:
//!
//! ```text
//! lsr  x17, x0, #32
//! cmn  w17, #0x70, lsl #12
//! b.ne not_an_int32
//! ```

use std::ops::Not;

use patas_backend::Refusal;
use patas_lir::Width::{F64, I8, I16, I32, I64};
use patas_lir::{Condition, IntOp, Label, Operand, Predicate, Register, Test, Width};

use crate::encode::{Encoder, bits, general, sf, truncated};
use crate::immediates;
use crate::integer::{Extend, Logic, Right, Sum};
use crate::memory::Access;
use crate::registers::{SP, TEMPORARY, ZERO};

pub(crate) const CSEL: u32 = 0x1A80_0000;
const CSINC: u32 = 0x1A80_0400;
const FCSEL: u32 = 0x1E60_0C00;

/// A condition code. Each differs from its opposite in the lowest bit.
#[derive(Clone, Copy)]
pub(crate) struct Flag(u32);

impl Flag {
    pub const EQ: Self = Self(0x0);
    pub const NE: Self = Self(0x1);
    pub const LO: Self = Self(0x3);
    const MI: Self = Self(0x4);
    pub const VS: Self = Self(0x6);
    const HI: Self = Self(0x8);
    const GE: Self = Self(0xA);
    const GT: Self = Self(0xC);

    pub const fn as_branch(self) -> u32 {
        self.0
    }

    pub const fn as_choice(self) -> u32 {
        self.0 << 12
    }

    /// NaN sets the flags for the signed "less", but not for "minus" or the unsigned "lower or same".
    fn after_comparing(width: Width, condition: Condition) -> Self {
        match condition {
            Condition::Less if width == F64 => Self::MI,
            Condition::LessOrEqual if width == F64 => !Self::HI,
            Condition::Equal => Self::EQ,
            Condition::NotEqual => Self::NE,
            Condition::Less => !Self::GE,
            Condition::LessOrEqual => !Self::GT,
            Condition::Greater => Self::GT,
            Condition::GreaterOrEqual => Self::GE,
            Condition::Below => Self::LO,
            Condition::BelowOrEqual => !Self::HI,
            Condition::Above => Self::HI,
            Condition::AboveOrEqual => !Self::LO,
        }
    }
}

impl Not for Flag {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// What a branch can ask of a register by itself.
enum Simple {
    Zero { holds_if_zero: bool },
    Bit { bit: u32, holds_if_set: bool },
}

impl Simple {
    fn of(Test { predicate, width, left, right, .. }: Test) -> Option<Self> {
        use Condition::{Equal, GreaterOrEqual, Less, NotEqual};
        let Operand::Immediate(right) = right else { return None };
        match (predicate, truncated(width, right)) {
            _ if width == F64 || left == SP.into() => None,
            (Predicate::Compare(condition @ (Equal | NotEqual)), 0) => {
                Some(Self::Zero { holds_if_zero: condition == Equal })
            }
            (Predicate::Compare(condition @ (Less | GreaterOrEqual)), 0) => {
                Some(Self::Bit { bit: bits(width) - 1, holds_if_set: condition == Less })
            }
            (Predicate::AnyBits, mask) if mask.is_power_of_two() => {
                Some(Self::Bit { bit: mask.ilog2(), holds_if_set: true })
            }
            _ => None,
        }
    }
}

impl Encoder<'_> {
    /// As [`read`](Self::read), with no stray bits above a narrow operand.
    fn read_exactly(&mut self, width: Width, operand: Operand) -> Result<Register, Refusal> {
        match (width, operand) {
            (I8 | I16, Operand::Register(_)) => self.mov(width, TEMPORARY, operand).map(|()| TEMPORARY),
            _ => self.read(width, operand),
        }
    }

    fn read_upper_half(&mut self, operand: Operand) -> Result<Register, Refusal> {
        match operand {
            Operand::Memory(address) if let Ok(upper) = Access::new(I32, address.plus(4)) => {
                self.load(TEMPORARY, upper);
            }
            _ => {
                let whole = self.read(I64, operand)?;
                self.shift(IntOp::ShiftRightUnsigned, I64, TEMPORARY, whole, bits(I32));
            }
        }
        Ok(TEMPORARY)
    }

    /// Sets the flags, and gives the one that says that the test holds. The right operand is looked at
    /// first, since reading the left may emit something.
    fn test(&mut self, Test { predicate, negated, width, left, right }: Test) -> Result<Flag, Refusal> {
        let flag = match predicate {
            Predicate::Compare(condition) => {
                match width {
                    F64 => self.compare_floats(left, right)?,
                    _ => self.compare(width, left, right)?,
                }
                Flag::after_comparing(width, condition)
            }
            Predicate::CompareHigh(condition) => {
                let right = Right::new(I32, right, immediates::arithmetic).map_err(|refusal| {
                    // One register will stand for both, and so it must have all of the left.
                    if left == right { Refusal::Operand(I64, right) } else { refusal }
                })?;
                let left = self.read_upper_half(left)?;
                self.sum(Sum::Subs, I32, ZERO, left, right);
                Flag::after_comparing(I32, condition)
            }
            Predicate::AnyBits => {
                let right = Right::new(width, right, immediates::logical)?;
                let left =
                    if left == SP.into() { general(width, left)? } else { self.read_exactly(width, left)? };
                self.logic(Logic::Ands, width, ZERO, left, right);
                Flag::NE
            }
            Predicate::HasKind { .. } | Predicate::Truthy { .. } => return Err(Refusal::Instruction),
        };
        Ok(if negated { !flag } else { flag })
    }

    fn compare(&mut self, width: Width, left: Operand, right: Operand) -> Result<(), Refusal> {
        let right = Right::new(width, right, immediates::arithmetic)?;
        let left = self.read_exactly(width, left)?;
        match (width, right) {
            (I8, Right::Register(right)) => {
                self.three(Sum::Subs.extended(I32, Extend::Uxtb), ZERO, left, right)
            }
            (I16, Right::Register(right)) => {
                self.three(Sum::Subs.extended(I32, Extend::Uxth), ZERO, left, right)
            }
            _ => self.sum(Sum::Subs, width, ZERO, left, right),
        }
        Ok(())
    }

    pub fn branch(&mut self, test: Test, target: Label) -> Result<(), Refusal> {
        match Simple::of(test) {
            Some(Simple::Zero { holds_if_zero }) => {
                let left = self.read_exactly(test.width, test.left)?;
                self.jump_on_zero(test.width, left, holds_if_zero != test.negated, target);
            }
            Some(Simple::Bit { bit, holds_if_set }) => {
                let left = self.read(test.width, test.left)?;
                self.jump_on_bit(left, bit, holds_if_set != test.negated, target);
            }
            None => {
                let flag = self.test(test)?;
                self.jump_if(flag, target);
            }
        }
        Ok(())
    }

    pub fn set(&mut self, to: Register, test: Test) -> Result<(), Refusal> {
        let fails = self.test(!test)?;
        self.three(CSINC | fails.as_choice(), to, ZERO, ZERO);
        Ok(())
    }

    pub fn select(
        &mut self,
        width: Width,
        to: Register,
        test: Test,
        [if_true, if_false]: [Register; 2],
    ) -> Result<(), Refusal> {
        let opcode = if width == F64 { FCSEL } else { CSEL | sf(width) };
        let holds = self.test(test)?;
        self.three(opcode | holds.as_choice(), to, if_true, if_false);
        Ok(())
    }
}
