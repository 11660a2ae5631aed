//! The internal methods of typed arrays. Every key that reads as a number names an element or nothing, and is never
//! looked for in a prototype.

use patas_vm::{Attributes, Key, Object, Result, RootedVec, Value, Vm};

use super::overrides::Overrides;
use super::{
    Descriptor, OwnProperty, Refusal, Verdict, ordinary_keys, ordinary_prevent_extensions, set_on_receiver,
};
use crate::builtins::binary::{Extent, View};
use crate::number;
use crate::value::UNDEFINED;

/// No number takes more characters than `-0.0000012345678901234567`.
const LONGEST_NUMBER: u32 = 25;

pub(super) struct TypedArray;

fn view(object: Object) -> View {
    View::typed_array(object).expect("the class is that of typed arrays")
}

/// The index that the key is, if the array has that element.
fn valid_index(vm: &Vm, object: Object, key: Key) -> Option<u32> {
    key.as_index().filter(|&index| view(object).has(vm, index))
}

/// Whether CanonicalNumericIndexString gives a number for a key that is not an index.
fn is_numeric_name(key: Key) -> bool {
    let may_start_number = |unit| matches!(u8::try_from(unit), Ok(b'0'..=b'9' | b'-' | b'I' | b'N'));
    let Some(name) = key.as_str().filter(|name| name.len() <= LONGEST_NUMBER) else { return false };
    name.as_flat().and_then(|flat| flat.unit_at(0)).is_some_and(may_start_number) && {
        let name = name.to_string();
        name == "-0" || name.parse().is_ok_and(|number| number::with_text(number, |text| text == name))
    }
}

impl Overrides for TypedArray {
    fn claims(&self, key: Key) -> bool {
        key.as_index().is_some() || is_numeric_name(key)
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Result<Option<OwnProperty>> {
        let value = valid_index(vm, object, key).map(|index| view(object).get(vm, index));
        Ok(value.map(|value| OwnProperty { value, attributes: Attributes::PLAIN }))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
        descriptor: Descriptor,
    ) -> Result<Verdict> {
        let Descriptor { value, writable, enumerable, configurable, .. } = descriptor;
        let is_plain =
            !descriptor.is_accessor() && ![writable, enumerable, configurable].contains(&Some(false));
        let Some(index) = valid_index(vm, object, key).filter(|_| is_plain) else {
            return Ok(Err(Refusal::TypedElement));
        };
        value.map_or(Ok(()), |value| view(object).set(vm, index, value)).map(Ok)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> Result<Verdict> {
        Ok(valid_index(vm, object, key).map_or(Ok(()), |_| Err(Refusal::NotConfigurable)))
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> Result<bool> {
        Ok(valid_index(vm, object, key).is_some())
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, _: Value) -> Result<Value> {
        Ok(key.as_index().map_or(UNDEFINED, |index| view(object).get(vm, index)))
    }

    fn set(&self, vm: &mut Vm, object: Object, key: Key, value: Value, receiver: Value) -> Result<Verdict> {
        if receiver == object.into() {
            // The value is converted even for a key that no array has.
            return view(object).set(vm, key.as_index().unwrap_or(u32::MAX), value).map(Ok);
        }
        valid_index(vm, object, key).map_or(Ok(Ok(())), |_| set_on_receiver(vm, receiver, key, value))
    }

    fn own_property_keys(&self, vm: &mut Vm, object: Object) -> Result<RootedVec<Key>> {
        let (length, keys) = (view(object).length(vm).unwrap_or(0), ordinary_keys(vm, object)?);
        super::own::require_room_for_keys(vm, length)?;
        keys.with(|keys| drop(keys.splice(..0, (0..length).map(Key::index))));
        Ok(keys)
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> Result<Verdict> {
        if view(object).extent() != Extent::Fixed {
            return Ok(Err(Refusal::VariableLength));
        }
        ordinary_prevent_extensions(vm, object).map(Ok)
    }
}
