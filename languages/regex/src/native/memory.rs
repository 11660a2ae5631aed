//! What compiled code and its caller share: one array of 32-bit words.
//!
//! ```text
//! slots │ registers │ stack ─▶
//! ```
//!
//! An entry of the stack ends in a value and then the [`Case`] that takes it off. The first entry stays for good, and
//! starts the next attempt.

use cranelift_entity::{EntityRef, entity_impl};

use crate::Regex;
use crate::program::Register;

/// The first four are the state of code that is not running.
#[derive(Clone, Copy)]
pub enum Slot {
    Case,
    Position,
    /// The index past the stack's last entry.
    Top,
    /// The code pauses when this falls below zero.
    Fuel,
    /// It also pauses when a loop goes round with the top above this.
    Limit,
    /// No match starts at or before this position, unless the current attempt finds one.
    Tried,
}

pub const FIRST_REGISTER: usize = Slot::Tried as usize + 1;

pub fn index_of(register: Register) -> usize {
    FIRST_REGISTER + register.index()
}

/// The top, while the stack has only its first entry.
pub fn bottom(regex: &Regex) -> usize {
    FIRST_REGISTER + regex.registers + 2
}

/// A place where the code can go on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Case(u32);
entity_impl!(Case, "case");

impl Case {
    /// Looks for a match at or after the position.
    pub const ATTEMPT: Self = Self(0);
    /// The same, after [`Slot::Tried`].
    pub const NEXT_ATTEMPT: Self = Self(1);
    /// Takes the last entry off the stack.
    pub const BACKTRACK: Self = Self(2);
    /// Readies the memory, of which only the position and the limit are set, and makes the first attempt.
    pub const START: Self = Self(u32::MAX - 1);
}

/// What the code returns. Any other number is the label of a back reference, which is to be compared at the position.
pub const FOUND: i32 = -1;
pub const NOT_FOUND: i32 = -2;
pub const PAUSED: i32 = -3;
