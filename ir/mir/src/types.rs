//! Types, constants, and the signatures that ops declare.

use std::fmt;

use patas_layout::{Kinds, Tag, Value};
use smallvec::SmallVec;

use crate::ExternalId;

/// How a value is represented.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray)]
pub enum Type {
    /// A NaN-boxed [`Value`].
    Boxed,
    /// Thirty-two bits, signed unless an op says otherwise.
    Int32,
    /// An IEEE 754 double.
    Float64,
    /// 0 or 1.
    Bool,
    /// The address of an object.
    Object,
    /// The address of a string.
    String,
    /// The address of any other cell.
    Cell,
    /// The 32-bit name of a shape.
    Shape,
    /// An address that the collector does not follow.
    Pointer,
}

impl Type {
    /// The kinds that a value of this type has once it is boxed; none if it cannot be.
    #[inline]
    pub fn kinds(self) -> Kinds {
        match self {
            Self::Boxed => Kinds::ANY,
            Self::Int32 => Kinds::INT32,
            Self::Float64 => Kinds::DOUBLE,
            Self::Bool => Kinds::BOOL,
            Self::Object => Kinds::OBJECT,
            Self::String => Kinds::STRING,
            Self::Cell => Kinds::CELL,
            Self::Shape | Self::Pointer => Kinds::empty(),
        }
    }

    /// The kinds that unbox to this type. An int32 unboxes to a double too.
    pub fn unboxes_from(self) -> Kinds {
        if self == Self::Float64 { Kinds::NUMBER } else { self.kinds() }
    }

    /// The tag that boxing puts on top, for the types that have one.
    #[inline]
    pub fn tag(self) -> Option<Tag> {
        match self {
            Self::Int32 => Some(Tag::Int32),
            Self::Bool => Some(Tag::Bool),
            Self::Object => Some(Tag::Object),
            Self::String => Some(Tag::String),
            Self::Cell => Some(Tag::Cell),
            _ => None,
        }
    }

    /// The narrowest type that holds every value of these kinds.
    pub fn holding(kinds: Kinds) -> Self {
        [Self::Int32, Self::Float64, Self::Bool, Self::Object, Self::String, Self::Cell]
            .into_iter()
            .find(|ty| !kinds.is_empty() && ty.unboxes_from().contains(kinds))
            .unwrap_or(Self::Boxed)
    }

    /// Whether this is an unboxed number or boolean, which means the same without a heap.
    pub fn is_scalar(self) -> bool {
        matches!(self, Self::Int32 | Self::Float64 | Self::Bool)
    }

    /// Whether this is the address of something in the heap.
    pub fn is_cell(self) -> bool {
        matches!(self, Self::Object | Self::String | Self::Cell)
    }

    /// Boxes the evaluator's form of a value of this type.
    #[inline]
    pub fn box_bits(self, bits: u64) -> Value {
        Value::from_bits(self.tag().map_or(0, Tag::bits) | bits)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A value that is known while compiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// Never a cell: box an `External` for that.
    Boxed(Value),
    /// Unboxed.
    Int32(i32),
    /// The bits of a double.
    Float64(u64),
    /// Unboxed.
    Bool(bool),
    /// The null `Cell`.
    Null,
    /// A cell, shape or address from the module's table. Different entries are different things.
    External(Type, ExternalId),
}

impl Constant {
    /// Keeps the double's bits, so 0 and −0 are different constants.
    pub fn float64(value: f64) -> Self {
        Self::Float64(value.to_bits())
    }

    /// The type of the node that gives it.
    pub fn ty(self) -> Type {
        match self {
            Self::Boxed(_) => Type::Boxed,
            Self::Int32(_) => Type::Int32,
            Self::Float64(_) => Type::Float64,
            Self::Bool(_) => Type::Bool,
            Self::Null => Type::Cell,
            Self::External(ty, _) => ty,
        }
    }

    /// The evaluator's form of this constant. An external's is in the module.
    #[inline]
    pub fn bits(self) -> Option<u64> {
        match self {
            Self::Boxed(value) => Some(value.bits()),
            Self::Int32(int) => Some(u64::from(int as u32)),
            Self::Float64(bits) => Some(bits),
            Self::Bool(bool) => Some(u64::from(bool)),
            Self::Null => Some(0),
            Self::External(..) => None,
        }
    }

    /// The constant for a result of the evaluator, unless it is an address.
    pub fn from_bits(ty: Type, bits: u64) -> Option<Self> {
        match ty {
            Type::Boxed => Some(Value::from_bits(bits)).filter(|value| !value.is_cell()).map(Self::Boxed),
            Type::Int32 => Some(Self::Int32(bits as i32)),
            Type::Float64 => Some(Self::Float64(bits)),
            Type::Bool => Some(Self::Bool(bits != 0)),
            _ => None,
        }
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Boxed(value) => write!(f, "{value:?}"),
            Self::Int32(int) => write!(f, "{int}"),
            Self::Float64(bits) => write!(f, "{:?}", f64::from_bits(bits)),
            Self::Bool(bool) => write!(f, "{bool}"),
            Self::Null => f.write_str("null"),
            Self::External(_, id) => write!(f, "{id}"),
        }
    }
}

/// What an op accepts as one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// This type and no other.
    Exactly(Type),
    /// An object, a string or any other cell.
    AnyCell,
    /// A value of any type.
    Anything,
    /// The same type as the operand with this index.
    Like(usize),
}

impl From<Type> for Takes {
    fn from(ty: Type) -> Self {
        Self::Exactly(ty)
    }
}

/// The type of an op's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gives {
    /// No value, so no node may use this one.
    Nothing,
    /// This type, whatever the operands.
    Exactly(Type),
    /// The same type as the operand with this index.
    Like(usize),
    /// The first operand itself, now known to have passed a check.
    Checked,
}

impl From<Type> for Gives {
    fn from(ty: Type) -> Self {
        Self::Exactly(ty)
    }
}

/// The operands that an op takes.
#[derive(Clone, Debug)]
pub struct Signature {
    /// Those that must be there, in order.
    pub operands: SmallVec<[Takes; 4]>,
    /// What any further operands must be, if there may be more.
    pub rest: Option<Takes>,
}

impl Signature {
    /// Whether operands of these types fit.
    pub fn accepts(&self, types: &[Type]) -> bool {
        let fits = |(index, &ty): (usize, &Type)| match self.operands.get(index).copied().or(self.rest) {
            Some(Takes::Exactly(wanted)) => ty == wanted,
            Some(Takes::AnyCell) => ty.is_cell(),
            Some(Takes::Anything) => true,
            Some(Takes::Like(other)) => ty == types[other],
            None => false,
        };
        types.len() >= self.operands.len() && types.iter().enumerate().all(fits)
    }
}

impl Gives {
    /// The result's type, given the type of each operand by index.
    pub fn resolve(self, operand: impl FnOnce(usize) -> Option<Type>) -> Option<Type> {
        match self {
            Self::Nothing => None,
            Self::Exactly(ty) => Some(ty),
            Self::Like(index) => operand(index),
            Self::Checked => operand(0),
        }
    }
}
