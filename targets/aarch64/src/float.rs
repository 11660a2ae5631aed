//! Doubles, and conversions to and from them.
//!
//! A conversion to an integer saturates, and makes 0 of NaN.

use patas_backend::{Encoding, Refusal, float_byte};
use patas_lir::Width::{F64, I32, I64};
use patas_lir::{Conversion, FloatOp, FloatUnary, Label, Operand, Register};

use crate::branches::WORDS_19;
use crate::conditions::Flag;
use crate::encode::{Encoder, rd, rm, rn, sf};
use crate::integer::{Right, Sum};
use crate::registers::{SINGLE, ZERO};

const FMOV: u32 = 0x1E60_4000;
const FMOV_IMMEDIATE: u32 = 0x1E60_1000;
const FMOV_TO_INT: u32 = 0x9E66_0000;
const FMOV_FROM_INT: u32 = 0x9E67_0000;
const FMOV_SINGLE_TO_INT: u32 = 0x1E26_0000;
const FMOV_SINGLE_FROM_INT: u32 = 0x1E27_0000;
const FCVT_TO_SINGLE: u32 = 0x1E62_4000;
const FCVT_FROM_SINGLE: u32 = 0x1E22_C000;
const MOVI_ZERO: u32 = 0x2F00_E400;
const LDR_LITERAL: u32 = 0x5C00_0000;
const SCVTF: u32 = 0x1E62_0000;
const UCVTF: u32 = 0x1E63_0000;
const FCVTZS: u32 = 0x1E78_0000;
const FCMP: u32 = 0x1E60_2000;
const FCMP_ZERO: u32 = 0x1E60_2008;
/// `ccmn xn, #1, #nzcV, vc`: unless overflow is set already, sets the flags for adding one.
const CCMN_ONE_UNLESS_OVERFLOWED: u32 = 0xBA41_7801;

impl Encoder<'_> {
    pub fn copy_float(&mut self, to: Register, from: Register) {
        self.two(FMOV, to, from);
    }

    pub fn float_constant(&mut self, to: Register, bits: u64) {
        match float_byte(bits) {
            Some(byte) => self.code.put_word(FMOV_IMMEDIATE | byte << 13 | rd(to)),
            None if bits == 0 => self.code.put_word(MOVI_ZERO | rd(to)),
            None => self.code.literal(bits, Encoding::words(&[LDR_LITERAL | rd(to)], &WORDS_19)),
        }
    }

    pub fn float(
        &mut self,
        op: FloatOp,
        to: Register,
        left: Register,
        right: Operand,
    ) -> Result<(), Refusal> {
        let opcode = match op {
            FloatOp::Mul => 0x1E60_0800,
            FloatOp::Div => 0x1E60_1800,
            FloatOp::Add => 0x1E60_2800,
            FloatOp::Sub => 0x1E60_3800,
        };
        self.three(opcode, to, left, Refusal::unless_register(F64, right)?);
        Ok(())
    }

    pub fn float_unary(&mut self, op: FloatUnary, to: Register, from: Register) {
        let opcode = match op {
            FloatUnary::Abs => 0x1E60_C000,
            FloatUnary::Negate => 0x1E61_4000,
            FloatUnary::Sqrt => 0x1E61_C000,
            FloatUnary::Ceil => 0x1E64_C000,  // frintp
            FloatUnary::Floor => 0x1E65_4000, // frintm
        };
        self.two(opcode, to, from);
    }

    pub fn compare_floats(&mut self, left: Operand, right: Operand) -> Result<(), Refusal> {
        let left = Refusal::unless_register(F64, left)?;
        let word = match right {
            Operand::Immediate(0) => FCMP_ZERO,
            _ => FCMP | rm(Refusal::unless_register(F64, right)?),
        };
        self.code.put_word(word | rn(left));
        Ok(())
    }

    pub fn convert(&mut self, conversion: Conversion, to: Register, from: Register) {
        let opcode = match conversion {
            Conversion::SignExtend => return self.sign_extend(to, from),
            Conversion::Int32ToFloat => SCVTF,
            Conversion::Uint32ToFloat => UCVTF,
            Conversion::FloatToInt32 => FCVTZS,
            Conversion::FloatToBits => FMOV_TO_INT,
            Conversion::BitsToFloat => FMOV_FROM_INT,
            Conversion::FloatToSingle => {
                self.two(FCVT_TO_SINGLE, SINGLE, from);
                return self.two(FMOV_SINGLE_TO_INT, to, SINGLE);
            }
            Conversion::SingleToFloat => {
                self.two(FMOV_SINGLE_FROM_INT, to, from);
                return self.two(FCVT_FROM_SINGLE, to, to);
            }
        };
        self.two(opcode, to, from);
    }

    /// A conversion that has saturated gives the lowest or the highest integer. Those are the only ones for
    /// which taking or adding 1 overflows.
    pub fn try_truncate(&mut self, to: Register, from: Register, gave_up: Label) {
        self.two(FCVTZS | sf(I64), to, from);
        self.sum(Sum::Subs, I64, ZERO, to, Right::ONE);
        self.code.put_word(CCMN_ONE_UNLESS_OVERFLOWED | rn(to));
        self.jump_if(Flag::VS, gave_up);
        self.copy(I32, to, to);
    }
}
