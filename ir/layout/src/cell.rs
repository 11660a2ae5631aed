//! Cells: the header that all share, and the fields of the kinds that generated code reads.
//!
//! ```text
//! byte 0        4      5       6
//!      ┌────────┬──────┬───────┬───────┐
//!      │ tag    │ kind │ flags │ words │   then `words - 1` more words
//!      └────────┴──────┴───────┴───────┘
//! ```
//!
//! What the tag means depends on the kind: an object's shape, or the length of a string or of elements.

use crate::WORD;

/// Thirty-two bits whose meaning depends on the kind. Like all offsets here, in bytes from the cell's start.
pub const TAG_OFFSET: usize = 0;
/// One byte, a [`CellKind`].
pub const KIND_OFFSET: usize = 4;
/// One byte, which has the [`BarrierFlags`].
pub const FLAGS_OFFSET: usize = 5;
/// Sixteen bits that count the cell's words, header included.
pub const WORDS_OFFSET: usize = 6;

/// The smallest cell: the collector needs a word after the header for a forwarding address.
pub const MIN_WORDS: usize = 2;
/// The largest cell that generated code allocates inline.
pub const MAX_INLINE_WORDS: usize = 128;

/// A card of a large cell covers `1 << CARD_SHIFT` bytes. Dirtying it stores a 1.
pub const CARD_SHIFT: u32 = 9;

/// The header of a young cell.
#[inline]
pub const fn header(tag: u32, kind: CellKind, words: u16) -> u64 {
    tag as u64 | (kind.0 as u64) << (8 * KIND_OFFSET) | (words as u64) << (8 * WORDS_OFFSET)
}

bitflags::bitflags! {
    /// The flags that a write barrier tests. The rest of the byte belongs to the collector.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct BarrierFlags: u8 {
        /// The cell is old and not in the remembered set; a store must put it there.
        const UNLOGGED = 1 << 0;
        /// The cell is large; an indexed store must also dirty the card of the word that it wrote.
        const CARDED = 1 << 1;
    }
}

/// Says how a cell is laid out and traced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct CellKind(pub u8);

impl CellKind {
    /// Laid out as in [`object`].
    pub const OBJECT: Self = Self(0x01);
    /// An object that can be called.
    pub const CLOSURE: Self = Self(0x02);
    /// Laid out as in [`environment`].
    pub const ENVIRONMENT: Self = Self(0x03);
    /// The properties that do not fit inside an object.
    pub const SLOTS: Self = Self(0x04);
    /// Kinds from here to `0x1F` are the [`ElementsForm`]s.
    pub const FIRST_ELEMENTS: Self = Self(0x10);
    /// Kinds from here to `0x2F` are strings.
    pub const FIRST_STRING: Self = Self(0x20);
    /// Kinds from here to `0x37` are the parts of hash tables.
    pub const FIRST_TABLE: Self = Self(0x30);
    /// Kinds from here up are handed out at run time.
    pub const FIRST_FREE: Self = Self(0x40);
}

bitflags::bitflags! {
    /// What an elements cell may hold. It only ever widens: int32, double, tagged, and then sparse.
    ///
    /// Every form but the sparse one stores valid boxed values, so any of them can be read as tagged.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct ElementsForm: u8 {
        /// Some elements below the length may be the hole.
        const HOLEY = 1 << 0;
        /// Every element is a double, and an int32 that is stored here becomes one.
        const DOUBLE = 1 << 1;
        /// Elements may be anything. Never set together with `DOUBLE`.
        const TAGGED = 1 << 2;
        /// The cell holds only a length, and the elements are among the object's properties.
        const SPARSE = 1 << 3;
    }
}

impl ElementsForm {
    /// Every element is an int32, and none is missing.
    pub const INT32: Self = Self::empty();

    /// The kind of an elements cell that has this form.
    #[inline]
    pub const fn kind(self) -> CellKind {
        CellKind(CellKind::FIRST_ELEMENTS.0 | self.bits())
    }

    /// The inverse of [`kind`](Self::kind). It means nothing for a cell that is not elements.
    #[inline]
    pub const fn of(kind: CellKind) -> Self {
        Self::from_bits_truncate(kind.0)
    }
}

/// An object. Its tag names its shape.
pub mod object {
    use super::WORD;

    /// A raw pointer to a [`slots`](super::slots) cell, or null.
    pub const SLOTS_OFFSET: usize = WORD;
    /// A raw pointer to an [`elements`](super::elements) cell; never null.
    pub const ELEMENTS_OFFSET: usize = 2 * WORD;
    /// The first of the boxed properties that lie in the object itself.
    pub const INLINE_OFFSET: usize = 3 * WORD;
}

/// A closure: an object whose first two inline words are raw pointers.
pub mod closure {
    use super::{WORD, object};

    /// Its [`FunctionHead`](crate::function::FunctionHead).
    pub const FUNCTION_OFFSET: usize = object::INLINE_OFFSET;
    /// The environment that it captured; never null.
    pub const ENVIRONMENT_OFFSET: usize = FUNCTION_OFFSET + WORD;
    /// Closures have no inline slots.
    pub const WORDS: usize = ENVIRONMENT_OFFSET / WORD + 1;
}

/// Out-of-line properties. The tag is the capacity.
pub mod slots {
    /// The first boxed property.
    pub const VALUES_OFFSET: usize = super::WORD;
}

/// Indexed properties. The tag is the length, and the kind is the form. Unless the form is sparse, the
/// length is at most the capacity, and the words from the length to the capacity are holes.
pub mod elements {
    use super::WORD;

    /// A 32-bit count. A new cell has it in a word of its own.
    pub const CAPACITY_OFFSET: usize = WORD;
    /// The other half of that word: the identity hash of the object that owns the cell, or zero if it has none.
    pub const OWNER_HASH_OFFSET: usize = CAPACITY_OFFSET + size_of::<u32>();
    /// The boxed element at index 0.
    pub const VALUES_OFFSET: usize = 2 * WORD;
}

/// The variables that closures share. The tag is their number.
pub mod environment {
    use super::WORD;

    /// A raw pointer to the enclosing environment. The outermost one's is null.
    pub const PARENT_OFFSET: usize = WORD;
    /// The first boxed variable.
    pub const VALUES_OFFSET: usize = 2 * WORD;
}
