//! The standard's type conversions. ToBoolean is [`Vm::is_truthy`].

use patas_layout::number::truncate_to_int32;
use patas_vm::{Key, Object, Result, Str, Thrown, Units, Value, Vm};

use crate::bigint::{self, BigInt};
use crate::class::slot;
use crate::error::{range_error, syntax_error, type_error};
use crate::symbol::{Symbol, WellKnown};
use crate::value::{Unpacked, describe, is_callable, unpack};
use crate::{function, globals, number, object};

/// 2⁵³ - 1, the greatest length of anything like an array.
pub(crate) const MAX_LENGTH: u64 = (1 << 53) - 1;

/// Which sort of primitive is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// As for `+` and `==`: a number, unless the object says otherwise.
    Default,
    /// `valueOf` is tried first.
    Number,
    /// `toString` is tried first.
    String,
}

/// ToPrimitive. A primitive comes back as it is.
#[inline]
pub fn to_primitive(vm: &mut Vm, value: Value, hint: Hint) -> Result<Value> {
    Object::from_value(value).map_or(Ok(value), |object| object_to_primitive(vm, object, hint))
}

fn object_to_primitive(vm: &mut Vm, object: Object, hint: Hint) -> Result<Value> {
    let names = &globals(vm).names;
    if let Some(method) = function::get_method(vm, object.into(), WellKnown::ToPrimitive.key(vm))? {
        let hint = match hint {
            Hint::Default => names.default,
            Hint::Number => names.number,
            Hint::String => names.string,
        };
        let result = function::call(vm, method, object.into(), &[hint.into()])?;
        return if result.is_object() { Err(no_primitive(vm, object)) } else { Ok(result) };
    }
    ordinary_to_primitive(vm, object, hint)
}

#[cold]
fn no_primitive(vm: &mut Vm, object: Object) -> Thrown {
    cannot_convert(vm, object.into(), "a primitive value")
}

#[cold]
fn cannot_convert(vm: &mut Vm, value: Value, wanted: &str) -> Thrown {
    type_error(vm, format_args!("cannot convert {} to {wanted}", describe(value)))
}

/// OrdinaryToPrimitive.
pub(crate) fn ordinary_to_primitive(vm: &mut Vm, object: Object, hint: Hint) -> Result<Value> {
    let (names, prefers_string) = (&globals(vm).names, hint == Hint::String);
    let (to_string, value_of) = (names.to_string, names.value_of);
    for key in if prefers_string { [to_string, value_of] } else { [value_of, to_string] } {
        let method = object::get(vm, object, key)?;
        if is_callable(method) {
            let result = function::call(vm, method, object.into(), &[])?;
            if !result.is_object() {
                return Ok(result);
            }
        }
    }
    Err(no_primitive(vm, object))
}

/// ToNumber: NaN for undefined and for a string that spells no number.
#[inline]
pub fn to_number(vm: &mut Vm, value: Value) -> Result<f64> {
    value.as_number().map_or_else(|| other_to_number(vm, value), Ok)
}

fn other_to_number(vm: &mut Vm, value: Value) -> Result<f64> {
    Ok(match unpack(value) {
        Unpacked::Undefined => f64::NAN,
        Unpacked::Null => 0.0,
        Unpacked::Boolean(boolean) => boolean.into(),
        Unpacked::Number(number) => number,
        Unpacked::String(string) => number::parse(string.units(vm)?),
        Unpacked::Symbol(_) | Unpacked::BigInt(_) => return Err(cannot_convert(vm, value, "a number")),
        Unpacked::Object(object) => {
            let primitive = object_to_primitive(vm, object, Hint::Number)?;
            to_number(vm, primitive)?
        }
    })
}

/// ToNumeric: a number or a BigInt.
pub fn to_numeric(vm: &mut Vm, value: Value) -> Result<Value> {
    let primitive = to_primitive(vm, value, Hint::Number)?;
    if BigInt::from_value(primitive).is_some() {
        Ok(primitive)
    } else {
        to_number(vm, primitive).map(Value::number)
    }
}

/// ToBigInt, which refuses numbers.
pub fn to_bigint(vm: &mut Vm, value: Value) -> Result<BigInt> {
    let primitive = to_primitive(vm, value, Hint::Number)?;
    match unpack(primitive) {
        Unpacked::BigInt(bigint) => Ok(bigint),
        Unpacked::Boolean(boolean) => Ok(BigInt::from_i128(vm, boolean.into())),
        Unpacked::String(string) => match bigint::parse(vm, string)? {
            Some(bigint) => Ok(bigint),
            None => Err(syntax_error(vm, format_args!("cannot convert {} to a BigInt", describe(primitive)))),
        },
        _ => Err(cannot_convert(vm, primitive, "a BigInt")),
    }
}

/// ToIndex: a whole number from 0 to 2⁵³ - 1, or else a RangeError.
pub fn to_index(vm: &mut Vm, value: Value) -> Result<u64> {
    match to_integer(vm, value)? {
        index if (0.0..=MAX_LENGTH as f64).contains(&index) => Ok(index as u64),
        _ => Err(range_error(vm, format_args!("{} is not a valid index or length", describe(value)))),
    }
}

/// ToIntegerOrInfinity.
#[inline]
pub fn to_integer(vm: &mut Vm, value: Value) -> Result<f64> {
    if let Some(int) = value.as_int32() {
        return Ok(int.into());
    }
    let number = to_number(vm, value)?;
    // Adding zero turns a negative zero into a positive one.
    Ok(if number.is_nan() { 0.0 } else { number.trunc() + 0.0 })
}

