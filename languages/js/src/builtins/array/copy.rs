//! The methods that copy elements into a new array.

use std::iter;
use std::ops::Range;

use patas_vm::{Arguments, Elements, Object, Result, Value, Vm};

use super::like::require_length;
use super::{ArrayLike, Species};
use crate::builtins::support::relative_range;
use crate::class;
use crate::convert::to_object;
use crate::object::array;

pub fn slice(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    let range = relative_range(vm, arguments, list.length)?;
    part(vm, list, range)
}

/// A new array of the same species with some of the elements.
pub fn part(vm: &mut Vm, list: ArrayLike, range: Range<u64>) -> Result<Value> {
    let species = Species::of(vm, list.object)?;
    if let Some(elements) = list.plain(vm).or(list.packed()).filter(|_| species == Species::Array) {
        let elements = elements.slice(vm, range.start as u32..range.end as u32)?;
        return Ok(array::new(vm, elements).into());
    }
    let result = species.create(vm, range.end - range.start)?;
    copy(vm, list, range, result, 0)?;
    result.set_length(vm, result.length)?;
    Ok(result.object.into())
}

pub fn concat(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let first = to_object(vm, arguments.receiver())?;
    let species = Species::of(vm, first)?;
    if species == Species::Array
        && let Some(joined) = join_plain(vm, iter::once(first.into()).chain(arguments.iter()))?
    {
        return Ok(array::new(vm, joined).into());
    }
    let mut result = species.create(vm, 0)?;
    for item in iter::once(first.into()).chain(arguments.iter()) {
        let end = result.length;
        let Some(spread) = Object::from_value(item).filter(|object| object.class() == class::ARRAY) else {
            let length = require_length(vm, end + 1)?;
            result.define(vm, end, item)?;
            result.length = length;
            continue;
        };
        let list = ArrayLike::of(vm, spread)?;
        let length = require_length(vm, end + list.length)?;
        match list.plain(vm).filter(|_| result.plain(vm).is_some() && spread != result.object) {
            Some(elements) => result.object.splice_with(vm, end as u32..end as u32, elements)?,
            None => copy(vm, list, 0..list.length, result, end)?,
        }
        result.length = length;
    }
    if result.plain(vm).is_none() {
        result.set_length(vm, result.length)?;
    }
    Ok(result.object.into())
}

/// What `concat` gives, in one allocation, if every item is a plain array.
fn join_plain(vm: &mut Vm, items: impl Iterator<Item = Value> + Clone) -> Result<Option<Elements>> {
    let parts = items.map(|item| Object::from_value(item).map(ArrayLike::of_elements));
    let are_plain = parts.clone().all(|part| part.is_some_and(|part| part.plain(vm).is_some()));
    are_plain.then(|| Elements::concat(vm, parts.flatten().map(|part| part.object.elements()))).transpose()
}

fn copy(vm: &mut Vm, source: ArrayLike, range: Range<u64>, target: ArrayLike, start: u64) -> Result<()> {
    for (from, to) in range.zip(start..) {
        if let Some(value) = source.find(vm, from)? {
            target.define(vm, to, value)?;
        }
    }
    Ok(())
}
