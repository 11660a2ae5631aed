//! The steps of iteration that bytecode does not take by itself.

use patas_vm::{Elements, Inputs, Object, Result, Site, Value, Vm};

use super::as_object;
use crate::builtins::array::iterator::{self as array_iterator, Gives};
use crate::iterator::{self, Iter};
use crate::symbol::WellKnown;
use crate::value::{UNDEFINED, is_nullish};
use crate::{globals, object};

pub(super) fn get_iterator_method(vm: &mut Vm, _: &Site, [value, ..]: Inputs) -> Result<Value> {
    if is_nullish(value) {
        Ok(UNDEFINED)
    } else {
        object::get_of_value(vm, value, WellKnown::Iterator.key(vm))
    }
}

pub(super) fn close(vm: &mut Vm, site: &Site, [iterator, next, index]: Inputs) -> Result<Value> {
    let mut iterator = as_object(iterator);
    if next == Value::HOLE {
        // The iterator that was never made is needed only if it would inherit a `return`.
        let prototype = array_iterator::PROTOTYPE.get(vm);
        if object::peek(vm, prototype, globals(vm).names.return_)? == Some(UNDEFINED) {
            return Ok(UNDEFINED);
        }
        iterator = array_iterator::create(vm, iterator, index, Gives::Values);
    }
    match iterator::close(vm, iterator) {
        Err(_) if site.data != 0 => _ = vm.take_exception(),
        outcome => outcome?,
    }
    Ok(UNDEFINED)
}

pub(super) fn append_spread(vm: &mut Vm, _: &Site, [array, iterable, _]: Inputs) -> Result<Value> {
    let target = as_object(array);
    let source = iterator::as_plain_array(vm, iterable)?.map(|it| it.elements()).filter(|it| it.is_packed());
    match source.filter(|_| !target.elements().is_sparse()) {
        Some(source) => append_all(vm, target, source)?,
        None => Iter::of(vm, iterable)?.for_each(vm, |vm, value| target.push_element(vm, value))?,
    }
    Ok(array)
}

/// Both are dense.
pub(crate) fn append_all(vm: &mut Vm, target: Object, source: Elements) -> Result<()> {
    let length = target.elements().len();
    if target.elements().capacity() > 0 {
        return target.splice_with(vm, length..length, source);
    }
    source.slice(vm, 0..source.len()).map(|copy| target.set_elements(vm, copy))
}
