//! The iterator of strings, which goes by code points.

use patas_vm::{Arguments, Object, Result, Str, Value, Vm};

use super::{code_point_at, part, this_string};
use crate::builtins::support::{count, this_object};
use crate::library::{Builtin, builtin};
use crate::{builtins, class, iterator};

static PROTOTYPE: Builtin = Builtin::object(&[builtin("next", 0, next)])
    .inheriting(Some(&builtins::iterator::PROTOTYPE))
    .for_instances(class::STRING_ITERATOR)
    .tagged("String Iterator");

const STRING: u8 = 0;
const POSITION: u8 = 1;

pub fn iterate(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (string, iterator) = (this_string(vm, arguments)?, PROTOTYPE.create(vm));
    iterator.set_reserved(vm, STRING, string.into());
    iterator.set_reserved(vm, POSITION, Value::int32(0));
    Ok(iterator.into())
}

fn next(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let iterator = this_object(vm, arguments, class::STRING_ITERATOR)?;
    step(vm, iterator).map(|value| iterator::next_result(vm, value))
}

fn step(vm: &mut Vm, iterator: Object) -> Result<Option<Value>> {
    let string = Str::from_value(iterator.reserved(STRING)).expect("it holds a string");
    let start = iterator.reserved(POSITION).as_int32().expect("the position is an integer") as u32;
    let Some((_, length)) = code_point_at(string.flatten(vm)?, start) else { return Ok(None) };
    iterator.set_reserved(vm, POSITION, count(start + length));
    part(vm, string, start..start + length).map(Some)
}
