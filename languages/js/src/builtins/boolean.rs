//! `Boolean`.

use patas_vm::{Arguments, Result, Value, Vm};

use super::support::{this_primitive, wrap_if_new};
use crate::library::{Builtin, Table, builtin, link};
use crate::{class, convert};

const METHODS: Table = &[builtin("toString", 0, to_string), builtin("valueOf", 0, value_of)];

pub const GLOBALS: Table = &[link("Boolean", &CONSTRUCTOR)];

pub static CONSTRUCTOR: Builtin =
    Builtin::constructor(builtin("Boolean", 1, construct), Some(&PROTOTYPE), &[]);

pub static PROTOTYPE: Builtin = Builtin::prototype(class::BOOLEAN, &CONSTRUCTOR, METHODS)
    .of_class(class::BOOLEAN)
    .on_creation(|vm, it| {
        it.set_reserved(vm, class::slot::PRIMITIVE, Value::FALSE);
        Ok(())
    });

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let boolean = Value::bool(vm.is_truthy(arguments.get(0)));
    wrap_if_new(vm, arguments, &PROTOTYPE, boolean)
}

fn to_string(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let boolean = value_of(vm, arguments)?;
    convert::to_string(vm, boolean).map(Value::from)
}

fn value_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    this_primitive(vm, arguments, class::BOOLEAN, Value::as_bool).map(Value::bool)
}
