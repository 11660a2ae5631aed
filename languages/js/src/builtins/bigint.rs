//! `BigInt`.

use patas_vm::{Arguments, Result, Value, Vm};

use super::number::radix;
use super::support::this_primitive;
use crate::bigint::BigInt;
use crate::class;
use crate::convert::{self, Hint};
use crate::error::type_error;
use crate::library::{Builtin, Table, builtin, link};
use crate::value::UNDEFINED;

pub const GLOBALS: Table = &[link("BigInt", &CONSTRUCTOR)];

static CONSTRUCTOR: Builtin =
    Builtin::constructor(builtin("BigInt", 1, construct), Some(&PROTOTYPE), FUNCTIONS);

pub static PROTOTYPE: Builtin = Builtin::prototype(class::BIGINT, &CONSTRUCTOR, METHODS).tagged("BigInt");

const FUNCTIONS: Table =
    &[builtin("asIntN", 2, |vm, it| wrap(vm, it, true)), builtin("asUintN", 2, |vm, it| wrap(vm, it, false))];

const METHODS: Table = &[
    builtin("toLocaleString", 0, |vm, it| to_string(vm, it, UNDEFINED)),
    builtin("toString", 0, |vm, it| to_string(vm, it, it.get(0))),
    builtin("valueOf", 0, |vm, it| this_bigint(vm, it).map(BigInt::value)),
];

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    if arguments.extra() != UNDEFINED {
        return Err(type_error(vm, "BigInt is not a constructor"));
    }
    let primitive = convert::to_primitive(vm, arguments.get(0), Hint::Number)?;
    let bigint = match (primitive.as_int32(), primitive.as_number()) {
        (Some(int), _) => BigInt::from_i128(vm, int.into()),
        (_, Some(number)) => BigInt::from_number(vm, number)?,
        _ => convert::to_bigint(vm, primitive)?,
    };
    Ok(bigint.value())
}

fn wrap(vm: &mut Vm, arguments: Arguments, is_signed: bool) -> Result<Value> {
    let bits = convert::to_index(vm, arguments.get(0))?;
    convert::to_bigint(vm, arguments.get(1))?.wrap(vm, bits, is_signed).map(BigInt::value)
}

fn this_bigint(vm: &mut Vm, arguments: Arguments) -> Result<BigInt> {
    this_primitive(vm, arguments, class::BIGINT, BigInt::from_value)
}

fn to_string(vm: &mut Vm, arguments: Arguments, base: Value) -> Result<Value> {
    let (bigint, radix) = (this_bigint(vm, arguments)?, radix(vm, base)?);
    bigint.to_text(vm, radix.into()).map(Value::from)
}
