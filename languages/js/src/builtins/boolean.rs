//! `Boolean`.

use patas_vm::{Arguments, Result, Value, Vm};

use super::support::{Table, builtin, install_class, this_primitive, wrap_if_new};
use crate::{class, convert, globals};

const METHODS: Table = &[builtin("toString", 0, to_string), builtin("valueOf", 0, value_of)];

pub fn install(vm: &mut Vm) -> Result<()> {
    install_class(vm, builtin("Boolean", 1, construct), &[], globals(vm).prototypes.boolean, METHODS)
        .map(drop)
}

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let boolean = Value::bool(vm.is_truthy(arguments.get(0)));
    wrap_if_new(vm, arguments, class::BOOLEAN, globals(vm).prototypes.boolean, boolean)
}

fn to_string(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let boolean = value_of(vm, arguments)?;
    convert::to_string(vm, boolean).map(Value::from)
}

fn value_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    this_primitive(vm, arguments, class::BOOLEAN, Value::as_bool).map(Value::bool)
}