/// ToInt32, which wraps modulo 2³². NaN and the infinities give 0.
#[inline]
pub fn to_int32(vm: &mut Vm, value: Value) -> Result<i32> {
    value.as_int32().map_or_else(|| to_number(vm, value).map(truncate_to_int32), Ok)
}

/// ToUint32: the same bits as [`to_int32`] gives.
#[inline]
pub fn to_uint32(vm: &mut Vm, value: Value) -> Result<u32> {
    Ok(to_int32(vm, value)? as u32)
}

/// ToLength: a whole number, clamped to between 0 and 2⁵³ - 1.
#[inline]
pub fn to_length(vm: &mut Vm, value: Value) -> Result<u64> {
    match value.as_int32() {
        Some(int) => Ok(int.max(0) as u64),
        None => Ok((to_integer(vm, value)? as u64).min(MAX_LENGTH)),
    }
}

/// ToString. The result may be a rope.
#[inline]
pub fn to_string(vm: &mut Vm, value: Value) -> Result<Str> {
    Str::from_value(value).map_or_else(|| other_to_string(vm, value), Ok)
}

fn other_to_string(vm: &mut Vm, value: Value) -> Result<Str> {
    let names = &globals(vm).names;
    match unpack(value) {
        Unpacked::Undefined => key_to_string(vm, names.undefined),
        Unpacked::Null => key_to_string(vm, names.null),
        Unpacked::Boolean(boolean) => key_to_string(vm, if boolean { names.true_ } else { names.false_ }),
        Unpacked::Number(number) => Ok(number_to_string(vm, number)),
        Unpacked::String(string) => Ok(string),
        Unpacked::Symbol(_) => Err(cannot_convert(vm, value, "a string")),
        Unpacked::BigInt(bigint) => bigint.to_text(vm, 10),
        Unpacked::Object(object) => {
            let primitive = object_to_primitive(vm, object, Hint::String)?;
            to_string(vm, primitive)
        }
    }
}

/// Number::toString in decimal: the shortest text that reads back as `number`.
pub fn number_to_string(vm: &mut Vm, number: f64) -> Str {
    number::with_text(number, |text| Str::from_units(vm, Units::Latin1(text.as_bytes())))
        .expect("a short string always fits")
}

/// A key as programs see it: a string or a symbol.
#[inline]
pub fn key_to_value(vm: &mut Vm, key: Key) -> Value {
    key.as_index().map_or(key.value(), |index| number_to_string(vm, index.into()).into())
}

/// A key that is not a symbol, as the string that programs see.
#[inline]
pub fn key_to_string(vm: &mut Vm, key: Key) -> Result<Str> {
    // Built-ins that go through many keys come here for each.
    vm.check_interrupt()?;
    match key.as_index() {
        Some(index) => Ok(number_to_string(vm, index.into())),
        None => to_string(vm, key.value()),
    }
}

/// ToObject: it wraps a primitive, and throws a TypeError for undefined and null.
#[inline]
pub fn to_object(vm: &mut Vm, value: Value) -> Result<Object> {
    Object::from_value(value).map_or_else(|| other_to_object(vm, value), Ok)
}

fn other_to_object(vm: &mut Vm, value: Value) -> Result<Object> {
    let Some(prototype) = object::prototype_of_primitive(value) else {
        return Err(cannot_convert(vm, value, "an object"));
    };
    let shape = prototype.shape(vm);
    if let Some(string) = Str::from_value(value) {
        return object::wrap_string(vm, shape, string);
    }
    let wrapper = Object::new(vm, shape);
    wrapper.set_reserved(vm, slot::PRIMITIVE, value);
    Ok(wrapper)
}

/// The array index that a number is, if it is one.
#[inline]
pub(crate) fn as_array_index(value: Value) -> Option<u32> {
    match value.as_int32() {
        Some(int) => int.try_into().ok(),
        None => {
            let number = value.as_double()?;
            Some(number as u32).filter(|&index| f64::from(index) == number && index != u32::MAX)
        }
    }
}

/// An array index always becomes [`Key::index`], and never a string.
#[inline]
pub fn to_property_key(vm: &mut Vm, value: Value) -> Result<Key> {
    match as_array_index(value) {
        Some(index) => Ok(Key::index(index)),
        None if let Some(string) = Str::from_value(value) => string_to_key(vm, string),
        None => {
            let primitive = to_primitive(vm, value, Hint::String)?;
            match Symbol::from_value(primitive) {
                Some(symbol) => Ok(symbol.key()),
                None => to_string(vm, primitive).and_then(|string| string_to_key(vm, string)),
            }
        }
    }
}

/// Interns a string, unless it spells an array index and so becomes [`Key::index`].
#[inline]
pub fn string_to_key(vm: &mut Vm, string: Str) -> Result<Key> {
    string.as_index().map_or_else(|| string.intern(vm), |index| Ok(Key::index(index)))
}

/// The key of an index of something like an array, which may be too large to be an array index.
#[inline]
pub(crate) fn index_to_key(vm: &mut Vm, index: u64) -> Result<Key> {
    match u32::try_from(index) {
        Ok(index) if index != u32::MAX => Ok(Key::index(index)),
        _ => number_to_string(vm, index as f64).intern(vm),
    }
}

/// `string` between two texts.
pub(crate) fn enclose(vm: &mut Vm, open: &str, string: Str, close: &str) -> Result<Str> {
    let (open, close) = (Str::from_text(vm, open)?, Str::from_text(vm, close)?);
    open.concat(vm, string)?.concat(vm, close)
}

/// ToString, and then [`Str::to_text`].
pub fn to_text(vm: &mut Vm, value: Value) -> Result<String> {
    to_string(vm, value)?.to_text(vm)
}
