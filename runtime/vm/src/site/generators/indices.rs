//! Stubs for dense elements. They tell an array from another object only by its having the element, and leave
//! holes and sparse elements to the language.

use patas_layout::{Integers, Value};

use crate::{Draft, Inputs, Object, Site, Vm};

/// How often a site widens elements before it gets a stub for that. An array widens at most twice, and the
/// stub would make the loop around it check the form of every array again and again.
const WIDENINGS_WITHOUT_STUB: u32 = 8;

/// The index that a number stands for, if a stub can hold it. A double is none if integers are a type of their own.
pub fn small_index(vm: &Vm, number: Value) -> Option<u32> {
    let may_be_index = number.is_int32() || vm.conventions.integers == Integers::FormOfDouble;
    let number = number.as_number().filter(|_| may_be_index)?;
    let index = number as i32;
    u32::try_from(index).ok().filter(|_| f64::from(index) == number)
}

/// `(object, index)`: the element that is there.
pub fn get_index(vm: &mut Vm, site: &Site, [object, index, _]: Inputs) -> Option<Draft> {
    let elements = Object::from_value(object)?.elements();
    elements.get(small_index(vm, index)?)?;
    Some(Draft::load_element(site, elements.form(), index))
}

/// `(object, index, value)`: [`Object::set_element`] below the length. It gives the value.
pub fn set_index(vm: &mut Vm, _: &Site, [object, index, value]: Inputs) -> Option<Draft> {
    let elements = Object::from_value(object)?.elements();
    let is_there = !elements.is_sparse() && small_index(vm, index)? < elements.len();
    let form = elements.form();
    (is_there && Draft::kinds_held_by(form).admits(value)).then(|| Draft::store_element(form, index))
}

/// `(object, index, value)`: [`Object::set_element`] at any index, which may make the elements longer. It gives
/// the value.
pub fn put_index(vm: &mut Vm, site: &Site, inputs @ [object, index, value]: Inputs) -> Option<Draft> {
    let (object, at) = (Object::from_value(object)?, small_index(vm, index)?);
    let (shape, elements) = (object.shape(), object.elements());
    let (form, length) = (elements.form(), elements.len());
    if elements.is_sparse() || shape.is_prototype() {
        None
    } else if at > length || at == elements.capacity() {
        Draft::extend_elements(shape, elements, index)
    } else if !Draft::kinds_held_by(form).admits(value) {
        (site.unhandled() >= WIDENINGS_WITHOUT_STUB).then(|| Draft::widen_elements(shape, form, index))
    } else if at == length {
        Some(Draft::append_element(form, index))
    } else {
        set_index(vm, site, inputs)
    }
}
