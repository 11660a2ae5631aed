//! What generated code reads of functions and inline caches.

use std::cell::Cell;
use std::mem::offset_of;

use crate::{Address, WORD};

/// The first fields of a function's cell, after the header.
#[derive(Debug, Default)]
#[repr(C)]
pub struct FunctionHead {
    /// The best code for the [guest convention](crate::frame).
    pub entry: Cell<Address>,
    /// The same function, taking callee, receiver, extra value and exactly its declared parameters in
    /// the backend's argument registers. Only for a function whose parameters all fit there and which
    /// does not read its actual arguments. Unless the function is optimised, this is an adapter that
    /// writes a frame and jumps to `entry`.
    pub register_entry: Cell<Address>,
}

impl FunctionHead {
    /// Bytes from the start of the cell, header included, to [`entry`](Self::entry).
    pub const ENTRY_OFFSET: usize = WORD + offset_of!(Self, entry);
    /// Bytes from the start of the cell to [`register_entry`](Self::register_entry).
    pub const REGISTER_ENTRY_OFFSET: usize = WORD + offset_of!(Self, register_entry);
}

/// A site takes at most this many boxed inputs.
pub const MAX_SITE_INPUTS: usize = 3;
/// A stub has at most this many words of data.
pub const MAX_STUB_DATA: usize = 6;

/// One link of an inline cache's chain.
///
/// To run a site, code loads its first link and calls that link's `code`, with the link and the site's
/// inputs in the backend's stub registers. A stub whose guard fails jumps to the next link's code with the
/// inputs untouched. The last link is the site itself, whose code calls the language's generic function.
/// Results and registers are as for a guest call.
#[derive(Debug, Default)]
#[repr(C)]
pub struct StubLink {
    /// Machine code that all stubs with the same program share.
    pub code: Cell<Address>,
    /// In a stub, the next link. In a site, which closes the ring, the first.
    pub next: Cell<Address>,
    /// How often this link has handled its inputs. It wraps.
    pub hits: Cell<u32>,
    padding: u32,
}

impl StubLink {
    /// Bytes from the link to [`code`](Self::code).
    pub const CODE_OFFSET: usize = offset_of!(Self, code);
    /// Bytes from the link to [`next`](Self::next).
    pub const NEXT_OFFSET: usize = offset_of!(Self, next);
    /// Bytes from the link to [`hits`](Self::hits).
    pub const HITS_OFFSET: usize = offset_of!(Self, hits);

    /// Where a stub's data word lies, from its link.
    #[inline]
    pub const fn data_offset(index: usize) -> usize {
        size_of::<Self>() + index * WORD
    }
}
