//! Moves, loads, stores and addresses.
//!
//! An access has an offset or an index but never both, and what it can do with either depends on its size:
//!
//! ```text
//! ldr, ldrb    ±4095, or a scaled index
//! ldrh         ±255, or an index as it is
//! ldrd         ±255, for an even register and the next
//! ldm          -8 to 4, for any two in ascending order
//! vldr         ±1020, in whole words
//! ```
//!
//! The rest of an address is added up beforehand: in the result register if this is an integer load, and
//! otherwise by the assembler.

use patas_backend::{Pair, Refusal, Transfer};
use patas_lir::Width::{F64, I8, I16, I32};
use patas_lir::{Address, Operand, Register, Width};

use crate::encode::{Alu, Encoder, Flexible, Shift, d, m, n, truncated};
use crate::registers::SP;

/// Whether an offset or index is added, or a list of registers goes upward.
const UP: u32 = 1 << 23;
const LOAD: u32 = 1 << 20;

/// `ldm` or `stm`.
const MULTIPLE: u32 = 0x0800_0000;
/// Whether it steps before each word, and not after.
const BEFORE: u32 = 1 << 24;
const WRITE_BACK: u32 = 1 << 21;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Size {
    Byte,
    Halfword,
    Word,
    Pair,
    Double,
}

impl From<Width> for Size {
    fn from(width: Width) -> Self {
        match width {
            I8 => Self::Byte,
            I16 => Self::Halfword,
            F64 => Self::Double,
            _ => Self::Word,
        }
    }
}

impl Size {
    /// The part of an offset that the instruction can hold.
    fn kept(self, offset: i32) -> i32 {
        match self {
            Self::Byte | Self::Word => offset % 4096,
            Self::Halfword | Self::Pair => offset % 256,
            Self::Double => offset % 1024 / 4 * 4,
        }
    }

    /// The instruction but for its register, if it can name this address.
    pub fn access(self, transfer: Transfer, address: Address) -> Option<u32> {
        let opcode = match (self, transfer) {
            (Self::Pair, Transfer::Load) => 0x0100_00D0,
            (Self::Pair, Transfer::Store) => 0x0100_00F0,
            (Self::Byte, _) => 0x0540_0000 | direction(transfer),
            (Self::Halfword, _) => 0x0100_00B0 | direction(transfer),
            (Self::Word, _) => 0x0500_0000 | direction(transfer),
            (Self::Double, _) => 0x0D00_0B00 | direction(transfer),
        };
        let place = match address {
            Address { index: None, offset, .. } if self.kept(offset) == offset => self.offset(offset),
            Address { index: Some(index), shift, offset: 0, .. } => match self {
                Self::Byte | Self::Word => 1 << 25 | UP | u32::from(shift) << 7 | m(index),
                Self::Halfword if shift == 0 => UP | m(index),
                _ => return None,
            },
            _ => return None,
        };
        Some(opcode | n(address.base) | place)
    }

    /// The fields for an offset that is in reach.
    pub fn offset(self, offset: i32) -> u32 {
        let (sign, magnitude) = (if offset < 0 { 0 } else { UP }, offset.unsigned_abs());
        sign | match self {
            Self::Byte | Self::Word => magnitude,
            Self::Halfword | Self::Pair => 1 << 22 | (magnitude >> 4) << 8 | magnitude & 0xF,
            Self::Double => magnitude / 4,
        }
    }
}

fn direction(transfer: Transfer) -> u32 {
    if transfer == Transfer::Load { LOAD } else { 0 }
}

/// The machine puts the lower-numbered register at the lower address.
fn list([first, second]: [Register; 2]) -> u32 {
    1 << first.number() | 1 << second.number()
}

/// The one instruction that transfers both registers, if there is one.
pub(crate) fn paired(Pair { transfer, width, registers, address }: Pair) -> Option<u32> {
    let [first, second] = registers.map(Register::number);
    if width != I32 || first >= second {
        return None;
    }
    if first.is_multiple_of(2) && second == first + 1 {
        return Some(Size::Pair.access(transfer, address)? | d(registers[0]));
    }
    let stepping = match address.offset {
        -8 => BEFORE,
        -4 => 0,
        0 => UP,
        4 => UP | BEFORE,
        _ => return None,
    };
    Some(MULTIPLE | stepping | direction(transfer) | n(address.base) | list(registers))
}

impl Encoder<'_> {
    pub fn address_of(&mut self, to: Register, Address { mut base, index, shift, offset }: Address) {
        if let Some(index) = index {
            self.alu(Alu::Add, to, base, Flexible::shifted(index, Shift::Lsl, shift.into()));
            base = to;
        }
        self.add_constant(to, base, offset);
    }

    /// Emits one access, or asks for a base register from which the address is in reach.
    pub fn access(
        &mut self,
        transfer: Transfer,
        size: Size,
        register: Register,
        address: Address,
    ) -> Result<(), Refusal> {
        let out_of_reach = Refusal::Base { address, kept: size.kept(address.offset) };
        self.put(size.access(transfer, address).ok_or(out_of_reach)? | d(register));
        Ok(())
    }

    fn load(&mut self, size: Size, to: Register, address: Address) {
        if let Err(Refusal::Base { kept, .. }) = self.access(Transfer::Load, size, to, address) {
            self.address_of(to, Address { offset: address.offset - kept, ..address });
            self.load(size, to, Address::new(to, kept));
        }
    }

    pub fn mov(&mut self, width: Width, to: Register, from: Operand) -> Result<(), Refusal> {
        match width {
            F64 => self.move_float(to, from)?,
            _ => self.move_int(width, to, from),
        }
        Ok(())
    }

    /// It touches no other register, and leaves the flags alone.
    pub fn move_int(&mut self, width: Width, to: Register, from: Operand) {
        match (from, width) {
            (Operand::Immediate(bits), _) => self.constant(to, truncated(width, bits)),
            (Operand::Memory(address), _) => self.load(width.into(), to, address),
            (Operand::Register(from), I8) => self.zero_extend(to, from, u8::BITS),
            (Operand::Register(from), I16) => self.zero_extend(to, from, u16::BITS),
            (Operand::Register(from), _) => self.copy(to, from),
        }
    }

    /// The register that a word is in, after loading it into `spare` if it was in none.
    pub fn register_or_load(&mut self, spare: Register, word: Operand) -> Register {
        Refusal::unless_register(I32, word).unwrap_or_else(|_| {
            self.move_int(I32, spare, word);
            spare
        })
    }

    pub fn store(&mut self, width: Width, address: Address, value: Operand) -> Result<(), Refusal> {
        self.access(Transfer::Store, width.into(), Refusal::unless_register(width, value)?, address)
    }

    pub fn push(&mut self, registers: [Register; 2]) {
        self.put(MULTIPLE | BEFORE | WRITE_BACK | n(SP) | list(registers));
    }

    pub fn pop(&mut self, registers: [Register; 2]) {
        self.put(MULTIPLE | UP | WRITE_BACK | LOAD | n(SP) | list(registers));
    }
}
