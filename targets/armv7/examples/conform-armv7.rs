//! Takes the backend through the conformance kit, under qemu.

use std::process::ExitCode;

use patas_armv7::Armv7;
use patas_conformance::Kit;

fn main() -> ExitCode {
    let triple = "armv7-unknown-linux-gnueabihf".parse().expect("the triple is well formed");
    Kit::new(Armv7::new(triple).expect("the backend is for this triple")).main()
}
