//! The standard's equalities and its order.

use std::cmp::Ordering;

use patas_vm::{Result, Str, Value, Vm};

use crate::bigint::{self, BigInt};
use crate::convert::{Hint, to_number, to_primitive};
use crate::symbol::Symbol;
use crate::value::is_nullish;

/// IsStrictlyEqual. It fails only if there is no memory to flatten a string.
#[inline(always)]
pub fn strictly_equal(vm: &mut Vm, left: Value, right: Value) -> Result<bool> {
    if let (Some(left), Some(right)) = (left.as_number(), right.as_number()) {
        return Ok(left == right);
    }
    match (Str::from_value(left), Str::from_value(right)) {
        (Some(left), Some(right)) => left.equals(vm, right),
        _ => Ok(left == right
            || BigInt::from_value(left).zip(BigInt::from_value(right)).is_some_and(|(a, b)| a.equals(b))),
    }
}

/// SameValueZero, as in `includes`: NaN equals itself, and so do the two zeros.
pub fn same_value_zero(vm: &mut Vm, left: Value, right: Value) -> Result<bool> {
    let is_nan = |value: Value| value.as_number().is_some_and(f64::is_nan);
    Ok(is_nan(left) && is_nan(right) || strictly_equal(vm, left, right)?)
}

/// SameValue, as in `Object.is`: NaN equals itself, and the two zeros differ.
pub fn same_value(vm: &mut Vm, left: Value, right: Value) -> Result<bool> {
    match (left.as_number(), right.as_number()) {
        (Some(left), Some(right)) => Ok(Value::number(left) == Value::number(right)),
        _ => strictly_equal(vm, left, right),
    }
}

/// IsLooselyEqual.
pub fn loosely_equal(vm: &mut Vm, left: Value, right: Value) -> Result<bool> {
    if is_nullish(left) || is_nullish(right) {
        Ok(is_nullish(left) && is_nullish(right))
    } else if left.is_object() && right.is_object() || left.is_string() && right.is_string() {
        strictly_equal(vm, left, right)
    } else if left.is_object() || right.is_object() {
        let (left, right) = (to_primitive(vm, left, Hint::Default)?, to_primitive(vm, right, Hint::Default)?);
        loosely_equal(vm, left, right)
    } else if [left, right].iter().any(|&it| Symbol::from_value(it).is_some()) {
        Ok(left == right)
    } else {
        Ok(numeric_order(vm, left, right)?.is_some_and(Ordering::is_eq))
    }
}

/// The order that `<` and its kin ask about. `None` if an operand converts to NaN.
pub fn order(vm: &mut Vm, left: Value, right: Value) -> Result<Option<Ordering>> {
    let (left, right) = (to_primitive(vm, left, Hint::Number)?, to_primitive(vm, right, Hint::Number)?);
    match (Str::from_value(left), Str::from_value(right)) {
        (Some(left), Some(right)) => left.compare(vm, right).map(Some),
        _ => numeric_order(vm, left, right),
    }
}

/// The order of two primitives that are not both strings.
fn numeric_order(vm: &mut Vm, left: Value, right: Value) -> Result<Option<Ordering>> {
    Ok(match (BigInt::from_value(left), BigInt::from_value(right)) {
        (None, None) => to_number(vm, left)?.partial_cmp(&to_number(vm, right)?),
        (Some(left), Some(right)) => Some(left.compare(right)),
        (None, Some(_)) => numeric_order(vm, right, left)?.map(Ordering::reverse),
        (Some(left), None) => match Str::from_value(right) {
            Some(text) => bigint::parse(vm, text)?.map(|right| left.compare(right)),
            None => left.compare_to_number(to_number(vm, right)?),
        },
    })
}
