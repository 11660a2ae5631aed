//! The letters after a pattern.

use std::str::FromStr;

use crate::PatternError;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        /// `g`. It is up to the caller to search again: the matcher does not read this flag.
        const GLOBAL = 1 << 0;
        /// `i`
        const IGNORE_CASE = 1 << 1;
        /// `m`: `^` and `$` also match at line breaks.
        const MULTILINE = 1 << 2;
        /// `s`: `.` also matches line breaks.
        const DOT_ALL = 1 << 3;
        /// `y`: a match must begin where the search does.
        const STICKY = 1 << 4;
    }
}

impl FromStr for Flags {
    type Err = PatternError;

    fn from_str(letters: &str) -> Result<Self, PatternError> {
        letters.chars().try_fold(Flags::empty(), |flags, letter| {
            let flag = match letter {
                'g' => Flags::GLOBAL,
                'i' => Flags::IGNORE_CASE,
                'm' => Flags::MULTILINE,
                's' => Flags::DOT_ALL,
                'y' => Flags::STICKY,
                'd' | 'u' | 'v' => return Err(PatternError::UnsupportedFlag(letter)),
                _ => return Err(PatternError::UnknownFlag(letter)),
            };
            if flags.contains(flag) { Err(PatternError::RepeatedFlag(letter)) } else { Ok(flags | flag) }
        })
    }
}
