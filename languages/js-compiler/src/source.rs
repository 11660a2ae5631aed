//! Source text. The parser reads UTF-8, but `eval` is given UTF-16 that may have lone surrogates. Each of
//! those is stored as a `\u` escape, which means the same wherever a surrogate may stand.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use patas_bytecode::Position;

pub struct Source {
    pub text: Arc<str>,
    /// The bytes that stand for each lone surrogate, in order.
    escapes: Vec<(Range<usize>, u16)>,
}

impl Source {
    pub fn new(text: Arc<str>) -> Self {
        Self { text, escapes: Vec::new() }
    }

    pub fn from_utf16(units: &[u16]) -> Self {
        let (mut text, mut escapes) = (String::with_capacity(units.len()), Vec::new());
        for decoded in char::decode_utf16(units.iter().copied()) {
            match decoded.map_err(|error| error.unpaired_surrogate()) {
                Ok(character) => text.push(character),
                Err(surrogate) => {
                    let start = text.len();
                    let follows_backslash =
                        text.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
                    let backslash = if follows_backslash { "" } else { "\\" };
                    write!(text, "{backslash}u{surrogate:04X}").expect("a string takes any text");
                    escapes.push((start..text.len(), surrogate));
                }
            }
        }
        Self { text: text.into(), escapes }
    }

    /// Part of the text as it was given.
    pub fn utf16(&self, span: Range<Position>) -> Vec<u16> {
        let (mut start, end) = (span.start.0 as usize, span.end.0 as usize);
        let first = self.escapes.partition_point(|(escape, _)| escape.start < start);
        let mut units = Vec::new();
        for (escape, surrogate) in self.escapes[first..].iter().take_while(|(escape, _)| escape.end <= end) {
            units.extend(self.text[start..escape.start].encode_utf16().chain([*surrogate]));
            start = escape.end;
        }
        units.extend(self.text[start..end].encode_utf16());
        units
    }
}
