//! The `patas` command, on the standard engine.

fn main() -> std::process::ExitCode {
    patas_cli::main(patas::Builder::standard())
}
