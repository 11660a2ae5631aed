//! The heap's address space.
pub(crate) const RESERVATION: usize = 1 << if usize::BITS == 64 { 35 } else { 29 };
/// `address & SHORT_NAME_BASE_MASK | name` is the address of the cell with that short name.
pub const SHORT_NAME_BASE_MASK: usize = if usize::BITS == 64 { !(RESERVATION - 1) } else { 0 };
/// The largest cell whose allocation cannot fail.
pub const MAX_SMALL_WORDS: usize = 2048;
