//! Leaving optimised code for the interpreter.
//!
//! An exit's record says where each live value is, and its resume points say which register of which frame
//! that value belongs in. The frames are rebuilt at the top of the register stack, outermost first, just as
//! if the interpreter had made those calls itself. Cells that the code did without are made first, from the
//! exit's [`Recipe`].

use std::ops::Range;

use cranelift_entity::PrimaryMap;
use patas_backend::{Compiled, ExitRecord};
use patas_bytecode::Instruction;
use patas_heap::{Cell, RootedVec};
use patas_layout::Address;
use patas_lir::SavedRegisters;
use patas_mir::{
    Blank, Cause, FunctionId, InlineFrame, InlineId, Reason, Recipe, Resume, ResumeId, ResumePoint, Type,
};
use patas_vm::{Action, Body, Code, Event, Frame, Function, Result, Resumption, Thrown, Value, Vm, entry};

/// What optimised code keeps so that it can be left.
pub(crate) struct Exits {
    pub memory: patas_backend::Code,
    pub code: Compiled,
    pub resume_points: PrimaryMap<ResumeId, ResumePoint>,
    pub frames: PrimaryMap<InlineId, InlineFrame>,
    /// The code keeps these alive.
    pub functions: PrimaryMap<FunctionId, Function>,
    pub pedigree: crate::pedigree::Kept,
}

/// Finishes the call whose optimised code has taken an exit, and gives what that call returns.
///
/// # Safety
/// Only [`Routine::Bailout`](patas_layout::context::Routine::Bailout) may call this.
pub(crate) unsafe extern "C" fn bail_out(vm: &mut Vm, saved: &mut SavedRegisters) -> Value {
    // SAFETY: the routine has a standard frame: the optimised frame's pointer, and the exit's return address.
    let [frame_pointer, return_address] =
        unsafe { *(vm.context.exit_frame as *const [usize; 2]) }.map(|it| it as u64);
    let code = vm.code_at(return_address).expect("an exit is in code that is alive");
    let exits: &Exits = code.extra.downcast_ref().expect("only optimised code has exits");
    let record = exits.memory.offset_of(return_address).and_then(|offset| exits.code.exit_at(offset));
    let bailout = Bailout { code, exits, record: record.expect("every exit has a record") };
    let spills = vm.context.exit_frame as usize + size_of::<[usize; 2]>()..frame_pointer as usize;
    let frame = LeftFrame { record: bailout.record, saved, frame_pointer, spills };
    entry::status(bailout.run(vm, frame))
}

/// An optimised frame that has taken an exit. It is on the native stack, so until its values are taken, the
/// collector keeps them alive and in place.
struct LeftFrame<'a> {
    record: &'a ExitRecord,
    saved: &'a mut SavedRegisters,
    frame_pointer: Address,
    spills: Range<usize>,
}

impl LeftFrame<'_> {
    /// The resume values. They are not rooted.
    fn take_values(self, vm: &mut Vm) -> Result<Vec<Value>> {
        // SAFETY: the frame has taken this exit, and stays on the stack until `bail_out` returns.
        let inputs = unsafe { self.record.read_inputs(self.saved, self.frame_pointer) };
        let values = match &self.record.recipe {
            Some(recipe) => make_cells(vm, recipe, &inputs)?,
            None => inputs.into_iter().map(|(bits, ty)| ty.box_bits(bits)).collect(),
        };
        // The interpreter may run for long above this frame, so what it holds is taken out, not just read.
        self.saved.0.fill(0);
        // SAFETY: these bytes lie between two standard frames, and the optimised code never runs again.
        unsafe { (self.spills.start as *mut u8).write_bytes(0, self.spills.len()) };
        Ok(values)
    }
}

/// Makes the cells that the code did without, and gives the resume values. No input may be able to move.
fn make_cells(vm: &mut Vm, recipe: &Recipe, inputs: &[(u64, Type)]) -> Result<Vec<Value>> {
    let input = |index: usize| inputs[index];
    // ANCHOR: rooted
    let cells = RootedVec::new(&vm.heap);
    for Blank { kind, tag, words } in recipe.blanks(input) {
        cells.push(vm.allocate(kind, tag, words)?);
    }
    // ANCHOR_END: rooted
    let addresses: Vec<_> = cells.iter().map(Cell::address).collect();
    Ok(recipe.fill(&addresses, input, |address, offset, bits| {
        // SAFETY: it is the address of one of `cells`, and nothing has been collected since it was read.
        let cell = unsafe { Cell::from_address(address) };
        // A later cell's allocation may have made this one old.
        cell.set_reference(&vm.heap, offset, bits);
    }))
}

