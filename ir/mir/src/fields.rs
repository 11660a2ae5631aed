//! Fields of cells: where they lie, what they hold, and which abstract heap they are in.

use std::fmt;
use std::hash::{Hash, Hasher};

use patas_layout::{WORD, cell};

use crate::{Heap, Type};

/// What a field holds in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// A byte, zero-extended to an int32.
    U8,
    /// Two bytes, zero-extended to an int32.
    U16,
    /// Thirty-two bits that the code around the load knows to be an int32 and not negative.
    Count,
    /// The 32-bit name of a shape.
    Shape,
    /// Any guest value.
    Boxed,
    /// A boxed value that is known to be an int32, loaded and stored as one.
    BoxedInt32,
    /// A boxed value that is known to be a double, loaded and stored as one.
    Float64,
    /// A raw address of this type, in a word of its own.
    Address(Type),
}

impl Storage {
    /// The type that is loaded or stored.
    pub const fn ty(self) -> Type {
        match self {
            Self::U8 | Self::U16 | Self::Count | Self::BoxedInt32 => Type::Int32,
            Self::Shape => Type::Shape,
            Self::Boxed => Type::Boxed,
            Self::Float64 => Type::Float64,
            Self::Address(ty) => ty,
        }
    }

    /// The size in bytes, which is also the stride of an array.
    pub const fn size(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 => 2,
            Self::Count | Self::Shape => 4,
            _ => WORD,
        }
    }
}

/// A field, or the first entry of an array. A language may declare its own.
#[derive(Debug)]
pub struct Field {
    /// For MIR text. Equality ignores it.
    pub name: &'static str,
    /// In bytes from the start of the cell.
    pub offset: usize,
    /// Decides the size of an access, and the type of its value.
    pub storage: Storage,
    /// Fields that can be the same word must have overlapping heaps. [`Heap::NONE`] if it never changes.
    pub heap: Heap,
}

impl Field {
    fn identity(&self) -> (usize, Storage, Heap) {
        (self.offset, self.storage, self.heap)
    }
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Field {}

impl Hash for Field {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

macro_rules! fields {
    ($($(#[$doc:meta])* $constant:ident $name:literal: $offset:expr, $storage:expr, $heap:ident;)*) => {
        $(
            $(#[$doc])*
            pub const $constant: &Field = &Field { name: $name, offset: $offset, storage: $storage, heap: Heap::$heap };
        )*

        /// The fields that MIR text need not declare.
        pub(crate) const BUILT_IN: &[&Field] = &[$($constant),*];
    };
}

const CELL: Storage = Storage::Address(Type::Cell);

fields! {
    /// The tag of an object's header.
    SHAPE "shape": cell::TAG_OFFSET, Storage::Shape, SHAPE;
    /// An object's slots cell, or null.
    SLOTS "slots": cell::object::SLOTS_OFFSET, CELL, SLOTS;
    /// An object's elements cell; never null.
    ELEMENTS "elements": cell::object::ELEMENTS_OFFSET, CELL, ELEMENTS;
    /// An array in an object.
    INLINE_SLOT "inline_slot": cell::object::INLINE_OFFSET, Storage::Boxed, INLINE_VALUES;
    /// An array in a slots cell.
    OUTLINE_SLOT "outline_slot": cell::slots::VALUES_OFFSET, Storage::Boxed, OUTLINE_VALUES;
    /// How many properties a slots cell has room for.
    SLOTS_CAPACITY "slots_capacity": cell::TAG_OFFSET, Storage::Count, NONE;

    /// Only for elements that are known not to be sparse, since a sparse length may pass 2³¹.
    ELEMENTS_LENGTH "length": cell::TAG_OFFSET, Storage::Count, ELEMENTS_LENGTH;
    /// How many entries an elements cell has room for.
    ELEMENTS_CAPACITY "capacity": cell::elements::CAPACITY_OFFSET, Storage::Count, ELEMENTS;
    /// An array in elements of any form but the sparse one.
    ELEMENT "element": cell::elements::VALUES_OFFSET, Storage::Boxed, ELEMENT_VALUES;
    /// [`ELEMENT`], where the entry is known to be an int32.
    INT32_ELEMENT "int32_element": cell::elements::VALUES_OFFSET, Storage::BoxedInt32, ELEMENT_VALUES;
    /// [`ELEMENT`], where the entry is known to be a double.
    DOUBLE_ELEMENT "double_element": cell::elements::VALUES_OFFSET, Storage::Float64, ELEMENT_VALUES;

    /// In code units, for a string of any form.
    STRING_LENGTH "string_length": cell::TAG_OFFSET, Storage::Count, NONE;

    /// It changes only to a twin with the same bytecode, so an old reading stays good.
    CLOSURE_FUNCTION "function": cell::closure::FUNCTION_OFFSET, CELL, NONE;
    /// What a closure captured; never null.
    CLOSURE_ENVIRONMENT "environment": cell::closure::ENVIRONMENT_OFFSET, CELL, NONE;
    /// The environment around an environment, or null.
    PARENT "parent": cell::environment::PARENT_OFFSET, CELL, NONE;
    /// An array in an environment.
    CAPTURED "captured": cell::environment::VALUES_OFFSET, Storage::Boxed, CAPTURED_VALUES;
}
