//! Range arithmetic.

use patas::mir::IntOp;

use crate::given::Interval;

/// The smallest interval that holds `x op y` for every `x` in `left` and `y` in `right`, where `op` is `Add`,
/// `Sub`, `Mul` or `ShiftRight`. Gives nothing if some result does not fit an int32, or for any other op.
pub fn range(op: IntOp, left: Interval, right: Interval) -> Option<Interval> {
    let ends = vec![right.low, right.high];
    let (apply, rights): (fn(i64, i64) -> i64, _) = match op {
        IntOp::Add => (|x, y| x + y, ends),
        IntOp::Sub => (|x, y| x - y, ends),
        IntOp::Mul => (|x, y| x * y, ends),
        // The count wraps, so its extremes need not be at the ends. After 32 counts they repeat.
        IntOp::ShiftRight => (|x, y| x >> (y & 31), (right.low..=right.high).take(32).collect()),
        _ => return None,
    };
    // With the right operand fixed, each op is monotonic in the left.
    let results = rights.iter().flat_map(|&y| [left.low, left.high].map(|x| apply(x.into(), y.into())));
    Some(Interval { low: results.clone().min()?.try_into().ok()?, high: results.max()?.try_into().ok()? })
}
