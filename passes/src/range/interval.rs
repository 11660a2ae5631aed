//! Intervals of integers, and what each int32 op does to them.

use std::fmt;

use patas_mir::{Checks, IntOp};

/// The integers from `low` to `high`, both included. It is wide enough for any sum or product of int32s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Default for Interval {
    fn default() -> Self {
        Self::INT32
    }
}

impl Interval {
    pub const INT32: Self = Self::new(i32::MIN as i64, i32::MAX as i64);
    pub const COUNT: Self = Self::new(0, i32::MAX as i64);

    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub fn exactly(value: i64) -> Self {
        Self::new(value, value)
    }

    pub fn constant(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn includes(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn has_zero(self) -> bool {
        self.includes(Self::exactly(0))
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The part that is also in `other`. If there is none the code cannot run, and any answer will do.
    pub fn within(self, other: Self) -> Self {
        Some(Self::new(self.low.max(other.low), self.high.min(other.high)))
            .filter(|it| it.low <= it.high)
            .unwrap_or(self)
    }

    pub fn shifted(self, by: i64) -> Self {
        Self::new(self.low + by, self.high + by)
    }

    fn magnitude(self) -> i64 {
        self.low.abs().max(self.high.abs())
    }

    // ANCHOR: corners
    /// For an operation that is monotonic in each operand, the extremes are at the corners.
    fn corners(self, other: Self, apply: impl Fn(i64, i64) -> i64) -> Self {
        let along =
            |left| Self::exactly(apply(left, other.low)).union(Self::exactly(apply(left, other.high)));
        along(self.low).union(along(self.high))
    }
    // ANCHOR_END: corners

    /// All the numbers that need no more bits than these do, with a sign only if one of these has it.
    fn same_width(self) -> Self {
        let limit = (self.high.max(!self.low) as u64 + 1).next_power_of_two() as i64;
        Self::new(if self.low < 0 { -limit } else { 0 }, limit - 1)
    }

    /// What `op` gives before it is cut to 32 bits.
    pub fn apply(op: IntOp, left: Self, right: Self) -> Self {
        let count = match right.constant() {
            Some(count) => Self::exactly(count & 31),
            None => Some(right).filter(|&it| Self::new(0, 31).includes(it)).unwrap_or(Self::new(0, 31)),
        };
        match op {
            IntOp::Add => left.corners(right, |a, b| a + b),
            IntOp::Sub => left.corners(right, |a, b| a - b),
            IntOp::Mul => left.corners(right, |a, b| a * b),
            IntOp::Div if !right.has_zero() => left.corners(right, |a, b| a / b),
            IntOp::Div if right.low == 0 => left.union(Self::exactly(0)),
            IntOp::Div => Self::new(-left.magnitude(), left.magnitude()),
            IntOp::Rem => {
                let most = (right.magnitude() - 1).max(0);
                Self::new(left.low.clamp(-most, 0), left.high.clamp(0, most))
            }
            IntOp::And => match [left, right].into_iter().filter(|it| it.low >= 0).map(|it| it.high).min() {
                Some(mask) => Self::new(0, mask),
                None => left.union(right).same_width(),
            },
            IntOp::Or | IntOp::Xor if right.constant() == Some(0) => left,
            IntOp::Or | IntOp::Xor => left.union(right).same_width(),
            IntOp::ShiftLeft => Some(left.corners(count, |a, b| a << b))
                .filter(|&it| Self::INT32.includes(it))
                .unwrap_or_default(),
            IntOp::ShiftRight => left.corners(count, |a, b| a >> b),
            IntOp::ShiftRightUnsigned => (if left.low < 0 { Self::new(0, u32::MAX.into()) } else { left })
                .corners(count, |a, b| a >> b),
        }
    }

    /// The checks of `op` that some operands in these intervals might fail.
    pub fn possible_failures(op: IntOp, left: Self, right: Self) -> Checks {
        let zero_by_negative = |a: Self, b: Self| a.has_zero() && b.low < 0;
        let mut failures = Checks::empty();
        failures.set(Checks::OVERFLOW, !Self::INT32.includes(Self::apply(op, left, right)));
        failures.set(Checks::INEXACT, op == IntOp::Div || right.has_zero());
        failures.set(
            Checks::NEGATIVE_ZERO,
            match op {
                IntOp::Mul => zero_by_negative(left, right) || zero_by_negative(right, left),
                IntOp::Div => zero_by_negative(left, right),
                _ => left.low < 0,
            },
        );
        failures & op.all_checks()
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |bound: i64| match i32::try_from(bound) {
            Ok(i32::MIN) => "min".to_owned(),
            Ok(i32::MAX) => "max".to_owned(),
            Ok(near) if near >= i32::MAX - 9 => format!("max-{}", i32::MAX - near),
            _ => bound.to_string(),
        };
        write!(f, "[{}, {}]", name(self.low), name(self.high))
    }
}

#[cfg(test)]
mod tests {
    use patas_mir::eval::checked_int;

    use super::*;

    #[test]
    fn intervals_agree_with_the_evaluator_at_and_between_their_ends() {
        use IntOp::*;
        let points = [
            i32::MIN,
            i32::MIN + 1,
            -65_536,
            -33,
            -2,
            -1,
            0,
            1,
            2,
            7,
            31,
            32,
            65_536,
            i32::MAX - 1,
            i32::MAX,
        ];
        let spans = || (0..points.len()).flat_map(|low| (low..points.len()).map(move |high| low..=high));
        let interval = |values: &[i32]| Interval::new(values[0].into(), values[values.len() - 1].into());
        for op in [Add, Sub, Mul, Div, Rem, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned] {
            for (lefts, rights) in spans().flat_map(|a| spans().map(move |b| (a.clone(), b))) {
                let (lefts, rights) = (&points[lefts], &points[rights]);
                let result = Interval::apply(op, interval(lefts), interval(rights));
                let safe =
                    op.all_checks() - Interval::possible_failures(op, interval(lefts), interval(rights));
                for (&left, &right) in lefts.iter().flat_map(|a| rights.iter().map(move |b| (a, b))) {
                    assert!(
                        checked_int(op, safe, left, right).is_ok(),
                        "{op:?} {left} {right} fails {safe:?}"
                    );
                    if let Ok(value) = checked_int(op, Checks::OVERFLOW, left, right) {
                        assert!(
                            result.includes(Interval::exactly(value.into())),
                            "{op:?} {left} {right} {result}"
                        );
                    }
                }
            }
        }
    }
}
