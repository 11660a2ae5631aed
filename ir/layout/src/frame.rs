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
/// The words before register 0: argument count, pc and link.
pub const HEADER_SLOTS: usize = 3;

/// The register that holds the running closure.
pub const CALLEE: usize = 0;
/// The register that holds what a method was called on.
pub const RECEIVER: usize = 1;
/// The register of one more value that each call carries, for the language to use as it likes.
pub const EXTRA: usize = 2;
/// The register where the actual arguments start.
pub const FIRST_ARGUMENT: usize = 3;

/// The most arguments that one call instruction may carry. There is always this much room above `top`.
pub const MAX_ARGUMENTS: usize = u16::MAX as usize - FIRST_ARGUMENT;

/// The distance in bytes from the start of a frame to one of its registers.
#[inline]
pub const fn register_offset(register: usize) -> usize {
    (HEADER_SLOTS + register) * WORD
}

/// Some of the spill slots of an optimised frame on the native stack. Slot `n` is the word that starts
/// `n + 1` words below the frame pointer. Only the first [`SlotSet::CAPACITY`] can be named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SlotSet(u128);

impl SlotSet {
    /// No slot at all.
    pub const EMPTY: Self = Self(0);
    /// Slots from this number up are in no set.
    pub const CAPACITY: usize = u128::BITS as usize;

    /// The set of that one slot; empty if it cannot be named.
    #[inline]
    pub const fn only(slot: usize) -> Self {
        Self(if slot < Self::CAPACITY { 1 << slot } else { 0 })
    }

    /// The slots below `count`, as far as they can be named.
    #[inline]
    pub const fn first(count: usize) -> Self {
        Self(Self::only(count).0.wrapping_sub(1))
    }

    /// The union.
    #[inline]
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The difference.
    #[inline]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// How many bytes below the frame pointer each slot starts.
    pub fn depths(self) -> impl Iterator<Item = usize> {
        let end = Self::CAPACITY - self.0.leading_zeros() as usize;
        (0..end).filter(move |&slot| self.0 >> slot & 1 != 0).map(|slot| (slot + 1) * WORD)
    }
}
