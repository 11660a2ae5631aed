//! Valid time values as text.

use super::calendar::Field::{Day, Hour, Millisecond, Minute, Month, Second, Year};
use super::calendar::{Fields, MONTHS, MS_PER_MINUTE, WEEKDAYS, weekday};
use super::zone::{self, Zone};

/// `Sat Feb 03 2001 04:05:06 GMT+0100 (CET)`.
pub fn date_and_time(instant: f64) -> String {
    format!("{} {}", date(instant), time(instant))
}

pub fn date(instant: f64) -> String {
    let [weekday, day, month, year] = date_words(Zone::Local.wall_clock(instant));
    format!("{weekday} {month} {day} {year}")
}

pub fn time(instant: f64) -> String {
    let local = Zone::Local.wall_clock(instant);
    let (sign, minutes) =
        (if local < instant { '-' } else { '+' }, ((local - instant).abs() / MS_PER_MINUTE) as u32);
    format!(
        "{} GMT{sign}{:02}{:02} ({})",
        clock(local),
        minutes / 60,
        minutes % 60,
        zone::abbreviation(instant)
    )
}

/// `Sat, 03 Feb 2001 03:05:06 GMT`.
pub fn utc(instant: f64) -> String {
    let [weekday, day, month, year] = date_words(instant);
    format!("{weekday}, {day} {month} {year} {} GMT", clock(instant))
}

/// `2001-02-03T03:05:06.007Z`.
pub fn iso(instant: f64) -> String {
    let fields = Fields::of(instant);
    let year = match fields[Year] {
        year @ 0.0..=9999.0 => format!("{year:04}"),
        year => format!("{year:+07}"),
    };
    format!(
        "{year}-{:02}-{:02}T{}.{:03}Z",
        fields[Month] + 1.0,
        fields[Day],
        clock(instant),
        fields[Millisecond]
    )
}

fn date_words(time: f64) -> [String; 4] {
    let fields = Fields::of(time);
    let year = format!("{}{:04}", if fields[Year] < 0.0 { "-" } else { "" }, fields[Year].abs());
    [
        WEEKDAYS[weekday(time) as usize].into(),
        format!("{:02}", fields[Day]),
        MONTHS[fields[Month] as usize].into(),
        year,
    ]
}

fn clock(time: f64) -> String {
    let fields = Fields::of(time);
    format!("{:02}:{:02}:{:02}", fields[Hour], fields[Minute], fields[Second])
}
