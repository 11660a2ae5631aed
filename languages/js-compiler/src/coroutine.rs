//! What a generator or an async function shares with the runtime: the first variables of its
//! [saved frame](patas_bytecode::Assembler::suspend).
//!
//! To resume one, the runtime sets [`SENT`] and [`SIGNAL`], and calls [`CLOSURE`] with the frame as the extra value.
//! For a generator that is not async, that call gives the iterator's result, and so is all that `next` has to do.

use patas_layout::Value;

/// The value of the `yield` or `await`, or what it throws or returns.
pub const SENT: u16 = 1;
/// A [`Signal`].
pub const SIGNAL: u16 = 2;
/// The function that is suspended.
pub const CLOSURE: u16 = 3;
/// The generator object, or the promise of an async function.
pub const OWNER: u16 = 4;
pub(crate) const RESERVED: u16 = 5;

/// What a suspended function does with the value that it is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// It goes on.
    Next,
    /// It throws the value.
    Throw,
    /// It returns the value. Only a `yield` is sent this.
    Return,
}

impl Signal {
    /// As a saved frame holds it.
    pub const fn value(self) -> Value {
        Value::int32(self as i32)
    }

    /// The inverse of [`value`](Self::value).
    pub fn from_value(value: Value) -> Option<Self> {
        [Self::Next, Self::Throw, Self::Return].into_iter().find(|signal| signal.value() == value)
    }
}
