//! Why a pattern is refused, and why a search is given up.

use thiserror::Error;

use crate::{MAX_GROUPS, MAX_NESTING, MAX_PARTS, MAX_PATTERN_LENGTH};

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
    /// Both `u` and `v`.
    #[error("the flags 'u' and 'v' exclude each other")]
    ConflictingFlags,
    /// Past [`MAX_GROUPS`].
    #[error("the pattern has more than {MAX_GROUPS} capturing groups")]
    TooManyGroups,
    /// Past [`MAX_PARTS`].
    #[error("the pattern's classes and names expand to more than {MAX_PARTS} parts")]
    TooComplex,
    /// Past [`MAX_NESTING`].
    #[error("groups or classes are nested more than {MAX_NESTING} deep")]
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
    /// The choices to remember outgrew [`Matcher::most_bytes`](crate::Matcher::most_bytes).
    #[error("the regular expression needs too much memory to backtrack")]
    BacktrackLimit,
}
