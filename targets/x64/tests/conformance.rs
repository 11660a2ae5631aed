//! The conformance kit, on this processor. Its whole programs need the `patas` command, and are among its tests.

#![cfg(target_arch = "x86_64")]

use patas_backend::{Compilation, Fastalloc, Triple};
use patas_conformance::{Kit, Part, Step};
use patas_x64::{Features, X64};

fn oldest() -> X64 {
    X64::new(Triple::host(), Features::default()).unwrap()
}

fn passes(kit: Kit) {
    kit.run(Part::Lir.into_iter().chain(Part::Mir)).unwrap();
}

// ANCHOR: test
#[test]
fn with_the_extensions_of_this_processor() {
    Kit::new(X64::host().unwrap()).run(Part::Lir.into_iter().chain(Part::Mir)).unwrap();
}
// ANCHOR_END: test

#[test]
fn with_no_extensions() {
    passes(Kit::new(oldest()));
}

#[test]
fn with_no_optional_instructions() {
    passes(Kit::new(oldest()).bare());
}

#[test]
fn with_the_other_allocator() {
    let kit = Kit::new(oldest()).code_generator(|module, options| {
        Compilation::lower(module, &oldest(), options)?.allocate(&Fastalloc)?.emit()
    });
    kit.run([Step::MirRandom]).unwrap();
}
