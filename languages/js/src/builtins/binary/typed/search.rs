//! The methods that look for one element of a typed array.

use patas_vm::{Arguments, Result, Value, Vm};

use super::super::View;
use super::this_valid;
use crate::bigint::BigInt;
use crate::builtins::support::{count, relative_index};
use crate::builtins::walk::NOWHERE;
use crate::convert::to_integer;
use crate::value::UNDEFINED;

/// An index that counts from the end if it is negative. `None` if it is before the start.
pub fn absolute_index(vm: &mut Vm, argument: Value, length: u32) -> Result<Option<u32>> {
    let index = to_integer(vm, argument)?;
    Ok(Some(if index < 0.0 { index + f64::from(length) } else { index })
        .filter(|&it| it >= 0.0)
        .map(|it| it as u32))
}

pub fn at(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (array, length) = this_valid(vm, arguments)?;
    let index = absolute_index(vm, arguments.get(0), length)?.filter(|&index| index < length);
    Ok(index.map_or(UNDEFINED, |index| array.get(vm, index)))
}

/// The first of these indices that has an element which is the SameValueZero as `wanted`.
fn position(vm: &mut Vm, array: View, wanted: Value, indices: impl Iterator<Item = u32>) -> Option<u32> {
    let (element, length) = (array.element(), array.length(vm)?);
    let (entries, indices) = (array.entries(), indices.filter(|&index| index < length));
    let bits = if element.is_bigint() {
        let wanted = BigInt::from_value(wanted)?;
        let bits = wanted.wrap_to_u64();
        BigInt::from_value(element.decode(vm, bits))?.equals(wanted).then_some(bits)?
    } else {
        let wanted = wanted.as_number()?;
        if element.is_float() {
            let is_wanted = |it: f64| it == wanted || (it.is_nan() && wanted.is_nan());
            return vm
                .until_interrupted(indices)
                .find(|&index| is_wanted(element.decode_number(entries.get(index))));
        }
        Some(element.encode_number(wanted)).filter(|&bits| element.decode_number(bits) == wanted)?
    };
    vm.until_interrupted(indices).find(|&index| entries.get(index) == bits)
}

/// As [`position`], by strict equality.
fn index_among(vm: &mut Vm, array: View, wanted: Value, indices: impl Iterator<Item = u32>) -> Value {
    let is_nan = wanted.as_number().is_some_and(f64::is_nan);
    if is_nan { NOWHERE } else { position(vm, array, wanted, indices).map_or(NOWHERE, count) }
}

/// Where a search forwards starts. For an empty array the argument is not even converted.
fn start(vm: &mut Vm, arguments: Arguments, length: u32) -> Result<u32> {
    Ok(if length == 0 { 0 } else { relative_index(vm, arguments.get(1), length.into())? as u32 })
}

pub fn includes(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (array, length) = this_valid(vm, arguments)?;
    let start = start(vm, arguments, length)?;
    Ok(Value::bool(match arguments.get(0) {
        // Converting the start may have shortened the array.
        UNDEFINED => start < length && !array.has(vm, length - 1),
        wanted => position(vm, array, wanted, start..length).is_some(),
    }))
}

pub fn index_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (array, length) = this_valid(vm, arguments)?;
    let start = start(vm, arguments, length)?;
    Ok(index_among(vm, array, arguments.get(0), start..length))
}

pub fn last_index_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (array, length) = this_valid(vm, arguments)?;
    let mut end = length;
    if length > 0 && arguments.len() > 1 {
        end = absolute_index(vm, arguments.get(1), length)?.map_or(0, |last| last.min(length - 1) + 1);
    }
    Ok(index_among(vm, array, arguments.get(0), (0..end).rev()))
}
