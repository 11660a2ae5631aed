//! The words of a runtime that generated code reaches through its one pinned register.
//!
//! The context is the first field of the runtime, so that register is also the `&mut Vm` that helpers take.

use std::mem::offset_of;
use std::sync::atomic::AtomicU64;

use crate::{Address, WORD};

/// The run of free memory that young cells are bumped out of.
#[derive(Debug, Default)]
#[repr(C)]
pub struct Allocator {
    /// Where the next cell will start.
    pub cursor: Address,
    /// An allocation that would end past this takes the slow path.
    pub limit: Address,
    /// The card of address `a` is the byte at `card_bias + (a >> CARD_SHIFT)`.
    pub card_bias: Address,
}

/// Shared machine code that compiled code calls through the context, so that no code holds its address.
///
/// Each makes a standard frame (saved frame pointer and return address) and stores its frame pointer in
/// [`Context::exit_frame`] before it reaches Rust. Their callers must have a standard frame too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    /// Calls the C function whose address is in the backend's routine register, with the arguments that
    /// are in the C argument registers. For helpers that may collect, throw or call guest code.
    CallRust,
    /// Makes a guest call whose frame is written but whose callee is not a closure.
    CallOther,
    /// Takes a size in bytes in the routine register, and leaves there the address of that much young
    /// memory. May collect, and cannot fail. Keeps every other register.
    Allocate,
    /// Puts the cell in the routine register into the remembered set. Keeps every other register.
    Remember,
    /// Called by an exit of optimised code, which its return address identifies. Saves every register,
    /// finishes the call in the interpreter, and returns the result to the optimised code's caller.
    Bailout,
}

impl Routine {
    /// In the order of [`Context::routines`].
    pub const ALL: [Self; 5] =
        [Self::CallRust, Self::CallOther, Self::Allocate, Self::Remember, Self::Bailout];

    /// Where the context holds this routine's address.
    #[inline]
    pub const fn offset(self) -> usize {
        offset_of!(Context, routines) + self as usize * WORD
    }
}

/// What the pinned register points to. Each runtime has one.
#[derive(Debug, Default)]
#[repr(C)]
pub struct Context {
    /// Code stops when the native stack pointer is below this. An interrupt raises it to the maximum.
    pub stack_limit: AtomicU64,
    /// The first free slot of the register stack.
    pub top: Address,
    /// A frame that would end past this must ask the runtime first.
    pub register_limit: Address,
    /// The frame pointer of the routine through which compiled code last left for Rust.
    pub exit_frame: Address,
    /// Read and bumped by inline allocation.
    pub allocator: Allocator,
    /// The code of each [`Routine`], at its [`offset`](Routine::offset).
    pub routines: [Address; Routine::ALL.len()],
    /// A leaf helper is called with no exit frame. So that a sample can tell who called, code that is being profiled
    /// first zeroes [`exit_frame`](Self::exit_frame), and leaves here its frame pointer and the return address.
    pub leaf_call: [Address; 2],
}

impl Context {
    /// Bytes from the context to [`stack_limit`](Self::stack_limit).
    pub const STACK_LIMIT_OFFSET: usize = offset_of!(Self, stack_limit);
    /// Bytes from the context to [`top`](Self::top).
    pub const TOP_OFFSET: usize = offset_of!(Self, top);
    /// Bytes from the context to [`register_limit`](Self::register_limit).
    pub const REGISTER_LIMIT_OFFSET: usize = offset_of!(Self, register_limit);
    /// Bytes from the context to [`exit_frame`](Self::exit_frame).
    pub const EXIT_FRAME_OFFSET: usize = offset_of!(Self, exit_frame);
    /// Bytes from the context to [`leaf_call`](Self::leaf_call).
    pub const LEAF_CALL_OFFSET: usize = offset_of!(Self, leaf_call);
    /// Bytes from the context to [`Allocator::cursor`].
    pub const CURSOR_OFFSET: usize = offset_of!(Self, allocator.cursor);
    /// Bytes from the context to [`Allocator::limit`].
    pub const LIMIT_OFFSET: usize = offset_of!(Self, allocator.limit);
    /// Bytes from the context to [`Allocator::card_bias`].
    pub const CARD_BIAS_OFFSET: usize = offset_of!(Self, allocator.card_bias);
}
