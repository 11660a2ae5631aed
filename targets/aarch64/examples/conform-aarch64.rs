//! Takes the backend through the conformance kit, under qemu on any other machine.

use std::process::ExitCode;

use patas_aarch64::Aarch64;
use patas_conformance::Kit;

fn main() -> ExitCode {
    let triple = "aarch64-unknown-linux-gnu".parse().expect("the triple is well formed");
    Kit::new(Aarch64::new(triple).expect("the backend takes its own triple")).main()
}
