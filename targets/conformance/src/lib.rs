//! The conformance kit: it takes a backend through ordered [`Step`]s, from returning a constant to whole
//! programs, and names the first that fails.
//!
//! The kit runs on the host. It assembles its cases with the backend, and works out what each must do with the
//! reference evaluator. A small C program then runs them on the [`Machine`], which may be an emulator. So no
//! Rust is built for the target before the last two steps, and code that crashes or hangs fails only its step.
//!
//! Start at [`Kit`].
//!
//! ```
//! # #[cfg(target_arch = "x86_64")] {
//! use patas_conformance::{Kit, Step};
//!
//! Kit::new(patas_x64::X64::host().unwrap()).run([Step::Constant, Step::Memory]).unwrap();
//! # }
//! ```

mod bare;
mod code;
mod command_line;
mod driver;
mod edges;
mod kit;
mod lir;
mod machine;
mod mir;
mod programs;
mod step;

pub use kit::{Failure, Kit};
pub use machine::Machine;
#[doc(hidden)]
pub use mir::Program;
pub use step::{Part, Step};

/// An error says what is wrong, for a person to read.
type Checked = Result<(), String>;