struct Bailout<'a> {
    code: Code,
    exits: &'a Exits,
    record: &'a ExitRecord,
}

impl Bailout<'_> {
    fn run(&self, vm: &mut Vm, frame: LeftFrame) -> Result<Value> {
        let points =
            std::iter::successors(Some(self.record.exit.resume), |&id| self.exits.resume_points[id].parent);
        let points: Vec<_> = points.map(|id| &self.exits.resume_points[id]).collect();
        let (action, reason) = match (points[0].mode, vm.take_detoured_status()) {
            (Resume::At, _) => (Action::Run, self.record.reason),
            (Resume::After, Some(Ok(result))) => (Action::Complete(Ok(result)), Reason::Invalidated),
            (Resume::After, _) => (Action::Complete(Err(Thrown)), Reason::Thrown),
        };
        self.learn(vm, Cause { reason, by: self.record.exit.by });

        let has_handler = |point: &&ResumePoint| self.body(point.function).handler_at(point.pc).is_some();
        if matches!(action, Action::Complete(Err(Thrown))) && !points.iter().any(has_handler) {
            return Err(Thrown);
        }
        // A loop header takes interrupts itself. At a function's entry, the call has not yet begun.
        let (instructions, pc) = (&self.body(points[0].function).bytecode.instructions, points[0].pc);
        let is_at_header = instructions[pc] == (Instruction::LoopHeader {});
        if reason == Reason::Interrupt && !is_at_header {
            vm.check_interrupt()?;
        }

        let (base, values) = (vm.top(), frame.take_values(vm)?);
        let innermost = self.rebuild(vm, &points, values).inspect_err(|_| vm.set_top(base, 0))?;
        // With no interrupt to take, the native stack is too full for this code, or the exit has taught nothing.
        // The header would only enter the same code again, so the frame goes on from after that.
        let would_recur = matches!(reason, Reason::Interrupt | Reason::Forced)
            || !vm.options.thresholds.sites.learn_from_bailouts;
        if would_recur && is_at_header && !vm.is_interrupted() {
            innermost.set_pc(&instructions[pc.next()]);
        }
        let resumption = Resumption { innermost, action };
        if self.code.entries.entry.is_some() {
            vm.resume(resumption)
        } else {
            Ok(vm.defer_resumption(resumption))
        }
    }

    fn body(&self, function: FunctionId) -> &Body {
        self.exits.functions[function].body().expect("a function that was compiled has a body")
    }

    /// Makes sure that a wrong guess is not made again.
    fn learn(&self, vm: &mut Vm, cause: Cause) {
        let origin = self.record.origin;
        let id = self.exits.frames[origin.frame].function;
        let (function, at) = (self.code.function, self.exits.functions[id]);
        vm.emit(|_| Event::Bailout {
            function: function.location(),
            at: at.location_of(origin.position),
            cause,
            code: self.code.id,
        });
        if !vm.options.thresholds.sites.learn_from_bailouts {
            return;
        }
        // ANCHOR: learn
        // Other frames of discarded code may fail in the same place, and that is not news.
        if cause.reason.is_misspeculation() && !self.code.is_discarded() {
            let body = self.body(id);
            body.record_failure(origin.pc, cause);
            body.bytecode.instructions[origin.pc]
                .call()
                .into_iter()
                .for_each(|call| body.calls[call].relearn());
            vm.discard(self.code, &cause);
        }
        // ANCHOR_END: learn
    }

    // ANCHOR: rebuild
    /// `points` and `values` are both innermost first. Gives the innermost frame.
    fn rebuild(&self, vm: &mut Vm, points: &[&ResumePoint], mut values: Vec<Value>) -> Result<Frame> {
        let mut caller = None;
        for point in points.iter().rev() {
            let bytecode = &self.body(point.function).bytecode;
            let frame = vm.push_rebuilt_frame(bytecode.frame_size())?;
            let own = values.drain(values.len() - point.values.len()..);
            point.values.iter().zip(own).for_each(|(&(register, _), value)| frame.set(register, value));
            frame.set_pc(&bytecode.instructions[point.pc]);
            frame.set_link(caller.replace(frame));
            // If the frame is in a loop, it should get back into compiled code at once.
            vm.expire_budget(self.exits.functions[point.function]);
        }
        Ok(caller.expect("an exit has a resume point"))
    }
    // ANCHOR_END: rebuild
}
