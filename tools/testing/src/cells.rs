//! Cells for the evaluator to allocate, with no heap behind them.

use patas::layout::cell::{self, CellKind};
use patas::layout::{Address, Value, WORD};

/// Addresses are made up. They lie far above any count, so that a word shows which of the two it holds.
pub const FIRST_ALLOCATED: Address = 1 << 40;

/// Each cell's words, the header first.
#[derive(Clone, Default)]
pub struct Cells(Vec<Vec<u64>>);

/// The address in a word that holds a raw or a boxed pointer, and junk for any other word.
pub fn address_in(word: u64) -> Address {
    Value::from_bits(word).as_address().unwrap_or(word)
}

pub fn kind_of(words: &[u64]) -> CellKind {
    CellKind((words[0] >> (8 * cell::KIND_OFFSET)) as u8)
}

fn index(address: Address) -> Option<usize> {
    usize::try_from(address.checked_sub(FIRST_ALLOCATED)?).ok()
}

/// The mask of a field of `size` bytes, and how far up its word it lies.
fn field_bits(offset: usize, size: usize) -> (u64, usize) {
    (u64::MAX >> (8 * (WORD - size)), 8 * (offset % WORD))
}

impl Cells {
    pub fn allocate(&mut self, kind: CellKind, tag: u32, words: &[u64]) -> Address {
        self.0.push([&[cell::header(tag, kind, 0)], words].concat());
        FIRST_ALLOCATED + self.0.len() as Address - 1
    }

    pub fn words(&self, cell: Address) -> Option<&[u64]> {
        self.0.get(index(cell)?).map(Vec::as_slice)
    }

    pub fn words_mut(&mut self, cell: Address) -> Option<&mut [u64]> {
        self.0.get_mut(index(cell)?).map(Vec::as_mut_slice)
    }

    /// Gives nothing outside a cell.
    pub fn read(&self, cell: Address, offset: usize, size: usize) -> Option<u64> {
        let (mask, shift) = field_bits(offset, size);
        Some(self.words(cell)?.get(offset / WORD)? >> shift & mask)
    }

    /// Gives nothing outside a cell.
    pub fn write(&mut self, cell: Address, offset: usize, size: usize, bits: u64) -> Option<()> {
        let (mask, shift) = field_bits(offset, size);
        let word = self.words_mut(cell)?.get_mut(offset / WORD)?;
        *word = *word & !(mask << shift) | (bits & mask) << shift;
        Some(())
    }
}
