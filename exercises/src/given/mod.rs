//! What a starting point shares with its solution and its test. There is nothing to edit here.

pub mod allocator;
pub mod passes;
pub mod toy;

use patas::lir::{Register, SavedRegisters};

/// A value outside its box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unboxed {
    Int32(i32),
    Double(f64),
    Bool(bool),
    /// An address of at most 48 bits.
    Object(u64),
}

/// The fixed registers of a fast path. No two are the same.
#[derive(Clone, Copy, Debug)]
pub struct Registers {
    pub left: Register,
    pub right: Register,
    pub result: Register,
    pub temporaries: [Register; 2],
}

/// The int32s from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i32,
    pub high: i32,
}

/// What a 64-bit machine holds when its code takes an exit.
pub struct Stopped {
    pub registers: SavedRegisters,
    /// The words of the frame, by their distance in bytes from the frame pointer.
    pub slots: std::collections::HashMap<i32, u64>,
}
