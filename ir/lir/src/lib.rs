//! LIR: instructions at the level of a machine, but of no machine in particular.
//!
//! An [`Inst`] has addressing modes, immediates and fused tests, and there are no flags: an instruction
//! that tests something also branches on it. The same instructions serve two kinds of author. Optimised
//! code is a [`Function`] on virtual [`Register`]s, which are then allocated. Baseline code and routines name
//! the machine's own registers, and go straight to an assembler. Both write through [`Emit`].
//!
//! A backend matches on [`Inst`], and finds its conditions in [`Test`]. A register allocator or a pass over LIR
//! starts from [`Function`] and [`Instruction`].

mod function;
mod inst;
mod operand;
mod print;
mod register;
mod test;
mod text;
mod verify;

pub use function::{Block, Fixed, Function, Guard, Instruction, Location, MadeFor, VirtualRegister};
pub use inst::{Conversion, Emit, Half, Inst, Part};
pub use operand::{Address, Label, Operand, Width};
pub use patas_mir::{FloatOp, FloatUnary, IntOp, Type};
pub use register::{Class, Register, RegisterSet, SavedRegisters};
pub use test::{Condition, Predicate, Test};
pub use text::RegisterNames;
pub use verify::VerifyError;
