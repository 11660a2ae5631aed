//! The helpers that give the values of several iterators, one iterator after another.

use patas_vm::{Arguments, Object, Result, Value, Vm};

use super::helper::{Field, Helper, Kind};
use super::{flattenable_object, transform};
use crate::builtins::support::require_object;
use crate::function::get_method;
use crate::iterator::{Iter, not_iterable};
use crate::object::array;
use crate::symbol::WellKnown;
use crate::value::UNDEFINED;

pub fn flat_map(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    transform::with_callback(vm, arguments, Kind::FlatMap)
}

pub fn next_flattened(vm: &mut Vm, helper: Helper) -> Result<Option<Value>> {
    loop {
        let outcome = step_inner(vm, helper);
        if let Some(value) = helper.source().close_if_thrown(vm, outcome)? {
            return Ok(Some(value));
        }
        let Some(mapped) = transform::next_mapped(vm, helper)? else { return Ok(None) };
        let outcome = flattenable_object(vm, mapped);
        let inner = helper.source().close_if_thrown(vm, outcome)?;
        set_inner(vm, helper, inner);
    }
}

/// Its list has each iterable, and then the method that opens it.
pub fn concat(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let list = array::new(vm, vm.empty_elements());
    for iterable in arguments.iter() {
        require_object(vm, iterable)?;
        let method = get_method(vm, iterable, WellKnown::Iterator.key(vm))?
            .ok_or_else(|| not_iterable(vm, iterable))?;
        [iterable, method].into_iter().try_for_each(|it| list.push_element(vm, it))?;
    }
    Helper::create(vm, Kind::Concat, None, &[(Field::List, list.elements().into())])
}

pub fn next_concatenated(vm: &mut Vm, helper: Helper) -> Result<Option<Value>> {
    loop {
        if let Some(value) = step_inner(vm, helper)? {
            return Ok(Some(value));
        }
        let (list, at) = (helper.list(Field::List), 2 * helper.advance(vm) as u32);
        let Some((iterable, method)) = list.get(at).zip(list.get(at + 1)) else { return Ok(None) };
        let inner = Iter::from_method(vm, iterable, method)?;
        set_inner(vm, helper, inner);
    }
}

fn set_inner(vm: &Vm, helper: Helper, inner: Iter) {
    helper.set(vm, Field::Inner, inner.object.into());
    helper.set(vm, Field::InnerNext, inner.next);
}

/// `None` if there is no inner iterator, or if it has ended, after which there is none.
fn step_inner(vm: &mut Vm, helper: Helper) -> Result<Option<Value>> {
    let Some(object) = Object::from_value(helper.get(Field::Inner)) else { return Ok(None) };
    let value = Iter { object, next: helper.get(Field::InnerNext) }.step(vm)?;
    if value.is_none() {
        helper.set(vm, Field::Inner, UNDEFINED);
    }
    Ok(value)
}
