//! Operators, for when an operand is not a number.

use patas_bytecode::{Arithmetic, Comparison};
use patas_js_compiler::Site as Js;
use patas_vm::{Inputs, Integers, Result, Site, Value, Vm};

use super::kind;
use crate::convert::{Hint, to_number, to_primitive, to_string};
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

pub(super) fn arithmetic(vm: &mut Vm, site: &Site, [left, right, _]: Inputs) -> Result<Value> {
    let (left, right) = (Value::number(to_number(vm, left)?), Value::number(to_number(vm, right)?));
    Ok(patas_vm::arithmetic(Integers::FormOfDouble, arithmetic_of(site), left, right, site)
        .expect("both operands are numbers"))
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
    Ok(Value::number(number::exponentiate(to_number(vm, base)?, to_number(vm, exponent)?)))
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
