//! The `patas` command, with one more language.

fn main() -> std::process::ExitCode {
    patas_cli::main(patas::Builder::standard().language(&custom_language::Pebble))
}
