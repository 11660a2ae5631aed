//! The `patas` command. It knows an engine only through a [`Builder`], so your own languages, tiers, passes
//! and backends get every command:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     patas_cli::main(patas::Builder::standard())
//! }
//! ```
//!
//! Results go to standard output, a line at a time, so they stay in order with the errors, traces and
//! statistics on standard error.

mod arguments;
mod commands;
mod compare;
mod failure;
mod input;
mod list;
mod memory;
mod opt;
mod options;
mod outputs;
mod profiles;
mod programs;
mod repl;
mod shell;
mod stats;
mod trace;

use std::process::ExitCode;

use clap::Parser;
use patas::Builder;

/// Does what the process's arguments ask, with engines that `builder` makes.
///
/// The status is 0, 1 for an error in the program, or 2 for a wrong call, unless the language has customary
/// ones. At `--help`, or at arguments that do not parse, it ends the process and does not return. On Unix it
/// gives `SIGPIPE` its default action back.
pub fn main(builder: Builder) -> ExitCode {
    end_quietly_at_a_closed_pipe();
    let command = match std::env::args_os().len() {
        1 => arguments::Command::parse_from(["patas", "repl"]),
        _ => arguments::Command::parse(),
    };
    match commands::execute(builder, command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            eprintln!("{failure}");
            failure.exit_code()
        }
    }
}

/// Rust ignores `SIGPIPE`, which would leave `patas run endless.js | head` running for nobody.
fn end_quietly_at_a_closed_pipe() {
    #[cfg(unix)]
    // SAFETY: the default action runs none of our code.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
    }
}
