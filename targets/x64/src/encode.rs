//! The shapes of instructions: prefixes, the ModRM and SIB bytes, and displacements.
//!
//! Names follow volume 2 of Intel's manual. An instruction has a `reg` field, which holds a register or
//! more of the opcode, and an `rm` field, which holds a register or a memory operand.

use patas_backend::{CodeBuffer, Displacement, Encoding};
use patas_lir::{Address, Label, Operand, Register, Width};

use crate::Features;

/// Distances count from the end of the instruction, which is where these displacements are.
pub(crate) static REL8: Displacement = Displacement {
    reach: i8::MIN as i64 + 2..=i8::MAX as i64 + 2,
    patch: |bytes, distance| bytes[1] = (distance - 2) as u8,
};

pub(crate) static REL32: Displacement = Displacement {
    reach: i32::MIN as i64 + Encoding::MAX_BYTES as i64..=i32::MAX as i64,
    patch: |bytes, distance| {
        let end = bytes.len();
        bytes[end - 4..].copy_from_slice(&((distance - end as i64) as i32).to_le_bytes());
    },
};

#[derive(Clone, Copy)]
pub(crate) enum Rm {
    Register(Register),
    Memory(Address),
    /// Relative to the instruction pointer. No immediate may follow it.
    Label(Label),
}

impl From<Register> for Rm {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl From<Address> for Rm {
    fn from(address: Address) -> Self {
        Self::Memory(address)
    }
}

impl From<Label> for Rm {
    fn from(label: Label) -> Self {
        Self::Label(label)
    }
}

impl Rm {
    /// The fourth bits of the index and base registers, as REX.X and REX.B.
    fn extension(self) -> u8 {
        match self {
            Self::Register(register) => number(register) >> 3,
            Self::Memory(Address { base, index, .. }) => {
                (index.map_or(0, number) >> 3) << 1 | number(base) >> 3
            }
            Self::Label(_) => 0,
        }
    }
}

/// A prefix that is part of an opcode, in the order in which VEX numbers them.
#[derive(Clone, Copy)]
pub(crate) enum Prefix {
    None,
    X66,
    XF3,
    XF2,
}

/// An opcode map, numbered as VEX does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Map {
    X0F = 1,
    X0F38,
    X0F3A,
}

/// An opcode that has both a legacy and a VEX form, or only the latter.
#[derive(Clone, Copy)]
pub(crate) struct Opcode(pub Prefix, pub Map, pub u8);

pub(crate) fn number(register: Register) -> u8 {
    debug_assert!(!register.is_virtual());
    register.number() as u8
}

pub(crate) fn is_wide(width: Width) -> bool {
    matches!(width, Width::I64 | Width::Pointer)
}

/// The immediate that gives the operand once it is sign-extended, if there is one.
pub(crate) fn immediate(width: Width, operand: Operand) -> Option<i32> {
    match (operand, width) {
        (Operand::Immediate(bits), Width::I8) => Some((bits as i8).into()),
        (Operand::Immediate(bits), Width::I16) => Some((bits as i16).into()),
        (Operand::Immediate(bits), Width::I32) => Some(bits as i32),
        (Operand::Immediate(bits), _) => bits.try_into().ok(),
        _ => None,
    }
}

pub(crate) struct Encoder<'a> {
    pub code: &'a mut CodeBuffer,
    pub features: Features,
}

