//! Finished code as text.

use std::fmt::Write;
use std::ops::Range;

use patas_layout::WORD;

use super::Assembly;
use crate::{Backend, Disassembled};

impl Assembly {
    /// The instructions and comments, then the constants and tables. Without a disassembler, all is numbers.
    pub fn listing(&self, backend: &dyn Backend) -> String {
        let mut comments: Vec<_> =
            self.comments.iter().map(|(label, text)| (self.offset(*label), text)).collect();
        comments.sort_by_key(|&(offset, _)| offset);
        let mut comments = comments.into_iter().peekable();

        let mut listing = String::new();
        for Disassembled { offset, text } in self.lines(backend) {
            while let Some((_, comment)) = comments.next_if(|&(place, _)| place <= offset) {
                _ = writeln!(listing, "; {comment}");
            }
            _ = writeln!(listing, "{offset:6x}  {text}");
        }
        self.symbols.name_in(&listing)
    }

    fn lines(&self, backend: &dyn Backend) -> Vec<Disassembled> {
        // The disassembler would stop at an island, or take it for instructions.
        let mut code = self.bytes[..self.code_size as usize].to_vec();
        let mut is_data = vec![false; code.len()];
        for island in self.islands.iter().map(|island| island.start as usize..island.end as usize) {
            backend.pad(&mut code[island.clone()]);
            is_data[island].fill(true);
        }
        let end = self.bytes.len() as u32;
        let Some(mut lines) = backend.disassemble(&code) else { return self.words(0..end).collect() };
        lines.retain(|line| !is_data[line.offset as usize]);
        let pool = self.code_size.next_multiple_of(WORD as u32)..end;
        lines.extend(self.islands.iter().cloned().chain([pool]).flat_map(|data| self.words(data)));
        lines.sort_by_key(|line| line.offset);
        lines
    }

    fn words(&self, data: Range<u32>) -> impl Iterator<Item = Disassembled> {
        let words = self.bytes[data.start as usize..data.end as usize].as_chunks().0;
        words.iter().zip(data.step_by(WORD)).map(|(&word, offset)| Disassembled {
            offset,
            text: format!(".quad {:#018x}", u64::from_le_bytes(word)),
        })
    }
}
