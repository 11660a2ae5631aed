//! Each file under `passes/` is a graph that a pass must change, or must leave alone.

use std::process::ExitCode;

use patas::Builder;

// ANCHOR: main
fn main() -> ExitCode {
    patas_testing::cases!("passes", Builder::standard).run()
}
// ANCHOR_END: main
