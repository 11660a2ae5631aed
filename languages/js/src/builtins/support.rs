//! What all built-ins share: checking their receivers and arguments.

use std::ops::Range;

use patas_vm::{Arguments, Class, Object, Result, Str, Thrown, Value, Vm};

use crate::class::{self, slot};
use crate::convert::to_integer;
use crate::error::type_error;
use crate::function::not_a;
use crate::library::Builtin;
use crate::object;
use crate::value::{UNDEFINED, describe};

pub fn text(vm: &mut Vm, text: &str) -> Result<Value> {
    Str::from_text(vm, text).map(Value::from)
}

/// An index or a length as a value.
#[inline]
pub fn count(count: impl Into<u64>) -> Value {
    let count = count.into();
    i32::try_from(count).map_or(Value::double(count as f64), Value::int32)
}

/// `None` for an argument that is missing or undefined.
#[inline]
pub fn given(value: Value) -> Option<Value> {
    (value != UNDEFINED).then_some(value)
}

/// What the value of the option `name` stands for. It is not converted, and the first choice is the default.
pub fn choose<T: Copy>(vm: &mut Vm, name: &str, value: Value, choices: &[(&str, T)]) -> Result<T> {
    let Some(value) = given(value) else { return Ok(choices[0].1) };
    let word = Str::from_value(value);
    let found = choices.iter().find(|(choice, _)| word.is_some_and(|it| it.is(choice))).map(|&(_, it)| it);
    found.ok_or_else(|| {
        let (words, value) = (choices.iter().map(|(word, _)| *word).collect::<Vec<_>>(), describe(value));
        type_error(vm, format_args!("the option {name} must be one of {words:?}, not {value}"))
    })
}

pub fn require_object(vm: &mut Vm, value: Value) -> Result<Object> {
    Object::from_value(value)
        .ok_or_else(|| type_error(vm, format_args!("{} is not an object", describe(value))))
}

/// The `new.target` of a constructor that cannot be called without `new`.
pub fn require_new(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    given(arguments.extra()).ok_or_else(|| {
        type_error(
            vm,
            format_args!("{} must be called with new", arguments.closure().function().declaration.name),
        )
    })
}

/// The receiver, which must be an object of `class`.
#[inline]
pub fn this_object(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Object> {
    Object::from_value(arguments.receiver())
        .filter(|object| object.class() == class)
        .ok_or_else(|| wrong_receiver(vm, arguments, class))
}

#[cold]
fn wrong_receiver(vm: &mut Vm, arguments: Arguments, class: Class) -> Thrown {
    let method = &arguments.closure().function().declaration.name;
    not_a(vm, class::name(class), &format!("the receiver of {method}, {},", describe(arguments.receiver())))
}

/// The receiver if it is a primitive of the right type, or else what a receiver of `class` wraps.
pub fn this_primitive<T>(
    vm: &mut Vm,
    arguments: Arguments,
    class: Class,
    read: fn(Value) -> Option<T>,
) -> Result<T> {
    if let Some(primitive) = read(arguments.receiver()) {
        return Ok(primitive);
    }
    let wrapper = this_object(vm, arguments, class)?;
    Ok(read(wrapper.reserved(slot::PRIMITIVE)).expect("a wrapper holds a primitive of its class"))
}

/// How `Boolean` and `Number` end: a call gives the primitive, and `new` wraps it.
pub fn wrap_if_new(
    vm: &mut Vm,
    arguments: Arguments,
    prototype: &'static Builtin,
    primitive: Value,
) -> Result<Value> {
    if arguments.extra() == UNDEFINED {
        return Ok(primitive);
    }
    let wrapper = prototype.create_for(vm, arguments.extra())?;
    wrapper.set_reserved(vm, slot::PRIMITIVE, primitive);
    Ok(wrapper.into())
}

/// An index from 0 to `length`, where a negative argument counts from the end.
#[inline]
pub fn relative_index(vm: &mut Vm, argument: Value, length: u64) -> Result<u64> {
    let index = match argument.as_int32() {
        Some(int) => int.into(),
        None => to_integer(vm, argument)? as i64,
    };
    Ok(if index < 0 { length.saturating_add_signed(index) } else { length.min(index as u64) })
}

/// The start and the end that `slice` takes. The end is never before the start.
#[inline]
pub fn relative_range(vm: &mut Vm, arguments: Arguments, length: u64) -> Result<Range<u64>> {
    relative_bounds(vm, arguments.get(0), arguments.get(1), length)
}

/// As [`relative_range`], for any two arguments.
#[inline]
pub fn relative_bounds(vm: &mut Vm, start: Value, end: Value, length: u64) -> Result<Range<u64>> {
    let start = relative_index(vm, start, length)?;
    let end = given(end).map_or(Ok(length), |end| relative_index(vm, end, length))?;
    Ok(start..end.max(start))
}

/// Invoke: calls the method of `base` with this name, and no arguments.
pub fn invoke(vm: &mut Vm, base: Value, name: &str) -> Result<Value> {
    let key = vm.key(name);
    let method = object::get_of_value(vm, base, key)?;
    crate::function::call(vm, method, base, &[])
}
