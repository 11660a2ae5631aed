//! The bit layout of everything that both Rust and generated code read: values, cells, frames and the
//! per-runtime context.
//!
//! There is one layout on every target. A pointer field takes a whole eight-byte word, so any host can
//! compile for any target.
//!
//! Start with [`Value`], and with [`Kinds`] for sets of them. A tier or a backend also needs the offsets in
//! [`cell`], [`frame`], [`function`] and [`context`].

pub mod cell;
pub mod context;
pub mod frame;
pub mod function;
mod kinds;
pub mod number;
mod synopsis;
mod value;

pub use kinds::{Kinds, KindsSeen, Truthiness};
pub use number::Integers;
pub use synopsis::Synopsis;
pub use value::{Immediate, Tag, Value};

/// The size in bytes of a value, of a frame slot and of a pointer field.
pub const WORD: usize = 8;

/// An address, widened so that it takes one word on every target.
pub type Address = u64;
