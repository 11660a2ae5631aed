//! `String`.

mod case;
mod intrinsics;
mod pattern;
mod replace;
mod search;

use std::ops::Range;

use patas_vm::{Arguments, Result, Str, StrBuilder, Value, Vm};
pub use pattern::Pieces;
pub use replace::{Capture, Match};

use super::support::{given, relative_index, relative_range, this_primitive};
use crate::convert::{to_int32, to_integer, to_string};
use crate::error::type_error;
use crate::library::{Builtin, Table, builtin, link};
use crate::value::{UNDEFINED, describe, is_nullish};
use crate::{class, number, object};

const FUNCTIONS: Table =
    &[builtin("fromCharCode", 1, from_char_code).with_intrinsic(intrinsics::from_char_code)];

const METHODS: Table = &[
    builtin("charAt", 1, char_at).with_intrinsic(intrinsics::char_at),
    builtin("charCodeAt", 1, char_code_at).with_intrinsic(intrinsics::char_code_at),
    builtin("concat", 1, concat),
    builtin("indexOf", 1, search::index_of),
    builtin("lastIndexOf", 1, search::last_index_of),
    builtin("localeCompare", 1, locale_compare),
    builtin("match", 1, pattern::matches),
    builtin("replace", 2, replace::replace),
    builtin("search", 1, pattern::search),
    builtin("slice", 2, slice),
    builtin("split", 2, pattern::split),
    builtin("substr", 2, substr),
    builtin("substring", 2, substring),
    builtin("toLocaleLowerCase", 0, case::to_lower_case),
    builtin("toLocaleUpperCase", 0, case::to_upper_case),
    builtin("toLowerCase", 0, case::to_lower_case),
    builtin("toString", 0, value_of),
    builtin("toUpperCase", 0, case::to_upper_case),
    builtin("trim", 0, trim),
    builtin("valueOf", 0, value_of),
];

pub const GLOBALS: Table = &[link("String", &CONSTRUCTOR)];

pub static CONSTRUCTOR: Builtin =
    Builtin::constructor(builtin("String", 1, construct), Some(&PROTOTYPE), FUNCTIONS);

pub static PROTOTYPE: Builtin =
    Builtin::prototype(class::STRING, &CONSTRUCTOR, METHODS).of_class(class::STRING).on_creation(|vm, it| {
        it.set_reserved(vm, class::slot::PRIMITIVE, vm.empty_string().into());
        it.make_sparse(vm)
    });

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let string = if arguments.is_empty() { vm.empty_string() } else { to_string(vm, arguments.get(0))? };
    if arguments.extra() == UNDEFINED {
        return Ok(string.into());
    }
    let shape = PROTOTYPE.shape_for(vm, arguments.extra())?;
    object::wrap_string(vm, shape, string).map(Value::from)
}

fn from_char_code(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    if arguments.len() == 1 {
        let unit = to_int32(vm, arguments.get(0))? as u16;
        return Ok(Str::from_unit(vm, unit).into());
    }
    let mut string = StrBuilder::new();
    for code in arguments.iter() {
        string.push_unit(to_int32(vm, code)? as u16);
    }
    string.finish(vm).map(Value::from)
}

fn value_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    this_primitive(vm, arguments, class::STRING, Str::from_value).map(Value::from)
}

/// RequireObjectCoercible and ToString of the receiver.
#[inline]
fn this_string(vm: &mut Vm, arguments: Arguments) -> Result<Str> {
    if is_nullish(arguments.receiver()) {
        let (method, receiver) = (arguments.closure().function(), describe(arguments.receiver()));
        return Err(type_error(
            vm,
            format_args!("{} cannot be called on {receiver}", method.declaration.name),
        ));
    }
    to_string(vm, arguments.receiver())
}

/// ToIntegerOrInfinity, clamped to the positions in `string`.
fn position(vm: &mut Vm, argument: Value, string: Str) -> Result<u32> {
    Ok((to_integer(vm, argument)? as u32).min(string.len()))
}

fn part(vm: &mut Vm, string: Str, range: Range<u32>) -> Result<Value> {
    string.substring(vm, range).map(Value::from)
}

#[inline]
fn unit_at(vm: &mut Vm, arguments: Arguments) -> Result<Option<u16>> {
    let (string, index) = (this_string(vm, arguments)?, to_integer(vm, arguments.get(0))?);
    if index < 0.0 { Ok(None) } else { string.unit_at(vm, index as u32) }
}

fn char_at(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    Ok(unit_at(vm, arguments)?.map_or(vm.empty_string(), |unit| Str::from_unit(vm, unit)).into())
}

fn char_code_at(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    Ok(unit_at(vm, arguments)?.map_or(Value::NAN, |unit| Value::int32(unit.into())))
}

fn concat(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let mut whole = this_string(vm, arguments)?;
    for argument in arguments.iter() {
        let next = to_string(vm, argument)?;
        whole = whole.concat(vm, next)?;
    }
    Ok(whole.into())
}

/// There are no locales, so this is the order of code units.
fn locale_compare(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (left, right) = (this_string(vm, arguments)?, to_string(vm, arguments.get(0))?);
    Ok(Value::int32(left.compare(vm, right)? as i32))
}

fn slice(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let string = this_string(vm, arguments)?;
    let range = relative_range(vm, arguments, string.len().into())?;
    part(vm, string, range.start as u32..range.end as u32)
}

fn substr(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let string = this_string(vm, arguments)?;
    let start = relative_index(vm, arguments.get(0), string.len().into())? as u32;
    let length = given(arguments.get(1)).map_or(Ok(string.len()), |length| position(vm, length, string))?;
    part(vm, string, start..string.len().min(start + length))
}

fn substring(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let string = this_string(vm, arguments)?;
    let start = position(vm, arguments.get(0), string)?;
    let end = given(arguments.get(1)).map_or(Ok(string.len()), |end| position(vm, end, string))?;
    part(vm, string, start.min(end)..start.max(end))
}

fn trim(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let string = this_string(vm, arguments)?;
    let rest = number::trim_start(string.units(vm)?);
    let (start, length) = (string.len() - rest.len() as u32, number::trim_end(rest).len() as u32);
    part(vm, string, start..start + length)
}
