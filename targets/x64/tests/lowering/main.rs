//! What the shared lowering makes for this backend, and what it refuses. Nothing here runs the code.

mod limits;
mod listings;

use patas_x64::{Features, X64};

fn backend() -> X64 {
    X64::new("x86_64-unknown-linux-gnu".parse().unwrap(), Features::ALL).unwrap()
}
