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

use cranelift_entity::EntityRef;
use patas_bytecode::{Position, RecordId};

use crate::FunctionFlags;
use crate::record::Records;

pub struct Excerpt {
    pub text: String,
    /// Where each piece starts, here and in the source.
    pieces: Vec<(u32, Position)>,
}

impl Excerpt {
    pub fn new(source: &str, records: &Records, id: RecordId) -> Self {
        let record = &records[id];
        let (prefix, suffix) = match record.flags {
            flags if flags.contains(FunctionFlags::TOP_LEVEL) => ("", ""),
            flags if flags.contains(FunctionFlags::ARROW) => ("(", ")"),
            _ => ("(function", ")"),
        };
        let mut this = Self { text: prefix.to_owned(), pieces: Vec::new() };
        let mut start = record.parameters_start;
        let mut next = id.index() + 1;
        while next < record.descendants_end {
            let inner = &records[RecordId::new(next)];
            next += 1;
            // An arrow's expression stays, since no stand-in is sure to end where it did.
            if let Some(body) = &inner.between_braces {
                this.append(source, start..body.start);
                (start, next) = (body.end, inner.descendants_end);
            }
        }
        this.append(source, start..record.source.end);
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
