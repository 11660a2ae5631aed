//! `Error` and its six kin.

use patas_vm::{Arguments, Key, NativeFn, Object, Result, Str, Value, Vm};

use super::support::{Table, builtin, given, install_class, install_value, require_object, text};
use crate::error::{ErrorKind, new_error};
use crate::function::shape_from_constructor;
use crate::object::{self, attribute::NON_ENUMERABLE};
use crate::{class, convert, globals};

const METHODS: Table = &[builtin("toString", 0, to_string)];

const KIN: [(ErrorKind, NativeFn); 6] = [
    (ErrorKind::Eval, |vm, arguments| construct(vm, arguments, ErrorKind::Eval)),
    (ErrorKind::Range, |vm, arguments| construct(vm, arguments, ErrorKind::Range)),
    (ErrorKind::Reference, |vm, arguments| construct(vm, arguments, ErrorKind::Reference)),
    (ErrorKind::Syntax, |vm, arguments| construct(vm, arguments, ErrorKind::Syntax)),
    (ErrorKind::Type, |vm, arguments| construct(vm, arguments, ErrorKind::Type)),
    (ErrorKind::Uri, |vm, arguments| construct(vm, arguments, ErrorKind::Uri)),
];

pub fn install(vm: &mut Vm) -> Result<()> {
    let construct_error = |vm: &mut Vm, arguments| construct(vm, arguments, ErrorKind::Error);
    let error = install_kind(vm, ErrorKind::Error, construct_error, METHODS)?;
    for (kind, construct) in KIN {
        let constructor = install_kind(vm, kind, construct, &[])?;
        object::set_prototype_of(vm, constructor, error.into());
    }
    Ok(())
}

fn install_kind(vm: &mut Vm, kind: ErrorKind, construct: NativeFn, methods: Table) -> Result<Object> {
    let (prototype, name) = (globals(vm).prototypes.error(kind), text(vm, kind.name())?);
    let constructor = install_class(vm, builtin(kind.name(), 1, construct), &[], prototype, methods)?;
    install_value(vm, prototype, "name", NON_ENUMERABLE, name)?;
    install_value(vm, prototype, "message", NON_ENUMERABLE, vm.empty_string().into())?;
    Ok(constructor)
}

fn construct(vm: &mut Vm, arguments: Arguments, kind: ErrorKind) -> Result<Value> {
    let shape =
        shape_from_constructor(vm, arguments.extra(), class::ERROR, globals(vm).prototypes.error(kind))?;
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
