//! What the tiers that make machine code share.
//!
//! A [`Jit`] pairs a backend with executable memory, and is the runtime's [`Bridge`](patas_vm::Bridge): it
//! supplies the routines between Rust and compiled code, and compiles inline-cache stubs. All of that is
//! written as LIR, so a new backend gets it for nothing.

mod bailout;
pub mod feedback;
mod frames;
mod install;
mod jit;
mod optimised;
mod routines;

pub use frames::{FrameCode, FrameWriter, Registers};
pub use jit::Jit;
pub use optimised::{CompileError, Optimised, Optimiser, StageRun};
pub use routines::write_frame_from_registers;
