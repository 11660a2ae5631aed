//! Reads the stack of a program that a signal has stopped at any instruction.
//!
//! The [walker](super::walk) may rely on every frame being whole. Here the innermost may be half made, and the
//! collector may be moving the callees. So [`Vm::sample`] follows a link only if it leads into memory that is there,
//! and gives bare addresses. Later, outside the handler, the methods below say which of them mean something.

use std::ptr;
use std::sync::atomic::{Ordering, compiler_fence};

use patas_bytecode::{Instruction, Pc, Position, Register};
use patas_heap::Fixed;
use patas_layout::cell::closure::FUNCTION_OFFSET;
use patas_layout::{Address, WORD};

use super::walk::ActivationKind;
use crate::{Activation, Frame, Function, Vm};

/// What Rust code is busy with. It is one word, so that a signal never finds half of one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Work(pub usize);

impl Work {
    /// Nothing special: interpreting, or helping compiled code.
    pub const RUNNING: Self = Self(0);
    /// The generic function of a site.
    pub const SITE: Self = Self(1);
    /// Making bytecode or machine code.
    pub const COMPILING: Self = Self(2);
    /// Collecting garbage.
    pub const COLLECTING: Self = Self(3);

    /// Running a native function.
    #[inline]
    pub(crate) fn native(function: Function) -> Self {
        Self(function.address() as usize)
    }

    /// The address of the native function, if it is running one.
    pub fn native_function(self) -> Option<Address> {
        (self.0 > Self::COLLECTING.0).then_some(self.0 as Address)
    }
}

/// The machine registers that a signal found.
#[derive(Clone, Copy, Debug)]
pub struct Interrupted {
    /// The next instruction.
    pub pc: usize,
    /// The lowest address of the stack that is in use.
    pub stack_pointer: usize,
    /// Whatever is in the register that compiled code keeps its frame pointer in.
    pub frame_pointer: usize,
    /// Where code that has no frame would return to, or zero if the code is known to have one.
    pub link: usize,
}

/// One step of a sampled stack. Any of its addresses may be stale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RawFrame {
    /// Generated code, about to run this instruction.
    Running(usize),
    /// Generated code, in a call that returns here.
    Calling(usize),
    /// See [`Interrupted::link`].
    Link(usize),
    /// An interpreted call. `pc` is the last instruction that it has saved.
    #[expect(missing_docs, reason = "the variant explains its fields")]
    Interpreted { function: usize, pc: usize },
    /// Rust code, which the frames after it have called.
    Rust(Work),
}

/// Keeps the compiler from moving a store past this point, where a signal would see it late.
#[inline(always)]
pub(super) fn publish() {
    compiler_fence(Ordering::SeqCst);
}

/// # Safety
/// The word at `address` must be mapped.
unsafe fn peek(address: usize) -> usize {
    // SAFETY: the caller's promise. A volatile read assumes nothing of what it finds.
    unsafe { ptr::with_exposed_provenance::<usize>(address).read_volatile() }
}

