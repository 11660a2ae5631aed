//! A stub for `object.right - object.left`.

use patas::mir::{Checks, IntOp, Op, Type};
use patas::vm::{Draft, Inputs, Object, Site, Vm, WriteHeap};

/// Writes a stub for objects like this one, or declines.
pub fn width_stub(vm: &mut Vm, _: &Site, [example, ..]: Inputs) -> Option<Draft> {
    let keys = [vm.key("right"), vm.key("left")];
    // A dictionary's shape does not say where its fields are.
    let example = Object::from_value(example).filter(|object| !object.shape().is_dictionary())?;
    let slots = [example.lookup(keys[0])?.slot, example.lookup(keys[1])?.slot];
    slots.iter().all(|&slot| example.get(slot).is_int32()).then(|| {
        Draft::write(1, |w| {
            let object = w.guard_shape(w.input(0), example.shape());
            let sides = slots.map(|slot| {
                let boxed = w.load_slot(object, slot);
                w.unbox(Type::Int32, boxed)
            });
            w.emit(Op::Int(IntOp::Sub, Checks::OVERFLOW), &sides)
        })
    })
}
