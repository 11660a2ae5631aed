//! The own properties that are not simply what the runtime stores.

use patas_vm::{Key, Object, Result, Str, Value, Vm};

use super::overrides::{self, Overrides};
use super::{OwnProperty, arguments, attribute, lazy};
use crate::class::{self, slot};
use crate::globals;
use crate::symbol::is_private;

#[derive(Clone, Copy)]
pub(crate) enum Exotic {
    /// Its class answers for it.
    Overridden(&'static dyn Overrides),
    ArrayLength,
    /// The length or a character of a String object.
    OfString(Str),
    /// An element that a mapped arguments object keeps in its list.
    Argument(u32),
    /// A property that has not been made yet.
    Lazy,
}

impl Exotic {
    /// For a key that is not an index, the answer depends only on the key and the object's shape.
    #[inline]
    pub fn of(vm: &Vm, object: Object, key: Key) -> Option<Self> {
        if object.class() == class::OBJECT && !lazy::is_unbuilt(object) {
            None
        } else {
            Self::of_class(&globals(vm).names, object, key)
        }
    }

    fn of_class(names: &crate::Names, object: Object, key: Key) -> Option<Self> {
        match object.class() {
            _ if lazy::hides(names, object, key) => Some(Self::Lazy),
            class::ARRAY => (key == names.length).then_some(Self::ArrayLength),
            class::STRING => {
                let string = wrapped_string(object)?;
                is_of_string(names, string, key).then_some(Self::OfString(string))
            }
            class::MAPPED_ARGUMENTS => {
                key.as_index().filter(|&index| arguments::listed(object, index).is_some()).map(Self::Argument)
            }
            class => {
                overrides::of(class).filter(|it| !is_private(key) && it.claims(key)).map(Self::Overridden)
            }
        }
    }
}

/// A test of whether an object stores `key` plainly, if it has it at all.
pub(crate) fn is_ordinary(vm: &Vm, key: Key) -> impl Fn(Object) -> bool + Copy + use<> {
    let globals = globals(vm);
    move |object| Exotic::of_class(&globals.names, object, key).is_none()
}

pub(super) fn wrapped_string(object: Object) -> Option<Str> {
    (object.class() == class::STRING).then(|| object.reserved(slot::PRIMITIVE)).and_then(Str::from_value)
}

/// Whether a string has `key` as an own property.
pub(super) fn is_of_string(names: &crate::Names, string: Str, key: Key) -> bool {
    key == names.length || key.as_index().is_some_and(|index| index < string.len())
}

/// The property for which [`is_of_string`] holds.
pub(super) fn string_property(vm: &mut Vm, string: Str, key: Key) -> Result<OwnProperty> {
    let Some(index) = key.as_index() else {
        return Ok(OwnProperty { value: Value::int32(string.len() as i32), attributes: attribute::FROZEN });
    };
    let value = string.substring(vm, index..index + 1)?.into();
    Ok(OwnProperty { value, attributes: attribute::FROZEN.without(attribute::NON_ENUMERABLE) })
}

/// Tells the runtime if `prototype` has elements that it cannot see.
pub(super) fn note_prototype(vm: &mut Vm, prototype: Value) {
    let hides_elements = |object: Object| {
        object.class() == class::MAPPED_ARGUMENTS
            || overrides::of(object.class()).is_some()
            || wrapped_string(object).is_some_and(|it| !it.is_empty())
    };
    if let Some(prototype) = Object::from_value(prototype).filter(|&it| hides_elements(it)) {
        prototype.offer_elements(vm);
    }
}
