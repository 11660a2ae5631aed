//! What a starting point shares with its solution and its test. There is nothing to edit here.

pub mod allocator;
pub mod passes;
pub mod toy;

use patas::lir::{Register, SavedRegisters};

/// A value outside its box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unboxed {
    /// Its bits are the low half of the box.
    Int32(i32),
    /// It may be any NaN.
    Double(f64),
    /// In the box it is 0 or 1.
    Bool(bool),
    /// An address of at most 48 bits.
    Object(u64),
}

/// The fixed registers of a fast path. No two are the same.
#[derive(Clone, Copy, Debug)]
pub struct Registers {
    /// The first operand, boxed.
    pub left: Register,
    /// The second operand, boxed.
    pub right: Register,
    /// Where the boxed result goes.
    pub result: Register,
    /// Yours to overwrite.
    pub temporaries: [Register; 2],
}

/// The int32s from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    /// The least.
    pub low: i32,
    /// The greatest.
    pub high: i32,
}

/// What a 64-bit machine holds when its code takes an exit.
pub struct Stopped {
    /// Every register, as the exit routine saves them.
    pub registers: SavedRegisters,
    /// The words of the frame, by their distance in bytes from the frame pointer.
    pub slots: std::collections::HashMap<i32, u64>,
}
