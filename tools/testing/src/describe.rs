//! Puts what a run has done into words, so that two runs agree just if their descriptions do.
//!
//! A description leaves out what a pass is free to change. Allocated cells are numbered in the order that
//! they are met and not by address, and one that cannot be reached is not there. All NaNs are one. A number's
//! form is hidden, unless the module's integers are a type of their own.

use patas::layout::cell::CellKind;
use patas::layout::{Address, Integers, Value};

use crate::cells::{self, Cells, FIRST_ALLOCATED};

/// Cells that were there before the run, and those that the module names.
pub const FIRST_GIVEN: Address = 2 * FIRST_ALLOCATED;
pub const FIRST_EXTERNAL: Address = 3 * FIRST_ALLOCATED;

pub fn is_made_up_address(address: Address) -> bool {
    (FIRST_ALLOCATED..FIRST_EXTERNAL + FIRST_ALLOCATED).contains(&address)
}

/// A word as it is. All allocated cells read the same.
pub fn word(bits: u64) -> String {
    match cells::address_in(bits) {
        address if !is_made_up_address(address) => match u32::try_from(bits) {
            Ok(count) if count != 0 => format!("raw {count}"),
            _ => format!("{:?}", Value::from_bits(bits)),
        },
        address @ FIRST_EXTERNAL.. => format!("#{}", address - FIRST_EXTERNAL),
        address @ FIRST_GIVEN.. => format!("given{}", address - FIRST_GIVEN),
        _ => "cell".to_owned(),
    }
}

/// The one word that stands for all those that a program cannot tell from this one.
pub fn canonical(bits: u64, integers: Integers) -> u64 {
    match Value::from_bits(bits).as_number() {
        Some(number) if number.is_nan() || integers == Integers::FormOfDouble => Value::number(number).bits(),
        _ => bits,
    }
}

/// Remembers the allocated cells that have been met, which the world outside may therefore hold.
#[derive(Clone)]
pub struct Describer {
    integers: Integers,
    pub met: Vec<Address>,
}

impl Describer {
    pub fn new(integers: Integers) -> Self {
        Self { integers, met: Vec::new() }
    }

    pub fn word(&mut self, bits: u64) -> String {
        let address = cells::address_in(bits);
        if !(FIRST_ALLOCATED..FIRST_GIVEN).contains(&address) {
            return word(canonical(bits, self.integers));
        }
        let number = self.met.iter().position(|&met| met == address).unwrap_or_else(|| {
            self.met.push(address);
            self.met.len() - 1
        });
        format!("cell{number}")
    }

    pub fn list(&mut self, words: &[u64]) -> String {
        words.iter().map(|&bits| self.word(bits)).collect::<Vec<_>>().join(", ")
    }

    /// A line for each cell that has been met, and for each that can be reached from those.
    pub fn contents(&mut self, cells: &Cells) -> Vec<String> {
        let mut lines = Vec::new();
        while let Some(&address) = self.met.get(lines.len()) {
            let text = cells.words(address).map_or("not a cell".to_owned(), |words| {
                format!("{} [{}]", header(cells::kind_of(words), words[0] as u32), self.list(&words[1..]))
            });
            lines.push(format!("  cell{} is {text}", lines.len()));
        }
        lines
    }
}

fn header(kind: CellKind, tag: u32) -> String {
    match kind {
        CellKind::OBJECT => format!("an object of shape #{tag}"),
        CellKind::CLOSURE => format!("a closure of shape #{tag}"),
        CellKind::ENVIRONMENT => format!("an environment of {tag}"),
        CellKind(other) => format!("of kind {other:#04x} with tag {tag}"),
    }
}
