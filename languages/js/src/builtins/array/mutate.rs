//! The methods that add, remove and move elements.

use std::ops::Range;

use patas_vm::{Arguments, Result, Value, Vm};

use super::like::require_length;
use super::{ArrayLike, arguments_from, copy};
use crate::builtins::support::{count, relative_bounds, relative_index};
use crate::convert::to_integer;
use crate::value::UNDEFINED;

pub fn push(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    if list.plain(vm).is_some() {
        arguments.iter().try_for_each(|value| list.object.push_element(vm, value))?;
        return Ok(count(list.object.elements().len()));
    }
    replace(vm, list, list.length..list.length, arguments, 0)
}

pub fn pop(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    if list.plain(vm).is_some() {
        return Ok(list.object.pop_element(vm).unwrap_or(UNDEFINED));
    }
    take(vm, list, list.length.saturating_sub(1), arguments)
}

pub fn shift(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    if list.plain(vm).is_some() {
        return Ok(list.object.shift_element(vm).unwrap_or(UNDEFINED));
    }
    take(vm, list, 0, arguments)
}

pub fn unshift(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    replace(vm, list, 0..0, arguments, 0)
}

pub fn splice(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    let Range { start, end } = spliced_range(vm, arguments, list)?;
    let removed = copy::part(vm, list, start..end)?;
    replace(vm, list, start..end, arguments, 2)?;
    Ok(removed)
}

/// What `splice` removes. A TypeError if the result would be too long.
pub fn spliced_range(vm: &mut Vm, arguments: Arguments, list: ArrayLike) -> Result<Range<u64>> {
    let start = relative_index(vm, arguments.get(0), list.length)?;
    let end = match arguments.len() {
        0 => start,
        1 => list.length,
        _ => start.saturating_add(to_integer(vm, arguments.get(1))? as u64).min(list.length),
    };
    require_length(vm, list.length - (end - start) + arguments.len().saturating_sub(2) as u64)?;
    Ok(start..end)
}

pub fn fill(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    let mut range = relative_bounds(vm, arguments.get(1), arguments.get(2), list.length)?;
    match list.plain(vm) {
        Some(elements) => elements.fill(vm, range.start as u32..range.end as u32, arguments.get(0)),
        None => range.try_for_each(|index| list.set(vm, index, arguments.get(0)))?,
    }
    Ok(list.object.into())
}

pub fn copy_within(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    let to = relative_index(vm, arguments.get(0), list.length)?;
    let Range { start: from, end } = relative_bounds(vm, arguments.get(1), arguments.get(2), list.length)?;
    let count = (end - from).min(list.length - to);
    if let Some(elements) = list.plain(vm) {
        elements.copy(vm, to as u32, elements, from as u32..(from + count) as u32);
        return Ok(list.object.into());
    }
    let copy = |offset| list.find(vm, from + offset).and_then(|element| list.put(vm, to + offset, element));
    if from < to && to < from + count {
        (0..count).rev().try_for_each(copy)?
    } else {
        (0..count).try_for_each(copy)?
    }
    Ok(list.object.into())
}

pub fn reverse(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    if let Some(elements) = list.plain(vm) {
        elements.reverse(vm);
        return Ok(list.object.into());
    }
    for lower in 0..list.length / 2 {
        let upper = list.length - 1 - lower;
        let (low, high) = (list.find(vm, lower)?, list.find(vm, upper)?);
        if low.is_some() || high.is_some() {
            list.put(vm, lower, high)?;
            list.put(vm, upper, low)?;
        }
    }
    Ok(list.object.into())
}

/// Removes and returns one element, unless the list is empty.
fn take(vm: &mut Vm, list: ArrayLike, index: u64, arguments: Arguments) -> Result<Value> {
    if list.length == 0 {
        list.set_length(vm, 0)?;
        return Ok(UNDEFINED);
    }
    let taken = list.get(vm, index)?;
    replace(vm, list, index..index + 1, arguments, arguments.len())?;
    Ok(taken)
}

/// Puts the arguments from `first` on in place of `range`, moves what follows, and gives the new length.
/// These are the last steps of `splice`, and those of the other methods are special cases of them.
fn replace(
    vm: &mut Vm,
    list: ArrayLike,
    range: Range<u64>,
    arguments: Arguments,
    first: usize,
) -> Result<Value> {
    if list.plain(vm).is_some() {
        let items = arguments_from(vm, arguments, first)?;
        list.object.splice_with(vm, range.start as u32..range.end as u32, items)?;
        return Ok(count(list.object.elements().len()));
    }
    let items = arguments.iter().skip(first);
    let (new_end, tail) = (range.start + items.len() as u64, list.length - range.end);
    let length = require_length(vm, new_end + tail)?;
    let shift = |offset| {
        let element = list.find(vm, range.end + offset)?;
        list.put(vm, new_end + offset, element)
    };
    if new_end < range.end {
        (0..tail).try_for_each(shift)?;
        (length..list.length).rev().try_for_each(|index| list.delete(vm, index))?;
    } else if new_end > range.end {
        (0..tail).rev().try_for_each(shift)?;
    }
    items.zip(range.start..).try_for_each(|(item, index)| list.set(vm, index, item))?;
    list.set_length(vm, length)
}
