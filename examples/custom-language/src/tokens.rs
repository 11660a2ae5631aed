//! Cuts the source into words and symbols, one at a time.

use std::ops::Range;

use patas::bytecode::Position;

pub struct SyntaxError {
    pub message: String,
    pub span: Range<usize>,
}

pub type Parsed<T> = Result<T, SyntaxError>;

/// Its text is empty at the end of the source.
#[derive(Clone, Copy)]
pub struct Token<'s> {
    pub text: &'s str,
    start: usize,
    source: &'s str,
}

impl<'s> Token<'s> {
    pub fn first(source: &'s str) -> Self {
        Self { text: "", start: 0, source }.following()
    }

    pub fn following(self) -> Self {
        let mut rest =
            self.source[self.start + self.text.len()..].trim_start_matches('\u{feff}').trim_start();
        while rest.starts_with('#') {
            rest = rest.trim_start_matches(|c| c != '\n' && c != '\r').trim_start();
        }
        let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
        let length = match rest.chars().next() {
            Some(c) if in_word(c) => rest.find(|c| !in_word(c)).unwrap_or(rest.len()),
            Some('<' | '>' | '=') if rest[1..].starts_with('=') => 2,
            other => other.map_or(0, char::len_utf8),
        };
        Self { text: &rest[..length], start: self.source.len() - rest.len(), ..self }
    }

    pub fn is_name(self) -> bool {
        const KEYWORDS: [&str; 8] = ["else", "floor", "fn", "global", "if", "let", "return", "while"];
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_') && !KEYWORDS.contains(&self.text)
    }

    pub fn position(self) -> Position {
        Position(self.start as u32)
    }

    pub fn error(self, message: impl ToString) -> SyntaxError {
        SyntaxError { message: message.to_string(), span: self.start..self.start + self.text.len() }
    }

    pub fn is_not(self, expected: &str) -> SyntaxError {
        let found = if self.text.is_empty() { "the end".to_owned() } else { format!("`{}`", self.text) };
        self.error(format!("expected {expected}, found {found}"))
    }
}
