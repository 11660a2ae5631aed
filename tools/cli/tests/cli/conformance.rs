//! The conformance kit's whole programs, with this machine's backend.

use patas::{Builder, Triple};
use patas_conformance::{Kit, Part};

#[test]
fn whole_programs_and_very_large_functions_are_right_in_every_tier() {
    let backend = Builder::standard().backend_for(&Triple::host()).unwrap();
    Kit::shared(backend).engine([env!("CARGO_BIN_EXE_patas"), "run"]).run(Part::Programs).unwrap();
}

#[test]
#[cfg(all(feature = "cranelift", target_arch = "x86_64"))]
fn whole_programs_with_cranelift() {
    let backend = Builder::standard().backend_for(&Triple::host()).unwrap();
    let command = [env!("CARGO_BIN_EXE_patas"), "run", "--backend", "cranelift"];
    Kit::shared(backend).engine(command).run(Part::Programs).unwrap();
}
