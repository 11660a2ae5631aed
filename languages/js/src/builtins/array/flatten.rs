//! The methods that splice inner arrays into their result.

use patas_vm::{Arguments, Object, Result, Value, Vm};

use super::iterate::Walk;
use super::{ArrayLike, Species};
use crate::builtins::support::given;
use crate::convert::to_integer;
use crate::object::array;

pub fn flat(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = ArrayLike::receiver(vm, arguments)?;
    let depth = given(arguments.get(0)).map_or(Ok(1.0), |depth| to_integer(vm, depth))?;
    let mut result = Species::of(vm, list.object)?.create(vm, 0)?;
    append_all(vm, &mut result, list, depth as u64)?;
    Ok(result.object.into())
}

pub fn flat_map(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let walk = Walk::new(vm, arguments)?;
    let mut result = Species::of(vm, walk.list.object)?.create(vm, 0)?;
    walk.each(vm, |vm, visit| append(vm, &mut result, visit.result, 1))?;
    Ok(result.object.into())
}

/// FlattenIntoArray.
fn append_all(vm: &mut Vm, result: &mut ArrayLike, list: ArrayLike, depth: u64) -> Result<()> {
    vm.check_stack()?;
    for index in 0..list.length {
        if let Some(element) = list.find(vm, index)? {
            append(vm, result, element, depth)?;
        }
    }
    Ok(())
}

fn append(vm: &mut Vm, result: &mut ArrayLike, element: Value, depth: u64) -> Result<()> {
    match Object::from_value(element) {
        Some(inner) if depth > 0 && array::is_array(vm, element)? => {
            let inner = ArrayLike::of(vm, inner)?;
            append_all(vm, result, inner, depth - 1)
        }
        _ => result.append(vm, element),
    }
}
