//! Cuts text into tokens.

use std::ops::Range;

use patas_bytecode::Position;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword or punctuation, which its text tells apart.
    Symbol,
    Name,
    Number,
    String,
    End,
    /// Text that is no token, and what is wrong with it.
    Invalid(&'static str),
}

#[derive(Clone, Copy)]
pub struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub start: usize,
}

impl Token<'_> {
    pub fn is(self, symbol: &str) -> bool {
        self.kind == Kind::Symbol && self.text == symbol
    }

    pub fn position(self) -> Position {
        Position(self.start as u32)
    }

    pub fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

const KEYWORDS: [&str; 16] = [
    "and", "class", "else", "false", "for", "fun", "if", "nil", "or", "print", "return", "super", "this",
    "true", "var", "while",
];

pub struct Scanner<'s> {
    text: &'s str,
    rest: &'s str,
}

impl<'s> Scanner<'s> {
    pub fn new(text: &'s str) -> Self {
        Self { text, rest: text.strip_prefix('\u{feff}').unwrap_or(text) }
    }

    pub fn next_token(&mut self) -> Token<'s> {
        self.skip_blanks_and_comments();
        let start = self.offset();
        let kind = self.take_token();
        let text = &self.text[start..self.offset()];
        Token { kind: if KEYWORDS.contains(&text) { Kind::Symbol } else { kind }, text, start }
    }

    pub fn skip_to_end(&mut self) {
        self.rest = "";
    }

    fn skip_blanks_and_comments(&mut self) {
        loop {
            self.take_while(|char| matches!(char, ' ' | '\t' | '\r' | '\n'));
            if !self.take("//") {
                return;
            }
            self.take_while(|char| !matches!(char, '\r' | '\n'));
        }
    }

    fn take_token(&mut self) -> Kind {
        let Some(first) = self.rest.chars().next() else { return Kind::End };
        self.rest = &self.rest[first.len_utf8()..];
        match first {
            '(' | ')' | '{' | '}' | ',' | '.' | ';' | '+' | '-' | '*' | '/' => Kind::Symbol,
            '!' | '=' | '<' | '>' => {
                self.take("=");
                Kind::Symbol
            }
            '"' => {
                self.take_while(|char| char != '"');
                if self.take("\"") { Kind::String } else { Kind::Invalid("Unterminated string.") }
            }
            '0'..='9' => {
                self.take_while(|char| char.is_ascii_digit());
                if let [b'.', b'0'..=b'9', ..] = self.rest.as_bytes() {
                    self.take(".");
                    self.take_while(|char| char.is_ascii_digit());
                }
                Kind::Number
            }
            'a'..='z' | 'A'..='Z' | '_' => {
                self.take_while(|char| char.is_ascii_alphanumeric() || char == '_');
                Kind::Name
            }
            _ => Kind::Invalid("Unexpected character."),
        }
    }

    fn take(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) {
        self.rest = self.rest.trim_start_matches(belongs);
    }

    fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }
}
