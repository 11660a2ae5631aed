//! The system's time zone, which is read when a program first needs it.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::calendar::{MS_PER_CYCLE, MS_PER_SECOND, civil};

static SYSTEM: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);

/// This far from 1970, every zone's rules repeat with the calendar.
const SETTLED: f64 = 2.0 * MS_PER_CYCLE;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Zone {
    Local,
    Utc,
}

impl Zone {
    /// LocalTime: what clocks show at a valid time value.
    pub fn wall_clock(self, time: f64) -> f64 {
        if self == Self::Utc { time } else { time + milliseconds(SYSTEM.to_offset(timestamp(time))) }
    }

    /// The time at which clocks show `wall_clock`. Where they skip or repeat it, the earlier offset counts.
    pub fn instant(self, wall_clock: f64) -> f64 {
        if self == Self::Utc || !wall_clock.is_finite() {
            return wall_clock;
        }
        let (AmbiguousOffset::Unambiguous { offset }
        | AmbiguousOffset::Gap { before: offset, .. }
        | AmbiguousOffset::Fold { before: offset, .. }) =
            SYSTEM.to_ambiguous_timestamp(civil(within_reach(wall_clock))).offset();
        wall_clock - milliseconds(offset)
    }
}

/// The local zone's short name at a valid time value, such as `CEST`.
pub fn abbreviation(time: f64) -> String {
    SYSTEM.to_offset_info(timestamp(time)).abbreviation().to_owned()
}

fn milliseconds(offset: Offset) -> f64 {
    f64::from(offset.seconds()) * MS_PER_SECOND
}

fn timestamp(time: f64) -> Timestamp {
    Timestamp::from_second((within_reach(time) / MS_PER_SECOND).floor() as i64).expect("it is within reach")
}

/// A time that jiff can hold, and that has the same offset.
fn within_reach(time: f64) -> f64 {
    if time.abs() < SETTLED { time } else { time % MS_PER_CYCLE + SETTLED.copysign(time) }
}
