//! The methods that visit each element that is present.

use patas_vm::{Arguments, Result, Value, Vm};

use super::{ArrayLike, Species};
use crate::builtins::support::count;
use crate::error::type_error;
use crate::function::{call, require_callable};
use crate::value::UNDEFINED;

/// The receiver, the callback and the callback's `this`.
pub struct Walk {
    pub list: ArrayLike,
    callback: Value,
    this: Value,
}

/// One call of the callback.
pub struct Visit {
    index: u64,
    element: Value,
    pub result: Value,
}

impl Walk {
    pub fn new(vm: &mut Vm, arguments: Arguments) -> Result<Self> {
        let list = ArrayLike::receiver(vm, arguments)?;
        Ok(Self { list, callback: require_callable(vm, arguments.get(0))?, this: arguments.get(1) })
    }

    #[inline(always)]
    pub fn call(&self, vm: &mut Vm, element: Value, index: u64) -> Result<Value> {
        call(vm, self.callback, self.this, &[element, count(index), self.list.object.into()])
    }

    /// Calls back for each element until `should_stop` says so, and tells whether it did.
    fn until(
        &self,
        vm: &mut Vm,
        mut should_stop: impl FnMut(&mut Vm, Visit) -> Result<bool>,
    ) -> Result<bool> {
        for index in 0..self.list.length {
            let Some(element) = self.list.find(vm, index)? else { continue };
            let result = self.call(vm, element, index)?;
            if should_stop(vm, Visit { index, element, result })? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn each(&self, vm: &mut Vm, mut action: impl FnMut(&mut Vm, Visit) -> Result<()>) -> Result<()> {
        self.until(vm, |vm, visit| action(vm, visit).map(|()| false)).map(drop)
    }
}

pub fn for_each(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    Walk::new(vm, arguments)?.each(vm, |_, _| Ok(()))?;
    Ok(UNDEFINED)
}

pub fn some(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    Walk::new(vm, arguments)?.until(vm, |vm, visit| Ok(vm.is_truthy(visit.result))).map(Value::bool)
}

pub fn every(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let failed = Walk::new(vm, arguments)?.until(vm, |vm, visit| Ok(!vm.is_truthy(visit.result)))?;
    Ok(Value::bool(!failed))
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

pub fn reduce(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    fold(vm, arguments, list, 0..list.length)
}

pub fn reduce_right(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    fold(vm, arguments, list, (0..list.length).rev())
}

fn fold(
    vm: &mut Vm,
    arguments: Arguments,
    list: ArrayLike,
    indices: impl Iterator<Item = u64>,
) -> Result<Value> {
    let callback = require_callable(vm, arguments.get(0))?;
    let mut total = arguments.iter().nth(1);
    for index in indices {
        let Some(element) = list.find(vm, index)? else { continue };
        total = Some(match total {
            Some(total) => {
                call(vm, callback, UNDEFINED, &[total, element, count(index), list.object.into()])?
            }
            None => element,
        });
    }
    total.ok_or_else(|| type_error(vm, "an empty array cannot be reduced without an initial value"))
}
