//! `Date`. A date holds a *time value*: whole milliseconds since 1970 in UTC, or NaN.

mod calendar;
mod parse;
mod text;
mod zone;

use patas_vm::{Arguments, Object, Result, Str, Value, Vm};

use self::calendar::Field::{self, Day, Hour, Millisecond, Minute, Month, Second, Year};
use self::calendar::{Fields, MS_PER_MINUTE, clip};
use self::zone::Zone::{self, Local, Utc};
use super::support::{self, invoke, this_object};
use crate::class::{self, slot};
use crate::convert::{Hint, ordinary_to_primitive, to_number, to_object, to_primitive, to_text};
use crate::error::{range_error, type_error};
use crate::library::{Builtin, Table, alias, builtin, link};
use crate::object::attribute::{NON_ENUMERABLE, READ_ONLY};
use crate::symbol::WellKnown;
use crate::value::{NULL, UNDEFINED};

const FUNCTIONS: Table = &[
    builtin("now", 0, |_, _| Ok(Value::number(now()))),
    builtin("parse", 1, |vm, it| Ok(Value::number(parse::parse(&to_text(vm, it.get(0))?)))),
    builtin("UTC", 7, |vm, it| from_arguments(vm, it, Utc).map(Value::number)),
];

const METHODS: Table = &[
    builtin("getTime", 0, |vm, it| this_time(vm, it).map(Value::number)),
    builtin("valueOf", 0, |vm, it| this_time(vm, it).map(Value::number)),
    builtin("getTimezoneOffset", 0, |vm, it| {
        read(vm, it, |time| (time - Local.wall_clock(time)) / MS_PER_MINUTE)
    }),
    builtin("getFullYear", 0, |vm, it| get(vm, it, Local, Year)),
    builtin("getMonth", 0, |vm, it| get(vm, it, Local, Month)),
    builtin("getDate", 0, |vm, it| get(vm, it, Local, Day)),
    builtin("getDay", 0, |vm, it| read(vm, it, |time| calendar::weekday(Local.wall_clock(time)))),
    builtin("getHours", 0, |vm, it| get(vm, it, Local, Hour)),
    builtin("getMinutes", 0, |vm, it| get(vm, it, Local, Minute)),
    builtin("getSeconds", 0, |vm, it| get(vm, it, Local, Second)),
    builtin("getMilliseconds", 0, |vm, it| get(vm, it, Local, Millisecond)),
    builtin("getUTCFullYear", 0, |vm, it| get(vm, it, Utc, Year)),
    builtin("getUTCMonth", 0, |vm, it| get(vm, it, Utc, Month)),
    builtin("getUTCDate", 0, |vm, it| get(vm, it, Utc, Day)),
    builtin("getUTCDay", 0, |vm, it| read(vm, it, calendar::weekday)),
    builtin("getUTCHours", 0, |vm, it| get(vm, it, Utc, Hour)),
    builtin("getUTCMinutes", 0, |vm, it| get(vm, it, Utc, Minute)),
    builtin("getUTCSeconds", 0, |vm, it| get(vm, it, Utc, Second)),
    builtin("getUTCMilliseconds", 0, |vm, it| get(vm, it, Utc, Millisecond)),
    builtin("getYear", 0, |vm, it| read(vm, it, |time| Fields::of(Local.wall_clock(time))[Year] - 1900.0)),
    builtin("setTime", 1, set_time),
    builtin("setFullYear", 3, |vm, it| set(vm, it, Local, &[Year, Month, Day])),
    builtin("setMonth", 2, |vm, it| set(vm, it, Local, &[Month, Day])),
    builtin("setDate", 1, |vm, it| set(vm, it, Local, &[Day])),
    builtin("setHours", 4, |vm, it| set(vm, it, Local, &[Hour, Minute, Second, Millisecond])),
    builtin("setMinutes", 3, |vm, it| set(vm, it, Local, &[Minute, Second, Millisecond])),
    builtin("setSeconds", 2, |vm, it| set(vm, it, Local, &[Second, Millisecond])),
    builtin("setMilliseconds", 1, |vm, it| set(vm, it, Local, &[Millisecond])),
    builtin("setUTCFullYear", 3, |vm, it| set(vm, it, Utc, &[Year, Month, Day])),
    builtin("setUTCMonth", 2, |vm, it| set(vm, it, Utc, &[Month, Day])),
    builtin("setUTCDate", 1, |vm, it| set(vm, it, Utc, &[Day])),
    builtin("setUTCHours", 4, |vm, it| set(vm, it, Utc, &[Hour, Minute, Second, Millisecond])),
    builtin("setUTCMinutes", 3, |vm, it| set(vm, it, Utc, &[Minute, Second, Millisecond])),
    builtin("setUTCSeconds", 2, |vm, it| set(vm, it, Utc, &[Second, Millisecond])),
    builtin("setUTCMilliseconds", 1, |vm, it| set(vm, it, Utc, &[Millisecond])),
    builtin("setYear", 1, set_year),
    builtin("toString", 0, |vm, it| show(vm, it, text::date_and_time)),
    builtin("toDateString", 0, |vm, it| show(vm, it, text::date)),
    builtin("toTimeString", 0, |vm, it| show(vm, it, text::time)),
    builtin("toLocaleString", 0, |vm, it| show(vm, it, text::date_and_time)),
    builtin("toLocaleDateString", 0, |vm, it| show(vm, it, text::date)),
    builtin("toLocaleTimeString", 0, |vm, it| show(vm, it, text::time)),
    builtin("toUTCString", 0, |vm, it| show(vm, it, text::utc)),
    builtin("toISOString", 0, to_iso_string),
    builtin("toJSON", 1, to_json),
    builtin("", 1, date_to_primitive)
        .at(WellKnown::ToPrimitive)
        .with_attributes(READ_ONLY.with(NON_ENUMERABLE)),
    alias("toGMTString", "toUTCString"),
];

