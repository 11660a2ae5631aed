//! The methods that call back for each element that is present.

use patas_vm::{Arguments, Result, Value, Vm};

use super::{ArrayLike, Species};
use crate::builtins::walk::{self, List};

pub type Walk = walk::Walk<ArrayLike>;

impl List for ArrayLike {
    #[inline]
    fn of_receiver(vm: &mut Vm, arguments: Arguments) -> Result<Self> {
        Self::receiver(vm, arguments)
    }

    #[inline]
    fn length(self) -> u64 {
        self.length
    }

    #[inline]
    fn value(self) -> Value {
        self.object.into()
    }

    #[inline]
    fn element(self, vm: &mut Vm, index: u64) -> Result<Value> {
        self.get(vm, index)
    }

    #[inline(always)]
    fn present_element(self, vm: &mut Vm, index: u64) -> Result<Option<Value>> {
        self.find(vm, index)
    }
}

pub fn map(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let walk = Walk::new(vm, arguments)?;
    let mapped = Species::of(vm, walk.list.object)?.create(vm, walk.list.length)?;
    walk.each(vm, |vm, visit| mapped.define(vm, visit.index, visit.result))?;
    Ok(mapped.object.into())
}

pub fn filter(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let walk = Walk::new(vm, arguments)?;
    let mut kept = Species::of(vm, walk.list.object)?.create(vm, 0)?;
    walk.each(
        vm,
        |vm, visit| if vm.is_truthy(visit.result) { kept.append(vm, visit.element) } else { Ok(()) },
    )?;
    Ok(kept.object.into())
}
