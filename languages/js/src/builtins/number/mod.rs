//! `Number`.

mod format;

use std::ops::RangeInclusive;

use patas_vm::{Arguments, Result, Value, Vm};

use super::support::{given, text, this_primitive, wrap_if_new};
use crate::bigint::BigInt;
use crate::class;
use crate::convert::{MAX_LENGTH, number_to_string, to_integer, to_numeric};
use crate::error::range_error;
use crate::library::{Builtin, Table, builtin, constant, link};

const MEMBERS: Table = &[
    builtin("isFinite", 1, |_, it| test(it, f64::is_finite)),
    builtin("isInteger", 1, |_, it| test(it, |x| x.fract() == 0.0)),
    builtin("isNaN", 1, |_, it| test(it, f64::is_nan)),
    builtin("isSafeInteger", 1, |_, it| test(it, |x| x.fract() == 0.0 && x.abs() <= MAX_LENGTH as f64)),
    link("parseFloat", &super::global::PARSE_FLOAT),
    link("parseInt", &super::global::PARSE_INT),
    constant("EPSILON", f64::EPSILON),
    constant("MAX_SAFE_INTEGER", MAX_LENGTH as f64),
    constant("MAX_VALUE", f64::MAX),
    constant("MIN_SAFE_INTEGER", -(MAX_LENGTH as f64)),
    constant("MIN_VALUE", 0_f64.next_up()),
    constant("NaN", f64::NAN),
    constant("NEGATIVE_INFINITY", f64::NEG_INFINITY),
    constant("POSITIVE_INFINITY", f64::INFINITY),
];

const METHODS: Table = &[
    builtin("toExponential", 1, to_exponential),
    builtin("toFixed", 1, to_fixed),
    builtin("toLocaleString", 0, |vm, arguments| this_number(vm, arguments).and_then(|it| plain(vm, it))),
    builtin("toPrecision", 1, to_precision),
    builtin("toString", 1, to_string),
    builtin("valueOf", 0, |vm, arguments| this_number(vm, arguments).map(Value::number)),
];

pub const GLOBALS: Table = &[link("Number", &CONSTRUCTOR)];

pub static CONSTRUCTOR: Builtin =
    Builtin::constructor(builtin("Number", 1, construct), Some(&PROTOTYPE), MEMBERS);

pub static PROTOTYPE: Builtin =
    Builtin::prototype(class::NUMBER, &CONSTRUCTOR, METHODS).of_class(class::NUMBER).on_creation(|vm, it| {
        it.set_reserved(vm, class::slot::PRIMITIVE, Value::int32(0));
        Ok(())
    });

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let numeric = if arguments.is_empty() { Value::int32(0) } else { to_numeric(vm, arguments.get(0))? };
    let number = BigInt::from_value(numeric).map_or(numeric, |bigint| Value::number(bigint.to_number()));
    wrap_if_new(vm, arguments, &PROTOTYPE, number)
}

/// Whether the argument is a number of which this holds.
fn test(arguments: Arguments, holds: fn(f64) -> bool) -> Result<Value> {
    Ok(Value::bool(arguments.get(0).as_number().is_some_and(holds)))
}

fn this_number(vm: &mut Vm, arguments: Arguments) -> Result<f64> {
    this_primitive(vm, arguments, class::NUMBER, Value::as_number)
}

fn plain(vm: &mut Vm, number: f64) -> Result<Value> {
    Ok(number_to_string(vm, number).into())
}

fn require_within(vm: &mut Vm, what: &str, integer: f64, range: RangeInclusive<u8>) -> Result<u8> {
    let (least, most) = range.into_inner();
    if (f64::from(least)..=f64::from(most)).contains(&integer) {
        return Ok(integer as u8);
    }
    Err(range_error(vm, format_args!("{what} must be from {least} to {most}")))
}

/// The argument of `toString`.
pub fn radix(vm: &mut Vm, argument: Value) -> Result<u8> {
    let radix = given(argument).map_or(Ok(10.0), |radix| to_integer(vm, radix))?;
    require_within(vm, "a radix", radix, 2..=36)
}

fn to_string(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let number = this_number(vm, arguments)?;
    match radix(vm, arguments.get(0))? {
        radix if radix != 10 && number.is_finite() => text(vm, &format::in_radix(number, radix)),
        _ => plain(vm, number),
    }
}

fn to_fixed(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (number, digits) = (this_number(vm, arguments)?, to_integer(vm, arguments.get(0))?);
    let digits = require_within(vm, "the number of digits", digits, 0..=100)?;
    text(vm, ryu_js::Buffer::new().format_to_fixed(number, digits))
}

fn to_exponential(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (number, digits) = (this_number(vm, arguments)?, to_integer(vm, arguments.get(0))?);
    if !number.is_finite() {
        return plain(vm, number);
    }
    let digits = require_within(vm, "the number of digits", digits, 0..=100)?;
    text(vm, &format::exponential(number, given(arguments.get(0)).map(|_| digits + 1)))
}

fn to_precision(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (number, precision) = (this_number(vm, arguments)?, to_integer(vm, arguments.get(0))?);
    if given(arguments.get(0)).is_none() || !number.is_finite() {
        return plain(vm, number);
    }
    let precision = require_within(vm, "the precision", precision, 1..=100)?;
    text(vm, &format::with_precision(number, precision))
}
