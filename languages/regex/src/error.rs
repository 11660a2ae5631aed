//! Why a pattern is refused, and why a search is given up.

use thiserror::Error;

use crate::{MAX_BACKTRACK_BYTES, MAX_NESTING, MAX_PATTERN_LENGTH};

/// Why a pattern or its flags were refused.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum PatternError {
    /// The pattern breaks the grammar; the text says how.
    #[error("{0}")]
    Syntax(String),
    /// A letter that the standard does not have.
    #[error("'{0}' is not a flag")]
    UnknownFlag(char),
    /// A letter that has come before.
    #[error("the flag '{0}' is given twice")]
    RepeatedFlag(char),
    /// `d`, `u` or `v`.
    #[error("the flag '{0}' is not supported yet")]
    UnsupportedFlag(char),
    /// Valid syntax that this crate lacks, named in the plural, as in "named groups".
    #[error("{0} are not supported yet")]
    Unsupported(&'static str),
    /// Past [`MAX_NESTING`].
    #[error("groups are nested more than {MAX_NESTING} deep")]
    TooDeep,
    /// Past [`MAX_PATTERN_LENGTH`].
    #[error("the pattern is longer than {MAX_PATTERN_LENGTH} characters")]
    TooLong,
}

/// Why a search ended with no answer.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum Stop {
    /// The caller's `poll` said to break.
    #[error("the search was interrupted")]
    Interrupted,
    /// The choices to remember outgrew [`MAX_BACKTRACK_BYTES`].
    #[error("the regular expression needs more than {} MB to backtrack", MAX_BACKTRACK_BYTES >> 20)]
    BacktrackLimit,
}
