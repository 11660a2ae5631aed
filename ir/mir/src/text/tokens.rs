//! Cuts text into tokens, and steps through them.
//!
//! A line's end is a token, but for blank lines and after a comma or an opening bracket, where a list goes on.

use std::fmt;

use super::error::{Mistake, Parsed, shortened, unknown};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A name, a keyword or a number.
    Word,
    /// The text has its quotes and escapes.
    Quoted,
    Punctuation,
    /// The text is the line's comment, from its semicolon.
    EndOfLine,
    EndOfText,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub(super) kind: Kind,
    pub text: &'a str,
    pub offset: usize,
}

impl Token<'_> {
    pub fn mistake(self, message: impl fmt::Display) -> Mistake {
        Mistake { offset: self.offset, message: message.to_string() }
    }

    pub fn is(self, text: &str) -> bool {
        self.text == text
    }

    pub fn is_word(self) -> bool {
        self.kind == Kind::Word
    }

    pub fn unknown(self, what: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Mistake {
        self.mistake(unknown(what, self.text, known))
    }

    pub fn instead_of(self, expected: impl fmt::Display) -> Mistake {
        self.mistake(format_args!("expected {expected}, found {self}"))
    }

    /// The token as a decimal or hexadecimal number that fits a `T`.
    pub fn number<T: TryFrom<u64>>(self, what: &str) -> Parsed<T> {
        let number = match self.text.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16),
            None => self.text.parse(),
        };
        let number = number.map_err(|_| self.instead_of(what))?;
        T::try_from(number).map_err(|_| self.mistake(format_args!("{self} is too large for {what}")))
    }
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::EndOfLine => f.write_str("the end of the line"),
            Kind::EndOfText => f.write_str("the end of the text"),
            _ => write!(f, "`{}`", shortened(self.text)),
        }
    }
}

pub(super) fn is_word_letter(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '.' | '%' | '#' | '$' | '+' | '-')
}

/// The kind and length of the token that `rest` starts with.
fn measure(rest: &str) -> Result<(Kind, usize), String> {
    let line = || rest.find('\n').unwrap_or(rest.len());
    Ok(match rest.chars().next() {
        None => (Kind::EndOfText, 0),
        Some('\n') => (Kind::EndOfLine, 1),
        Some(';') => (Kind::EndOfLine, line()),
        Some('"') => {
            let mut is_escaped = false;
            let mut letters = rest.char_indices().skip(1).take_while(|&(_, letter)| letter != '\n');
            let close = letters.find(|&(_, letter)| {
                let closes = letter == '"' && !is_escaped;
                is_escaped = letter == '\\' && !is_escaped;
                closes
            });
            (Kind::Quoted, close.ok_or("this string has no closing quote")?.0 + 1)
        }
        _ if rest.starts_with("->") => (Kind::Punctuation, 2),
        Some('(' | ')' | '{' | '}' | '[' | ']' | '<' | '>' | ',' | ':' | '=' | '@' | '|' | '!' | '/') => {
            (Kind::Punctuation, 1)
        }
        Some(letter) if is_word_letter(letter) => {
            (Kind::Word, rest.find(|letter| !is_word_letter(letter)).unwrap_or(rest.len()))
        }
        Some(letter) => return Err(format!("unexpected character {letter:?}")),
    })
}

