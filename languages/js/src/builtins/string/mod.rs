//! `String`.

mod build;
mod html;
mod intrinsics;
mod iterator;
mod pattern;
mod replace;
mod search;
mod unicode;

use std::ops::Range;

use patas_vm::{Arguments, Result, Str, Units, Value, Vm};
pub use pattern::Pieces;
pub use replace::{Capture, Match, Rewrite};
pub use unicode::code_point_at;

use super::support::{count, given, relative_index, relative_range, this_primitive};
use crate::convert::{to_integer, to_string};
use crate::error::type_error;
use crate::library::{Builtin, Table, alias, builtin, link};
use crate::symbol::{Symbol, WellKnown};
use crate::value::{UNDEFINED, describe, is_nullish};
use crate::{class, number, object};

const FUNCTIONS: Table = &[
    builtin("fromCharCode", 1, build::from_char_code).with_intrinsic(intrinsics::from_char_code),
    builtin("fromCodePoint", 1, build::from_code_point),
    builtin("raw", 1, build::raw),
];

const METHODS: Table = &[
    builtin("at", 1, at),
    builtin("charAt", 1, char_at).with_intrinsic(intrinsics::char_at),
    builtin("charCodeAt", 1, char_code_at).with_intrinsic(intrinsics::char_code_at),
    builtin("codePointAt", 1, code_point).with_intrinsic(intrinsics::code_point_at),
    builtin("concat", 1, build::concat),
    builtin("endsWith", 1, search::ends_with).with_intrinsic(intrinsics::ends_with),
    builtin("includes", 1, search::includes).with_intrinsic(intrinsics::includes),
    builtin("indexOf", 1, search::index_of).with_intrinsic(intrinsics::index_of),
    builtin("isWellFormed", 0, unicode::is_well_formed),
    builtin("lastIndexOf", 1, search::last_index_of),
    builtin("localeCompare", 1, unicode::locale_compare),
    builtin("match", 1, pattern::matches),
    builtin("matchAll", 1, pattern::match_all),
    builtin("normalize", 0, unicode::normalize),
    builtin("padEnd", 1, build::pad_end),
    builtin("padStart", 1, build::pad_start),
    builtin("repeat", 1, build::repeat),
    builtin("replace", 2, pattern::replace),
    builtin("replaceAll", 2, pattern::replace_all),
    builtin("search", 1, pattern::search),
    builtin("slice", 2, slice).with_intrinsic(intrinsics::slice),
    builtin("split", 2, pattern::split),
    builtin("startsWith", 1, search::starts_with).with_intrinsic(intrinsics::starts_with),
    builtin("substr", 2, substr),
    builtin("substring", 2, substring).with_intrinsic(intrinsics::substring),
    builtin("toLocaleLowerCase", 0, unicode::to_lower_case),
    builtin("toLocaleUpperCase", 0, unicode::to_upper_case),
    builtin("toLowerCase", 0, unicode::to_lower_case),
    builtin("toString", 0, value_of),
    builtin("toUpperCase", 0, unicode::to_upper_case),
    builtin("toWellFormed", 0, unicode::to_well_formed),
    builtin("trim", 0, |vm, it| trim(vm, it, number::trim_start, number::trim_end)),
    builtin("trimEnd", 0, |vm, it| trim(vm, it, |units| units, number::trim_end)),
    builtin("trimStart", 0, |vm, it| trim(vm, it, number::trim_start, |units| units)),
    alias("trimLeft", "trimStart"),
    alias("trimRight", "trimEnd"),
    builtin("valueOf", 0, value_of),
    builtin("", 0, iterator::iterate).at(WellKnown::Iterator),
];

pub const GLOBALS: Table = &[link("String", &CONSTRUCTOR)];

pub static CONSTRUCTOR: Builtin =
    Builtin::constructor(builtin("String", 1, construct), Some(&PROTOTYPE), FUNCTIONS);

pub static PROTOTYPE: Builtin = Builtin::prototype(class::STRING, &CONSTRUCTOR, METHODS)
    .of_class(class::STRING)
    .on_creation(|vm, it| {
        it.set_reserved(vm, class::slot::PRIMITIVE, vm.empty_string().into());
        it.make_sparse(vm)
    })
    .on_completion(html::install);

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    if let Some(symbol) = Symbol::from_value(arguments.get(0)).filter(|_| arguments.extra() == UNDEFINED) {
        return super::symbol::descriptive_string(vm, symbol).map(Value::from);
    }
    let string = if arguments.is_empty() { vm.empty_string() } else { to_string(vm, arguments.get(0))? };
    if arguments.extra() == UNDEFINED {
        return Ok(string.into());
    }
    let shape = PROTOTYPE.shape_for(vm, arguments.extra())?;
    object::wrap_string(vm, shape, string).map(Value::from)
}

fn value_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    this_primitive(vm, arguments, class::STRING, Str::from_value).map(Value::from)
}

/// RequireObjectCoercible and ToString of the receiver.
#[inline]
fn this_string(vm: &mut Vm, arguments: Arguments) -> Result<Str> {
    let receiver = coercible_receiver(vm, arguments)?;
    to_string(vm, receiver)
}

#[inline]
fn coercible_receiver(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    if is_nullish(arguments.receiver()) {
        let (method, receiver) = (arguments.closure().function(), describe(arguments.receiver()));
        return Err(type_error(
            vm,
            format_args!("{} cannot be called on {receiver}", method.declaration.name),
        ));
    }
    Ok(arguments.receiver())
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

fn code_point(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (string, index) = (this_string(vm, arguments)?, to_integer(vm, arguments.get(0))?);
    let point = code_point_at(string.flatten(vm)?, index as u32).filter(|_| index >= 0.0);
    Ok(point.map_or(UNDEFINED, |(point, _)| count(point)))
}

fn at(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (string, index) = (this_string(vm, arguments)?, to_integer(vm, arguments.get(0))?);
    let index = if index < 0.0 { index + f64::from(string.len()) } else { index };
    let unit = string.unit_at(vm, index as u32)?.filter(|_| index >= 0.0);
    Ok(unit.map_or(UNDEFINED, |unit| Str::from_unit(vm, unit).into()))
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

type Trimmer = fn(Units<'_>) -> Units<'_>;

fn trim(vm: &mut Vm, arguments: Arguments, trim_start: Trimmer, trim_end: Trimmer) -> Result<Value> {
    let string = this_string(vm, arguments)?;
    let rest = trim_start(string.units(vm)?);
    let (start, length) = (string.len() - rest.len() as u32, trim_end(rest).len() as u32);
    part(vm, string, start..start + length)
}
