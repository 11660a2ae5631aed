//! Differential testing: speculation is only worth having if nobody can tell that it happened.
//!
//! A [`Grammar`] and a seed give a program that warms functions up and then breaks their assumptions. The [`Subject`]
//! runs it once as the *reference*, in the interpreter with no stubs, and then with several random sets of options.
//! All must print the same. A program for which they do not is shrunk, bisected to a pass, and becomes a [`Finding`].
//!
//! The subject is a process, so a crash or a hang is only another outcome, and it may be for another machine. Any
//! command that is made with `patas_cli::main` will do: the fuzzer asks it which tiers, passes and backends it has.
//!
//! ```no_run
//! use patas_fuzz::{Campaign, Subject};
//!
//! let summary = Campaign::new(Subject::new(["target/debug/my-engine"])?).run(0..100)?;
//! assert!(summary.findings.is_empty(), "{summary}");
//! # Ok::<(), patas_fuzz::Error>(())
//! ```

#![forbid(unsafe_code)]

mod campaign;
mod command_line;
mod finding;
mod generate;
mod grammar;
mod shrink;
mod subject;
mod trial;
mod v8;
mod variant;

pub use campaign::{Campaign, Summary};
pub use command_line::Options;
pub use finding::{Finding, replay};
pub use grammar::Grammar;
pub use subject::Subject;
pub use v8::V8;

/// Why fuzzing could not go on. What it finds in the subject is no error.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A grammar has a mistake.
    #[error("line {line} of the grammar: {why}")]
    Grammar {
        /// From 1.
        line: usize,
        /// What is wrong there.
        why: String,
    },
    /// A command did not start, or did not answer as an engine does.
    #[error("cannot use `{command}`: {why}")]
    Command {
        /// Its words.
        command: String,
        /// What the system said, or the command.
        why: String,
    },
    /// A file could not be read or written.
    #[error("{}: {why}", path.display())]
    File {
        /// The file, or its folder.
        path: std::path::PathBuf,
        /// What the system said.
        why: std::io::Error,
    },
}

impl Error {
    fn about(path: impl Into<std::path::PathBuf>) -> impl FnOnce(std::io::Error) -> Self {
        |why| Self::File { path: path.into(), why }
    }
}
