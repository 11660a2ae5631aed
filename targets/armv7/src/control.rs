//! Tests, branches, calls and frames.

use patas_backend::{Displacement, Encoding, Refusal, Transfer};
use patas_lir::Width::{F64, I8, I16, I32};
use patas_lir::{Class, Condition, Label, Operand, Predicate, Register, Test, Width};

use crate::encode::{
    Alu, Encoder, Flags, Flexible, MOVT, MOVW, PC_AHEAD, Shift, d, halfword, m, n, truncated,
};
use crate::float::VMOV;
use crate::immediate::modified;
use crate::integer::encodable;
use crate::memory::Size;
use crate::registers::{FP, LR, PC, SP, SPARE};

const STACK_ALIGNMENT: u32 = 8;

const B: u32 = 0x0A00_0000;
const BL: u32 = 0x0B00_0000;
const BX: u32 = 0x012F_FF10;
const BLX: u32 = 0x012F_FF30;
const UDF: u32 = 0x07F0_00F0;

static BRANCH: Displacement = Displacement {
    reach: PC_AHEAD - (1 << 25)..=PC_AHEAD + (1 << 25) - 4,
    patch: |bytes, distance| Encoding::fill_word(bytes, 0, ((distance - PC_AHEAD) >> 2) as u32 & 0xFF_FFFF),
};

/// For an `add` or `sub` of one byte's worth of words.
static NEAR_ADDRESS: Displacement = Displacement {
    reach: PC_AHEAD - 1020..=PC_AHEAD + 1020,
    patch: |bytes, distance| {
        let op = if distance < PC_AHEAD { Alu::Sub } else { Alu::Add };
        let magnitude = modified(distance.abs_diff(PC_AHEAD) as u32).expect("labels are aligned");
        Encoding::fill_word(bytes, 0, op.with(magnitude));
    },
};

/// For a `movw` and a `movt`, after which a third instruction adds the program counter.
static FAR_ADDRESS: Displacement = Displacement {
    reach: i32::MIN as i64..=i32::MAX as i64,
    patch: |bytes, distance| {
        let from_third = distance - 8 - PC_AHEAD;
        Encoding::fill_word(bytes, 0, halfword(from_third as u16));
        Encoding::fill_word(bytes, 1, halfword((from_third >> 16) as u16));
    },
};

/// Makes the distance to a label in one register, and puts the label's address in another.
fn far_address(flags: Flags, to: Register, distance: Register) -> Encoding {
    let sum = Alu::Add.with(distance.into()) | d(to) | n(PC);
    Encoding::words(&[MOVW | d(distance), MOVT | d(distance), sum].map(|word| flags.on(word)), &FAR_ADDRESS)
}

fn after_integers(condition: Condition) -> Flags {
    match condition {
        Condition::Equal => Flags::Equal,
        Condition::NotEqual => Flags::NotEqual,
        Condition::Less => Flags::Less,
        Condition::LessOrEqual => Flags::LessOrEqual,
        Condition::Greater => Flags::Greater,
        Condition::GreaterOrEqual => Flags::GreaterOrEqual,
        Condition::Below => Flags::Lower,
        Condition::BelowOrEqual => Flags::LowerOrSame,
        Condition::Above => Flags::Higher,
        Condition::AboveOrEqual => Flags::HigherOrSame,
    }
}

/// NaN sets the carry and overflow flags, which the signed "less" would take for true.
fn after_floats(condition: Condition) -> Flags {
    match condition {
        Condition::Less => Flags::Minus,
        Condition::LessOrEqual => Flags::LowerOrSame,
        _ => after_integers(condition),
    }
}

