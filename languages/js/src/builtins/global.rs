//! The global values, and the global functions about numbers.

use patas_vm::{Arguments, Result, Units, Value, Vm};

use crate::convert::{to_int32, to_number, to_string};
use crate::library::{Builtin, Table, builtin, computed, constant, link};
use crate::object::attribute::FROZEN;
use crate::value::UNDEFINED;
use crate::{eval, globals, number};

pub const GLOBALS: Table = &[
    computed("globalThis", |vm| Ok(globals(vm).object.into())),
    computed("undefined", |_| Ok(UNDEFINED)).with_attributes(FROZEN),
    constant("Infinity", f64::INFINITY),
    constant("NaN", f64::NAN),
    link("eval", &EVAL),
    builtin("isFinite", 1, |vm, arguments| Ok(Value::bool(to_number(vm, arguments.get(0))?.is_finite()))),
    builtin("isNaN", 1, |vm, arguments| Ok(Value::bool(to_number(vm, arguments.get(0))?.is_nan()))),
    link("parseFloat", &PARSE_FLOAT),
    link("parseInt", &PARSE_INT),
];

pub static PARSE_FLOAT: Builtin = Builtin::function(builtin("parseFloat", 1, parse_float));
pub static PARSE_INT: Builtin = Builtin::function(builtin("parseInt", 2, parse_int));
pub static EVAL: Builtin = Builtin::function(builtin("eval", 1, |vm, it| eval::indirect_eval(vm, it.get(0))));

fn parse_float(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let units = number::trim_start(to_string(vm, arguments.get(0))?.units(vm)?);
    Ok(number::parse_decimal_prefix(units).map_or(Value::NAN, |(number, _)| Value::number(number)))
}

fn parse_int(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    if arguments.get(0).is_int32() && arguments.len() == 1 {
        return Ok(arguments.get(0));
    }
    let input = to_string(vm, arguments.get(0))?;
    let radix = to_int32(vm, arguments.get(1))? as u32;
    Ok(integer_prefix(number::trim_start(input.units(vm)?), radix).map_or(Value::NAN, Value::number))
}

/// A radix of zero is ten, or sixteen after `0x`.
fn integer_prefix(units: Units<'_>, radix: u32) -> Option<f64> {
    let letter = |at| units.get(at).and_then(|unit| u8::try_from(unit).ok());
    let start = usize::from(matches!(letter(0), Some(b'+' | b'-')));
    let has_prefix = letter(start) == Some(b'0') && matches!(letter(start + 1), Some(b'x' | b'X'));
    let (radix, start) = match radix {
        0 | 16 if has_prefix => (16, start + 2),
        0 => (10, start),
        2..=36 => (radix, start),
        _ => return None,
    };
    let digits = units.iter().skip(start).map_while(|unit| number::digit(unit, radix));
    let magnitude = match digits.clone().count() {
        0 => return None,
        length if radix == 10 && length > f64::DIGITS as usize => {
            number::parse(units.slice(start..start + length))
        }
        _ if radix.is_power_of_two() => number::from_binary_digits(digits, radix),
        _ => digits.fold(0.0, |sum, digit| sum * f64::from(radix) + f64::from(digit)),
    };
    Some(if letter(0) == Some(b'-') { -magnitude } else { magnitude })
}
