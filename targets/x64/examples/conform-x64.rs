//! Takes this backend through the conformance kit, on any host.

use std::process::ExitCode;

use patas_conformance::Kit;
use patas_x64::{Features, X64};

fn main() -> ExitCode {
    let triple = "x86_64-unknown-linux-gnu".parse().expect("it is a triple");
    Kit::new(X64::new(triple, Features::ALL).expect("the backend supports it")).main()
}
