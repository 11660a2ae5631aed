//! The methods that run an iterator at once.

use patas_vm::{Arguments, Result, Value, Vm};

use super::transform::{require_limit, require_whole};
use super::{open, open_with_callback};
use crate::builtins::support::{count, given};
use crate::compare::same_value_zero;
use crate::error::type_error;
use crate::function::call;
use crate::iterator::{self, Iter};
use crate::object::array;
use crate::value::UNDEFINED;

/// The first value that passes `test`, which is also given its index. Finding one closes the source.
fn search(
    vm: &mut Vm,
    source: Iter,
    mut test: impl FnMut(&mut Vm, Value, u64) -> Result<bool>,
) -> Result<Option<Value>> {
    let mut index = 0;
    while let Some(value) = source.step(vm)? {
        let outcome = test(vm, value, index);
        if source.close_if_thrown(vm, outcome)? {
            return iterator::close(vm, source.object).map(|()| Some(value));
        }
        index += 1;
    }
    Ok(None)
}

/// Calls back until the truth of an answer is `wanted`.
fn call_until(vm: &mut Vm, arguments: Arguments, wanted: Option<bool>) -> Result<Option<Value>> {
    let (source, callback) = open_with_callback(vm, arguments)?;
    search(vm, source, |vm, value, index| {
        call(vm, callback, UNDEFINED, &[value, count(index)])
            .map(|answer| Some(vm.is_truthy(answer)) == wanted)
    })
}

pub fn for_each(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    call_until(vm, arguments, None).map(|_| UNDEFINED)
}

pub fn some(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    call_until(vm, arguments, Some(true)).map(|found| Value::bool(found.is_some()))
}

pub fn every(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    call_until(vm, arguments, Some(false)).map(|found| Value::bool(found.is_none()))
}

pub fn find(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    call_until(vm, arguments, Some(true)).map(|found| found.unwrap_or(UNDEFINED))
}

pub fn includes(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (source, skipped) = open(vm, arguments, |vm| {
        let skipped = given(arguments.get(1)).map_or(Ok(0.0), |it| require_whole(vm, it, |_| true))?;
        require_limit(vm, skipped)
    })?;
    let found = search(vm, source, |vm, value, index| {
        Ok(index as f64 >= skipped && same_value_zero(vm, value, arguments.get(0))?)
    })?;
    Ok(Value::bool(found.is_some()))
}

pub fn reduce(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (source, callback) = open_with_callback(vm, arguments)?;
    let mut total = arguments.iter().nth(1);
    search(vm, source, |vm, value, index| {
        total = Some(
            total.map_or(Ok(value), |total| call(vm, callback, UNDEFINED, &[total, value, count(index)]))?,
        );
        Ok(false)
    })?;
    total.ok_or_else(|| type_error(vm, "an empty iterator cannot be reduced without an initial value"))
}

pub fn to_array(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (source, ()) = open(vm, arguments, |_| Ok(()))?;
    let values = array::new(vm, vm.empty_elements());
    source.for_each(vm, |vm, value| values.push_element(vm, value))?;
    Ok(values.into())
}
