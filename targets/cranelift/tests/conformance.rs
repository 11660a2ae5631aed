//! The conformance kit's steps over MIR. Its whole programs need the `patas` command, and are among its tests.

#![cfg(target_arch = "x86_64")]

use patas_backend::{CodeGenerator, Ion, Job};
use patas_conformance::{Kit, Part};
use patas_cranelift::Cranelift;
use patas_x64::X64;

#[test]
fn the_steps_over_mir() {
    let (cranelift, backend) = (Cranelift::default(), X64::host().unwrap());
    let kit = Kit::new(backend.clone()).code_generator(move |module, options| {
        cranelift.generate(Job { module, backend: &backend, allocator: &Ion, options }, &mut ())
    });
    kit.run(Part::Mir).unwrap();
}
