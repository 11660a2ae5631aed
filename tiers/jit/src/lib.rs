//! What the tiers that make machine code share.
//!
//! A [`Jit`] pairs a backend with executable memory, and is the runtime's [`Bridge`](patas_vm::Bridge): it
//! supplies the routines between Rust and compiled code, and compiles inline-cache stubs. All of that is
//! written as LIR, so a new backend gets it for nothing.
//!
//! | A tier that | Writes code with | Installs it with |
//! |---|---|---|
//! | Translates bytecode, and keeps the interpreter's frames | [`FrameWriter`] | [`Jit::install_frame_code`] |
//! | Builds MIR from a [copy of the feedback](feedback), and may bail out | [`Optimiser`] | [`Jit::install`] |
//!
//! `patas::Builder::add_tier` puts either kind in an engine, and has an example.

mod bailout;
mod checking;
pub mod feedback;
mod frames;
mod install;
mod jit;
mod listing;
mod optimised;
mod pedigree;
mod routines;

pub use checking::{CheckedRange, FailGuards};
pub use frames::{FrameCode, FrameWriter, Registers};
pub use jit::Jit;
pub use optimised::{CompileError, Optimised, Optimiser, StageRun};
pub use pedigree::{Input, Pedigree};