impl Vm {
    /// Tells samplers that `action` is `work`.
    #[inline(always)]
    pub fn working<T>(&mut self, work: Work, action: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.work, work);
        let result = action(self);
        self.work = outer;
        result
    }

    /// Visits the stack from its innermost step, while `visit` gives true. It takes no lock and does not allocate.
    ///
    /// # Safety
    /// `at` must be what a signal has found on this runtime's thread, whose handler has not returned.
    pub unsafe fn sample(&self, at: Interrupted, mut visit: impl FnMut(RawFrame) -> bool) {
        let is_generated = self.routines.code_memory.contains(&(at.pc as Address));
        let (mut work, mut next, mut floor) = (self.work, self.activation, at.stack_pointer);
        let mut exit_frame = if is_generated { at.frame_pointer } else { self.context.exit_frame as usize };
        let mut goes_on = match is_generated {
            true => visit(RawFrame::Running(at.pc)) && (at.link == 0 || visit(RawFrame::Link(at.link))),
            false => visit(RawFrame::Rust(work)),
        };
        // SAFETY: as below.
        let is_in_compiled =
            unsafe { next.as_ref() }.is_some_and(|it| matches!(it.kind, ActivationKind::Compiled { .. }));
        let [leaf_frame, leaf_return] = self.context.leaf_call.map(|word| word as usize);
        if exit_frame == 0 && is_in_compiled && (floor..next.addr()).contains(&leaf_frame) {
            (exit_frame, goes_on) = (leaf_frame, goes_on && visit(RawFrame::Calling(leaf_return)));
        }
        // SAFETY: an activation is whole before it is linked in, and is on the stack until it is taken out.
        while goes_on && let Some(activation) = unsafe { next.as_ref() } {
            goes_on = match activation.kind {
                ActivationKind::Interpreter => self.sample_interpreted(activation, &mut visit),
                ActivationKind::Compiled { outer_exit_frame } => {
                    let innermost = std::mem::replace(&mut exit_frame, outer_exit_frame as usize);
                    // SAFETY: this part of the stack is in use.
                    unsafe { self.sample_compiled(innermost, floor..next.addr(), &mut visit) }
                }
            };
            (work, floor, next) = (activation.outer_work.get(), next.addr(), activation.outer.get());
            goes_on = goes_on && (work.native_function().is_none() || visit(RawFrame::Rust(work)));
        }
    }

    fn sample_interpreted(&self, activation: &Activation, visit: &mut impl FnMut(RawFrame) -> bool) -> bool {
        let (heap, mut room) = (self.heap.addresses(), self.registers.frame_addresses());
        let mut next = activation.innermost();
        while let Some(frame) = next.filter(|frame| room.contains(&frame.address())) {
            let callee = frame.get(Register::CALLEE).as_address().unwrap_or(0) as usize;
            let field = callee.wrapping_add(FUNCTION_OFFSET);
            if heap.contains(&field) && field.is_multiple_of(WORD) {
                // SAFETY: all of the heap's addresses are mapped.
                let function = unsafe { peek(field) };
                if !visit(RawFrame::Interpreted { function, pc: frame.pc().addr() }) {
                    return false;
                }
            }
            room.end = frame.address();
            next = frame.link().filter(|caller: &Frame| caller.address().is_multiple_of(WORD as Address));
        }
        true
    }

    /// # Safety
    /// `stack` must be mapped.
    unsafe fn sample_compiled(
        &self,
        mut frame_pointer: usize,
        mut stack: std::ops::Range<usize>,
        visit: &mut impl FnMut(RawFrame) -> bool,
    ) -> bool {
        const POINTER: usize = size_of::<usize>();
        while stack.contains(&frame_pointer) && frame_pointer.is_multiple_of(POINTER) {
            let slot = frame_pointer + POINTER;
            // SAFETY: both words are in `stack`, or are the first of the activation that ends it.
            let (caller, stored) = unsafe { (peek(frame_pointer), peek(slot) as Address) };
            if self.routines.enter_range.contains(&stored) || !self.routines.code_memory.contains(&stored) {
                break;
            }
            let detours = if self.detours_are_changing { &[][..] } else { &self.detours };
            let detour = detours.binary_search_by(|detour| slot.cmp(&detour.slot.addr())).ok();
            if !visit(RawFrame::Calling(detour.map_or(stored, |index| detours[index].original) as usize)) {
                return false;
            }
            (stack.start, frame_pointer) = (slot, caller);
        }
        true
    }

    /// The native function that is innermost, unless a guest call is.
    pub fn running_native(&self) -> Option<Function> {
        self.sampled_function(self.work.native_function()?)
    }

    /// The function at an address that a sample has, unless there is none there.
    pub fn sampled_function(&self, address: Address) -> Option<Function> {
        Fixed::downcast(self.heap.fixed_cell_at(address)?)
    }
}

impl crate::FunctionData {
    /// The source of the instruction that a [sampled](RawFrame::Interpreted) pc points to, if it is one of this
    /// function's.
    pub fn sampled_position(&self, pc: usize) -> Option<Position> {
        let bytecode = &self.body()?.bytecode;
        let offset = pc.checked_sub(bytecode.instructions.as_values_slice().as_ptr().addr())?;
        bytecode
            .positions
            .get(Pc::from_u32(u32::try_from(offset / size_of::<Instruction>()).ok()?.min(u32::MAX - 1)))
            .copied()
    }
}
