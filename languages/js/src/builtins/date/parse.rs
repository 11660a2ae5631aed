//! `Date.parse`. It reads the standard's ISO format, what `toString` and `toUTCString` write, and their
//! everyday kin such as `February 3, 2001 4:05 PM` and `2/3/2001`.

use std::ops::RangeInclusive;

use super::calendar::Field::{Day, Hour, Millisecond, Minute, Month, Second, Year};
use super::calendar::{Fields, MONTHS, MS_PER_MINUTE, WEEKDAYS, clip};
use super::zone::Zone;

/// The time value, or NaN.
pub fn parse(text: &str) -> f64 {
    let reader = || Reader { rest: text, fields: Fields::of(0.0), offset: None };
    reader().iso().or_else(|| reader().prose()).map_or(f64::NAN, clip)
}

struct Reader<'a> {
    rest: &'a str,
    fields: Fields,
    /// Minutes ahead of UTC. Without one, the time is local.
    offset: Option<f64>,
}

impl<'a> Reader<'a> {
    fn iso(mut self) -> Option<f64> {
        self.fields[Year] = match self.sign() {
            Some(sign) => Some(sign * self.number(6..=6)?).filter(|&year| year != 0.0 || sign > 0.0)?,
            None => self.number(4..=4)?,
        };
        if self.eat('-') {
            self.fields[Month] = self.number(2..=2)? - 1.0;
            if self.eat('-') {
                self.fields[Day] = self.number(2..=2)?;
            }
        }
        if self.eat('T') || self.eat(' ') {
            self.fields[Hour] = self.number(2..=2)?;
            self.rest_of_clock()?;
            if self.eat('Z') {
                self.offset = Some(0.0);
            } else if let Some(sign) = self.sign() {
                self.offset = Some(sign * self.offset_minutes()?);
            }
        } else {
            self.offset = Some(0.0);
        }
        self.finish()
    }

    fn prose(mut self) -> Option<f64> {
        let (mut numbers, mut month, mut has_clock) = (Vec::new(), None, false);
        loop {
            self.take_while(|it| it.is_whitespace() || matches!(it, ',' | '/' | '.'));
            let word = self.take_while(|it| it.is_ascii_alphabetic()).to_ascii_uppercase();
            let begins = |name: &&str| word.starts_with(&name.to_ascii_uppercase());
            match word.as_str() {
                "" if self.rest.is_empty() => break,
                "" if self.eat('(') => self.rest = self.rest.split_once(')')?.1,
                "" => match self.sign() {
                    Some(sign) if has_clock || self.offset.is_some() => {
                        self.offset = Some(sign * self.offset_minutes()?)
                    }
                    // Only a year is negative, and it comes last.
                    Some(sign) if month.is_some() && numbers.len() == 1 => {
                        numbers.push((sign * self.number(4..=6)?, true))
                    }
                    Some(_) => return None,
                    None => {
                        let is_year = self.rest.bytes().take_while(u8::is_ascii_digit).count() > 2;
                        let number = self.number(1..=6)?;
                        if self.rest.starts_with(':') && !has_clock {
                            (self.fields[Hour], has_clock) = (number, true);
                            self.rest_of_clock()?;
                        } else {
                            numbers.push((number, is_year));
                            self.eat('-');
                        }
                    }
                },
                "GMT" | "UTC" | "UT" | "Z" => self.offset = Some(0.0),
                "AM" | "PM" if has_clock && self.fields[Hour] <= 12.0 => {
                    self.fields[Hour] = self.fields[Hour] % 12.0 + if word == "PM" { 12.0 } else { 0.0 };
                }
                _ if WEEKDAYS.iter().any(begins) => {}
                _ => {
                    month = Some(MONTHS.iter().position(begins)? as f64 + 1.0);
                    self.eat('-');
                }
            }
        }
        // A year is told from a day by having more than two digits.
        let (year, month, day) = match (month, &numbers[..]) {
            (Some(month), &[(year, true)]) => (year, month, 1.0),
            (Some(month), &[(day, false), (year, true)] | &[(year, true), (day, false)]) => {
                (year, month, day)
            }
            (
                None,
                &[(month, false), (day, false), (year, true)] | &[(year, true), (month, false), (day, false)],
            ) => (year, month, day),
            _ => return None,
        };
        (self.fields[Year], self.fields[Month], self.fields[Day]) = (year, month - 1.0, day);
        self.finish()
    }

    /// `:mm`, `:mm:ss` or `:mm:ss.sss`.
    fn rest_of_clock(&mut self) -> Option<()> {
        self.eat(':').then_some(())?;
        self.fields[Minute] = self.number(2..=2)?;
        if self.eat(':') {
            self.fields[Second] = self.number(2..=2)?;
            if self.eat('.') {
                let digits = Some(self.take_while(|it| it.is_ascii_digit())).filter(|it| !it.is_empty())?;
                self.fields[Millisecond] = format!("{digits:0<3.3}").parse().ok()?;
            }
        }
        Some(())
    }

    /// `hh:mm` or `hhmm`.
    fn offset_minutes(&mut self) -> Option<f64> {
        let hours = self.number(2..=2)?;
        self.eat(':');
        let minutes = self.number(2..=2)?;
        (hours < 24.0 && minutes < 60.0).then_some(hours * 60.0 + minutes)
    }

    fn finish(self) -> Option<f64> {
        let fields = self.fields;
        let is_end_of_day =
            [Hour, Minute, Second, Millisecond].map(|field| fields[field]) == [24.0, 0.0, 0.0, 0.0];
        let is_clock =
            is_end_of_day || (fields[Hour] < 24.0 && fields[Minute] < 60.0 && fields[Second] < 60.0);
        let is_date = (0.0..12.0).contains(&fields[Month]) && (1.0..=31.0).contains(&fields[Day]);
        (self.rest.is_empty() && is_date && is_clock).then(|| match self.offset {
            Some(minutes) => fields.time() - minutes * MS_PER_MINUTE,
            None => Zone::Local.instant(fields.time()),
        })
    }

    /// Reads as many digits as are there and allowed.
    fn number(&mut self, digits: RangeInclusive<usize>) -> Option<f64> {
        let length = self.rest.bytes().take(*digits.end()).take_while(u8::is_ascii_digit).count();
        let (text, rest) = self.rest.split_at(length);
        self.rest = rest;
        text.parse().ok().filter(|_| digits.contains(&length))
    }

    fn sign(&mut self) -> Option<f64> {
        if self.eat('-') { Some(-1.0) } else { self.eat('+').then_some(1.0) }
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|it| !test(it)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }
}
