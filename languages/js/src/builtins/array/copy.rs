//! The methods that copy elements into a new array.

use std::iter;
use std::ops::Range;

use patas_vm::{Arguments, Elements, Object, Result, Value, Vm};

use super::like::require_length;
use super::{ArrayLike, Species};
use crate::builtins::support::relative_range;
use crate::convert::to_object;
use crate::object::{self, array};
use crate::symbol::WellKnown;
use crate::value::UNDEFINED;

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
    result.finish(vm)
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
        let Some(spread) = spreadable(vm, item)? else {
            result.append(vm, item)?;
            continue;
        };
        let (list, end) = (ArrayLike::of(vm, spread)?, result.length);
        let length = require_length(vm, end + list.length)?;
        match list.plain(vm).filter(|_| result.plain(vm).is_some() && spread != result.object) {
            Some(elements) => result.object.splice_with(vm, end as u32..end as u32, elements)?,
            None => copy(vm, list, 0..list.length, result, end)?,
        }
        result.length = length;
    }
    result.finish(vm)
}

/// The item, if it IsConcatSpreadable.
fn spreadable(vm: &mut Vm, item: Value) -> Result<Option<Object>> {
    let Some(object) = Object::from_value(item) else { return Ok(None) };
    let is_spread = match object::get(vm, object, WellKnown::IsConcatSpreadable.key(vm))? {
        UNDEFINED => array::is_array(vm, item)?,
        choice => vm.is_truthy(choice),
    };
    Ok(is_spread.then_some(object))
}

/// What `concat` gives, in one allocation, if every item is a plain array that has no say in being spread.
fn join_plain(vm: &mut Vm, items: impl Iterator<Item = Value> + Clone) -> Result<Option<Elements>> {
    let (parts, key) = (items.map(Object::from_value), WellKnown::IsConcatSpreadable.key(vm));
    for part in parts.clone() {
        match part.filter(|&it| ArrayLike::of_elements(it).plain(vm).is_some()) {
            Some(part) if object::peek(vm, part, key)? == Some(UNDEFINED) => {}
            _ => return Ok(None),
        }
    }
    Elements::concat(vm, parts.flatten().map(Object::elements)).map(Some)
}

fn copy(vm: &mut Vm, source: ArrayLike, range: Range<u64>, target: ArrayLike, start: u64) -> Result<()> {
    for (from, to) in range.zip(start..) {
        if let Some(value) = source.find(vm, from)? {
            target.define(vm, to, value)?;
        }
    }
    Ok(())
}
