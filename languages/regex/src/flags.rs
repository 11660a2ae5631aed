//! The letters after a pattern.

use std::fmt::{self, Write};
use std::str::FromStr;

use crate::PatternError;

bitflags::bitflags! {
    /// The letters after a pattern. They parse from text such as `"gi"`, and print in alphabetical order.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        /// `g`. It is up to the caller to search again: the matcher does not read this flag.
        const GLOBAL = 1 << 0;
        /// `i`: letters match in either case.
        const IGNORE_CASE = 1 << 1;
        /// `m`: `^` and `$` also match at line breaks.
        const MULTILINE = 1 << 2;
        /// `s`: `.` also matches line breaks.
        const DOT_ALL = 1 << 3;
        /// `y`: a match must begin where the search does.
        const STICKY = 1 << 4;
        /// `d`. It is up to the caller to report where the groups lie: the matcher does not read this flag.
        const HAS_INDICES = 1 << 5;
        /// `u`: characters are code points, and the syntax is strict.
        const UNICODE = 1 << 6;
        /// `v`: as `u`, and classes may nest, combine, and hold strings.
        const UNICODE_SETS = 1 << 7;
    }
}

impl Flags {
    /// Whether a surrogate pair is one character.
    pub fn reads_code_points(self) -> bool {
        self.intersects(Flags::UNICODE | Flags::UNICODE_SETS)
    }
}

const LETTERS: [(char, Flags); 8] = [
    ('d', Flags::HAS_INDICES),
    ('g', Flags::GLOBAL),
    ('i', Flags::IGNORE_CASE),
    ('m', Flags::MULTILINE),
    ('s', Flags::DOT_ALL),
    ('u', Flags::UNICODE),
    ('v', Flags::UNICODE_SETS),
    ('y', Flags::STICKY),
];

impl FromStr for Flags {
    type Err = PatternError;

    fn from_str(letters: &str) -> Result<Self, PatternError> {
        letters.chars().try_fold(Flags::empty(), |flags, letter| {
            match LETTERS.iter().find(|it| it.0 == letter) {
                Some(&(_, flag)) if flags.contains(flag) => Err(PatternError::RepeatedFlag(letter)),
                Some(&(_, flag)) if flag.reads_code_points() && flags.reads_code_points() => {
                    Err(PatternError::ConflictingFlags)
                }
                Some(&(_, flag)) => Ok(flags | flag),
                None => Err(PatternError::UnknownFlag(letter)),
            }
        })
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LETTERS
            .iter()
            .filter(|(_, flag)| self.contains(*flag))
            .try_for_each(|(letter, _)| f.write_char(*letter))
    }
}
