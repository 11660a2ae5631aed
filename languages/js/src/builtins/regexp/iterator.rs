//! `RegExp.prototype[Symbol.matchAll]`, and the iterator that it gives.

use patas_regex::Flags;
use patas_vm::{Arguments, Flat, Object, Result, Str, Value, Vm};

use super::exec::{self, last_index, set_last_index};
use super::methods::flags_among;
use super::{CONSTRUCTOR, flag_letters};
use crate::builtins::support::{count, this_object};
use crate::convert::{to_length, to_string};
use crate::function::{construct, species_constructor};
use crate::library::{Builtin, builtin};
use crate::value::UNDEFINED;
use crate::{builtins, class, iterator};

static PROTOTYPE: Builtin = Builtin::object(&[builtin("next", 0, next)])
    .inheriting(Some(&builtins::iterator::PROTOTYPE))
    .for_instances(class::REGEXP_STRING_ITERATOR)
    .tagged("RegExp String Iterator");

/// Undefined once the iterator has ended.
const REGEXP: u8 = 0;
const INPUT: u8 = 1;
const FLAGS: u8 = 2;

pub fn match_all(vm: &mut Vm, regexp: Object, input: Flat, _: Value) -> Result<Value> {
    let species = species_constructor(vm, regexp, &CONSTRUCTOR)?;
    let letters = flag_letters(vm, regexp).and_then(|letters| to_string(vm, letters))?;
    let copy = construct(vm, species.into(), [regexp.into(), letters.into()], species)?;
    let start = last_index(vm, regexp).and_then(|start| to_length(vm, start))?;
    set_last_index(vm, copy, count(start))?;
    let (flags, iterator) = (flags_among(vm, letters)?, PROTOTYPE.create(vm));
    iterator.set_reserved(vm, REGEXP, copy.into());
    iterator.set_reserved(vm, INPUT, input.into());
    iterator.set_reserved(vm, FLAGS, count(flags.bits()));
    Ok(iterator.into())
}

fn next(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let iterator = this_object(vm, arguments, class::REGEXP_STRING_ITERATOR)?;
    step(vm, iterator).map(|value| iterator::next_result(vm, value))
}

fn step(vm: &mut Vm, iterator: Object) -> Result<Option<Value>> {
    let Some(regexp) = Object::from_value(iterator.reserved(REGEXP)) else { return Ok(None) };
    let input = Str::from_value(iterator.reserved(INPUT)).expect("the input is a string").flatten(vm)?;
    let flags =
        Flags::from_bits_retain(iterator.reserved(FLAGS).as_int32().expect("the flags are bits") as u8);
    let found = exec::next(vm, regexp, input)?;
    match &found {
        Some(found) if flags.contains(Flags::GLOBAL) => _ = exec::step_past(vm, regexp, found, input, flags)?,
        _ => iterator.set_reserved(vm, REGEXP, UNDEFINED),
    }
    found.map(|found| found.to_object(vm).map(Value::from)).transpose()
}