impl Encoder<'_> {
    /// The operand as something to read. A constant goes in the pool.
    pub fn rm(&mut self, operand: Operand) -> Rm {
        match operand {
            Operand::Register(register) => register.into(),
            Operand::Memory(address) => address.into(),
            Operand::Immediate(bits) => self.code.constant(bits as u64).into(),
        }
    }

    /// An instruction with no ModRM byte, whose opcode's low bits name a register.
    pub fn short_form(&mut self, width: Width, opcode: u8, register: Register) {
        self.rex(width, 0, register.into());
        self.code.put(&[opcode | number(register) & 7]);
    }

    /// A general instruction. The width chooses its prefixes, and the caller its opcode.
    pub fn op(&mut self, width: Width, opcode: &[u8], reg: u8, rm: Rm) {
        if width == Width::I16 {
            self.code.put(&[0x66]);
        }
        self.rex(width, reg, rm);
        self.code.put(opcode);
        self.mod_rm(reg, rm);
    }

    /// One of the many instructions whose form for bytes has the opcode before theirs.
    pub fn sized(&mut self, width: Width, opcode: u8, reg: u8, rm: Rm) {
        self.op(width, &[opcode - u8::from(width == Width::I8)], reg, rm);
    }

    /// The immediate that ends a [`sized`](Self::sized) instruction.
    pub fn sized_immediate(&mut self, width: Width, value: i32) {
        let size = match width {
            Width::I8 => 1,
            Width::I16 => 2,
            _ => 4,
        };
        self.code.put(&value.to_le_bytes()[..size]);
    }

    /// An instruction with an immediate, whose opcode is two higher if that is one sign-extended byte.
    pub fn with_immediate(&mut self, width: Width, opcode: u8, reg: u8, rm: Rm, value: i32) {
        if width != Width::I8 && i8::try_from(value).is_ok() {
            self.op(width, &[opcode + 2], reg, rm);
            self.code.put(&[value as u8]);
        } else {
            self.sized(width, opcode, reg, rm);
            self.sized_immediate(width, value);
        }
    }

    /// An SSE instruction, or its AVX form. Without AVX, `source` must be `reg` if the instruction has one.
    pub fn sse(&mut self, opcode: Opcode, width: Width, reg: Register, source: Option<Register>, rm: Rm) {
        if self.features.avx {
            return self.vex(opcode, width, reg, source, rm);
        }
        debug_assert!(source.is_none_or(|source| source == reg));
        let Opcode(prefix, map, byte) = opcode;
        self.code.put([&[][..], &[0x66], &[0xF3], &[0xF2]][prefix as usize]);
        match map {
            Map::X0F => self.op(width, &[0x0F, byte], number(reg), rm),
            Map::X0F38 => self.op(width, &[0x0F, 0x38, byte], number(reg), rm),
            Map::X0F3A => self.op(width, &[0x0F, 0x3A, byte], number(reg), rm),
        }
    }

    pub fn vex(&mut self, opcode: Opcode, width: Width, reg: Register, source: Option<Register>, rm: Rm) {
        let Opcode(prefix, map, byte) = opcode;
        let inverted_rxb = !((number(reg) >> 3) << 2 | rm.extension()) << 5;
        let tail = (!source.map_or(0, number) & 0xF) << 3 | prefix as u8;
        if map == Map::X0F && !is_wide(width) && rm.extension() == 0 {
            self.code.put(&[0xC5, inverted_rxb & 0x80 | tail, byte]);
        } else {
            self.code.put(&[0xC4, inverted_rxb | map as u8, u8::from(is_wide(width)) << 7 | tail, byte]);
        }
        self.mod_rm(number(reg), rm);
    }

    fn rex(&mut self, width: Width, reg: u8, rm: Rm) {
        let bits = u8::from(is_wide(width)) << 3 | (reg >> 3) << 2 | rm.extension();
        // With no prefix, bytes 4 to 7 would be the second bytes of registers 0 to 3.
        let names_new_byte =
            width == Width::I8 && (reg >= 4 || matches!(rm, Rm::Register(rm) if number(rm) >= 4));
        if bits != 0 || names_new_byte {
            self.code.put(&[0x40 | bits]);
        }
    }

    fn mod_rm(&mut self, reg: u8, rm: Rm) {
        /// As `rm`, says that a SIB byte follows. As an index, says that there is none.
        const ESCAPE: u8 = 4;
        /// With no displacement, this base would mean the instruction pointer.
        const RELATIVE: u8 = 5;
        let fields = |high: u8, middle: u8, low: u8| high << 6 | (middle & 7) << 3 | low & 7;

        match rm {
            Rm::Register(register) => self.code.put(&[fields(3, reg, number(register))]),
            Rm::Label(label) => {
                self.code.refer(label, Encoding::new(&[fields(0, reg, RELATIVE), 0, 0, 0, 0], &REL32), None);
            }
            Rm::Memory(Address { base, index, shift, offset }) => {
                let base = number(base) & 7;
                let (mode, size) = match offset {
                    0 if base != RELATIVE => (0, 0),
                    -128..=127 => (1, 1),
                    _ => (2, 4),
                };
                if index.is_some() || base == ESCAPE {
                    self.code
                        .put(&[fields(mode, reg, ESCAPE), fields(shift, index.map_or(ESCAPE, number), base)]);
                } else {
                    self.code.put(&[fields(mode, reg, base)]);
                }
                self.code.put(&offset.to_le_bytes()[..size]);
            }
        }
    }
}

/// Uses the long no-ops that Intel recommends.
pub(crate) fn fill_with_nops(gap: &mut [u8]) {
    const NOPS: [&[u8]; 9] = [
        &[0x90],
        &[0x66, 0x90],
        &[0x0F, 0x1F, 0x00],
        &[0x0F, 0x1F, 0x40, 0],
        &[0x0F, 0x1F, 0x44, 0, 0],
        &[0x66, 0x0F, 0x1F, 0x44, 0, 0],
        &[0x0F, 0x1F, 0x80, 0, 0, 0, 0],
        &[0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0],
        &[0x66, 0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0],
    ];
    gap.chunks_mut(NOPS.len()).for_each(|chunk| chunk.copy_from_slice(NOPS[chunk.len() - 1]));
}
