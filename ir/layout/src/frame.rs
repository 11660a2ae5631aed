//! Frames on the register stack, and the guest calling convention.
//!
//! The register stack grows upward, and [`Context::top`](crate::context::Context::top) is its first free
//! slot. To call a closure, the caller writes the argument count, the callee, the receiver, the extra
//! value and the arguments at `top`, and calls the function's entry pointer:
//!
//! ```text
//! top ▶ argument count │ pc │ link │ callee │ receiver │ extra │ arguments… │ locals…
//!       └───────── header ─────────┘   r0       r1        r2      r3…
//! ```
//!
//! A callee that keeps the frame moves `top` past it, and puts `top` back before it returns. The result
//! is one boxed value, or [`Value::THROWN`](crate::Value::THROWN). No machine register survives a call
//! but the context, the frame pointer and the stack pointer.
//!
//! Every slot always holds something that reads as a valid value, so nothing is cleared on entry: header
//! words read as tiny doubles, and the collector wipes the slots above `top` that it did not trace.

use crate::WORD;

/// A raw count of the actual arguments, receiver and extra value not included.
pub const ARGUMENT_COUNT_OFFSET: usize = 0;
/// Where the interpreter is in this frame. Only the interpreter reads or writes it.
pub const PC_OFFSET: usize = WORD;
/// The interpreted frame that called this one. Only the interpreter reads or writes it.
pub const LINK_OFFSET: usize = 2 * WORD;
pub const HEADER_SLOTS: usize = 3;

pub const CALLEE: usize = 0;
pub const RECEIVER: usize = 1;
pub const EXTRA: usize = 2;
pub const FIRST_ARGUMENT: usize = 3;

/// The most arguments that one call instruction may carry. There is always this much room above `top`.
pub const MAX_ARGUMENTS: usize = u16::MAX as usize - FIRST_ARGUMENT;

/// The distance in bytes from the start of a frame to one of its registers.
#[inline]
pub const fn register_offset(register: usize) -> usize {
    (HEADER_SLOTS + register) * WORD
}
