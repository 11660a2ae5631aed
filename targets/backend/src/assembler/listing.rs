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
        for Disassembled { offset, text } in disassemble(backend, &self.bytes, &self.data()) {
            while let Some((_, comment)) = comments.next_if(|&(place, _)| place <= offset) {
                _ = writeln!(listing, "; {comment}");
            }
            _ = writeln!(listing, "{offset:6x}  {text}");
        }
        self.symbols.name_in(&listing)
    }

    /// The parts of [`bytes`](Self::bytes) that are constants and tables, and not instructions.
    pub fn data(&self) -> Vec<Range<u32>> {
        self.islands.iter().cloned().chain(std::iter::once(self.code_size..self.bytes.len() as u32)).collect()
    }
}

/// The instructions of some code, and its [data](Assembly::data) as words. Without a disassembler, all is words.
pub fn disassemble(backend: &dyn Backend, bytes: &[u8], data: &[Range<u32>]) -> Vec<Disassembled> {
    let (pool, islands) =
        data.split_last().map_or((bytes.len() as u32..0, data), |(pool, rest)| (pool.clone(), rest));
    // The disassembler would stop at an island, or take it for instructions.
    let mut code = bytes[..pool.start as usize].to_vec();
    let mut is_data = vec![false; code.len()];
    for island in islands.iter().map(|island| island.start as usize..island.end as usize) {
        backend.pad(&mut code[island.clone()]);
        is_data[island].fill(true);
    }
    let Some(mut lines) = backend.disassemble(&code) else {
        return words(bytes, 0..bytes.len() as u32).collect();
    };
    lines.retain(|line| !is_data[line.offset as usize]);
    let pool = pool.start.next_multiple_of(WORD as u32)..pool.end;
    lines.extend(islands.iter().cloned().chain([pool]).flat_map(|data| words(bytes, data)));
    lines.sort_by_key(|line| line.offset);
    lines
}

fn words(bytes: &[u8], data: Range<u32>) -> impl Iterator<Item = Disassembled> {
    let words = bytes.get(data.start as usize..data.end as usize).unwrap_or_default().as_chunks().0;
    words.iter().zip(data.step_by(WORD)).map(|(&word, offset)| Disassembled {
        offset,
        text: format!(".quad {:#018x}", u64::from_le_bytes(word)),
    })
}
