//! What instructions work on.

use cranelift_entity::entity_impl;
use patas_layout::Value;
use patas_mir::Type;

use crate::{Class, Register};

/// A place in the code.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(u32);
entity_impl!(Label, "L");

/// How much of a register or of memory an instruction works on. It ignores the rest of what it reads, and
/// zeroes the rest of an integer register that it writes. On a 32-bit target an `I64` takes a pair of registers,
/// and a narrower result leaves the pair's other register alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    /// Only for moves, stores and unsigned tests.
    I8,
    /// Only for moves, stores and unsigned tests.
    I16,
    /// An int32, a boolean or a shape.
    I32,
    /// A boxed value, among other things.
    I64,
    /// Whichever of `I32` and `I64` an address has on the target.
    Pointer,
    /// A double, in a register of [`Class::Float`].
    F64,
}

impl Width {
    /// The kind of register that holds such a value.
    pub const fn class(self) -> Class {
        if matches!(self, Self::F64) { Class::Float } else { Class::Int }
    }
}

impl From<Type> for Width {
    fn from(ty: Type) -> Self {
        match ty {
            Type::Boxed => Self::I64,
            Type::Int32 | Type::Bool | Type::Shape => Self::I32,
            Type::Float64 => Self::F64,
            Type::Object | Type::String | Type::Cell | Type::Pointer => Self::Pointer,
        }
    }
}

/// `base + (index << shift) + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    /// Holds a pointer.
    pub base: Register,
    /// Read at the width of a pointer.
    pub index: Option<Register>,
    /// At most 3.
    pub shift: u8,
    /// In bytes.
    pub offset: i32,
}

impl Address {
    /// An address with no index.
    pub const fn new(base: Register, offset: i32) -> Self {
        Self { base, index: None, shift: 0, offset }
    }

    /// The entry at `index` of an array that starts here and whose entries take 1, 2, 4 or 8 bytes.
    pub const fn indexed(self, index: Register, stride: usize) -> Self {
        assert!(self.index.is_none() && stride.is_power_of_two() && stride <= 8);
        Self { index: Some(index), shift: stride.trailing_zeros() as u8, ..self }
    }

    /// The address that many bytes further up.
    pub const fn plus(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes as i32, ..self }
    }
}

/// Something to read. Any form is allowed: the assembler loads those that the machine cannot encode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// Virtual or physical, of the class of the instruction's width.
    Register(Register),
    /// As many of these bits as the instruction's width takes, be they an integer's or a double's.
    Immediate(i64),
    /// Loaded at the instruction's width.
    Memory(Address),
}

impl Operand {
    /// Whether reading this reads `register`.
    pub fn mentions(self, register: Register) -> bool {
        match self {
            Self::Register(own) => own == register,
            Self::Immediate(_) => false,
            Self::Memory(address) => address.base == register || address.index == Some(register),
        }
    }
}

macro_rules! operands_from {
    ($($name:ident: $type:ty => $operand:expr;)*) => {$(
        impl From<$type> for Operand {
            fn from($name: $type) -> Self {
                $operand
            }
        }
    )*};
}

operands_from! {
    register: Register => Self::Register(register);
    address: Address => Self::Memory(address);
    int: i32 => Self::Immediate(int.into());
    int: u32 => Self::Immediate(int.into());
    bits: u64 => Self::Immediate(bits as i64);
    count: usize => Self::Immediate(count as i64);
    double: f64 => double.to_bits().into();
    value: Value => value.bits().into();
}
