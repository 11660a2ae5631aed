//! `Array.from` and `Array.of`.

use patas_vm::{Arguments, Result, Value, Vm};

use super::{ArrayLike, Species, arguments_from};
use crate::builtins::support::{count, given};
use crate::convert::to_object;
use crate::function::{call, get_method, require_callable};
use crate::iterator::{Iter, as_plain_array};
use crate::object::array;
use crate::symbol::WellKnown;

pub fn of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let species = Species::of_receiver(vm, arguments.receiver());
    if species == Species::Array {
        return arguments_from(vm, arguments, 0).map(|elements| array::new(vm, elements).into());
    }
    let result = species.create(vm, arguments.len() as u64)?;
    arguments.iter().zip(0..).try_for_each(|(item, index)| result.define(vm, index, item))?;
    result.finish(vm)
}

pub fn from(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (species, items) = (Species::of_receiver(vm, arguments.receiver()), arguments.get(0));
    let mapper = given(arguments.get(1)).map(|mapper| require_callable(vm, mapper)).transpose()?;
    if species == Species::Array
        && mapper.is_none()
        && let Some(elements) = as_plain_array(vm, items)?.and_then(|it| ArrayLike::of_elements(it).packed())
    {
        return elements.slice(vm, 0..elements.len()).map(|copy| array::new(vm, copy).into());
    }
    let append = |vm: &mut Vm, result: &mut ArrayLike, item| {
        let mapped =
            mapper.map_or(Ok(item), |it| call(vm, it, arguments.get(2), &[item, count(result.length)]))?;
        result.append(vm, mapped)
    };
    if let Some(method) = get_method(vm, items, WellKnown::Iterator.key(vm))? {
        let mut result = species.create(vm, None)?;
        Iter::from_method(vm, items, method)?.for_each(vm, |vm, item| append(vm, &mut result, item))?;
        return result.finish(vm);
    }
    let list = to_object(vm, items).and_then(|object| ArrayLike::of(vm, object))?;
    let object = match species {
        Species::Array => super::replicate::with_room(vm, list.length)?,
        Species::Other(_) => species.create(vm, list.length)?.object,
    };
    let mut result = ArrayLike { object, length: 0 };
    for index in 0..list.length {
        list.get(vm, index).and_then(|item| append(vm, &mut result, item))?;
    }
    result.finish(vm)
}
