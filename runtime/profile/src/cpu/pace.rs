//! When samples are taken.

use std::time::Duration;

const SAMPLES_PER_DOUBLING: usize = 100;

/// The time between samples. It doubles with every hundred that find the thread busy, from `first` until it is `last`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pace {
    /// At least 50 µs, or the program would do little but take samples.
    pub first: Duration,
    /// At least `first`.
    pub last: Duration,
}

impl Pace {
    /// A short run gets enough samples, and a long one pays little for the signals.
    pub const EASING: Self = Self { first: Duration::from_millis(1), last: Duration::from_millis(8) };

    /// The same interval throughout.
    pub const fn even(interval: Duration) -> Self {
        Self { first: interval, last: interval }
    }

    pub(super) fn check(self) -> Result<(), &'static str> {
        if self.first < Duration::from_micros(50) {
            Err("samples must be at least 50 µs apart")
        } else if self.last < self.first {
            Err("the last interval between samples is shorter than the first")
        } else {
            Ok(())
        }
    }

    /// The interval that follows so many samples.
    pub(super) fn after(self, samples: usize) -> Duration {
        let doublings = (samples / SAMPLES_PER_DOUBLING).min(u32::BITS as usize - 1);
        self.first.saturating_mul(1 << doublings).min(self.last)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_doubles_up_to_the_last() {
        let millis = [0, 99, 100, 200, 300, 400, usize::MAX].map(|it| Pace::EASING.after(it).as_millis());
        assert_eq!(millis, [1, 1, 2, 4, 8, 8, 8]);
    }
}
