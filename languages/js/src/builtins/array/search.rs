//! The methods that look for one element.

use patas_vm::{Arguments, Result, Str, Value, Vm};

use super::ArrayLike;
use crate::bigint::BigInt;
use crate::builtins::support::{count, relative_index};
use crate::builtins::walk::NOWHERE;
use crate::compare::{same_value_zero, strictly_equal};
use crate::convert::to_integer;
use crate::value::UNDEFINED;

pub fn at(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    let index = to_integer(vm, arguments.get(0))?;
    list.resolve(index).map_or(Ok(UNDEFINED), |index| list.get(vm, index))
}

pub fn includes(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (list, wanted) = (ArrayLike::receiver(vm, arguments)?, arguments.get(0));
    let start = first_index(vm, arguments, list)?;
    if let Some(found) = scan(vm, list, wanted, start) {
        return Ok(Value::bool(found != NOWHERE));
    }
    for index in start..list.length {
        let element = list.get(vm, index)?;
        if same_value_zero(vm, wanted, element)? {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

fn first_index(vm: &mut Vm, arguments: Arguments, list: ArrayLike) -> Result<u64> {
    if list.length == 0 || arguments.len() < 2 {
        Ok(0)
    } else {
        relative_index(vm, arguments.get(1), list.length)
    }
}

pub fn index_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    let start = first_index(vm, arguments, list)?;
    let wanted = arguments.get(0);
    scan(vm, list, wanted, start).map_or_else(|| search(vm, list, wanted, start..list.length), Ok)
}

/// The first index of `wanted`, where that takes only a look at the elements, and both kinds of equality agree.
#[inline]
fn scan(vm: &Vm, list: ArrayLike, wanted: Value, start: u64) -> Option<Value> {
    let is_missed_by_holes = || list.plain(vm).filter(|_| wanted != UNDEFINED);
    let mut values = list.packed().or_else(is_missed_by_holes)?.values(vm).skip(start as usize);
    let found = if let Some(number) = wanted.as_number() {
        if number.is_nan() {
            return None;
        }
        values.position(|value| value.as_number() == Some(number))
    } else if let Some(string) = Str::from_value(wanted) {
        let answers = values
            .map(|value| Str::from_value(value).map_or(Some(false), |it| it.equals_if_flat(vm, string)));
        match answers.enumerate().find(|&(_, answer)| answer != Some(false)) {
            Some((index, answer)) => Some(answer.map(|_| index)?),
            None => None,
        }
    } else if BigInt::from_value(wanted).is_some() {
        return None;
    } else {
        values.position(|value| value == wanted)
    };
    Some(found.map_or(NOWHERE, |index| count(start + index as u64)))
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
    Ok(NOWHERE)
}
