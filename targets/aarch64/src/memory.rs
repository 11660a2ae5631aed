//! Moves, loads, stores and frames.
//!
//! An access takes a base with one of three things: an offset of up to 4,095 times its size, an offset from
//! -256 to 255, or an index scaled by 1 or by its size. Any other address is refused, with as much of its
//! offset kept as can be.

use patas_backend::{Pair, Refusal, Transfer};
use patas_lir::Width::{F64, I8, I16, I64};
use patas_lir::{Address, Operand, Register, Width};

use crate::encode::{Encoder, bits, general, ra, rd, rm, rn, truncated};
use crate::immediates;
use crate::integer::{Logic, Right, Sum};
use crate::registers::{FP, LR, SP, TEMPORARY, ZERO};

const STR_SCALED: u32 = 0x3900_0000;
const STR_UNSCALED: u32 = 0x3800_0000;
const STR_INDEXED: u32 = 0x3820_6800;
const STP: u32 = 0x2900_0000;
const STP_PRE_INDEXED: u32 = 0xA980_0000;
const LDP_POST_INDEXED: u32 = 0xA8C0_0000;
const LOADS: u32 = 1 << 22;
const FLOAT_REGISTER: u32 = 1 << 26;

/// Of the stack pointer at all times, and also the size of a saved frame pointer with its return address.
const STACK_ALIGNMENT: i32 = 16;

/// A store that lacks only its register. [`LOADS`] makes it a load.
#[derive(Clone, Copy)]
pub(crate) struct Access(u32);

fn log_size(width: Width) -> u32 {
    (bits(width) / 8).ilog2()
}

fn register_file(width: Width) -> u32 {
    if width == F64 { FLOAT_REGISTER } else { 0 }
}

fn with_offset(width: Width, offset: i32) -> Option<u32> {
    let scaled = offset >> log_size(width);
    if scaled << log_size(width) == offset && (0..0x1000).contains(&scaled) {
        return Some(STR_SCALED | (scaled as u32) << 10);
    }
    (-0x100..0x100).contains(&offset).then_some(STR_UNSCALED | (offset as u32 & 0x1FF) << 12)
}

impl Access {
    pub fn new(width: Width, address: Address) -> Result<Self, Refusal> {
        let Address { base, index, shift, offset } = address;
        let form = match index {
            None => with_offset(width, offset),
            Some(index) => (offset == 0 && [0, log_size(width)].contains(&shift.into()))
                .then_some(STR_INDEXED | rm(index) | u32::from(shift != 0) << 12),
        };
        form.map(|form| Self(form | log_size(width) << 30 | register_file(width) | rn(base))).ok_or_else(
            || {
                // What is left of the offset without its lowest twelve bits is one immediate of an addition.
                let kept =
                    [offset, offset & 0xFFF].into_iter().find(|&kept| with_offset(width, kept).is_some());
                Refusal::Base { address, kept: kept.unwrap_or(0) }
            },
        )
    }
}

/// The offset of a pair, in units of one of its halves.
const fn pair_offset(scaled: i32) -> u32 {
    (scaled as u32 & 0x7F) << 15
}

pub(crate) fn paired(Pair { transfer, width, registers: [low, high], address }: Pair) -> Option<u32> {
    let scaled = address.offset >> log_size(width);
    let fits = scaled << log_size(width) == address.offset && (-0x40..0x40).contains(&scaled);
    let size = match width {
        F64 => 1 << 30,
        I64 => 2 << 30,
        _ => 0,
    };
    let opcode = STP | size | register_file(width) | if transfer == Transfer::Load { LOADS } else { 0 };
    fits.then_some(opcode | pair_offset(scaled) | ra(high) | rn(address.base) | rd(low))
}

impl Encoder<'_> {
    pub fn mov(&mut self, width: Width, to: Register, from: Operand) -> Result<(), Refusal> {
        match (width, from) {
            (_, Operand::Register(from)) => self.copy(width, to, from),
            _ if to == SP => return Err(Refusal::Operand(width, from)),
            (_, Operand::Memory(address)) => self.load(to, Access::new(width, address)?),
            (F64, Operand::Immediate(bits)) => self.float_constant(to, bits as u64),
            (_, Operand::Immediate(value)) => self.constant(width, to, value),
        }
        Ok(())
    }

    pub fn copy(&mut self, width: Width, to: Register, from: Register) {
        match width {
            _ if to == from && bits(width) == 64 => {}
            F64 => self.copy_float(to, from),
            I8 | I16 => self.zero_extend(width, to, from),
            _ if to == SP || from == SP => self.sum(Sum::Add, width, to, from, Right::ZERO),
            _ => self.logic(Logic::Or, width, to, ZERO, Right::Register(from)),
        }
    }

    pub fn load(&mut self, to: Register, Access(store): Access) {
        self.code.put_word(store | LOADS | rd(to));
    }

    /// The register that holds an integer operand, which is the temporary one if it was not in one before.
    pub fn read(&mut self, width: Width, operand: Operand) -> Result<Register, Refusal> {
        if let Operand::Register(register) = operand {
            return Ok(register);
        }
        self.mov(width, TEMPORARY, operand).map(|()| TEMPORARY)
    }

    pub fn store(&mut self, width: Width, address: Address, value: Operand) -> Result<(), Refusal> {
        let (width, value) = match value {
            Operand::Immediate(value) if truncated(width, value) == 0 => {
                (if width == F64 { I64 } else { width }, ZERO)
            }
            _ => (width, general(width, value)?),
        };
        let Access(store) = Access::new(width, address)?;
        self.code.put_word(store | rd(value));
        Ok(())
    }

    pub fn address_of(&mut self, to: Register, address: Address) -> Result<(), Refusal> {
        let Address { mut base, index, shift, offset } = address;
        let fields = immediates::arithmetic(I64, offset.into()).ok_or(Refusal::Address(address))?;
        if let Some(index) = index {
            self.scaled_sum(Sum::Add, I64, to, base, index, shift.into());
            base = to;
        }
        match offset {
            0 => self.copy(I64, to, base),
            _ => self.sum(Sum::Add, I64, to, base, Right::Fields(fields)),
        }
        Ok(())
    }

    pub fn enter_frame(&mut self, bytes: u32) -> Result<(), Refusal> {
        let room = bytes.next_multiple_of(STACK_ALIGNMENT as u32);
        let fields = immediates::arithmetic(I64, room.into()).ok_or(Refusal::Instruction)?;
        self.two(STP_PRE_INDEXED | pair_offset(-STACK_ALIGNMENT >> log_size(I64)) | ra(LR), FP, SP);
        self.copy(I64, FP, SP);
        if room > 0 {
            self.sum(Sum::Sub, I64, SP, SP, Right::Fields(fields));
        }
        Ok(())
    }

    pub fn leave_frame(&mut self) {
        self.copy(I64, SP, FP);
        self.two(LDP_POST_INDEXED | pair_offset(STACK_ALIGNMENT >> log_size(I64)) | ra(LR), FP, SP);
    }
}
