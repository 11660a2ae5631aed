//! The conformance kit's whole programs, with this machine's backend.

use patas::{Builder, Triple};
use patas_conformance::{Kit, Part};

#[test]
fn whole_programs_and_very_large_functions_are_right_in_every_tier() {
    let backend = Builder::standard().backend_for(&Triple::host()).unwrap();
    Kit::shared(backend).engine([env!("CARGO_BIN_EXE_patas"), "run"]).run(Part::Programs).unwrap();
}
