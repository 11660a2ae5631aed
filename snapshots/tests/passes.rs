//! Each file under `passes/` is a graph that a pass must change, or must leave alone.

use std::process::ExitCode;

use patas::Builder;

fn main() -> ExitCode {
    patas_testing::cases!("passes", Builder::standard).covering_every_pass().run()
}
