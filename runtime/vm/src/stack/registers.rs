//! The register stack, and the limits of both stacks.
//!
//! Frames are not cleared on entry, so the stack keeps this promise instead: every slot below
//! `Context::register_limit` reads as a valid value. A collection traces the slots below `top`, wipes the
//! rest and pulls the limit back. Raising the limit wipes what it takes in.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use patas_heap::Tracer;
use patas_layout::context::Context;
use patas_layout::{Address, Value, WORD, frame};

use crate::{Fault, Frame, Result, Vm};

/// How much room frames may take.
const CAPACITY: usize = 4 << 20;
/// More room for bailouts, whose frames stand for calls that have already begun and so must not fail.
const RESERVE: usize = 1 << 20;
/// A caller writes an outgoing frame before anybody checks that it fits.
const SLACK: usize = frame::register_offset(u16::MAX as usize + 1);
/// How far the limit stays ahead of the top.
const STEP: Address = 2048;

/// How much of the native stack guest code may use, and how much it must leave to the Rust code below it.
const NATIVE_CAPACITY: usize = 4 << 20;
const NATIVE_MARGIN: usize = 192 << 10;

pub(crate) struct RegisterStack {
    /// Zeroed memory, which the system commits only as it is touched.
    slots: *mut [u64],
    native_limit: Address,
}

impl RegisterStack {
    pub fn new(context: &mut Context) -> Self {
        let slots = Box::into_raw(vec![0u64; (CAPACITY + RESERVE + SLACK) / WORD].into_boxed_slice());
        let lowest = patas_heap::stack_bounds().start + NATIVE_MARGIN;
        let native_limit =
            lowest.max(stack_pointer().saturating_sub(NATIVE_CAPACITY)).next_multiple_of(WORD) as Address;
        let this = Self { slots, native_limit };
        (context.top, context.register_limit) = (this.base(), this.base());
        context.stack_limit.store(native_limit, Relaxed);
        this
    }

    fn base(&self) -> Address {
        self.slots.expose_provenance() as Address
    }

    /// Where a frame can start.
    pub fn frame_addresses(&self) -> Range<Address> {
        self.base()..self.base() + (CAPACITY + RESERVE) as Address
    }

    fn slots(&mut self, range: Range<Address>) -> &mut [Value] {
        let index = |address: Address| (address - self.base()) as usize / WORD;
        let range = index(range.start)..index(range.end.max(range.start));
        assert!(range.end <= self.slots.len());
        // SAFETY: the range is in bounds, a value is a `u64`, and frames are used only between such borrows.
        unsafe { std::slice::from_raw_parts_mut(self.slots.cast::<Value>().add(range.start), range.len()) }
    }

    fn wipe(&mut self, range: Range<Address>) {
        self.slots(range).fill(Value::from_bits(0));
    }

    pub fn trace(&mut self, top: Address, limit: &mut Address, tracer: &mut Tracer) {
        tracer.visit_all(self.slots(self.base()..top));
        *limit = (*limit).min(top + STEP);
        self.wipe(top..*limit);
    }
}

impl Drop for RegisterStack {
    fn drop(&mut self) {
        // SAFETY: it came from `Box::into_raw`, and no frame outlives its runtime.
        drop(unsafe { Box::from_raw(self.slots) });
    }
}

#[inline(always)]
fn stack_pointer() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}

impl Vm {
    /// Where the next frame goes.
    #[inline]
    pub fn top(&self) -> Frame {
        // SAFETY: `top` is only ever set to an address that was claimed.
        unsafe { Frame::at(self.context.top) }
    }

    /// The frame of `size` bytes that ends at the top.
    pub(crate) fn frame_below_top(&self, size: usize) -> Frame {
        assert!(self.context.top - self.registers.base() >= size as Address, "there is no such frame");
        // SAFETY: the address lies between the base and the top.
        unsafe { Frame::at(self.context.top - size as Address) }
    }

    /// Moves the top past the first `size` bytes of `frame`, whose argument count and arguments are written.
    #[inline]
    pub fn claim(&mut self, frame: Frame, size: usize) -> Result<()> {
        self.claim_within(CAPACITY, frame, size)
    }

    /// Pushes a frame of `size` bytes for a bailout to fill in. It may use room that calls may not.
    pub fn push_rebuilt_frame(&mut self, size: usize) -> Result<Frame> {
        let frame = self.top();
        // Until they are filled in, the words that a caller would have written must still read as values.
        frame.set_argument_count(0);
        (0..frame::FIRST_ARGUMENT).for_each(|index| frame.set_slot(index, Value::HOLE));
        self.claim_within(CAPACITY + RESERVE, frame, size).map(|()| frame)
    }

    #[inline]
    fn claim_within(&mut self, capacity: usize, frame: Frame, size: usize) -> Result<()> {
        let end = frame.address() + size as Address;
        if end > self.context.register_limit && !self.raise_register_limit(capacity, frame, end) {
            return Err(self.fault(Fault::StackOverflow));
        }
        self.context.top = end;
        Ok(())
    }

    /// Moves the top back to the start of `frame`, or to `size` bytes past it if those were claimed before.
    #[inline]
    pub fn set_top(&mut self, frame: Frame, size: usize) {
        self.context.top = frame.address() + size as Address;
        debug_assert!(self.context.top <= self.context.register_limit);
    }

    #[cold]
    fn raise_register_limit(&mut self, capacity: usize, frame: Frame, end: Address) -> bool {
        let capacity = self.registers.base() + capacity as Address;
        if end > capacity {
            return false;
        }
        let (old, new) = (self.context.register_limit, capacity.min(end + STEP));
        let at = |offset: usize| old.max(frame.address() + offset as Address).min(new);
        self.registers.wipe(at(frame::PC_OFFSET)..at(frame::register_offset(0)));
        self.registers.wipe(at(frame::register_offset(frame::FIRST_ARGUMENT + frame.argument_count()))..new);
        self.context.register_limit = new;
        true
    }

    /// Whether the native stack has room for guest code.
    #[inline]
    pub fn has_native_stack(&self) -> bool {
        stack_pointer() as Address > self.registers.native_limit
    }

    /// Throws if the native stack is nearly full or an interrupt is pending. Rust code that recurses over
    /// guest data must call this.
    #[inline]
    pub fn check_stack(&mut self) -> Result<()> {
        if stack_pointer() as Address > self.context.stack_limit.load(Relaxed) { Ok(()) } else { self.stop() }
    }

    #[cold]
    fn stop(&mut self) -> Result<()> {
        self.check_interrupt()?;
        if self.has_native_stack() { Ok(()) } else { Err(self.fault(Fault::StackOverflow)) }
    }
}
