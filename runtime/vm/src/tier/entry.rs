//! The C functions through which routines, and code that keeps the interpreter's frames, reach the runtime.
//!
//! Each needs `Context::exit_frame` to have been set on the way. Those that give a [`Value`] give
//! [`Value::THROWN`] for an exception.

use patas_bytecode::{CallId, Pc};
use patas_heap::Cell;
use patas_layout::Value;

use crate::{Action, Event, Frame, Function, Result, Resumption, Site, Vm};

/// A result as compiled code takes it.
#[inline]
pub fn status(result: Result<Value>) -> Value {
    result.unwrap_or(Value::THROWN)
}

/// Makes the call at the top of the register stack, whatever its callee.
pub extern "C" fn call_other(vm: &mut Vm) -> Value {
    status(vm.call_top())
}

/// Makes the call at the top of the register stack, for a callee that had no compiled entry.
///
/// # Safety
/// The frame at the top must be a call of a guest function.
pub unsafe extern "C" fn call_interpreted(vm: &mut Vm) -> Value {
    // SAFETY: the caller's promise.
    let function = unsafe { vm.top().function() };
    status(vm.check_stack().and_then(|()| vm.call_interpreted(function)))
}

/// Makes the call at the top of the register stack, for a callee that is written in Rust.
///
/// # Safety
/// The frame at the top must be a call of a native function.
pub unsafe extern "C" fn call_native(vm: &mut Vm) -> Value {
    // SAFETY: the caller's promise.
    let function = unsafe { vm.top().function() };
    status(vm.call_native(function, function.native().expect("the function is native").call))
}

/// Runs a site whose stubs have all failed. Inputs that the site does not take may be any bits.
pub extern "C" fn miss(vm: &mut Vm, site: &Site, a: Value, b: Value, c: Value) -> Value {
    status(vm.miss(site, [a, b, c]))
}

/// Gives `bytes` of young memory.
///
/// # Safety
/// The memory must be filled with whole cells before the next collection.
pub unsafe extern "C" fn allocate(vm: &mut Vm, bytes: usize) -> usize {
    // SAFETY: the caller's promise.
    unsafe { vm.reserve(bytes) as usize }
}

/// The slow path of the write barrier, for an old cell that is not in the remembered set. It never collects.
pub extern "C" fn remember(vm: &mut Vm, cell: Cell) {
    vm.heap.remember(cell);
}

/// Keeps the result of a call from invalidated code for that call's exit, and gives the real return address.
pub extern "C" fn finish_detour(vm: &mut Vm, result: Value) -> usize {
    vm.finish_detour(result) as usize
}

/// The slow path of a prologue whose frame of `size` bytes, at the top, failed a check of either stack.
/// Unless it throws, the frame fits, and the top is where it was.
pub extern "C" fn make_room(vm: &mut Vm, size: u32) -> Value {
    let frame = vm.top();
    let result = vm.check_stack().and_then(|()| vm.claim(frame, size as usize));
    vm.set_top(frame, 0);
    status(result.map(|()| Value::HOLE))
}

/// For a prologue that has not yet moved the top: the actual arguments, boxed. This may collect, which
/// lowers the register limit, so check that limit afterwards.
pub extern "C" fn collect_arguments(vm: &mut Vm) -> Value {
    status(vm.collect_arguments().map(Value::from))
}

/// The frame that ends at the top, which is one of `function`.
fn topmost_frame(vm: &Vm, function: Function) -> Frame {
    vm.frame_below_top(function.body().expect("the function is running").bytecode.frame_size())
}

/// For a prologue that has moved the top, and whose function's budget has run out.
pub extern "C" fn warm_up_at_entry(vm: &mut Vm, function: Function) -> Value {
    status(vm.warm_up_at_entry(function, topmost_frame(vm, function)).map(|()| Value::HOLE))
}

/// For a loop header of the topmost frame, whose function's budget has run out. Gives [`Value::TRUE`] if
/// the frame should now be given up with [`replace_frame`].
pub extern "C" fn warm_up_in_loop(vm: &mut Vm, function: Function, header: Pc) -> Value {
    status(vm.warm_up(function, Some(header)).map(|_| {
        let best = function.body().expect("the function is running").progress.borrow().footing(Some(header));
        Value::bool(vm.innermost_code().is_some_and(|running| best.tier > running.tier))
    }))
}

/// Runs the rest of the topmost frame's call in a better tier. The caller must return what this gives, as
/// it is, and its call of this must not be in its call table.
///
/// # Safety
/// [`warm_up_in_loop`] must have just asked for this.
pub unsafe extern "C" fn replace_frame(vm: &mut Vm, function: Function, header: Pc) -> Value {
    let body = function.body().expect("the function is running");
    let entry = body.progress.borrow().loop_entry(header).expect("the entry is still there");
    let frame = topmost_frame(vm, function);
    // SAFETY: the frame is the topmost, and the entry is for its function and loop header.
    let result = unsafe { vm.replace_frame(frame, entry) };
    if result != Value::RESUME {
        return result;
    }
    let resumption = vm.take_resumption();
    interpret(vm, frame, resumption)
}

/// Has the interpreter run the rest of the topmost frame's call, from `pc` on. The caller must do as for
/// [`replace_frame`].
///
/// # Safety
/// The frame must be one of `function`, and hold all that is live at `pc`.
pub unsafe extern "C" fn hand_back(vm: &mut Vm, function: Function, pc: Pc) -> Value {
    vm.emit(|vm| {
        let code = vm.innermost_code().expect("compiled code has called this");
        Event::HandedBack { tier: vm.tier(code.tier).name(), at: function.location_at(pc) }
    });
    let frame = topmost_frame(vm, function);
    frame.set_pc(&function.body().expect("the function is running").bytecode.instructions[pc]);
    frame.set_link(None);
    interpret(vm, frame, Resumption { innermost: frame, action: Action::Run })
}

/// Finishes the call of `frame`. If an interpreter is waiting for that frame, it gets it back, so that going
/// to and fro does not grow the native stack.
fn interpret(vm: &mut Vm, frame: Frame, resumption: Resumption) -> Value {
    if vm.was_handed_over(frame) { vm.defer_resumption(resumption) } else { status(vm.resume(resumption)) }
}

/// Records the call whose frame is written at the top, when [`CallSite`](crate::CallSite) says to.
pub extern "C" fn record_call(vm: &mut Vm, caller: Function, call: CallId) -> Value {
    status(vm.record_call(caller, call).map(|()| Value::HOLE))
}
