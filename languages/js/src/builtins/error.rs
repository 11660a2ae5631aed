//! `Error` and its kin.

use patas_vm::{Arguments, Key, Object, Result, Str, Value, Vm};

use super::support::{given, require_object};
use crate::error::{ErrorKind, new_error};
use crate::iterator::Iter;
use crate::library::{Builtin, Table, builtin, link, string};
use crate::object::{self, array, attribute::NON_ENUMERABLE};
use crate::value::UNDEFINED;
use crate::{class, convert, globals};

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    builtin("Error", 1, |vm, it| construct(vm, it, ErrorKind::Error)),
    Some(&PROTOTYPE),
    &[builtin("isError", 1, is_error), crate::error::CAPTURE_STACK_TRACE, crate::error::STACK_TRACE_LIMIT],
);

static PROTOTYPE: Builtin = Builtin::prototype(class::ERROR, &CONSTRUCTOR, METHODS);

const METHODS: Table = &[string("name", "Error"), string("message", ""), builtin("toString", 0, to_string)];

macro_rules! kin {
    ($($kind:ident: $constructor:ident, $prototype:ident, $length:literal;)*) => {
        pub const GLOBALS: Table = &[link("Error", &CONSTRUCTOR), $(link(ErrorKind::$kind.name(), &$constructor)),*];

        $(
            static $constructor: Builtin = Builtin::constructor(
                builtin(ErrorKind::$kind.name(), $length, |vm, it| construct(vm, it, ErrorKind::$kind)),
                Some(&$prototype),
                &[],
            )
            .inheriting(Some(&CONSTRUCTOR));

            static $prototype: Builtin = Builtin::prototype(
                class::ERROR,
                &$constructor,
                &[string("name", ErrorKind::$kind.name()), string("message", "")],
            )
            .inheriting(Some(&PROTOTYPE));
        )*

        pub fn prototype(kind: ErrorKind) -> &'static Builtin {
            match kind {
                ErrorKind::Error => &PROTOTYPE,
                $(ErrorKind::$kind => &$prototype,)*
            }
        }
    };
}

kin! {
    Eval: EVAL, EVAL_PROTOTYPE, 1;
    Range: RANGE, RANGE_PROTOTYPE, 1;
    Reference: REFERENCE, REFERENCE_PROTOTYPE, 1;
    Syntax: SYNTAX, SYNTAX_PROTOTYPE, 1;
    Type: TYPE, TYPE_PROTOTYPE, 1;
    Uri: URI, URI_PROTOTYPE, 1;
    Aggregate: AGGREGATE, AGGREGATE_PROTOTYPE, 2;
    Suppressed: SUPPRESSED, SUPPRESSED_PROTOTYPE, 3;
}

fn construct(vm: &mut Vm, arguments: Arguments, kind: ErrorKind) -> Result<Value> {
    let shape = prototype(kind).shape_for(vm, arguments.extra())?;
    let (message, options) = match kind {
        ErrorKind::Aggregate => (arguments.get(1), arguments.get(2)),
        ErrorKind::Suppressed => (arguments.get(2), UNDEFINED),
        _ => (arguments.get(0), arguments.get(1)),
    };
    let message = given(message).map(|message| convert::to_string(vm, message)).transpose()?;
    let error = new_error(vm, shape, message)?;
    if let Some(options) = Object::from_value(options) {
        let key = vm.key("cause");
        if object::has_property(vm, options, key)? {
            let cause = object::get(vm, options, key)?;
            object::define(vm, error, key, NON_ENUMERABLE, cause)?;
        }
    }
    match kind {
        ErrorKind::Aggregate => {
            let errors = array::from_values(vm, &[])?;
            Iter::of(vm, arguments.get(0))?.for_each(vm, |vm, each| errors.push_element(vm, each))?;
            set_errors(vm, error, errors)?;
        }
        ErrorKind::Suppressed => set_suppression(vm, error, arguments.get(0), arguments.get(1))?,
        _ => {}
    }
    Ok(error.into())
}

fn add(vm: &mut Vm, error: Object, name: &str, value: Value) -> Result<()> {
    let key = vm.key(name);
    object::define(vm, error, key, NON_ENUMERABLE, value)
}

fn set_errors(vm: &mut Vm, error: Object, errors: Object) -> Result<()> {
    add(vm, error, "errors", errors.into())
}

fn set_suppression(vm: &mut Vm, error: Object, later: Value, earlier: Value) -> Result<()> {
    add(vm, error, "error", later)?;
    add(vm, error, "suppressed", earlier)
}

fn create(vm: &mut Vm, kind: ErrorKind, message: &str) -> Result<Object> {
    let (shape, message) = (prototype(kind).shape(vm), Str::from_text(vm, message)?);
    new_error(vm, shape, Some(message))
}

/// A new `AggregateError`. `errors` is an array.
pub fn aggregate(vm: &mut Vm, message: &str, errors: Object) -> Result<Object> {
    let error = create(vm, ErrorKind::Aggregate, message)?;
    set_errors(vm, error, errors).map(|()| error)
}

/// A new `SuppressedError`.
pub fn suppression(vm: &mut Vm, message: &str, later: Value, earlier: Value) -> Result<Object> {
    let error = create(vm, ErrorKind::Suppressed, message)?;
    set_suppression(vm, error, later, earlier).map(|()| error)
}

fn is_error(_: &mut Vm, arguments: Arguments) -> Result<Value> {
    Ok(Value::bool(Object::from_value(arguments.get(0)).is_some_and(|it| it.class() == class::ERROR)))
}

fn to_string(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (error, names) = (require_object(vm, arguments.receiver())?, &globals(vm).names);
    let mut part = |key: Key, default: &str| match given(object::get(vm, error, key)?) {
        Some(value) => convert::to_string(vm, value),
        None => Str::from_text(vm, default),
    };
    let (name, message) = (part(names.name, ErrorKind::Error.name())?, part(names.message, "")?);
    let separator = Str::from_text(vm, if name.is_empty() || message.is_empty() { "" } else { ": " })?;
    Ok(name.concat(vm, separator)?.concat(vm, message)?.into())
}
