//! Checks encodings against capstone, with every register in every field.

mod control;
mod floats;
mod integers;
mod memory;

use patas_armv7::Armv7;
use patas_backend::{Assembler, Backend};
use patas_lir::{Class, Register};

fn backend() -> Armv7 {
    Armv7::new("armv7-unknown-linux-gnueabihf".parse().unwrap()).unwrap()
}

fn lines(write: impl FnOnce(&mut Assembler<'_>)) -> Vec<String> {
    let backend = backend();
    let mut asm = Assembler::new(&backend);
    write(&mut asm);
    let listing = asm.finish().unwrap().listing(&backend);
    listing.lines().map(|line| line[8..].to_owned()).collect()
}

#[track_caller]
fn check(write: impl FnOnce(&mut Assembler<'_>), expected: impl AsRef<str>) {
    assert_eq!(lines(write).join("; "), expected.as_ref());
}

const fn r(number: u8) -> Register {
    Register::physical(Class::Int, number)
}

const fn d(number: u8) -> Register {
    Register::physical(Class::Float, number)
}

/// Triples of different numbers below `count`, with each number once in each place.
fn triples(count: u8) -> impl Iterator<Item = [u8; 3]> + Clone {
    (0..count).map(move |first| [first, (first + 3) % count, (first + 7) % count])
}

/// Those of r0 to r12.
fn int_triples() -> impl Iterator<Item = [u8; 3]> + Clone {
    triples(13)
}

/// A number as capstone writes it.
fn number(value: impl Into<i64>) -> String {
    let value = value.into();
    let (sign, magnitude) = (if value < 0 { "-" } else { "" }, value.unsigned_abs());
    if magnitude < 10 { format!("#{sign}{magnitude}") } else { format!("#{sign}{magnitude:#x}") }
}

#[test]
fn only_hard_float_armv7_is_supported() {
    for triple in ["armv7-unknown-linux-musleabihf", "thumbv7neon-unknown-linux-gnueabihf"] {
        assert_eq!(Armv7::new(triple.parse().unwrap()).unwrap().triple().to_string(), triple);
    }
    for triple in ["armv7-unknown-linux-gnueabi", "arm-unknown-linux-gnueabihf", "aarch64-unknown-linux-gnu"]
    {
        let error = Armv7::new(triple.parse().unwrap()).unwrap_err().to_string();
        assert!(error.contains(triple) && error.contains("ARMv7-A with the hard-float ABI"), "{error}");
    }
}
