//! Tests, branches, calls and frames.

use std::ops::Not;

use patas_backend::{Encoding, Refusal};
use patas_lir::Width::{F64, I8, I32, I64};
use patas_lir::{Condition, IntOp, Label, Operand, Predicate, Register, Test, Width};

use crate::encode::{Encoder, Map, Opcode, Prefix, REL8, REL32, immediate, number};
use crate::integer::Alu;
use crate::registers::{RBP, RSP, SCRATCH};

const STACK_ALIGNMENT: u32 = 16;
const RORX: Opcode = Opcode(Prefix::XF2, Map::X0F3A, 0xF0);

/// A condition code.
#[derive(Clone, Copy)]
pub(crate) struct Flag(u8);

impl Flag {
    pub const OVERFLOW: Self = Self(0x0);
    pub const CARRY: Self = Self(0x2);
    const ZERO: Self = Self(0x4);
    /// After a comparison of doubles: one of them is NaN.
    const PARITY: Self = Self(0xA);
}

impl Not for Flag {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<Condition> for Flag {
    fn from(condition: Condition) -> Self {
        Self(match condition {
            Condition::Below => 0x2,
            Condition::AboveOrEqual => 0x3,
            Condition::Equal => 0x4,
            Condition::NotEqual => 0x5,
            Condition::BelowOrEqual => 0x6,
            Condition::Above => 0x7,
            Condition::Less => 0xC,
            Condition::GreaterOrEqual => 0xD,
            Condition::LessOrEqual => 0xE,
            Condition::Greater => 0xF,
        })
    }
}

impl Encoder<'_> {
    /// Sets the flags, and gives the one that says that the test holds.
    fn test(&mut self, Test { predicate, negated, width, left, right }: Test) -> Result<Flag, Refusal> {
        let flag = match predicate {
            Predicate::Compare(condition) if width == F64 => self.order_floats(left, condition, right)?,
            Predicate::Compare(condition) => self.compare(width, left, condition, right)?,
            Predicate::CompareHigh(condition) => self.compare_high(left, condition, right)?,
            Predicate::AnyBits => self.any_bits(width, left, right)?,
            Predicate::HasKind { .. } | Predicate::Truthy { .. } => return Err(Refusal::Instruction),
        };
        Ok(if negated { !flag } else { flag })
    }

    fn compare(
        &mut self,
        width: Width,
        left: Operand,
        condition: Condition,
        right: Operand,
    ) -> Result<Flag, Refusal> {
        match (left, right, immediate(width, right)) {
            (Operand::Register(left), _, Some(0)) => self.sized(width, 0x85, number(left), left.into()), // test
            (Operand::Register(left), ..) => self.alu(Alu::Cmp, width, left, right),
            (Operand::Memory(left), _, Some(right)) => {
                self.alu_immediate(Alu::Cmp, width, left.into(), right)
            }
            _ => {
                return self.compare(
                    width,
                    Refusal::unless_register(width, right)?.into(),
                    condition.swapped(),
                    left,
                );
            }
        }
        Ok(condition.into())
    }

    fn compare_high(&mut self, left: Operand, condition: Condition, right: Operand) -> Result<Flag, Refusal> {
        match (left, condition, right) {
            (Operand::Memory(address), ..) => {
                return self.compare(I32, address.plus(4).into(), condition, right);
            }
            // For these, the low half makes no difference.
            (Operand::Register(_), Condition::Below | Condition::AboveOrEqual, Operand::Immediate(high)) => {
                return self.compare(I64, left, condition, Operand::Immediate(high << 32));
            }
            _ if left.mentions(SCRATCH) || right.mentions(SCRATCH) => return Err(Refusal::Instruction),
            (Operand::Immediate(bits), ..) => self.mov(I32, SCRATCH, Operand::Immediate(bits >> 32)),
            (Operand::Register(value), ..) if self.features.bmi2 => {
                self.vex(RORX, I64, SCRATCH, None, value.into());
                self.code.put(&[32]);
            }
            (Operand::Register(value), ..) => {
                self.shift(IntOp::ShiftRightUnsigned, I64, SCRATCH, value, 32.into())?
            }
        }
        self.compare(I32, SCRATCH.into(), condition, right)
    }

