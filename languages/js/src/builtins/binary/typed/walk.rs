//! The methods that call back for each element of a typed array. One that a callback has cut off is undefined.

use patas_vm::{Arguments, Result, RootedVec, Value, Vm};

use super::super::View;
use super::create::of_species;
use super::this_valid;
use crate::builtins::support::count;
use crate::builtins::walk::{self, List};

pub type Walk = walk::Walk<Entries>;

#[derive(Clone, Copy)]
pub struct Entries {
    array: View,
    length: u32,
}

impl List for Entries {
    fn of_receiver(vm: &mut Vm, arguments: Arguments) -> Result<Self> {
        this_valid(vm, arguments).map(|(array, length)| Self { array, length })
    }

    fn length(self) -> u64 {
        self.length.into()
    }

    fn value(self) -> Value {
        self.array.value()
    }

    fn element(self, vm: &mut Vm, index: u64) -> Result<Value> {
        Ok(self.array.get(vm, index as u32))
    }

    fn present_element(self, vm: &mut Vm, index: u64) -> Result<Option<Value>> {
        self.element(vm, index).map(Some)
    }
}

pub fn map(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let walk = Walk::new(vm, arguments)?;
    let mapped = of_species(vm, walk.list.array, &[count(walk.list.length)])?;
    walk.each(vm, |vm, visit| mapped.set(vm, visit.index as u32, visit.result))?;
    Ok(mapped.value())
}

pub fn filter(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (walk, kept) = (Walk::new(vm, arguments)?, RootedVec::new(&vm.heap));
    walk.each(vm, |vm, visit| {
        if vm.is_truthy(visit.result) {
            kept.push(visit.element);
        }
        Ok(())
    })?;
    let filtered = of_species(vm, walk.list.array, &[count(kept.len() as u64)])?;
    kept.iter().zip(0..).try_for_each(|(element, index)| filtered.set(vm, index, element))?;
    Ok(filtered.value())
}
