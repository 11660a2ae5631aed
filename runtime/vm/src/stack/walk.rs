//! The one stack walker. It serves stack traces, the collector and invalidation, and never allocates.
//!
//! Interpreted frames are linked through their headers. Compiled frames are linked by frame pointers, from
//! the routine that last left for Rust back to the one that entered from Rust, and each return address
//! names its code and its place in the source.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::ptr;

use patas_bytecode::{Instruction, Liveness, Pc, Position, Register};
use patas_layout::{Address, Value};

use super::sample::publish;
use crate::{Code, Frame, Function, Location, TierId, Vm, Work};

/// One entry from Rust into the interpreter or into compiled code. It lives on the native stack.
pub struct Activation {
    pub(super) outer: Cell<*const Activation>,
    /// What the Rust code that entered was busy with.
    pub(super) outer_work: Cell<Work>,
    pub(super) kind: ActivationKind,
    /// In the interpreter, its innermost frame. In compiled code, the frame that was handed over and kept.
    frame: Cell<Option<Frame>>,
}

#[derive(Clone, Copy)]
pub(super) enum ActivationKind {
    Interpreter,
    Compiled { outer_exit_frame: Address },
}

impl Activation {
    /// One with no frame yet, for an interpreter to pass to [`Vm::activate`].
    #[inline]
    pub fn interpreter() -> Self {
        Self::new(ActivationKind::Interpreter, None)
    }

    #[inline]
    pub(crate) fn compiled(outer_exit_frame: Address, replaced: Option<Frame>) -> Self {
        Self::new(ActivationKind::Compiled { outer_exit_frame }, replaced)
    }

    #[inline]
    fn new(kind: ActivationKind, frame: Option<Frame>) -> Self {
        Self { outer: Cell::new(ptr::null()), outer_work: Cell::default(), kind, frame: Cell::new(frame) }
    }

    /// What [`set_innermost`](Self::set_innermost) last said.
    #[inline]
    pub fn innermost(&self) -> Option<Frame> {
        self.frame.get()
    }

    /// Tells the walker which interpreted frame is innermost.
    ///
    /// # Safety
    /// Whenever the stack may be walked, that frame and those that it links to must have a closure as the
    /// callee, and a pc in that closure's bytecode.
    #[inline]
    pub unsafe fn set_innermost(&self, frame: Option<Frame>) {
        self.frame.set(frame);
    }
}

/// One active call of a guest function, whether or not it was inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GuestFrame {
    /// The callee, even if its code is part of a caller's.
    pub function: Function,
    /// The source of the instruction that it is at.
    pub position: Position,
    /// The tier of the code that is running it.
    pub tier: TierId,
}

/// A frame of compiled code that is in the middle of a call.
#[derive(Clone, Copy)]
pub(crate) struct NativeFrame {
    pub code: Code,
    frame_pointer: usize,
    /// Where the call really returns to.
    pub return_address: Address,
    /// Where that address is kept, unless a detour has taken its place.
    pub return_slot: Option<*mut usize>,
}

/// A return address that invalidation has swapped for the detour routine's.
pub(crate) struct Detour {
    pub slot: *mut usize,
    pub original: Address,
}

enum Step {
    Interpreted(Frame),
    Native(NativeFrame),
}

/// The function and the instruction of an interpreted frame that the walker has found.
fn place_of(frame: Frame) -> (Function, Pc) {
    // SAFETY: the promise of `Activation::set_innermost`.
    let function = unsafe { frame.function() };
    let instructions = &function.body().expect("the function is running").bytecode.instructions;
    let offset = frame.pc().addr() - instructions.as_values_slice().as_ptr().addr();
    (function, Pc::from_u32((offset / size_of::<Instruction>()) as u32))
}

fn wipe_dead_registers(frame: Frame) {
    let (function, pc) = place_of(frame);
    let body = function.body().expect("the function is running");
    let live = body.liveness.get_or_init(|| Liveness::new(&body.bytecode)).before(&body.bytecode, pc);
    let registers = (0..body.bytecode.register_count).filter_map(Register::new);
    registers.filter(|&register| !live.contains(register)).for_each(|dead| frame.set(dead, Value::HOLE));
}

impl Vm {
    /// Makes `activation` the innermost while `action` runs.
    #[inline]
    pub fn activate<T>(&mut self, activation: &Activation, action: impl FnOnce(&mut Self) -> T) -> T {
        activation.outer.set(self.activation);
        activation.outer_work.set(self.work);
        publish();
        (self.activation, self.work) = (activation, Work::RUNNING);
        let result = action(self);
        (self.activation, self.work) = (activation.outer.get(), activation.outer_work.get());
        publish();
        result
    }

    fn activations(&self) -> impl Iterator<Item = &Activation> {
        // SAFETY: an activation is linked in only while `activate` borrows it.
        let borrow = |activation: *const Activation| unsafe { activation.as_ref() };
        std::iter::successors(borrow(self.activation), move |inner| borrow(inner.outer.get()))
    }

    /// Whether the running compiled code took over `frame` from an interpreter that is waiting for it.
    pub(crate) fn was_handed_over(&self, frame: Frame) -> bool {
        self.activations().next().is_some_and(|activation| activation.frame.get() == Some(frame))
    }

