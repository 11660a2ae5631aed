//! The lazy methods that draw on one source. Each is followed by its step.

use patas_vm::{Arguments, Object, Result, Value, Vm};

use super::helper::{Field, Helper, Kind};
use super::{open, open_with_callback};
use crate::builtins::support::choose;
use crate::convert::{MAX_LENGTH, to_number};
use crate::error::{range_error, type_error};
use crate::iterator;
use crate::object::array;
use crate::value::{UNDEFINED, describe};

pub fn with_callback(vm: &mut Vm, arguments: Arguments, kind: Kind) -> Result<Value> {
    let (source, callback) = open_with_callback(vm, arguments)?;
    Helper::create(vm, kind, Some(source), &[(Field::Argument, callback)])
}

pub fn map(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    with_callback(vm, arguments, Kind::Map)
}

pub fn next_mapped(vm: &mut Vm, helper: Helper) -> Result<Option<Value>> {
    helper.source().step(vm)?.map(|value| helper.call_back(vm, value)).transpose()
}

pub fn filter(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    with_callback(vm, arguments, Kind::Filter)
}

pub fn next_kept(vm: &mut Vm, helper: Helper) -> Result<Option<Value>> {
    while let Some(value) = helper.source().step(vm)? {
        let answer = helper.call_back(vm, value)?;
        if vm.is_truthy(answer) {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

/// A number of values to take or to pass over. It may be infinite.
pub fn require_limit(vm: &mut Vm, limit: f64) -> Result<f64> {
    if limit == f64::INFINITY || (0.0..=MAX_LENGTH as f64).contains(&limit.trunc()) {
        return Ok(limit.trunc());
    }
    let culprit = describe(Value::number(limit));
    Err(range_error(vm, format_args!("a count must be from 0 to {MAX_LENGTH}, or Infinity, not {culprit}")))
}

fn with_limit(vm: &mut Vm, arguments: Arguments, kind: Kind) -> Result<Value> {
    let (source, limit) =
        open(vm, arguments, |vm| to_number(vm, arguments.get(0)).and_then(|it| require_limit(vm, it)))?;
    Helper::create(vm, kind, Some(source), &[(Field::Argument, Value::number(limit))])
}

pub fn take(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    with_limit(vm, arguments, Kind::Take)
}

pub fn next_taken(vm: &mut Vm, helper: Helper) -> Result<Option<Value>> {
    if (helper.advance(vm) as f64) < helper.number(Field::Argument) {
        return helper.source().step(vm);
    }
    iterator::close(vm, helper.source().object).map(|()| None)
}

pub fn drop(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    with_limit(vm, arguments, Kind::Drop)
}

pub fn next_undropped(vm: &mut Vm, helper: Helper) -> Result<Option<Value>> {
    while (helper.advance(vm) as f64) < helper.number(Field::Argument) {
        if helper.source().step_result(vm)?.is_none() {
            return Ok(None);
        }
    }
    helper.source().step(vm)
}

/// A whole number that passes `is_allowed`. Nothing is converted.
pub fn require_whole(vm: &mut Vm, value: Value, is_allowed: fn(&f64) -> bool) -> Result<f64> {
    let whole = value.as_number().filter(|it| it.trunc() == *it).filter(is_allowed);
    whole.ok_or_else(|| type_error(vm, format_args!("{} is not a whole number", describe(value))))
}

fn require_size(vm: &mut Vm, size: Value) -> Result<Value> {
    if (1.0..=u32::MAX.into()).contains(&require_whole(vm, size, |it| it.is_finite())?) {
        return Ok(size);
    }
    Err(range_error(vm, format_args!("a size must be from 1 to {}, not {}", u32::MAX, describe(size))))
}

/// Adds to `buffer` until it is full, and says whether it is. A source that ends is forgotten, so that nothing closes it.
fn fill(vm: &mut Vm, helper: Helper, buffer: Object) -> Result<bool> {
    while f64::from(buffer.elements().len()) < helper.number(Field::Argument) {
        let value = if helper.get(Field::Source) == UNDEFINED { None } else { helper.source().step(vm)? };
        let Some(value) = value else {
            helper.set(vm, Field::Source, UNDEFINED);
            return Ok(false);
        };
        buffer.push_element(vm, value)?;
    }
    Ok(true)
}

pub fn chunks(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (source, size) = open(vm, arguments, |vm| require_size(vm, arguments.get(0)))?;
    Helper::create(vm, Kind::Chunks, Some(source), &[(Field::Argument, size)])
}

pub fn next_chunk(vm: &mut Vm, helper: Helper) -> Result<Option<Value>> {
    let chunk = array::new(vm, vm.empty_elements());
    fill(vm, helper, chunk)?;
    Ok((!chunk.elements().is_empty()).then_some(chunk.into()))
}

pub fn windows(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let choices = [("only-full", Value::FALSE), ("allow-partial", Value::TRUE)];
    let (source, (size, allows_partial)) = open(vm, arguments, |vm| {
        Ok((require_size(vm, arguments.get(0))?, choose(vm, "undersized", arguments.get(1), &choices)?))
    })?;
    let buffer = array::new(vm, vm.empty_elements());
    let fields = [(Field::Argument, size), (Field::Mode, allows_partial), (Field::List, buffer.into())];
    Helper::create(vm, Kind::Windows, Some(source), &fields)
}

pub fn next_window(vm: &mut Vm, helper: Helper) -> Result<Option<Value>> {
    let buffer = Object::from_value(helper.get(Field::List)).expect("the list of a window is an array");
    let may_be_partial = helper.advance(vm) == 0 && helper.get(Field::Mode) == Value::TRUE;
    if !(fill(vm, helper, buffer)? || may_be_partial) || buffer.elements().is_empty() {
        return Ok(None);
    }
    let window = buffer.elements().slice(vm, 0..buffer.elements().len())?;
    buffer.shift_element(vm);
    Ok(Some(array::new(vm, window).into()))
}
