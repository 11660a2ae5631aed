//! Why source text did not compile.

use std::ops::Range;

use oxc_span::Span;
use patas_bytecode::Position;

/// Decides which exception a program gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The text is not JavaScript. Programs see a SyntaxError.
    Syntax,
    /// The text is too deep or too large. Programs see a RangeError.
    Limit,
}

/// The first reason why a text does not compile.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// Whether the text is wrong, or only past a limit.
    pub kind: ErrorKind,
    /// What is wrong, without the place or the name of an exception.
    pub message: String,
    /// The bytes at fault.
    pub span: Range<Position>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>, span: Span) -> Self {
        Self { kind, message: message.into(), span: Position(span.start)..Position(span.end) }
    }
}
