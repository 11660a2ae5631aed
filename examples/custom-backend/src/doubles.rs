//! Doubles, and conversions. Arithmetic gives no NaN but the canonical one, `0x7FF8…`, which boxes as a double
//! with either sign.

use patas::backend::Refusal;
use patas::lir::Width::{F64, I32};
use patas::lir::{Condition, Conversion, FloatOp, FloatUnary, Operand, Register};

use crate::branches::Relation;
use crate::encode::{ADDIW, Encoder, I, OP_FP, R, unary};
use crate::registers::SINGLE;

// Rounding modes, which go in `funct3`. The thread's own is to the nearest, as it is for Rust.
const NEAREST: u32 = 0;
const TOWARD_ZERO: u32 = 1;
const THREADS_OWN: u32 = 7;

// These give their first operand the second's sign, its opposite, or the product of both signs.
const FSGNJ: R = R::new(OP_FP, 0, 0x11);
const FSGNJN: R = R::new(OP_FP, 1, 0x11);
const FSGNJX: R = R::new(OP_FP, 2, 0x11);
const FLE: R = R::new(OP_FP, 0, 0x51);
const FLT: R = R::new(OP_FP, 1, 0x51);
const FEQ: R = R::new(OP_FP, 2, 0x51);

const FSQRT: I = unary(THREADS_OWN, 0x2D, 0);
const FCVT_D_W: I = unary(NEAREST, 0x69, 0);
const FCVT_D_WU: I = unary(NEAREST, 0x69, 1);
const FCVT_W_D: I = unary(TOWARD_ZERO, 0x61, 0);
const FCVT_S_D: I = unary(THREADS_OWN, 0x20, 1);
const FCVT_D_S: I = unary(NEAREST, 0x21, 0);
const FMV_X_W: I = unary(0, 0x70, 0);
const FMV_W_X: I = unary(0, 0x78, 0);
const FMV_X_D: I = unary(0, 0x71, 0);
const FMV_D_X: I = unary(0, 0x79, 0);

impl Encoder<'_> {
    pub fn copy_double(&mut self, to: Register, from: Register) {
        self.r(FSGNJ, to, from, from);
    }

    // ANCHOR: arithmetic
    pub fn float(
        &mut self,
        op: FloatOp,
        to: Register,
        left: Register,
        right: Operand,
    ) -> Result<(), Refusal> {
        let funct7 = match op {
            FloatOp::Add => 0x01,
            FloatOp::Sub => 0x05,
            FloatOp::Mul => 0x09,
            FloatOp::Div => 0x0D,
        };
        self.r(R::new(OP_FP, THREADS_OWN, funct7), to, left, Refusal::unless_register(F64, right)?);
        Ok(())
    }

    pub fn float_unary(&mut self, op: FloatUnary, to: Register, from: Register) -> Result<(), Refusal> {
        match op {
            FloatUnary::Negate => self.r(FSGNJN, to, from, from),
            FloatUnary::Abs => self.r(FSGNJX, to, from, from),
            FloatUnary::Sqrt => self.i(FSQRT, to, from, 0),
            FloatUnary::Floor | FloatUnary::Ceil => return Err(Refusal::Instruction),
        }
        Ok(())
    }
    // ANCHOR_END: arithmetic

    // ANCHOR: compare
    /// Gives the relation that `flag` has to zero if the condition holds. Each comparison gives 0 for NaN.
    pub fn compare_doubles(
        &mut self,
        flag: Register,
        left: Register,
        condition: Condition,
        right: Register,
    ) -> Relation {
        match condition {
            Condition::Equal | Condition::NotEqual => self.r(FEQ, flag, left, right),
            Condition::Less => self.r(FLT, flag, left, right),
            Condition::LessOrEqual => self.r(FLE, flag, left, right),
            Condition::Greater => self.r(FLT, flag, right, left),
            Condition::GreaterOrEqual => self.r(FLE, flag, right, left),
            _ => unreachable!("doubles take no unsigned condition"),
        }
        if condition == Condition::NotEqual { Relation::Equal } else { Relation::NotEqual }
    }
    // ANCHOR_END: compare

    // ANCHOR: convert
    pub fn convert(&mut self, conversion: Conversion, to: Register, from: Register) {
        let op = match conversion {
            Conversion::SignExtend => ADDIW,
            Conversion::Int32ToFloat => FCVT_D_W,
            Conversion::Uint32ToFloat => FCVT_D_WU,
            Conversion::FloatToInt32 => FCVT_W_D,
            Conversion::FloatToBits => FMV_X_D,
            Conversion::BitsToFloat => FMV_D_X,
            Conversion::FloatToSingle => {
                self.i(FCVT_S_D, SINGLE, from, 0);
                self.i(FMV_X_W, to, SINGLE, 0);
                return self.copy(I32, to, to);
            }
            Conversion::SingleToFloat => {
                self.i(FMV_W_X, to, from, 0);
                return self.i(FCVT_D_S, to, to, 0);
            }
        };
        self.i(op, to, from, 0);
        if conversion == Conversion::FloatToInt32 {
            self.copy(I32, to, to);
        }
    }
    // ANCHOR_END: convert
}
