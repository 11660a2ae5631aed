//! Why a pattern is refused, and why a search is given up.

use thiserror::Error;

use crate::{MAX_BACKTRACK_BYTES, MAX_NESTING, MAX_PATTERN_LENGTH};

/// Why a pattern or its flags were refused.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum PatternError {
    #[error("{0}")]
    Syntax(String),
    #[error("'{0}' is not a flag")]
    UnknownFlag(char),
    #[error("the flag '{0}' is given twice")]
    RepeatedFlag(char),
    #[error("the flag '{0}' is not supported yet")]
    UnsupportedFlag(char),
    #[error("{0} are not supported yet")]
    Unsupported(&'static str),
    #[error("groups are nested more than {MAX_NESTING} deep")]
    TooDeep,
    #[error("the pattern is longer than {MAX_PATTERN_LENGTH} characters")]
    TooLong,
}

/// Why a search ended with no answer.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum Stop {
    #[error("the search was interrupted")]
    Interrupted,
    #[error("the regular expression needs more than {} MB to backtrack", MAX_BACKTRACK_BYTES >> 20)]
    BacktrackLimit,
}
