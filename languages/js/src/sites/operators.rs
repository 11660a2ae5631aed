//! Operators, for when an operand is not a number.

use patas_bytecode::{Arithmetic, Comparison};
use patas_js_compiler::Site as Js;
use patas_vm::{Inputs, Integers, Result, Site, Value, Vm};

use super::kind;
use crate::bigint::BigInt;
use crate::convert::{Hint, to_number, to_numeric, to_primitive, to_string};
use crate::error::type_error;
use crate::value::{NULL, is_callable};
use crate::{compare, number};

/// The number operation in front of a site.
pub(crate) fn arithmetic_of(site: &Site) -> Arithmetic {
    match kind(site) {
        Js::Add | Js::Increment => Arithmetic::Add,
        Js::Subtract | Js::Decrement | Js::ToNumber | Js::ToNumeric => Arithmetic::Sub,
        Js::Multiply | Js::Negate => Arithmetic::Mul,
        Js::Divide => Arithmetic::Div,
        Js::Remainder => Arithmetic::Rem,
        Js::BitAnd => Arithmetic::And,
        Js::BitOr => Arithmetic::Or,
        Js::BitXor | Js::BitNot => Arithmetic::Xor,
        Js::ShiftLeft => Arithmetic::ShiftLeft,
        Js::ShiftRight => Arithmetic::ShiftRight,
        Js::ShiftRightUnsigned => Arithmetic::ShiftRightUnsigned,
        other => unreachable!("{other:?} is not arithmetic"),
    }
}

/// The comparison in front of a site.
pub(crate) fn comparison_of(site: &Site) -> Comparison {
    match kind(site) {
        Js::LooseEqual | Js::StrictEqual => Comparison::Equal,
        Js::Less => Comparison::Less,
        Js::LessOrEqual => Comparison::LessOrEqual,
        Js::Greater => Comparison::Greater,
        Js::GreaterOrEqual => Comparison::GreaterOrEqual,
        other => unreachable!("{other:?} is not a comparison"),
    }
}

/// Two operands that are both numbers or both BigInts.
enum Numerics {
    Numbers(Value, Value),
    BigInts(BigInt, BigInt),
}

fn to_numerics(vm: &mut Vm, left: Value, right: Value) -> Result<Numerics> {
    let (left, right) = (to_numeric(vm, left)?, to_numeric(vm, right)?);
    match (BigInt::from_value(left), BigInt::from_value(right)) {
        (None, None) => Ok(Numerics::Numbers(left, right)),
        (Some(left), Some(right)) => Ok(Numerics::BigInts(left, right)),
        _ => Err(type_error(vm, "cannot mix a BigInt with a number; convert one of them")),
    }
}

pub(super) fn arithmetic(vm: &mut Vm, site: &Site, [left, right, _]: Inputs) -> Result<Value> {
    match to_numerics(vm, left, right)? {
        Numerics::BigInts(left, right) => left.apply(vm, arithmetic_of(site), right).map(BigInt::value),
        Numerics::Numbers(left, right) => {
            Ok(patas_vm::arithmetic(Integers::FormOfDouble, arithmetic_of(site), left, right, site)
                .expect("both operands are numbers"))
        }
    }
}

/// An operator with one operand. The constant that stands for the other takes its type.
pub(super) fn unary(vm: &mut Vm, site: &Site, [value, constant, unused]: Inputs) -> Result<Value> {
    let value = if kind(site) == Js::ToNumber {
        Value::number(to_number(vm, value)?)
    } else {
        to_numeric(vm, value)?
    };
    let constant = match BigInt::from_value(value).and(constant.as_int32()) {
        Some(int) => BigInt::from_i128(vm, int.into()).value(),
        None => constant,
    };
    arithmetic(vm, site, [value, constant, unused])
}

pub(super) fn add(vm: &mut Vm, site: &Site, [left, right, unused]: Inputs) -> Result<Value> {
    let (left, right) = (to_primitive(vm, left, Hint::Default)?, to_primitive(vm, right, Hint::Default)?);
    if left.is_string() || right.is_string() {
        let (left, right) = (to_string(vm, left)?, to_string(vm, right)?);
        return left.concat(vm, right).map(Value::from);
    }
    arithmetic(vm, site, [left, right, unused])
}

pub(super) fn exponentiate(vm: &mut Vm, _: &Site, [base, exponent, _]: Inputs) -> Result<Value> {
    match to_numerics(vm, base, exponent)? {
        Numerics::BigInts(base, exponent) => base.power(vm, exponent).map(BigInt::value),
        Numerics::Numbers(base, exponent) => {
            Ok(Value::number(number::exponentiate(to_number(vm, base)?, to_number(vm, exponent)?)))
        }
    }
}

pub(super) fn loose_equal(vm: &mut Vm, _: &Site, [left, right, _]: Inputs) -> Result<Value> {
    compare::loosely_equal(vm, left, right).map(Value::bool)
}

pub(super) fn strict_equal(vm: &mut Vm, _: &Site, [left, right, _]: Inputs) -> Result<Value> {
    compare::strictly_equal(vm, left, right).map(Value::bool)
}

pub(super) fn relation(vm: &mut Vm, site: &Site, [left, right, _]: Inputs) -> Result<Value> {
    let order = compare::order(vm, left, right)?;
    Ok(Value::bool(order.is_some_and(|order| comparison_of(site).holds(order as i32, 0))))
}

pub(super) fn type_of_is_object(_: &mut Vm, _: &Site, [value, ..]: Inputs) -> Result<Value> {
    Ok(Value::bool(value == NULL || (value.is_object() && !is_callable(value))))
}