    fn walk(&self, mut visit: impl FnMut(Step) -> ControlFlow<()>) -> ControlFlow<()> {
        let mut exit_frame = self.context.exit_frame;
        for activation in self.activations() {
            match activation.kind {
                ActivationKind::Interpreter => {
                    let mut frames = std::iter::successors(activation.frame.get(), |frame| frame.link());
                    frames.try_for_each(|frame| visit(Step::Interpreted(frame)))?;
                }
                ActivationKind::Compiled { outer_exit_frame } => {
                    self.walk_compiled(exit_frame, &mut visit)?;
                    exit_frame = outer_exit_frame;
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn walk_compiled(
        &self,
        exit_frame: Address,
        visit: &mut impl FnMut(Step) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut frame_pointer = ptr::with_exposed_provenance_mut::<usize>(exit_frame as usize);
        loop {
            let slot = frame_pointer.wrapping_add(1);
            // SAFETY: all code between a routine that leaves for Rust and the one that entered from Rust has
            // a standard frame: the caller's frame pointer, and above it the return address.
            let (caller, stored) = unsafe { (frame_pointer.read(), slot.read() as Address) };
            if self.routines.enter_range.contains(&stored) {
                return ControlFlow::Continue(());
            }
            let detour = self.detours.binary_search_by(|detour| slot.cmp(&detour.slot)).ok();
            let return_address = detour.map_or(stored, |index| self.detours[index].original);
            if let Some(code) = self.code_at(return_address) {
                let return_slot = detour.is_none().then_some(slot);
                visit(Step::Native(NativeFrame {
                    code,
                    frame_pointer: caller,
                    return_address,
                    return_slot,
                }))?;
            }
            frame_pointer = ptr::with_exposed_provenance_mut(caller);
        }
    }

    pub(crate) fn for_each_native_frame(&self, mut visit: impl FnMut(NativeFrame)) {
        let _ = self.walk(|step| {
            if let Step::Native(frame) = step {
                visit(frame);
            }
            ControlFlow::Continue(())
        });
    }

    /// Wipes what interpreted and optimised frames will not read again. A frame can last as long as the
    /// program, and one forgotten node of a queue would keep every later node alive for as long.
    pub(crate) fn wipe_dead_values(&self) {
        let _ = self.walk(|step| {
            match step {
                Step::Interpreted(frame) => wipe_dead_registers(frame),
                Step::Native(NativeFrame { code, frame_pointer, return_address, .. }) => {
                    for depth in code.idle_slots_at(return_address).depths() {
                        // SAFETY: the promise of `Vm::new_code`.
                        unsafe {
                            ptr::with_exposed_provenance_mut::<u64>(frame_pointer - depth).write_unaligned(0)
                        };
                    }
                }
            }
            ControlFlow::Continue(())
        });
    }

    /// Visits the active guest calls, innermost first, until `visit` breaks.
    pub fn for_each_frame(&self, mut visit: impl FnMut(GuestFrame) -> ControlFlow<()>) {
        let _ = self.walk(|step| match step {
            Step::Interpreted(frame) => {
                let (function, pc) = place_of(frame);
                let position = function.body().expect("the function is running").bytecode.positions[pc];
                visit(GuestFrame { function, position, tier: TierId::INTERPRETER })
            }
            Step::Native(NativeFrame { code, return_address, .. }) => {
                code.calls_at(return_address).try_for_each(|(function, position)| {
                    visit(GuestFrame { function, position, tier: code.tier })
                })
            }
        });
    }

    /// The guest call that is running, or that called the Rust code that is.
    pub fn innermost_frame(&self) -> Option<GuestFrame> {
        let mut innermost = None;
        self.for_each_frame(|frame| {
            innermost = Some(frame);
            ControlFlow::Break(())
        });
        innermost
    }

    /// The code of the innermost guest call, unless that is interpreted.
    pub(crate) fn innermost_code(&self) -> Option<Code> {
        let mut code = None;
        let _ = self.walk(|step| {
            if let Step::Native(frame) = step {
                code = Some(frame.code);
            }
            ControlFlow::Break(())
        });
        code
    }

    /// The innermost `limit` guest calls. It is the same whichever tiers they run in.
    pub fn stack_trace(&self, limit: usize) -> Vec<Location> {
        let mut trace = Vec::new();
        self.for_each_frame(|frame| {
            if trace.len() == limit {
                return ControlFlow::Break(());
            }
            trace.push(frame.function.location_of(frame.position));
            ControlFlow::Continue(())
        });
        trace
    }

    /// Makes each frame of `code` that is in a call take that call's exit when the call returns.
    pub(crate) fn detour_frames_of(&mut self, code: Code) {
        let mut found = Vec::new();
        self.for_each_native_frame(|frame| {
            if frame.code == code && code.calls_at(frame.return_address).next().is_some() {
                found.extend(frame.return_slot.map(|slot| Detour { slot, original: frame.return_address }));
            }
        });
        for detour in &found {
            // SAFETY: the slot holds a return address of a frame that is still active.
            unsafe { detour.slot.write(self.routines.detour as usize) };
        }
        self.detours_are_changing = true;
        publish();
        self.detours.extend(found);
        self.detours.sort_by_key(|detour| std::cmp::Reverse(detour.slot));
        publish();
        self.detours_are_changing = false;
    }

    /// The innermost detoured call has returned `status`. Keeps that for the exit, and gives where to go on.
    pub(crate) fn finish_detour(&mut self, status: Value) -> Address {
        self.detoured_status = Some(status);
        self.detours.pop().expect("a call was detoured").original
    }

    /// For a helper to return: optimised code then leaves as if it had been invalidated during the helper's call,
    /// which gave `result`.
    pub fn exit_with(&mut self, result: Value) -> crate::Thrown {
        self.detoured_status = Some(result);
        crate::Thrown
    }

    /// What the call really returned, if the exit that is being taken was forced by invalidation.
    pub fn take_detoured_status(&mut self) -> Option<Result<Value, crate::Thrown>> {
        self.detoured_status.take().map(super::call::from_status)
    }
}
