//! From the record of an exit to the interpreter's frames.
//!
//! `ExitRecord` is in `targets/backend/src/compile.rs`, and `ResumePoint` in `ir/mir/src/exit.rs`.
//! `Type::box_bits` puts a tag on a payload. These records are for 64-bit machines, and have no recipe.

use patas::backend::ExitRecord;
use patas::lir::{Location, Width};
use patas::mir::Graph;
use patas::mir::eval::Frame;

use crate::given::Stopped;

/// The frames, innermost first, with a boxed value for each live register.
pub fn rebuild(graph: &Graph, record: &ExitRecord, machine: &Stopped) -> Vec<Frame> {
    let frames = graph.resume_chain(record.exit.resume).map(|point| Frame {
        function: point.function,
        pc: point.pc,
        mode: point.mode,
        // Your code.
        registers: Vec::new(),
    });
    frames.collect()
}