/// A place in a text that is known to consist of tokens.
#[derive(Clone, Copy)]
pub(crate) struct Tokens<'a> {
    text: &'a str,
    current: Token<'a>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Parsed<Self> {
        let start = Token { kind: Kind::EndOfLine, text: "", offset: 0 };
        let first = Self::after(text, start)?;
        let mut token = first;
        while token.kind != Kind::EndOfText {
            token = Self::after(text, token)?;
        }
        Ok(Self { text, current: first })
    }

    fn after(text: &'a str, mut token: Token<'a>) -> Parsed<Token<'a>> {
        let skips_lines = token.kind == Kind::EndOfLine || matches!(token.text, "," | "(" | "[");
        loop {
            let rest = &text[token.offset + token.text.len()..];
            let rest = rest.trim_start_matches(|letter: char| letter != '\n' && letter.is_whitespace());
            let offset = text.len() - rest.len();
            let (kind, length) = measure(rest).map_err(|message| Mistake { offset, message })?;
            token = Token { kind, text: &rest[..length], offset };
            if kind != Kind::EndOfLine || !skips_lines {
                return Ok(token);
            }
        }
    }

    pub fn peek(&self) -> Token<'a> {
        self.current
    }

    /// The token that is `distance` past the current one.
    pub fn ahead(mut self, distance: usize) -> Token<'a> {
        (0..distance).for_each(|_| _ = self.take());
        self.current
    }

    pub fn take(&mut self) -> Token<'a> {
        let Ok(next) = Self::after(self.text, self.current) else { unreachable!("`new` read every token") };
        std::mem::replace(&mut self.current, next)
    }

    pub fn at(&self, text: &str) -> bool {
        self.current.is(text)
    }

    pub fn at_end_of_text(&self) -> bool {
        self.current.kind == Kind::EndOfText
    }

    pub fn at_end_of_line(&self) -> bool {
        self.current.kind == Kind::EndOfLine || self.at_end_of_text() || self.at("}")
    }

    /// Takes the next token if it is `text`.
    pub fn eat(&mut self, text: &str) -> bool {
        self.at(text).then(|| self.take()).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Parsed {
        if self.eat(text) { Ok(()) } else { Err(self.current.instead_of(format_args!("`{text}`"))) }
    }

    /// Takes the comma before a list's next item, or else the `close` after its last.
    pub fn continues_list(&mut self, close: &str, is_first: bool) -> Parsed<bool> {
        if !is_first && !self.at(close) && !self.eat(",") {
            return Err(self.current.instead_of(format_args!("`,` or `{close}`")));
        }
        Ok(!self.eat(close))
    }

    /// Gives the line's comment. A closing brace ends a line too, and is left.
    pub fn end_line(&mut self) -> Parsed<&'a str> {
        match self.current.kind {
            Kind::EndOfLine => Ok(self.take().text),
            _ if self.at_end_of_line() => Ok(""),
            _ => Err(self.current.instead_of("the end of the line")),
        }
    }

    pub fn word(&mut self, what: impl fmt::Display) -> Parsed<Token<'a>> {
        if self.current.is_word() { Ok(self.take()) } else { Err(self.current.instead_of(what)) }
    }

    pub fn number<T: TryFrom<u64>>(&mut self, what: &str) -> Parsed<T> {
        self.word(what)?.number(what)
    }

    /// The choice that the next word names.
    pub fn one_of<T>(
        &mut self,
        what: &str,
        choices: impl Iterator<Item = (impl AsRef<str>, T)> + Clone,
    ) -> Parsed<T> {
        let word = self.word(format_args!("the name of some {what}"))?;
        let chosen = choices.clone().find(|(name, _)| word.is(name.as_ref()));
        chosen.map(|(_, choice)| choice).ok_or_else(|| word.unknown(what, choices.map(|(name, _)| name)))
    }

    /// The contents of a string, if one comes next. Its escapes are Rust's.
    pub fn quoted(&mut self) -> Parsed<Option<String>> {
        if self.current.kind != Kind::Quoted {
            return Ok(None);
        }
        let token = self.take();
        let contents = unescape(&token.text[1..token.text.len() - 1]);
        contents.map(Some).ok_or_else(|| token.mistake("this string has a bad escape"))
    }
}

fn unescape(mut rest: &str) -> Option<String> {
    let mut contents = String::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        contents += plain;
        let mut letters = escape.chars();
        contents.push(match letters.next()? {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            '0' => '\0',
            itself @ ('\\' | '"' | '\'') => itself,
            'u' => {
                let (digits, after) = letters.as_str().strip_prefix('{')?.split_once('}')?;
                letters = after.chars();
                char::from_u32(u32::from_str_radix(digits, 16).ok()?)?
            }
            _ => return None,
        });
        rest = letters.as_str();
    }
    Some(contents + rest)
}
