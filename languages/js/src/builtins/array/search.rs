//! The methods that look for one element.

use patas_vm::{Arguments, Result, Value, Vm};

use super::ArrayLike;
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
    for index in first_index(vm, arguments, list)?..list.length {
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
    Ok(NOWHERE)
}
