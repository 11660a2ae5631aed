//! Between a count of milliseconds and the fields of a calendar and a clock.
//!
//! Dates reach 275,760 years either way and jiff's reach 9,999. But the calendar repeats every 400 years, so
//! jiff is asked about the same day of a nearer cycle.

use std::ops::{Index, IndexMut};

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};

pub const MS_PER_SECOND: f64 = 1000.0;
pub const MS_PER_MINUTE: f64 = 60.0 * MS_PER_SECOND;
pub const MS_PER_HOUR: f64 = 60.0 * MS_PER_MINUTE;
pub const MS_PER_DAY: f64 = 24.0 * MS_PER_HOUR;

const YEARS_PER_CYCLE: f64 = 400.0;
const DAYS_PER_CYCLE: f64 = 146_097.0;
pub const MS_PER_CYCLE: f64 = DAYS_PER_CYCLE * MS_PER_DAY;

const MAX_TIME: f64 = 100_000_000.0 * MS_PER_DAY;
const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);
const EPOCH_WEEKDAY: i64 = 4;

pub const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
pub const WEEKDAYS: [&str; 7] = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Year,
    /// From 0.
    Month,
    /// From 1.
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
}

impl Field {
    pub const ALL: [Self; 7] =
        [Self::Year, Self::Month, Self::Day, Self::Hour, Self::Minute, Self::Second, Self::Millisecond];
}

/// Any number may be put in a field: what is out of range carries into the next.
#[derive(Clone, Copy)]
pub struct Fields([f64; Field::ALL.len()]);

impl Fields {
    /// `time` must be finite.
    pub fn of(time: f64) -> Self {
        let near = civil(time.rem_euclid(MS_PER_CYCLE));
        let cycles = (time as i64).div_euclid(MS_PER_CYCLE as i64) as f64;
        let year = f64::from(near.year()) + cycles * YEARS_PER_CYCLE;
        let [month, day, hour, minute, second] =
            [near.month() - 1, near.day(), near.hour(), near.minute(), near.second()].map(f64::from);
        Self([year, month, day, hour, minute, second, near.millisecond().into()])
    }

    /// MakeDay, MakeTime and MakeDate. The order of the arithmetic is the standard's, since it may round.
    pub fn time(self) -> f64 {
        let [year, month, day, hour, minute, second, millisecond] = self.0.map(f64::trunc);
        let years = year + (month / 12.0).floor() - f64::from(EPOCH.year());
        if !years.is_finite() {
            return f64::NAN;
        }
        let first = date(
            EPOCH.year() + years.rem_euclid(YEARS_PER_CYCLE) as i16,
            month.rem_euclid(12.0) as i8 + 1,
            1,
        );
        let near_days = first.duration_since(EPOCH.date()).as_millis() as f64 / MS_PER_DAY;
        let days = years.div_euclid(YEARS_PER_CYCLE) * DAYS_PER_CYCLE + near_days + day - 1.0;
        days * MS_PER_DAY
            + (hour * MS_PER_HOUR + minute * MS_PER_MINUTE + second * MS_PER_SECOND + millisecond)
    }
}

impl Index<Field> for Fields {
    type Output = f64;

    fn index(&self, field: Field) -> &f64 {
        &self.0[field as usize]
    }
}

impl IndexMut<Field> for Fields {
    fn index_mut(&mut self, field: Field) -> &mut f64 {
        &mut self.0[field as usize]
    }
}

/// `time` must be within jiff's reach.
pub fn civil(time: f64) -> DateTime {
    EPOCH + SignedDuration::from_millis(time as i64)
}

/// From 0 for Sunday.
pub fn weekday(time: f64) -> f64 {
    ((time as i64).div_euclid(MS_PER_DAY as i64) + EPOCH_WEEKDAY).rem_euclid(7) as f64
}

/// TimeClip. Adding zero turns a negative zero into a positive one.
pub fn clip(time: f64) -> f64 {
    if time.abs() <= MAX_TIME { time.trunc() + 0.0 } else { f64::NAN }
}

/// MakeFullYear.
pub fn full_year(year: f64) -> f64 {
    if (0.0..100.0).contains(&year.trunc()) { 1900.0 + year.trunc() } else { year }
}
