//! The text of one function, made to be parsed alone.
//!
//! The bodies of inner functions are left out, so a byte is parsed a second time only for the function that
//! it belongs to, however deeply functions nest:
//!
//! ```text
//! get size() { return list.map(function (x) { return x.size }) }     in the source
//! (function() { return list.map(function (x) {}) })                  its excerpt
//! ```

use std::ops::Range;

use patas_bytecode::{Position, RecordId};

use crate::analysis::Analysis;
use crate::record::Syntax;

pub struct Excerpt {
    pub text: String,
    /// Where each piece starts, here and in the source.
    pieces: Vec<(u32, Position)>,
}

impl Excerpt {
    pub fn new(source: &str, analysis: &Analysis, id: RecordId) -> Self {
        let record = &analysis.records[id];
        let (prefix, suffix) = match record.syntax {
            Syntax::TopLevel | Syntax::DefaultConstructor => (String::new(), ""),
            Syntax::Arrow => ("(".to_owned(), ")"),
            Syntax::Function => (format!("({}", record.flags.keyword()), ")"),
            Syntax::Fields { around } => (format!("({}(){{(class", around.keyword()), ")})"),
            Syntax::StaticBlock => ("(class{".to_owned(), "})"),
        };
        let mut this = Self { text: prefix, pieces: Vec::new() };
        let mut start = record.code.start;
        let mut later = analysis.functions_from(start);
        while let [(anchor, inner), rest @ ..] = later
            && *anchor < record.code.end
        {
            later = rest;
            // An arrow's expression stays, since no stand-in is sure to end where it did.
            if let Some(body) = analysis.records[*inner].between_braces.as_ref().filter(|_| *inner != id) {
                this.append(source, start..body.start);
                (start, later) = (body.end, analysis.functions_from(body.end));
            }
        }
        this.append(source, start..record.code.end);
        this.text += suffix;
        this
    }

    fn append(&mut self, source: &str, piece: Range<Position>) {
        self.pieces.push((self.text.len() as u32, piece.start));
        self.text += &source[piece.start.0 as usize..piece.end.0 as usize];
    }

    /// Where a byte of the excerpt is in the source.
    pub fn position(&self, offset: u32) -> Position {
        let piece = self.pieces.partition_point(|&(start, _)| start <= offset).saturating_sub(1);
        let (start, position) = self.pieces[piece];
        Position(position.0 + offset.saturating_sub(start))
    }
}
