//! The steps that compile MIR, run its machine code, and compare all that happens with what the evaluator says.

pub(crate) mod calls;
pub(crate) mod memory;
pub(crate) mod ops;
mod program;
pub(crate) mod random;
mod rig;
mod routines;
pub(crate) mod stubs;
mod world;

pub use program::Program;
pub(crate) use rig::Rig;
