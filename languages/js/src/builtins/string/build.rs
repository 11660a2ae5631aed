//! Making a string out of codes or of other strings.

use patas_vm::{Arguments, Fault, Result, Str, StrBuilder, Value, Vm};

use super::this_string;
use crate::builtins::support::given;
use crate::convert::{index_to_key, to_int32, to_integer, to_length, to_number, to_object, to_string};
use crate::error::range_error;
use crate::object::{self, array};
use crate::value::describe;

pub fn from_char_code(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    if arguments.len() == 1 {
        let unit = to_int32(vm, arguments.get(0))? as u16;
        return Ok(Str::from_unit(vm, unit).into());
    }
    let mut string = StrBuilder::new(vm);
    for code in arguments.iter() {
        string.push_unit(to_int32(vm, code)? as u16);
    }
    string.finish(vm).map(Value::from)
}

pub fn from_code_point(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let mut string = StrBuilder::new(vm);
    for argument in arguments.iter() {
        let number = to_number(vm, argument)?;
        let point = number as u32;
        if f64::from(point) != number || point > char::MAX.into() {
            return Err(range_error(vm, format_args!("{} is not a code point", describe(argument))));
        }
        match char::from_u32(point) {
            Some(character) => string.push_char(character),
            None => string.push_unit(point as u16),
        }
    }
    string.finish(vm).map(Value::from)
}

pub fn raw(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (template, key) = (to_object(vm, arguments.get(0))?, vm.key("raw"));
    let literals = object::get(vm, template, key).and_then(|raw| to_object(vm, raw))?;
    let (mut whole, mut substitutions) = (StrBuilder::new(vm), arguments.iter().skip(1));
    for index in 0..array::length_of(vm, literals)? {
        if index > 0
            && let Some(substitution) = substitutions.next()
        {
            let text = to_string(vm, substitution)?;
            whole.push(vm, text);
        }
        let literal = index_to_key(vm, index).and_then(|key| object::get(vm, literals, key))?;
        let text = to_string(vm, literal)?;
        whole.push(vm, text);
        whole.check(vm)?;
    }
    whole.finish(vm).map(Value::from)
}

pub fn concat(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let mut whole = this_string(vm, arguments)?;
    for argument in arguments.iter() {
        let next = to_string(vm, argument)?;
        whole = whole.concat(vm, next)?;
    }
    Ok(whole.into())
}

pub fn repeat(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (string, times) = (this_string(vm, arguments)?, to_integer(vm, arguments.get(0))?);
    if times < 0.0 || times.is_infinite() {
        return Err(range_error(
            vm,
            format_args!("a string cannot be repeated {} times", describe(arguments.get(0))),
        ));
    }
    fill(vm, string, (times as u64).saturating_mul(string.len().into())).map(Value::from)
}

pub fn pad_end(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (string, padding) = string_and_padding(vm, arguments)?;
    string.concat(vm, padding).map(Value::from)
}

pub fn pad_start(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (string, padding) = string_and_padding(vm, arguments)?;
    padding.concat(vm, string).map(Value::from)
}

fn string_and_padding(vm: &mut Vm, arguments: Arguments) -> Result<(Str, Str)> {
    let string = this_string(vm, arguments)?;
    let missing = to_length(vm, arguments.get(0))?.saturating_sub(string.len().into());
    let filler = match given(arguments.get(1)) {
        Some(filler) if missing > 0 => to_string(vm, filler)?,
        _ => Str::from_unit(vm, b' '.into()),
    };
    Ok((string, fill(vm, filler, missing)?))
}

/// The first `length` units of `filler` repeated for ever. It doubles ropes, so the cost is logarithmic.
fn fill(vm: &mut Vm, filler: Str, length: u64) -> Result<Str> {
    if filler.is_empty() {
        return Ok(filler);
    }
    if length > Str::MAX_LENGTH.into() {
        return Err(vm.fault(Fault::StringTooLong));
    }
    let (mut times, mut power) = (length as u32 / filler.len(), filler);
    let mut whole = filler.substring(vm, 0..length as u32 % filler.len())?;
    while times > 0 {
        if times % 2 == 1 {
            whole = power.concat(vm, whole)?;
        }
        times /= 2;
        if times > 0 {
            power = power.concat(vm, power)?;
        }
    }
    Ok(whole)
}
