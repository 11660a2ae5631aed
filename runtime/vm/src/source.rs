//! Program text, and places in it.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, OnceLock};

use patas_bytecode::{Position, Quotable};

/// A program's text, and what to call it in messages.
///
/// ```
/// use patas_bytecode::Position;
/// use patas_vm::Source;
///
/// let source = Source::new("main.js", "let a;\nlet b;");
/// assert_eq!(source.line_and_column(Position(11)), (2, 5));
/// ```
#[derive(Debug)]
pub struct Source {
    /// Usually a path. Nothing is ever read from it.
    pub name: Arc<str>,
    /// A [`Position`] is a byte offset into this.
    pub text: Arc<str>,
    line_starts: OnceLock<Vec<usize>>,
    milestones: OnceLock<Vec<usize>>,
}

impl Source {
    /// Shared from the start, since every function and error location keeps its source.
    pub fn new(name: impl Into<Arc<str>>, text: impl Into<Arc<str>>) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            text: text.into(),
            line_starts: OnceLock::new(),
            milestones: OnceLock::new(),
        })
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let first = self.text.len() - self.text.trim_start_matches('\u{feff}').len();
            let breaks = memchr::memchr2_iter(b'\n', b'\r', self.text.as_bytes());
            let ends = breaks.filter(|&at| !self.text[at..].starts_with("\r\n"));
            std::iter::once(first).chain(ends.map(|at| at + 1)).collect()
        })
    }

    /// The line of a position, from 1.
    pub fn line_of(&self, position: Position) -> usize {
        self.line_starts().partition_point(|&start| start <= position.0 as usize).max(1)
    }

    /// The line and the column of a position, both from 1. Columns count characters.
    pub fn line_and_column(&self, position: Position) -> (usize, usize) {
        let line = self.line_of(position);
        let start = self.line_starts()[line - 1];
        let offset = self.text.floor_char_boundary(position.0 as usize).max(start);
        (line, self.characters_before(offset) - self.characters_before(start) + 1)
    }

    /// A minified program is one long line, so counting starts from a milestone.
    fn characters_before(&self, offset: usize) -> usize {
        const STRIDE: usize = 1024;
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| !matches!(byte, 0x80..0xc0)).count();
        let bytes = self.text.as_bytes();
        let milestones = self.milestones.get_or_init(|| {
            let totals = bytes.chunks(STRIDE).scan(0, |total, chunk| {
                *total += count(chunk);
                Some(*total)
            });
            std::iter::once(0).chain(totals).collect()
        });
        milestones[offset / STRIDE] + count(&bytes[offset - offset % STRIDE..offset])
    }
}

impl Quotable for Source {
    fn quote_line(&self, position: Position) -> String {
        // A minified program is all one line.
        const MOST_CHARACTERS: usize = 100;
        let line = self.line_of(position);
        let rest = self.text[self.line_starts()[line - 1]..].trim_start_matches([' ', '\t']).chars();
        let text: String = rest.take_while(|it| !matches!(it, '\n' | '\r')).take(MOST_CHARACTERS).collect();
        format!("{}:{line}  {}", self.name, text.trim_end())
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.text) == (&other.name, &other.text)
    }
}

impl Eq for Source {}

/// A loaded source, which the functions declared in it share.
pub struct Script {
    /// The text that its functions' positions refer to.
    pub source: Arc<Source>,
    /// Whatever the language needs in order to compile those functions. It holds no cells.
    pub records: Box<dyn Any>,
    /// Roughly how much memory `records` holds, which counts towards the heap's limit.
    pub records_bytes: usize,
}

/// A place in a named function. It keeps nothing in the heap alive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// Empty for a function without a name.
    pub function: Arc<str>,
    /// The whole text that the function is in.
    pub source: Arc<Source>,
    /// A byte offset; [`Source::line_and_column`] makes it readable.
    pub position: Position,
}

impl Location {
    /// The function's name, or a stand-in if it has none.
    pub fn name(&self) -> &str {
        if self.function.is_empty() { "<anonymous>" } else { &self.function }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.source.line_and_column(self.position);
        write!(f, "{} ({}:{line}:{column})", self.name(), self.source.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_counts_once_and_a_byte_order_mark_is_no_column() {
        let source = Source::new("test", "\u{feff}a\r\nb\ré\nc");
        let at = |needle| source.line_and_column(Position(source.text.find(needle).unwrap() as u32));
        assert_eq!([at("a"), at("b"), at("é"), at("\nc"), at("c")], [(1, 1), (2, 1), (3, 1), (3, 2), (4, 1)]);
    }

    #[test]
    fn columns_count_characters_far_into_a_line() {
        let source = Source::new("test", format!("\n{}", "aé€".repeat(1000)));
        for (column, (offset, _)) in (1..).zip(source.text.char_indices().skip(1)) {
            assert_eq!(source.line_and_column(Position(offset as u32)), (2, column));
        }
    }
}
