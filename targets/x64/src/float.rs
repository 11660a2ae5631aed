//! Doubles.
//!
//! A scalar instruction merges its result into the rest of a register, and so waits for whatever wrote
//! that register last. Here that is always an input, or a register that has just been cleared.

use patas_backend::Refusal;
use patas_lir::Width::{F64, I32, I64};
use patas_lir::{Address, Conversion, FloatOp, FloatUnary, Label, Operand, Register, Width};

use crate::control::Flag;
use crate::encode::{Encoder, Map, Opcode, Prefix, number};
use crate::integer::Alu;
use crate::registers::{FLOAT_SCRATCH, SCRATCH};

const fn scalar(byte: u8) -> Opcode {
    Opcode(Prefix::XF2, Map::X0F, byte)
}

const MOVSD_LOAD: Opcode = scalar(0x10);
const MOVSD_STORE: Opcode = scalar(0x11);
const CVTSI2SD: Opcode = scalar(0x2A);
const CVTTSD2SI: Opcode = scalar(0x2C);
const CVTSD2SS: Opcode = scalar(0x5A);
const CVTSS2SD: Opcode = Opcode(Prefix::XF3, Map::X0F, 0x5A);
const SQRTSD: Opcode = scalar(0x51);
const MOVAPS: Opcode = Opcode(Prefix::None, Map::X0F, 0x28);
const ANDPS: Opcode = Opcode(Prefix::None, Map::X0F, 0x54);
const XORPS: Opcode = Opcode(Prefix::None, Map::X0F, 0x57);
const UCOMISD: Opcode = Opcode(Prefix::X66, Map::X0F, 0x2E);
const MOVQ_FROM_INT: Opcode = Opcode(Prefix::X66, Map::X0F, 0x6E);
const MOVQ_TO_INT: Opcode = Opcode(Prefix::X66, Map::X0F, 0x7E);
const ROUNDSD: Opcode = Opcode(Prefix::X66, Map::X0F3A, 0x0B);

/// Modes of `roundsd`, with the precision exception suppressed.
const ROUND_DOWN: u8 = 0b1001;
const ROUND_UP: u8 = 0b1010;

const SIGN: u64 = 1 << 63;

impl Encoder<'_> {
    pub fn move_float(&mut self, to: Register, from: Operand) {
        match from {
            Operand::Register(from) if from == to => {}
            Operand::Register(from) => self.sse(MOVAPS, F64, to, None, from.into()),
            Operand::Immediate(0) => self.sse(XORPS, F64, to, Some(to), to.into()),
            _ => {
                let from = self.rm(from);
                self.sse(MOVSD_LOAD, F64, to, None, from);
            }
        }
    }

    pub fn store_float(&mut self, address: Address, value: Register) {
        self.sse(MOVSD_STORE, F64, value, None, address.into());
    }

    pub fn compare_floats(&mut self, left: Register, right: Operand) {
        let right = self.rm(right);
        self.sse(UCOMISD, F64, left, None, right);
    }

    pub fn float(
        &mut self,
        op: FloatOp,
        to: Register,
        left: Register,
        right: Operand,
    ) -> Result<(), Refusal> {
        let (opcode, commutes) = match op {
            FloatOp::Add => (scalar(0x58), true),
            FloatOp::Mul => (scalar(0x59), true),
            FloatOp::Sub => (scalar(0x5C), false),
            FloatOp::Div => (scalar(0x5E), false),
        };
        let would_overwrite_right = !self.features.avx && to != left && right == to.into();
        match (would_overwrite_right, commutes) {
            (false, _) => self.three_operand(opcode, to, left, right),
            (true, true) => self.three_operand(opcode, to, to, left.into()),
            (true, false) => return Err(Refusal::Operand(F64, right)),
        }
        Ok(())
    }

    fn three_operand(&mut self, opcode: Opcode, to: Register, mut left: Register, right: Operand) {
        if !self.features.avx {
            self.move_float(to, left.into());
            left = to;
        }
        let right = self.rm(right);
        self.sse(opcode, F64, to, Some(left), right);
    }

    pub fn float_unary(&mut self, op: FloatUnary, to: Register, from: Register) {
        match op {
            FloatUnary::Negate => self.mask(XORPS, to, from, SIGN),
            FloatUnary::Abs => self.mask(ANDPS, to, from, !SIGN),
            FloatUnary::Sqrt => self.three_operand(SQRTSD, to, from, from.into()),
            FloatUnary::Floor | FloatUnary::Ceil => {
                self.three_operand(ROUNDSD, to, from, from.into());
                self.code.put(&[if op == FloatUnary::Floor { ROUND_DOWN } else { ROUND_UP }]);
            }
        }
    }

    /// The mask goes through a register, since a packed operand in memory is sixteen aligned bytes.
    fn mask(&mut self, opcode: Opcode, to: Register, from: Register, mask: u64) {
        if to != from {
            self.move_float(to, mask.into());
            self.three_operand(opcode, to, to, from.into());
        } else if to != FLOAT_SCRATCH {
            self.move_float(FLOAT_SCRATCH, mask.into());
            self.three_operand(opcode, to, to, FLOAT_SCRATCH.into());
        } else {
            self.convert(Conversion::FloatToBits, SCRATCH, from);
            self.alu(if mask == SIGN { Alu::Xor } else { Alu::And }, I64, SCRATCH, mask.into());
            self.convert(Conversion::BitsToFloat, to, SCRATCH);
        }
    }

    pub fn convert(&mut self, conversion: Conversion, to: Register, from: Register) {
        match conversion {
            Conversion::SignExtend => self.op(I64, &[0x63], number(to), from.into()), // movsxd
            Conversion::Int32ToFloat => self.int_to_float(I32, to, from),
            Conversion::Uint32ToFloat => {
                self.mov(I32, SCRATCH, from.into());
                self.int_to_float(I64, to, SCRATCH);
            }
            Conversion::FloatToInt32 => self.sse(CVTTSD2SI, I32, to, None, from.into()),
            Conversion::FloatToBits => self.sse(MOVQ_TO_INT, I64, from, None, to.into()),
            Conversion::BitsToFloat => self.sse(MOVQ_FROM_INT, I64, to, None, from.into()),
            Conversion::FloatToSingle => {
                self.move_float(FLOAT_SCRATCH, from.into());
                self.sse(CVTSD2SS, I32, FLOAT_SCRATCH, Some(FLOAT_SCRATCH), FLOAT_SCRATCH.into());
                self.sse(MOVQ_TO_INT, I32, FLOAT_SCRATCH, None, to.into());
            }
            Conversion::SingleToFloat => {
                self.sse(MOVQ_FROM_INT, I32, to, None, from.into());
                self.sse(CVTSS2SD, I32, to, Some(to), to.into());
            }
        }
    }

    fn int_to_float(&mut self, width: Width, to: Register, from: Register) {
        self.move_float(to, 0.into());
        self.sse(CVTSI2SD, width, to, Some(to), from.into());
    }

    pub fn try_truncate(&mut self, to: Register, from: Register, gave_up: Label) {
        self.sse(CVTTSD2SI, I64, to, None, from.into());
        // A failed conversion gives the lowest integer, the only one from which taking 1 overflows.
        self.alu(Alu::Cmp, I64, to, 1.into());
        self.jump_if(Flag::OVERFLOW, gave_up);
        self.mov(I32, to, to.into());
    }
}
