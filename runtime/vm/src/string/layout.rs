//! How strings lie in memory. The tag of each is its length in code units.
//!
//! ```text
//! flat    │ header │ base │ start, hash │ units, if it is its own base ...
//! rope    │ header │ left │ right       │
//! buffer  │ header │ units ...             (not a string; its tag is the offset of its first free byte)
//! ```
//!
//! Every flat string finds its units the same way, whether they are its own or it is a slice or a flattened
//! rope: unit `i` is at `base + start + (i << is_utf16)`. So a stub tests [`ROPE`] and [`UTF16`] in the kind
//! byte, and the rest is two loads.

use patas_heap::{Heap, Layout};
use patas_layout::WORD;
use patas_layout::cell::CellKind;

/// Set in the kind if a unit takes two bytes.
pub const UTF16: u8 = 1 << 0;
/// Set in the kind of a concatenation that has not been flattened yet.
pub const ROPE: u8 = 1 << 1;
/// Set in the kind of the one string with its content that is a [`Key`](crate::Key).
pub const INTERNED: u8 = 1 << 2;

/// A raw pointer to the cell that holds a flat string's units. If that is an interned string of the same
/// length, it is this string's key.
pub const BASE_OFFSET: usize = WORD;
/// 32 bits: how many bytes into its base a flat string's first unit is.
pub const START_OFFSET: usize = 2 * WORD;

pub(super) const UNITS_OFFSET: usize = 3 * WORD;
pub(super) const LEFT_OFFSET: usize = WORD;
pub(super) const RIGHT_OFFSET: usize = 2 * WORD;
/// The size of a string that has no units of its own.
pub(super) const HEAD_WORDS: usize = UNITS_OFFSET / WORD;

pub(super) const BUFFER: CellKind = kind(1 << 3);
pub(super) const BUFFER_UNITS_OFFSET: usize = WORD;

/// Pointers to the interned string of each Latin-1 character.
pub(super) const CHARACTERS: CellKind = kind(1 << 3 | 1);
pub(crate) const CHARACTERS_OFFSET: usize = WORD;

/// The kind of string that has exactly these of [`UTF16`], [`ROPE`] and [`INTERNED`].
pub const fn kind(bits: u8) -> CellKind {
    CellKind(CellKind::FIRST_STRING.0 | bits)
}

pub(super) fn define_kinds(heap: &mut Heap) {
    for width in [0, UTF16] {
        heap.define_kind(kind(width), Layout::LEAF.pointer(BASE_OFFSET));
        heap.define_kind(kind(width | ROPE), Layout::LEAF.pointer(LEFT_OFFSET).pointer(RIGHT_OFFSET));
        // An interned string is its own base and never moves, so there is nothing to trace.
        heap.define_kind(kind(width | INTERNED), Layout::LEAF);
    }
    heap.define_kind(BUFFER, Layout::LEAF);
    heap.define_kind(CHARACTERS, Layout::LEAF);
}

/// Whether cells of this kind are strings, and not just their buffers.
pub const fn is_string_kind(of: CellKind) -> bool {
    of.0 & !(UTF16 | ROPE | INTERNED) == kind(0).0
}
