//! A view of one frame on the register stack. See [`patas_layout::frame`] for its layout.

use std::ptr::{self, NonNull};

use patas_bytecode::{Instruction, Register};
use patas_layout::{Address, Value, WORD, frame};

use crate::{Closure, Function};

/// A view of one frame on the register stack, laid out as [`patas_layout::frame`] says. It is good until the
/// call returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Frame(NonNull<u64>);

impl Frame {
    /// The frame whose header starts at `address`.
    ///
    /// # Safety
    /// `address` must be a slot of a register stack that outlives the view, no higher than its limit. Every
    /// register that an instruction can name is then in bounds, since the stack has that much slack.
    #[inline]
    pub unsafe fn at(address: Address) -> Self {
        // SAFETY: a register stack is not at address zero.
        Self(unsafe { NonNull::new_unchecked(ptr::with_exposed_provenance_mut(address as usize)) })
    }

    /// Where its header starts.
    #[inline]
    pub fn address(self) -> Address {
        self.0.as_ptr().expose_provenance() as Address
    }

    #[inline]
    fn read(self, offset: usize) -> u64 {
        // SAFETY: see `at`; only this crate passes offsets that a `Register` does not bound.
        unsafe { self.0.add(offset / WORD).read() }
    }

    #[inline]
    fn write(self, offset: usize, bits: u64) {
        // SAFETY: as for `read`.
        unsafe { self.0.add(offset / WORD).write(bits) }
    }

    #[inline]
    pub(crate) fn slot(self, index: usize) -> Value {
        Value::from_bits(self.read(frame::register_offset(index)))
    }

    #[inline]
    pub(crate) fn set_slot(self, index: usize, value: Value) {
        self.write(frame::register_offset(index), value.bits());
    }

    /// Reads a register. One that is not live holds some valid value, but no particular one.
    #[inline]
    pub fn get(self, register: Register) -> Value {
        self.slot(register.index())
    }

    /// Needs no barrier, since every collection traces the register stack.
    #[inline]
    pub fn set(self, register: Register, value: Value) {
        self.set_slot(register.index(), value);
    }

    /// The registers as an array, for an interpreter to index.
    #[inline]
    pub fn registers(self) -> *mut Value {
        self.0.as_ptr().wrapping_add(frame::HEADER_SLOTS).cast()
    }

    /// How many arguments the caller passed, not counting any padding.
    #[inline]
    pub fn argument_count(self) -> usize {
        self.read(frame::ARGUMENT_COUNT_OFFSET) as usize
    }

    /// The caller does this once it has written the arguments.
    #[inline]
    pub fn set_argument_count(self, count: u16) {
        self.write(frame::ARGUMENT_COUNT_OFFSET, count.into());
    }

    /// Fills in the parameters that the caller left out.
    #[inline]
    pub fn pad(self, parameter_count: u16, padding: Value) {
        for index in self.argument_count()..parameter_count.into() {
            self.set_slot(frame::FIRST_ARGUMENT + index, padding);
        }
    }

    /// The instruction that an interpreted frame is at.
    #[inline]
    pub fn pc(self) -> *const Instruction {
        ptr::with_exposed_provenance(self.read(frame::PC_OFFSET) as usize)
    }

    /// An interpreter must do this before anything that may walk the stack, as calls, throws and collections
    /// do.
    #[inline]
    pub fn set_pc(self, pc: *const Instruction) {
        self.write(frame::PC_OFFSET, pc.expose_provenance() as u64);
    }

    /// The interpreted frame that called this one in the same activation.
    #[inline]
    pub fn link(self) -> Option<Self> {
        NonNull::new(ptr::with_exposed_provenance_mut(self.read(frame::LINK_OFFSET) as usize)).map(Self)
    }

    /// `None` marks the outermost frame of an activation.
    #[inline]
    pub fn set_link(self, caller: Option<Self>) {
        self.write(frame::LINK_OFFSET, caller.map_or(0, Self::address));
    }

    /// The function of its callee.
    ///
    /// # Safety
    /// The callee must be a closure, as it is in the frame of any running function.
    #[inline]
    pub unsafe fn function(self) -> Function {
        // SAFETY: the caller's promise.
        unsafe { Closure::from_value_unchecked(self.get(Register::CALLEE)) }.function()
    }
}
