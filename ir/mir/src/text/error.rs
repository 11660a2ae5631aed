//! What is wrong with a text, and where.

use std::fmt;

/// An unknown name is answered with all the known ones if they are this few, and otherwise with the nearest.
const MOST_LISTED: usize = 16;
const NEAREST: usize = 4;
/// How many characters of a long line are shown on each side of the caret, and of a long word in all.
const SHOWN: usize = 80;

/// Displays as the place and the cause, and then the line with a caret under it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    /// The cause alone, without the place or the quoted line.
    pub message: String,
    before_caret: String,
    from_caret: String,
}

impl std::error::Error for ParseError {}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, column, message, before_caret, from_caret } = self;
        let indent = " ".repeat(before_caret.chars().count());
        write!(f, "{line}:{column}: {message}\n  {before_caret}{from_caret}\n  {indent}^")
    }
}

/// An error at a byte offset, which is all that the parser knows of places.
pub(crate) struct Mistake {
    pub offset: usize,
    pub message: String,
}

pub(crate) type Parsed<T = ()> = Result<T, Mistake>;

impl Mistake {
    pub fn locate(self, text: &str) -> ParseError {
        let (before, after) = text.split_at(self.offset);
        let start_of_line = before.rsplit('\n').next().unwrap_or_default();
        let rest_of_line = after.lines().next().unwrap_or_default();
        let length = start_of_line.chars().count();
        let visible = |letter: char| if letter.is_control() { ' ' } else { letter };
        ParseError {
            line: before.matches('\n').count() + 1,
            column: length + 1,
            message: self.message,
            before_caret: start_of_line.chars().skip(length.saturating_sub(SHOWN)).map(visible).collect(),
            from_caret: rest_of_line.trim_end().chars().take(SHOWN).map(visible).collect(),
        }
    }
}

/// The start of a word that may be too long to quote.
pub(super) fn shortened(word: &str) -> &str {
    &word[..word.floor_char_boundary(SHOWN)]
}

/// Says that `word` is no `what`, and what is.
pub(super) fn unknown(what: &str, word: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let word = shortened(word);
    let mut known: Vec<_> = known.into_iter().map(|name| shortened(name.as_ref()).to_owned()).collect();
    known.sort();
    let hint = match known.len() {
        0 => "none is declared".to_owned(),
        1..=MOST_LISTED => format!("known: {}", known.join(", ")),
        _ => {
            known.sort_by_cached_key(|name| (!name.starts_with(word), strsim::osa_distance(word, name)));
            format!("nearest: {}", known[..NEAREST].join(", "))
        }
    };
    format!("unknown {what} `{word}`; {hint}")
}