impl Encoder<'_> {
    /// Sets the flags, and gives those under which the test holds.
    fn test(&mut self, Test { predicate, negated, width, left, right }: Test) -> Result<Flags, Refusal> {
        let flags = match predicate {
            Predicate::Compare(condition) if width == F64 => {
                self.compare_floats(left, right)?;
                after_floats(condition)
            }
            Predicate::Compare(condition) => {
                self.compare_integers(Alu::Cmp, width, left, right)?;
                after_integers(condition)
            }
            Predicate::AnyBits => {
                self.compare_integers(Alu::Tst, width, left, right)?;
                Flags::NotEqual
            }
            _ => return Err(Refusal::Instruction),
        };
        Ok(if negated { !flags } else { flags })
    }

    fn compare_integers(
        &mut self,
        op: Alu,
        width: Width,
        left: Operand,
        right: Operand,
    ) -> Result<(), Refusal> {
        let ignored_bits = match width {
            I8 => 24,
            I16 => 16,
            _ => {
                let (left, (op, right)) = (Refusal::unless_register(I32, left)?, encodable(op, right)?);
                self.compare(op, left, right);
                return Ok(());
            }
        };
        let narrowed = self.temporary(Class::Int)?;
        if let Operand::Immediate(bits) = right
            && let Ok((op, right)) = encodable(op, truncated(width, bits).into())
        {
            self.move_int(width, narrowed, left);
            self.compare(op, narrowed, right);
        } else {
            // Both sides lose their other bits by moving to the top of a word.
            let right = Refusal::unless_register(width, right)?;
            self.move_int(width, narrowed, left);
            self.unary(Alu::Mov, narrowed, Flexible::shifted(narrowed, Shift::Lsl, ignored_bits));
            self.compare(op, narrowed, Flexible::shifted(right, Shift::Lsl, ignored_bits));
        }
        Ok(())
    }

    pub fn branch(&mut self, test: Test, target: Label) -> Result<(), Refusal> {
        let holds = self.test(test)?;
        self.jump_if(holds, target);
        Ok(())
    }

    pub fn set(&mut self, to: Register, test: Test) -> Result<(), Refusal> {
        let holds = self.test(test)?;
        self.constant(to, 0);
        self.put_if(holds, Alu::Mov.with(Flexible::byte(1)) | d(to));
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
        if matches!(width, I8 | I16) {
            return Err(Refusal::Instruction);
        }
        let holds = self.test(test)?;
        for (flags, from) in [(holds, if_true), (!holds, if_false)] {
            let copy = if width == F64 { VMOV | m(from) } else { Alu::Mov.with(from.into()) };
            if from != to {
                self.put_if(flags, copy | d(to));
            }
        }
        Ok(())
    }

    pub fn jump_if(&mut self, flags: Flags, target: Label) {
        let near = Encoding::words(&[flags.on(B)], &BRANCH);
        self.code.refer(target, far_address(flags, PC, SPARE), Some(near));
    }

    pub fn call_label(&mut self, target: Label) {
        self.code.refer(target, Encoding::words(&[Flags::Always.on(BL)], &BRANCH), None);
    }

    pub fn address_of_label(&mut self, to: Register, label: Label) {
        let near = Encoding::words(&[Flags::Always.on(d(to) | n(PC))], &NEAR_ADDRESS);
        self.code.refer(label, far_address(Flags::Always, to, to), Some(near));
    }

    /// Like `bx`, a load into the program counter goes to Thumb code if the address is odd.
    pub fn jump_to(&mut self, code: Operand) -> Result<(), Refusal> {
        match code {
            Operand::Memory(address) => self.access(Transfer::Load, Size::Word, PC, address)?,
            _ => self.put(BX | m(Refusal::unless_register(I32, code)?)),
        }
        Ok(())
    }

    /// The call overwrites the link register anyway, so that can hold its target.
    pub fn call(&mut self, code: Operand) {
        let code = self.register_or_load(LR, code);
        self.put(BLX | m(code));
    }

    pub fn ret(&mut self) {
        self.put(BX | m(LR));
    }

    pub fn enter_frame(&mut self, bytes: u32) {
        self.push([FP, LR]);
        self.copy(FP, SP);
        self.add_constant(SP, SP, -(bytes.next_multiple_of(STACK_ALIGNMENT) as i32));
    }

    pub fn leave_frame(&mut self) {
        self.copy(SP, FP);
        self.pop([FP, LR]);
    }

    pub fn trap(&mut self) {
        self.put(UDF);
    }
}
