//! The scan of a linear-scan register allocator. The rest of it is in `given/allocator/`.

use patas::backend::regalloc2::PReg;

use crate::given::allocator::LiveInterval;

/// Gives each interval one of `registers` for its whole life, or `None` to keep it in the frame. The intervals
/// come in order of their starts. Two that share an instruction must not share a register.
pub fn scan(intervals: &[LiveInterval], registers: &[PReg]) -> Vec<Option<PReg>> {
    // Your code. Spilling everything is correct, but slow.
    vec![None; intervals.len()]
}
