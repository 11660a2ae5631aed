//! Range arithmetic.

use patas::mir::IntOp;

use crate::given::Interval;

/// The smallest interval that holds `x op y` for every `x` in `left` and `y` in `right`, where `op` is `Add`,
/// `Sub`, `Mul` or `ShiftRight`. Gives nothing if some result does not fit an int32, or for any other op.
pub fn range(op: IntOp, left: Interval, right: Interval) -> Option<Interval> {
    // Your code. "It may overflow" is sound, but removes no check.
    None
}
