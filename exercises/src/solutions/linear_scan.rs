//! The scan of a linear-scan register allocator. The rest of it is in `given/allocator/`.

use patas::backend::regalloc2::PReg;

use crate::given::allocator::LiveInterval;

/// Gives each interval one of `registers` for its whole life, or `None` to keep it in the frame. The intervals
/// come in order of their starts. Two that share an instruction must not share a register.
pub fn scan(intervals: &[LiveInterval], registers: &[PReg]) -> Vec<Option<PReg>> {
    let mut homes = vec![None; intervals.len()];
    let mut free: Vec<_> = registers.iter().rev().copied().collect();
    // The indexes of the intervals that hold a register now.
    let mut active: Vec<usize> = Vec::new();
    for (new, interval) in intervals.iter().enumerate() {
        let ended = active.extract_if(.., |&mut old| intervals[old].end < interval.start);
        free.extend(ended.filter_map(|old| homes[old]));
        if let Some(register) = free.pop() {
            homes[new] = Some(register);
            active.push(new);
        } else if let Some(last) = active.iter_mut().max_by_key(|old| intervals[**old].end)
            && intervals[*last].end > interval.end
        {
            homes[new] = homes[*last].take();
            *last = new;
        }
    }
    homes
}
