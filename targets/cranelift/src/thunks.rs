//! Where our conventions ask for more than Cranelift's can say, a few instructions of LIR make up the rest.
//!
//! Cranelift passes values only in the registers of C's arguments. Any other goes through the free slots at
//! the top of the register stack.

use patas_backend::{Assembler, Conventions};
use patas_layout::context::{Context, Routine};
use patas_layout::{WORD, frame};
use patas_lir::Width::{I64, Pointer};
use patas_lir::{Address, Emit, Register};

/// Where the thunk of [`Routine::Allocate`] leaves its result, from the top of the register stack. To the
/// collector, an address there is a tiny double.
pub(crate) const ALLOCATED_OFFSET: usize = frame::ARGUMENT_COUNT_OFFSET;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Thunk {
    /// Goes on to [`Routine::CallRust`], with this function in the routine register.
    Rust { function: u64 },
    /// Does what that routine does, for a function that also has arguments on the stack.
    RustWithStack { function: u64, bytes: u32 },
    /// Calls a leaf helper from an exit frame, so that a sample can tell who called.
    Leaf { function: u64 },
    /// Fills the first `count` argument registers, and goes on to the code whose address is stored at `entry`.
    Entry { entry: u64, count: usize },
    /// Calls a routine on C's first argument. It keeps every register, the scratch ones too, since Cranelift
    /// allocates those like any other.
    Keeping(Routine),
}

/// The argument registers of a register entry that Cranelift cannot name, each with the offset of its slot.
pub(crate) fn overflow(conventions: &Conventions) -> impl Iterator<Item = (Register, usize)> + '_ {
    let slots = conventions.arguments.iter().copied().zip((0..).map(frame::register_offset));
    slots.filter(|(register, _)| !conventions.c.arguments.contains(register))
}

impl Thunk {
    pub fn write(self, asm: &mut Assembler<'_>) {
        let conventions = asm.conventions();
        let scratch = conventions.routine;
        match self {
            Self::Rust { function } => {
                asm.mov(Pointer, scratch, function);
                asm.jump_to(asm.context(Routine::CallRust.offset()));
            }
            Self::RustWithStack { function, bytes } => asm.forward_with_stack(function, bytes),
            Self::Leaf { function } => {
                asm.enter_exit_frame(0);
                asm.call_leaf(function);
                asm.leave_frame();
                asm.ret();
            }
            Self::Entry { entry, count } => {
                asm.mov(Pointer, scratch, asm.context(Context::TOP_OFFSET));
                let passed = &conventions.arguments[..count];
                for (register, slot) in overflow(conventions).filter(|(it, _)| passed.contains(it)) {
                    asm.mov(I64, register, scratch.at(slot));
                }
                asm.mov(Pointer, scratch, entry);
                asm.jump_to(scratch.at(0));
            }
            Self::Keeping(routine) => call_keeping(asm, routine),
        }
    }
}

/// What it keeps is in its frame, where the collector finds it.
fn call_keeping(asm: &mut Assembler<'_>, routine: Routine) {
    let conventions = asm.conventions();
    let argument = conventions.c.arguments[0];
    let place = |index: usize| Address::new(conventions.frame_pointer, -(((index + 1) * WORD) as i32));
    let kept = || conventions.scratch.iter().chain([argument]).zip((0..).map(place));

    asm.enter_frame((kept().count() * WORD) as u32);
    kept().for_each(|(register, place)| asm.store(conventions.full_width(register.class()), place, register));
    asm.mov(Pointer, conventions.routine, argument);
    asm.call_routine(routine);
    if routine == Routine::Allocate {
        asm.mov(Pointer, argument, asm.context(Context::TOP_OFFSET));
        asm.store(Pointer, argument.at(ALLOCATED_OFFSET), conventions.routine);
    }
    kept().for_each(|(register, place)| asm.mov(conventions.full_width(register.class()), register, place));
    asm.leave_frame();
    asm.ret();
}

/// Follows a register entry, and puts aside the arguments that Cranelift cannot receive. Says if there are any.
pub(crate) fn store_overflow(asm: &mut Assembler<'_>, arrives: impl Fn(Register) -> bool) -> bool {
    let conventions = asm.conventions();
    let stores: Vec<_> = overflow(conventions).filter(|&(register, _)| arrives(register)).collect();
    if !stores.is_empty() {
        asm.mov(Pointer, conventions.routine, asm.context(Context::TOP_OFFSET));
    }
    stores.iter().for_each(|&(register, slot)| asm.store(I64, conventions.routine.at(slot), register));
    !stores.is_empty()
}
