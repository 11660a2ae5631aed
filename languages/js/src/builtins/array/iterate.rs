//! The methods that visit each element that is present.

use patas_vm::{Arguments, Result, Value, Vm};

use super::{ArrayLike, Species};
use crate::builtins::support::{count, relative_index};
use crate::compare::strictly_equal;
use crate::convert::to_integer;
use crate::error::type_error;
use crate::function::{call, require_callable};
use crate::value::UNDEFINED;

/// The receiver, the callback and the callback's `this`.
struct Walk {
    list: ArrayLike,
    callback: Value,
    this: Value,
}

/// One call of the callback.
struct Visit {
    index: u64,
    element: Value,
    result: Value,
}

impl Walk {
    fn new(vm: &mut Vm, arguments: Arguments) -> Result<Self> {
        let list = ArrayLike::receiver(vm, arguments)?;
        Ok(Self { list, callback: require_callable(vm, arguments.get(0))?, this: arguments.get(1) })
    }

    /// Calls back for each element until `should_stop` says so, and tells whether it did.
    fn until(
        &self,
        vm: &mut Vm,
        mut should_stop: impl FnMut(&mut Vm, Visit) -> Result<bool>,
    ) -> Result<bool> {
        for index in 0..self.list.length {
            let Some(element) = self.list.find(vm, index)? else { continue };
            let result =
                call(vm, self.callback, self.this, &[element, count(index), self.list.object.into()])?;
            if should_stop(vm, Visit { index, element, result })? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn each(&self, vm: &mut Vm, mut action: impl FnMut(&mut Vm, Visit) -> Result<()>) -> Result<()> {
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
    walk.each(vm, |vm, visit| {
        if vm.is_truthy(visit.result) {
            kept.define(vm, kept.length, visit.element)?;
            kept.length += 1;
        }
        Ok(())
    })?;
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

pub fn index_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    let start = if list.length == 0 { 0 } else { relative_index(vm, arguments.get(1), list.length)? };
    search(vm, list, arguments.get(0), start..list.length)
}

pub fn last_index_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    let last = if list.length > 0 && arguments.len() > 1 { to_integer(vm, arguments.get(1))? } else { -1.0 };
    let end = if last < 0.0 { list.length as f64 + last + 1.0 } else { last + 1.0 };
    search(vm, list, arguments.get(0), (0..list.length.min(end as u64)).rev())
}

fn search(vm: &mut Vm, list: ArrayLike, wanted: Value, indices: impl Iterator<Item = u64>) -> Result<Value> {
    for index in indices {
        if let Some(element) = list.find(vm, index)?
            && strictly_equal(vm, wanted, element)?
        {
            return Ok(count(index));
        }
    }
    Ok(Value::int32(-1))
}
