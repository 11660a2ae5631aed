//! All of code generation that is neither an instruction's encoding nor a fact of an ABI.
//!
//! A [`Backend`] gives its [`Conventions`] and encodes a small set of LIR instructions into a
//! [`CodeBuffer`]. The [`Assembler`] builds the rest of LIR out of those, on fixed registers, and
//! [`CodeMemory`] makes the bytes executable. [`compile()`] takes MIR all the way:
//!
//! ```text
//! MIR ─ lower ─▶ LIR ─ allocate ─▶ LIR on fixed registers ─ layout, emit ─▶ Assembler ─▶ Backend
//!                                             baseline code and routines ─▶
//! ```
//!
//! For a 32-bit target, 64-bit values are split in two just before allocation, and in the assembler.
//!
//! | To write | Start at |
//! |---|---|
//! | A backend for another machine | [`Backend`], [`Conventions`], [`Refusal`], [`CodeBuffer`] |
//! | A register allocator | [`Allocator`], [`Problem`] |
//! | A code generator | [`CodeGenerator`], [`Compilation`], [`Compiled`] |
//! | Code on fixed registers, as a baseline tier does | [`Assembler`] |

mod allocate;
mod allocator;
mod assembler;
mod backend;
mod buffer;
mod compile;
mod conventions;
mod emit;
mod error;
mod generator;
mod idle;
mod immediates;
mod layout;
mod lower;
mod memory;
mod split;
mod standalone;

pub use allocate::{MAX_FRAME_BYTES, Problem};
pub use allocator::{Allocator, Fastalloc, Ion};
pub use assembler::{Assembler, Assembly, Mark, disassemble};
pub use backend::{Backend, Disassembled, Pair, Refusal, Transfer};
pub use buffer::{CodeBuffer, Displacement, Encoding};
#[cfg(feature = "disassembler")]
pub use capstone;
pub use compile::{
    Allocated, CallRecord, Compilation, Compiled, ExitId, ExitRecord, Listings, Options, Provenance, compile,
};
pub use conventions::{CArguments, CConventions, CPlace, Conventions};
pub use error::Error;
pub use generator::{CodeGenerator, Job, Native, Shadowed, Stages};
pub use immediates::float_byte;
pub use memory::{Code, CodeMemory};
pub use regalloc2;
pub use standalone::exit_status;
pub use target_lexicon::Triple;
