//! What each half of a 64-bit result is made from. Both kinds of splitting read it here: that of virtual
//! registers, and the assembler's.

use patas_lir::Width::{I32, I64};
use patas_lir::{Conversion, Emit, Half, Inst, IntOp, Operand, Predicate, Register, Test, Type};

const HALF_BITS: u32 = u32::BITS;
pub(crate) const ZERO: Operand = Operand::Immediate(0);

/// The low and the high half of an operand. `of_register` says where a register's are.
pub(crate) fn halves(operand: Operand, of_register: impl FnOnce(Register) -> [Operand; 2]) -> [Operand; 2] {
    match operand {
        Operand::Register(register) => of_register(register),
        Operand::Immediate(bits) => [bits as i32, (bits >> HALF_BITS) as i32].map(Operand::from),
        Operand::Memory(address) => [address, address.plus(size_of::<u32>())].map(Operand::from),
    }
}

/// The same test on `I32`s, if it looks only at the high half.
pub(crate) fn on_high_half(test: Test, halves: impl FnOnce(Operand) -> [Operand; 2]) -> Option<Test> {
    let Predicate::CompareHigh(condition) = test.predicate else { return None };
    let [_, high] = halves(test.left);
    Some(Test { predicate: Predicate::Compare(condition), width: I32, left: high, ..test })
}

/// How to make one half.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Source {
    Copy(Operand),
    Int(IntOp, Operand, Operand),
    FloatHalf(Half, Register),
}

impl Source {
    /// An operation, or just an operand if the other leaves it as it is. Only bitwise ones may commute.
    pub fn int(op: IntOp, left: Operand, right: Operand) -> Self {
        match (op, left, right) {
            (IntOp::And, ..) => Self::Int(op, left, right),
            (_, only, ZERO) | (IntOp::Or | IntOp::Xor, ZERO, only) => Self::Copy(only),
            _ => Self::Int(op, left, right),
        }
    }

    pub fn mentions(self, register: Register) -> bool {
        match self {
            Self::Copy(operand) => operand.mentions(register),
            Self::Int(_, left, right) => left.mentions(register) || right.mentions(register),
            Self::FloatHalf(..) => false,
        }
    }

    /// `in_register` loads a left operand that is not in one.
    pub fn emit<E: Emit>(
        self,
        lir: &mut E,
        to: Register,
        in_register: impl FnOnce(&mut E, Operand) -> Register,
    ) {
        match self {
            Self::Copy(from) => lir.mov(I32, to, from),
            Self::Int(op, left, right) => {
                let left = in_register(lir, left);
                lir.int(op, I32, to, left, right);
            }
            Self::FloatHalf(half, from) => lir.float_half(half, to, from),
        }
    }
}

/// The register of an instruction's 64-bit result and the sources of its halves, if each takes one step.
pub(crate) fn result_halves(
    inst: &Inst,
    halves: impl Fn(Operand) -> [Operand; 2],
) -> Option<(Register, [Source; 2])> {
    let of_float = |from| [Half::Low, Half::High].map(|half| Source::FloatHalf(half, from));
    let sign_of = |half| Source::int(IntOp::ShiftRight, half, (HALF_BITS - 1).into());
    Some(match *inst {
        Inst::Move { width: I64, to, from } | Inst::Payload { ty: Type::Boxed, to, from } => {
            (to, halves(from).map(Source::Copy))
        }
        Inst::Box { ty: Type::Boxed, to, from } => (to, halves(from.into()).map(Source::Copy)),
        Inst::Box { ty: Type::Float64, to, from }
        | Inst::Convert { conversion: Conversion::FloatToBits, to, from } => (to, of_float(from)),
        Inst::Box { ty, to, from } => {
            let [_, tag] = halves(ty.box_bits(0).into());
            (to, [Source::Copy(from.into()), Source::Copy(tag)])
        }
        Inst::Convert { conversion: Conversion::SignExtend, to, from } => {
            (to, [Source::Copy(from.into()), sign_of(from.into())])
        }
        Inst::Int { op: op @ (IntOp::And | IntOp::Or | IntOp::Xor), width: I64, to, left, right } => {
            let (left, right) = (halves(left.into()), halves(right));
            (to, [0, 1].map(|half| Source::int(op, left[half], right[half])))
        }
        Inst::Int {
            op: op @ (IntOp::ShiftRight | IntOp::ShiftRightUnsigned),
            width: I64,
            to,
            left,
            right: Operand::Immediate(count @ 32..64),
        } => {
            let [_, high] = halves(left.into());
            let filling = if op == IntOp::ShiftRight { sign_of(high) } else { Source::Copy(ZERO) };
            (to, [Source::int(op, high, (count as u32 - HALF_BITS).into()), filling])
        }
        _ => return None,
    })
}
