//! A stub for `object.right - object.left`.
//!
//! The generic function is `width` in `given/toy.rs`. `Draft::load_slot`, in
//! `runtime/vm/src/site/draft/mod.rs`, is a stub to start from, and `ir/mir/src/op.rs` lists the ops.

use patas::mir::{Checks, IntOp, Op, Type};
use patas::vm::{Draft, Inputs, Object, Site, Vm, WriteHeap};

/// Writes a stub for objects like this one, or declines.
pub fn width_stub(vm: &mut Vm, _: &Site, [example, ..]: Inputs) -> Option<Draft> {
    let keys = [vm.key("right"), vm.key("left")];
    // A dictionary's shape does not say where its fields are.
    let example = Object::from_value(example).filter(|object| !object.shape().is_dictionary())?;
    let slots = [example.lookup(keys[0])?.slot, example.lookup(keys[1])?.slot];
    // Your code: `Some(Draft::write(1, |w| ...))`.
    None
}