pub const GLOBALS: Table = &[link("Date", &CONSTRUCTOR)];

pub static CONSTRUCTOR: Builtin =
    Builtin::constructor(builtin("Date", 7, construct), Some(&PROTOTYPE), FUNCTIONS);

pub static PROTOTYPE: Builtin = Builtin::prototype(class::DATE, &CONSTRUCTOR, METHODS);

fn now() -> f64 {
    jiff::Timestamp::now().as_millisecond() as f64
}

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    if arguments.extra() == UNDEFINED {
        return support::text(vm, &text::date_and_time(now()));
    }
    let time = match arguments.len() {
        0 => now(),
        1 => from_value(vm, arguments.get(0))?,
        _ => from_arguments(vm, arguments, Local)?,
    };
    let shape = PROTOTYPE.shape_for(vm, arguments.extra())?;
    let date = Object::new(vm, shape);
    store(vm, date, time);
    Ok(date.into())
}

fn from_value(vm: &mut Vm, value: Value) -> Result<f64> {
    if let Some(date) = Object::from_value(value).filter(|object| object.class() == class::DATE) {
        return Ok(time_of(date));
    }
    let primitive = to_primitive(vm, value, Hint::Default)?;
    match Str::from_value(primitive) {
        Some(text) => Ok(parse::parse(&text.to_text(vm)?)),
        None => to_number(vm, primitive),
    }
}

/// The time value of a year, a month and so on.
fn from_arguments(vm: &mut Vm, arguments: Arguments, zone: Zone) -> Result<f64> {
    let mut fields = Fields::of(0.0);
    assign(vm, arguments, &mut fields, &Field::ALL)?;
    fields[Year] = calendar::full_year(fields[Year]);
    Ok(clip(zone.instant(fields.time())))
}

/// Gives each of these fields its argument. Only the first needs one.
fn assign(vm: &mut Vm, arguments: Arguments, fields: &mut Fields, which: &[Field]) -> Result<()> {
    for (index, &field) in which.iter().enumerate().take(arguments.len().max(1)) {
        fields[field] = to_number(vm, arguments.get(index))?;
    }
    Ok(())
}

fn time_of(date: Object) -> f64 {
    date.reserved(slot::TIME).as_number().expect("a date holds a number")
}

fn store(vm: &Vm, date: Object, time: f64) -> Value {
    let time = Value::number(clip(time));
    date.set_reserved(vm, slot::TIME, time);
    time
}

fn this_time(vm: &mut Vm, arguments: Arguments) -> Result<f64> {
    this_object(vm, arguments, class::DATE).map(time_of)
}

fn read(vm: &mut Vm, arguments: Arguments, part: impl FnOnce(f64) -> f64) -> Result<Value> {
    let time = this_time(vm, arguments)?;
    Ok(if time.is_nan() { Value::NAN } else { Value::number(part(time)) })
}

fn get(vm: &mut Vm, arguments: Arguments, zone: Zone, field: Field) -> Result<Value> {
    read(vm, arguments, |time| Fields::of(zone.wall_clock(time))[field])
}

/// What a setter starts from. An invalid date starts from 1970.
fn current_fields(date: Object, zone: Zone) -> Fields {
    Fields::of(if time_of(date).is_nan() { 0.0 } else { zone.wall_clock(time_of(date)) })
}

fn set(vm: &mut Vm, arguments: Arguments, zone: Zone, which: &[Field]) -> Result<Value> {
    let date = this_object(vm, arguments, class::DATE)?;
    let (was_invalid, mut fields) = (time_of(date).is_nan(), current_fields(date, zone));
    assign(vm, arguments, &mut fields, which)?;
    // Only a year can make an invalid date valid.
    if was_invalid && which[0] != Year {
        return Ok(Value::NAN);
    }
    Ok(store(vm, date, zone.instant(fields.time())))
}

fn set_year(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let date = this_object(vm, arguments, class::DATE)?;
    let mut fields = current_fields(date, Local);
    fields[Year] = calendar::full_year(to_number(vm, arguments.get(0))?);
    Ok(store(vm, date, Local.instant(fields.time())))
}

fn set_time(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (date, time) = (this_object(vm, arguments, class::DATE)?, to_number(vm, arguments.get(0))?);
    Ok(store(vm, date, time))
}

fn show(vm: &mut Vm, arguments: Arguments, format: fn(f64) -> String) -> Result<Value> {
    let time = this_time(vm, arguments)?;
    support::text(vm, &if time.is_nan() { "Invalid Date".into() } else { format(time) })
}

fn to_iso_string(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    if this_time(vm, arguments)?.is_nan() {
        return Err(range_error(vm, "an invalid date has no ISO string"));
    }
    show(vm, arguments, text::iso)
}

fn to_json(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let date = to_object(vm, arguments.receiver())?.into();
    let is_invalid = to_primitive(vm, date, Hint::Number)?.as_number().is_some_and(|time| !time.is_finite());
    if is_invalid { Ok(NULL) } else { invoke(vm, date, "toISOString") }
}

/// Unlike any other object, a date would rather be a string.
fn date_to_primitive(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let date = support::require_object(vm, arguments.receiver())?;
    match Str::from_value(arguments.get(0)).map(|hint| format!("{hint:.8}")).as_deref() {
        Some("string" | "default") => ordinary_to_primitive(vm, date, Hint::String),
        Some("number") => ordinary_to_primitive(vm, date, Hint::Number),
        _ => Err(type_error(vm, r#"a hint must be "string", "number" or "default""#)),
    }
}
