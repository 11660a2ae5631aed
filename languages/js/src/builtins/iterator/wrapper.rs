//! `Iterator.from`, which gives the methods to an iterator that does not inherit them.

use patas_vm::{Arguments, Result, Value, Vm};

use super::{flattenable, flattenable_object};
use crate::builtins::support::this_object;
use crate::function::{call, get_method};
use crate::iterator::next_result;
use crate::library::{Builtin, builtin};
use crate::{class, globals, object};

static PROTOTYPE: Builtin = Builtin::object(&[builtin("next", 0, next), builtin("return", 0, stop)])
    .inheriting(Some(&super::PROTOTYPE))
    .for_instances(class::WRAPPED_ITERATOR);

/// The internal slots.
const ITERATOR: u8 = 0;
const NEXT: u8 = 1;

pub fn from(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let open = if arguments.get(0).is_string() { flattenable } else { flattenable_object };
    let (source, prototype) = (open(vm, arguments.get(0))?, super::PROTOTYPE.get(vm));
    if object::inherits_from(vm, source.object, prototype)? {
        return Ok(source.object.into());
    }
    let wrapper = PROTOTYPE.create(vm);
    wrapper.set_reserved(vm, ITERATOR, source.object.into());
    wrapper.set_reserved(vm, NEXT, source.next);
    Ok(wrapper.into())
}

fn next(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let wrapper = this_object(vm, arguments, class::WRAPPED_ITERATOR)?;
    call(vm, wrapper.reserved(NEXT), wrapper.reserved(ITERATOR), &[])
}

fn stop(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let iterator = this_object(vm, arguments, class::WRAPPED_ITERATOR)?.reserved(ITERATOR);
    match get_method(vm, iterator, globals(vm).names.return_)? {
        Some(method) => call(vm, method, iterator, &[]),
        None => Ok(next_result(vm, None)),
    }
}
