//! The fuzzer as a command, for any engine.

use std::process::ExitCode;

use clap::Parser;
use patas_fuzz::{Options, Subject};

/// Generates programs, and checks that every tier, pass and backend of an engine agrees on them
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(flatten)]
    options: Options,
    /// What starts the engine, such as `target/release/patas`, with any emulator in front
    #[arg(last = true, required = true)]
    engine: Vec<String>,
}

fn main() -> ExitCode {
    let Arguments { options, engine } = Arguments::parse();
    match Subject::new(engine).and_then(|subject| options.run(subject)) {
        Ok(summary) => ExitCode::from(u8::from(!summary.findings.is_empty())),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
