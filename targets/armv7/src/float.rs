//! Doubles.
//!
//! Only D registers are allocated. Each of the sixteen is also two S registers, its halves, and an integer
//! passes through one of those on its way to or from a double.
//!
//! Linux starts a thread with neither flush-to-zero nor default-NaN mode. So arithmetic is IEEE 754's, and
//! a NaN that it gives is an operand's or the positive quiet one: never one that could pass for a tag.

use patas_backend::{Displacement, Encoding, Refusal, Transfer};
use patas_lir::Width::F64;
use patas_lir::{Class, Conversion, FloatOp, FloatUnary, Half, Operand, Register};

use crate::encode::{Encoder, Flags, PC_AHEAD, d, m, n};
use crate::memory::Size;
use crate::registers::PC;

const VADD: u32 = 0x0E30_0B00;
const VSUB: u32 = 0x0E30_0B40;
const VMUL: u32 = 0x0E20_0B00;
const VDIV: u32 = 0x0E80_0B00;
const VABS: u32 = 0x0EB0_0BC0;
const VNEG: u32 = 0x0EB1_0B40;
const VSQRT: u32 = 0x0EB1_0BC0;
const VCMP: u32 = 0x0EB4_0B40;
const VCMP_ZERO: u32 = 0x0EB5_0B40;
/// Copies the flags of a comparison to where other instructions read them.
const VMRS: u32 = 0x0EF1_FA10;
const VCVT_FROM_SIGNED: u32 = 0x0EB8_0BC0;
const VCVT_FROM_UNSIGNED: u32 = 0x0EB8_0B40;
/// It rounds toward zero and saturates, and gives 0 for NaN.
const VCVT_TO_SIGNED: u32 = 0x0EBD_0BC0;
const VCVT_FROM_SINGLE: u32 = 0x0EB7_0AC0;
const VCVT_TO_SINGLE: u32 = 0x0EB7_0BC0;
pub(crate) const VMOV: u32 = 0x0EB0_0B40;
const VMOV_IMMEDIATE: u32 = 0x0EB0_0B00;
const VMOV_TO_HALF: u32 = 0x0E00_0A10;
const VMOV_FROM_HALF: u32 = 0x0E10_0A10;
const VMOV_FROM_PAIR: u32 = 0x0C40_0B10;
const VLDR: u32 = 0x0D10_0B00;

static LITERAL: Displacement = Displacement {
    reach: PC_AHEAD - 1020..=PC_AHEAD + 1020,
    patch: |bytes, distance| Encoding::fill_word(bytes, 0, Size::Double.offset((distance - PC_AHEAD) as i32)),
};

impl Encoder<'_> {
    pub fn move_float(&mut self, to: Register, from: Operand) -> Result<(), Refusal> {
        match from {
            Operand::Register(from) if from == to => {}
            Operand::Register(from) => self.put(VMOV | d(to) | m(from)),
            Operand::Memory(address) => self.access(Transfer::Load, Size::Double, to, address)?,
            Operand::Immediate(bits) => match patas_backend::float_byte(bits as u64) {
                Some(byte) => self.put(VMOV_IMMEDIATE | d(to) | (byte >> 4) << 16 | byte & 0xF),
                None => {
                    let load = Flags::Always.on(VLDR | n(PC) | d(to));
                    self.code.literal(bits as u64, Encoding::words(&[load], &LITERAL));
                }
            },
        }
        Ok(())
    }

    pub fn float(
        &mut self,
        op: FloatOp,
        to: Register,
        left: Register,
        right: Operand,
    ) -> Result<(), Refusal> {
        let opcode = match op {
            FloatOp::Add => VADD,
            FloatOp::Sub => VSUB,
            FloatOp::Mul => VMUL,
            FloatOp::Div => VDIV,
        };
        self.put(opcode | d(to) | n(left) | m(Refusal::unless_register(F64, right)?));
        Ok(())
    }

    pub fn float_unary(&mut self, op: FloatUnary, to: Register, from: Register) -> Result<(), Refusal> {
        let opcode = match op {
            FloatUnary::Negate => VNEG,
            FloatUnary::Abs => VABS,
            FloatUnary::Sqrt => VSQRT,
            FloatUnary::Floor | FloatUnary::Ceil => return Err(Refusal::Instruction),
        };
        self.put(opcode | d(to) | m(from));
        Ok(())
    }

    pub fn compare_floats(&mut self, left: Operand, right: Operand) -> Result<(), Refusal> {
        let left = Refusal::unless_register(F64, left)?;
        match right {
            Operand::Immediate(0) => self.put(VCMP_ZERO | d(left)),
            _ => self.put(VCMP | d(left) | m(Refusal::unless_register(F64, right)?)),
        }
        self.put(VMRS);
        Ok(())
    }

    pub fn convert(&mut self, conversion: Conversion, to: Register, from: Register) -> Result<(), Refusal> {
        match conversion {
            Conversion::Int32ToFloat => self.int_to_float(VCVT_FROM_SIGNED, to, from),
            Conversion::Uint32ToFloat => self.int_to_float(VCVT_FROM_UNSIGNED, to, from),
            Conversion::SingleToFloat => self.int_to_float(VCVT_FROM_SINGLE, to, from),
            Conversion::FloatToInt32 | Conversion::FloatToSingle => {
                let opcode =
                    if conversion == Conversion::FloatToInt32 { VCVT_TO_SIGNED } else { VCVT_TO_SINGLE };
                let converted = self.temporary(Class::Float)?;
                self.put(opcode | d(converted) | m(from));
                self.float_half(Half::Low, to, converted);
            }
            _ => return Err(Refusal::Instruction),
        }
        Ok(())
    }

    fn int_to_float(&mut self, opcode: u32, to: Register, from: Register) {
        self.put(VMOV_TO_HALF | n(to) | d(from));
        self.put(opcode | d(to) | m(to));
    }

    pub fn float_half(&mut self, half: Half, to: Register, from: Register) {
        self.put(VMOV_FROM_HALF | d(to) | n(from) | u32::from(half == Half::High) << 7);
    }

    pub fn float_from_halves(&mut self, to: Register, low: Register, high: Register) {
        self.put(VMOV_FROM_PAIR | m(to) | d(low) | n(high));
    }
}
