//! All of code generation that is neither an instruction's encoding nor a fact of an ABI.
//!
//! A [`Backend`] gives its [`Conventions`] and encodes a small set of LIR instructions into a
//! [`CodeBuffer`]. The [`Assembler`] builds the rest of LIR out of those, on fixed registers, and
//! [`CodeMemory`] makes the bytes executable.

mod assembler;
mod backend;
mod buffer;
mod conventions;
mod error;
mod memory;

pub use assembler::{Assembler, Assembly, Mark};
pub use backend::{Backend, Disassembled, Refusal};
pub use buffer::{CodeBuffer, Displacement, Encoding};
pub use conventions::{CConventions, Conventions};
pub use error::Error;
pub use memory::{Code, CodeMemory};
pub use target_lexicon::Triple;
