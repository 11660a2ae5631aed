//! The `patas` command, with RISC-V among its targets.

// ANCHOR: main
fn main() -> std::process::ExitCode {
    patas_cli::main(patas::Builder::standard_with([custom_backend::TARGET]))
}
// ANCHOR_END: main
