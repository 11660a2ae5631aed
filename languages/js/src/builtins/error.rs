//! `Error` and its kin.

use patas_vm::{Arguments, Key, Object, Result, Str, Value, Vm};

use super::support::{given, require_object};
use crate::error::{ErrorKind, new_error};
use crate::library::{Builtin, Table, builtin, link, string};
use crate::object::{self, attribute::NON_ENUMERABLE};
use crate::{class, convert, globals};

static CONSTRUCTOR: Builtin = Builtin::constructor(
    builtin("Error", 1, |vm, it| construct(vm, it, ErrorKind::Error)),
    Some(&PROTOTYPE),
    &[],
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
    let message = given(arguments.get(0)).map(|message| convert::to_string(vm, message)).transpose()?;
    let error = new_error(vm, shape, message)?;
    if let Some(options) = Object::from_value(arguments.get(1)) {
        let key = vm.key("cause");
        if object::has_property(vm, options, key)? {
            let cause = object::get(vm, options, key)?;
            object::define(vm, error, key, NON_ENUMERABLE, cause)?;
        }
    }
    Ok(error.into())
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
