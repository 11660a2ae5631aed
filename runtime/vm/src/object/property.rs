//! What a shape knows about one property: its key, its attributes and where its value is.

use std::fmt;

use patas_heap::{Cell, Reference};
use patas_layout::cell::{object, slots};
use patas_layout::{Value, WORD};

use super::flags::flag_operations;
use crate::Str;

/// The name of a property: an interned string, an index, or any other cell that was allocated fixed, such as a
/// symbol. Two keys are the same exactly when their bits are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Key(Value);

impl Key {
    /// The key of an element of a sparse object. The int32 carries all 32 bits of the index.
    pub const fn index(index: u32) -> Self {
        Self(Value::int32(index as i32))
    }

    /// The key that [`Key::value`] gave, or a new one made of a boxed fixed cell.
    #[inline]
    pub fn from_value(value: Value) -> Self {
        debug_assert!(value.is_int32() || (value.is_cell() && !value.is_object()));
        debug_assert!(Str::from_value(value).is_none_or(Str::is_interned));
        Self(value)
    }

    /// The boxed cell, or an int32 with an index's bits: negative from 2³¹ on.
    pub const fn value(self) -> Value {
        self.0
    }

    /// `None` for a name or a symbol.
    #[inline]
    pub fn as_index(self) -> Option<u32> {
        self.0.as_int32().map(|index| index as u32)
    }

    /// The interned string. `None` for an index or a symbol.
    #[inline]
    pub fn as_str(self) -> Option<Str> {
        Str::from_value(self.0)
    }
}

impl Reference for Key {
    #[inline]
    fn target(self) -> Option<Cell> {
        self.0.target()
    }

    #[inline]
    fn moved_to(self, _: Cell) -> Self {
        self
    }
}

impl From<Key> for Value {
    fn from(key: Key) -> Self {
        key.0
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.as_str(), self.as_index()) {
            (Some(name), _) => name.fmt(f),
            (_, Some(index)) => index.fmt(f),
            _ => f.write_str("<symbol>"),
        }
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{self}`")
    }
}

/// Eight bits that mean something only to the language, such as "read-only".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes(pub u8);

impl Attributes {
    /// What every dense element has, and keeps when its object turns sparse.
    pub const PLAIN: Self = Self(0);
}

flag_operations!(Attributes);

/// Where a property's value lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// In the object itself. The index counts the class's reserved slots too.
    Inline(u32),
    /// In the object's slots cell.
    Outline(u32),
}

impl Slot {
    /// The slot's offset in bytes, within the object or within its slots cell.
    #[inline]
    pub const fn offset(self) -> usize {
        match self {
            Self::Inline(index) => object::INLINE_OFFSET + index as usize * WORD,
            Self::Outline(index) => slots::VALUES_OFFSET + index as usize * WORD,
        }
    }
}

/// One entry of a shape. It holds for every object with that shape, and says nothing of the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Property {
    /// No other property of the shape has it.
    pub key: Key,
    /// What to pass to [`Object::get`](crate::Object::get).
    pub slot: Slot,
    /// The runtime stores and compares them, but never acts on them.
    pub attributes: Attributes,
}
