//! The bytecode that every language compiles to and every tier reads.
//!
//! It has three kinds of instruction. *Structure* (moves, jumps, calls, closures) and *number operations*
//! mean the same in every language. Everything else is a *site*: a numbered hole that the language fills
//! with a generic function, and that collects inline-cache stubs as it runs.
//!
//! Bytecode is immutable and free of heap pointers. Feedback and compiled code hang elsewhere.
//!
//! A language writes a function with an [`Assembler`], and gets a [`Bytecode`]. A tier reads its
//! [`Instruction`]s, and asks [`Liveness`] which registers matter at each.

mod assembler;
mod builder;
mod function;
mod instruction;
mod liveness;
mod operand;
mod print;
mod suspend;
mod verify;

pub use assembler::{Assembler, Mark, SiteUse};
pub use builder::{Builder, Label, TooLarge};
pub use function::{
    Bytecode, Constant, Declaration, Handler, Position, Quotable, RecordId, SiteDeclaration, SiteKind,
};
pub use instruction::{Arithmetic, Comparison, Instruction};
pub use liveness::{Liveness, RegisterSet};
pub use operand::{CallId, ChildId, ConstantId, ListId, Operand, Pc, Register, SiteId, TableId};
pub use print::{Names, counted};
pub use suspend::{RESUME_POINT, SAVED_FRAME};
pub use verify::VerifyError;
