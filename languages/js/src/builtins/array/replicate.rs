//! The methods that give a changed copy. It is a plain array with no holes, whatever the receiver.

use std::ops::Range;

use patas_vm::{Arguments, Elements, Object, Result, Value, Vm};

use super::like::require_length;
use super::{ArrayLike, mutate};
use crate::convert::to_integer;
use crate::error::range_error;
use crate::object::array;

pub fn to_reversed(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    let result = with_room(vm, list.length)?;
    extend(vm, result, list, (0..list.length).rev())?;
    Ok(result.into())
}

pub fn to_spliced(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    let range = mutate::spliced_range(vm, arguments, list)?;
    replaced(vm, list, range, arguments.iter().skip(2))
}

pub fn with(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    let relative = to_integer(vm, arguments.get(0))?;
    let index = list.resolve(relative).ok_or_else(|| {
        range_error(vm, format_args!("an array of length {} has no index {relative}", list.length))
    })?;
    replaced(vm, list, index..index + 1, [arguments.get(1)].into_iter())
}

fn replaced(
    vm: &mut Vm,
    list: ArrayLike,
    range: Range<u64>,
    mut items: impl ExactSizeIterator<Item = Value>,
) -> Result<Value> {
    let length = require_length(vm, list.length - (range.end - range.start) + items.len() as u64)?;
    let result = with_room(vm, length)?;
    extend(vm, result, list, 0..range.start)?;
    items.try_for_each(|item| result.push_element(vm, item))?;
    extend(vm, result, list, range.end..list.length)?;
    Ok(result.into())
}

/// An empty array that is going to have `length` elements and no holes.
pub fn with_room(vm: &mut Vm, length: u64) -> Result<Object> {
    const MOST: u32 = Elements::MAX_CAPACITY;
    if length > MOST.into() {
        return Err(range_error(vm, format_args!("an array with no holes may have at most {MOST} elements")));
    }
    let array = array::new(vm, vm.empty_elements());
    array.reserve_elements(vm, length as u32)?;
    Ok(array)
}

fn extend(
    vm: &mut Vm,
    result: Object,
    list: ArrayLike,
    mut indices: impl Iterator<Item = u64>,
) -> Result<()> {
    indices.try_for_each(|index| list.get(vm, index).and_then(|element| result.push_element(vm, element)))
}
