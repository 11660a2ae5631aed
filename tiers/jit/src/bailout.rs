//! Leaving optimised code for the interpreter.

use patas_lir::SavedRegisters;
use patas_vm::{Value, Vm};

/// Finishes the call whose optimised code has taken an exit, and gives what that call returns.
///
/// `saved.get(register)` is what an allocatable register held at the exit. `Context::exit_frame` points at
/// the optimised frame's frame pointer, and the exit's return address is in the next pointer up.
///
/// # Safety
/// Only [`Routine::Bailout`](patas_layout::context::Routine::Bailout) may call this.
pub(crate) unsafe extern "C" fn bail_out(_vm: &mut Vm, _saved: &SavedRegisters) -> Value {
    unreachable!("no tier makes code with exits")
}