    fn any_bits(&mut self, width: Width, left: Operand, right: Operand) -> Result<Flag, Refusal> {
        match (left, immediate(width, right)) {
            (Operand::Register(_) | Operand::Memory(_), Some(mask)) => {
                let (width, left) = (if u8::try_from(mask).is_ok() { I8 } else { width }, self.rm(left));
                self.sized(width, 0xF7, 0, left); // test
                self.sized_immediate(width, mask);
            }
            (Operand::Register(left), None) => {
                let right = self.rm(right);
                self.sized(width, 0x85, number(left), right); // test
            }
            _ => return self.any_bits(width, Refusal::unless_register(width, right)?.into(), left),
        }
        Ok(!Flag::ZERO)
    }

    /// NaN sets the flags for "below" and "equal", so only "above" and "above or equal" exclude it.
    fn order_floats(&mut self, left: Operand, condition: Condition, right: Operand) -> Result<Flag, Refusal> {
        let unsigned = match condition {
            Condition::Greater => Condition::Above,
            Condition::GreaterOrEqual => Condition::AboveOrEqual,
            Condition::Less | Condition::LessOrEqual => {
                return self.order_floats(right, condition.swapped(), left);
            }
            _ => return Err(Refusal::Instruction),
        };
        self.compare_floats(Refusal::unless_register(F64, left)?, right);
        Ok(unsigned.into())
    }

    pub fn branch(&mut self, test: Test, target: Label) -> Result<(), Refusal> {
        let (F64, Predicate::Compare(condition @ (Condition::Equal | Condition::NotEqual))) =
            (test.width, test.predicate)
        else {
            let flag = self.test(test)?;
            self.jump_if(flag, target);
            return Ok(());
        };
        // Equality of doubles is the one test that takes two flags.
        self.compare_floats(Refusal::unless_register(F64, test.left)?, test.right);
        if (condition == Condition::Equal) != test.negated {
            let unordered = self.code.new_label();
            self.jump_if(Flag::PARITY, unordered);
            self.jump_if(Flag::ZERO, target);
            self.code.bind(unordered);
        } else {
            self.jump_if(!Flag::ZERO, target);
            self.jump_if(Flag::PARITY, target);
        }
        Ok(())
    }

    pub fn set(&mut self, to: Register, test: Test) -> Result<(), Refusal> {
        let flag = self.test(test)?;
        self.op(I8, &[0x0F, 0x90 | flag.0], 0, to.into()); // setcc
        self.mov(I8, to, to.into());
        Ok(())
    }

    pub fn select(
        &mut self,
        width: Width,
        to: Register,
        test: Test,
        if_true: Register,
        if_false: Register,
    ) -> Result<(), Refusal> {
        if width == F64 {
            return Err(Refusal::Instruction);
        }
        let flag = self.test(test)?;
        let (flag, kept, moved) =
            if to == if_true { (!flag, if_true, if_false) } else { (flag, if_false, if_true) };
        self.mov(I64, to, kept.into());
        self.op(width, &[0x0F, 0x40 | flag.0], number(to), moved.into()); // cmovcc
        Ok(())
    }

    pub fn jump_if(&mut self, flag: Flag, target: Label) {
        let short = Encoding::new(&[0x70 | flag.0, 0], &REL8);
        self.code.refer(target, Encoding::new(&[0x0F, 0x80 | flag.0, 0, 0, 0, 0], &REL32), Some(short));
    }

    pub fn jump(&mut self, target: Label) {
        self.code.refer(
            target,
            Encoding::new(&[0xE9, 0, 0, 0, 0], &REL32),
            Some(Encoding::new(&[0xEB, 0], &REL8)),
        );
    }

    pub fn jump_to(&mut self, code: Operand) {
        let code = self.rm(code);
        self.op(I32, &[0xFF], 4, code);
    }

    pub fn call(&mut self, code: Operand) {
        let code = self.rm(code);
        self.op(I32, &[0xFF], 2, code);
    }

    pub fn call_label(&mut self, target: Label) {
        self.code.refer(target, Encoding::new(&[0xE8, 0, 0, 0, 0], &REL32), None);
    }

    pub fn ret(&mut self) {
        self.code.put(&[0xC3]);
    }

    pub fn enter_frame(&mut self, bytes: u32) {
        self.push(RBP);
        self.mov(I64, RBP, RSP.into());
        if bytes > 0 {
            self.alu(Alu::Sub, I64, RSP, bytes.next_multiple_of(STACK_ALIGNMENT).into());
        }
    }

    pub fn leave_frame(&mut self) {
        self.code.put(&[0xC9]);
    }

    pub fn trap(&mut self) {
        self.code.put(&[0x0F, 0x0B]); // ud2
    }
}
