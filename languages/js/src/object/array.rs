//! Arrays. The `length` of one is that of its elements, and is stored nowhere else.

use patas_vm::{Attributes, Elements, Object, Result, Value, Vm};

use super::attribute::{FROZEN, NON_CONFIGURABLE, READ_ONLY};
use super::{Descriptor, OwnProperty, Refusal, Verdict};
use crate::class::{self, flag};
use crate::error::range_error;
use crate::{convert, globals};

/// An array of the current realm. The elements must belong to no other object.
#[inline]
pub fn new(vm: &mut Vm, elements: Elements) -> Object {
    Object::with_elements(vm, globals(vm).shapes.array, elements)
}

/// CreateArrayFromList. The values need not be rooted.
pub fn from_values(vm: &mut Vm, values: &[Value]) -> Result<Object> {
    let elements = Elements::from_values(vm, values)?;
    Ok(new(vm, elements))
}

/// IsArray: false for what is only like an array, such as `arguments`.
#[inline]
pub fn is_array(vm: &mut Vm, value: Value) -> Result<bool> {
    let Some(mut object) = Object::from_value(value) else { return Ok(false) };
    while let Some(target) = super::proxied_by(vm, object)? {
        object = target;
    }
    Ok(object.class() == class::ARRAY)
}

/// LengthOfArrayLike.
#[inline]
pub fn length_of(vm: &mut Vm, object: Object) -> Result<u64> {
    if object.class() == class::ARRAY {
        return Ok(object.elements().len().into());
    }
    let length = super::get(vm, object, globals(vm).names.length)?;
    convert::to_length(vm, length)
}

/// The length that `value` gives to an array, or a RangeError.
pub(crate) fn to_array_length(vm: &mut Vm, value: Value) -> Result<u32> {
    let length = convert::to_uint32(vm, value)?;
    if f64::from(length) == convert::to_number(vm, value)? {
        Ok(length)
    } else {
        Err(range_error(vm, format_args!("an array's length must be a whole number from 0 to {}", u32::MAX)))
    }
}

pub(super) fn has_read_only_length(object: Object) -> bool {
    object.shape().flags().intersects(flag::READ_ONLY_LENGTH)
}

pub(super) fn length_property(array: Object) -> OwnProperty {
    let attributes = if has_read_only_length(array) { FROZEN } else { FROZEN.without(READ_ONLY) };
    OwnProperty { value: Value::number(array.elements().len().into()), attributes }
}

/// ArraySetLength.
pub(super) fn define_length(vm: &mut Vm, array: Object, descriptor: Descriptor) -> Result<Verdict> {
    let length = descriptor.value.map(|value| to_array_length(vm, value)).transpose()?;
    let descriptor = Descriptor { value: length.map(|length| Value::number(length.into())), ..descriptor };
    if !descriptor.is_compatible_with(vm, length_property(array))? {
        return Ok(Err(Refusal::NotConfigurable));
    }
    let mut verdict = Ok(());
    if let Some(length) = length {
        let fixed = last_fixed_element_from(array, length);
        array.set_length(vm, fixed.map_or(length, |index| index + 1))?;
        verdict = fixed.map_or(Ok(()), |_| Err(Refusal::FixedElement));
    }
    if descriptor.writable == Some(false) {
        array.make_sparse(vm)?;
        array.set_flags(vm, array.shape().flags().with(flag::READ_ONLY_LENGTH));
    }
    Ok(verdict)
}

/// The highest index from `start` on whose element cannot be deleted.
fn last_fixed_element_from(array: Object, start: u32) -> Option<u32> {
    if !array.elements().is_sparse() {
        return None;
    }
    let is_fixed = |&index: &u32| {
        array.element(index).is_some_and(|(_, it): (_, Attributes)| it.intersects(NON_CONFIGURABLE))
    };
    // Looks at the doomed indices or at the properties, whichever are fewer.
    let doomed = start..array.elements().len();
    if doomed.len() < array.shape().property_count() as usize {
        doomed.rev().find(is_fixed)
    } else {
        array.element_indices().into_iter().rev().take_while(|&index| index >= start).find(is_fixed)
    }
}
