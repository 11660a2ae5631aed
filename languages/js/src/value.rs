//! JavaScript's view of a value.

use patas_js_compiler::immediates;
use patas_vm::{Closure, Key, Object, Str, Value};

use crate::bigint::BigInt;
use crate::symbol::Symbol;
use crate::{Names, class, number};

/// What a native function with no result returns, and what a missing argument reads as.
pub const UNDEFINED: Value = Value::immediate(immediates::UNDEFINED);
/// `null`, which also ends a prototype chain.
pub const NULL: Value = Value::immediate(immediates::NULL);

/// A value, taken apart.
#[derive(Clone, Copy, Debug)]
pub enum Unpacked {
    /// [`UNDEFINED`].
    Undefined,
    /// [`NULL`].
    Null,
    /// A primitive, and not its wrapper object.
    Boolean(bool),
    /// An int32 or a double, which programs cannot tell apart.
    Number(f64),
    /// It may be a rope.
    String(Str),
    /// Never a private name.
    Symbol(Symbol),
    /// Zero too.
    BigInt(BigInt),
    /// Functions and arrays too.
    Object(Object),
}

/// For matching on a value's type. `value` must be one that a program can have, and so not the hole.
#[inline]
pub fn unpack(value: Value) -> Unpacked {
    if let Some(object) = Object::from_value(value) {
        Unpacked::Object(object)
    } else if let Some(string) = Str::from_value(value) {
        Unpacked::String(string)
    } else if let Some(number) = value.as_number() {
        Unpacked::Number(number)
    } else if let Some(boolean) = value.as_bool() {
        Unpacked::Boolean(boolean)
    } else if value == NULL {
        Unpacked::Null
    } else if let Some(symbol) = Symbol::from_value(value) {
        Unpacked::Symbol(symbol)
    } else if let Some(bigint) = BigInt::from_value(value) {
        Unpacked::BigInt(bigint)
    } else {
        debug_assert!(value == UNDEFINED, "a program cannot have {value:?}");
        Unpacked::Undefined
    }
}

/// Whether `value == null` holds.
#[inline]
pub fn is_nullish(value: Value) -> bool {
    value == UNDEFINED || value == NULL
}

/// IsCallable. Only closures are.
#[inline]
pub fn is_callable(value: Value) -> bool {
    Closure::from_value(value).is_some()
}

/// The result of `typeof`.
pub(crate) fn type_of(names: &Names, value: Value) -> Key {
    match unpack(value) {
        Unpacked::Undefined => names.undefined,
        Unpacked::Boolean(_) => names.boolean,
        Unpacked::Number(_) => names.number,
        Unpacked::String(_) => names.string,
        Unpacked::Symbol(_) => names.symbol,
        Unpacked::BigInt(_) => names.bigint,
        Unpacked::Object(object) if object.is_closure() => names.function,
        Unpacked::Object(_) | Unpacked::Null => names.object,
    }
}

/// A short text for a value in an error's message. It runs no guest code.
pub fn describe(value: Value) -> String {
    const MAX_CHARACTERS: usize = 80;
    match unpack(value) {
        Unpacked::Undefined => "undefined".into(),
        Unpacked::Null => "null".into(),
        Unpacked::Boolean(boolean) => boolean.to_string(),
        Unpacked::Number(number) => number::with_text(number, str::to_owned),
        Unpacked::Symbol(symbol) => format!("{symbol:.MAX_CHARACTERS$}"),
        Unpacked::BigInt(bigint) if bigint.bits() > 256 => "a large BigInt".into(),
        Unpacked::BigInt(bigint) => format!("{}n", bigint.to_big()),
        Unpacked::String(string) => {
            let text = format!("{string:.0$}", MAX_CHARACTERS + 1);
            match text.char_indices().nth(MAX_CHARACTERS) {
                Some((end, _)) => format!("{:?}...", &text[..end]),
                None => format!("{text:?}"),
            }
        }
        Unpacked::Object(object) => match Closure::from_value(value).map(Closure::function) {
            Some(function) if function.declaration.name.is_empty() => "an anonymous function".into(),
            Some(function) => format!("function {}", function.declaration.name),
            None => format!("[object {}]", class::name(object.class())),
        },
    }
}

/// A key in quotes, for an error's message.
pub(crate) fn describe_key(key: Key) -> String {
    key.as_index().map_or_else(|| describe(key.value()), |index| format!("\"{index}\""))
}
