//! The internal methods that concern one object's own properties.

use patas_vm::{Attributes, Key, Object, Result, RootedVec, Value, Vm};

use super::{Descriptor, Exotic, OwnProperty, Refusal, Verdict, arguments, array, exotic, lazy};
use crate::{class, globals};

/// `[[GetOwnProperty]]`.
#[inline]
pub fn get_own_property(vm: &mut Vm, object: Object, key: Key) -> Result<Option<OwnProperty>> {
    Ok(match Exotic::of(vm, object, key) {
        None => stored(object, key),
        Some(Exotic::ArrayLength) => Some(array::length_property(object)),
        Some(Exotic::OfString(string)) => Some(exotic::string_property(vm, string, key)?),
        Some(Exotic::Argument(index)) => arguments::property(object, index),
        Some(Exotic::Lazy) => {
            lazy::reveal(vm, object)?;
            stored(object, key)
        }
    })
}

#[inline]
fn stored(object: Object, key: Key) -> Option<OwnProperty> {
    let (value, attributes) = match key.as_index() {
        Some(index) => object.element(index)?,
        None => object.lookup(key).map(|property| (object.get(property.slot), property.attributes))?,
    };
    Some(OwnProperty { value, attributes })
}

/// Gives an object this property without asking whether it may have it: for one that is being set up.
pub fn define(vm: &mut Vm, object: Object, key: Key, attributes: Attributes, value: Value) -> Result<()> {
    if lazy::blocks_additions(object) || matches!(Exotic::of(vm, object, key), Some(Exotic::Lazy)) {
        lazy::reveal(vm, object)?;
    }
    match key.as_index() {
        Some(index) => object.define_element(vm, index, attributes, value),
        None => object.define(vm, key, attributes, value).map(drop),
    }
}

/// Adds a property that the object lacks, if it may gain one.
pub(super) fn add(vm: &mut Vm, object: Object, key: Key, property: OwnProperty) -> Result<Verdict> {
    if !is_extensible(object) {
        return Ok(Err(Refusal::NotExtensible));
    }
    if array::has_read_only_length(object) && key.as_index().is_some_and(|it| it >= object.elements().len()) {
        return Ok(Err(Refusal::PastFixedLength));
    }
    define(vm, object, key, property.attributes, property.value).map(Ok)
}

/// Assigns to a writable data property that [`get_own_property`] has found.
pub(super) fn overwrite(vm: &mut Vm, object: Object, key: Key, value: Value) -> Result<Verdict> {
    match (Exotic::of(vm, object, key), key.as_index()) {
        (Some(Exotic::ArrayLength), _) => {
            return array::define_length(
                vm,
                object,
                Descriptor { value: Some(value), ..Descriptor::default() },
            );
        }
        (Some(Exotic::Argument(index)), _) => arguments::write(vm, object, index, value),
        (_, Some(index)) => object.set_element(vm, index, value)?,
        (_, None) => object.set(vm, object.lookup(key).expect("the property has been found"), value),
    }
    Ok(Ok(()))
}

/// `[[DefineOwnProperty]]`.
pub fn define_own_property(vm: &mut Vm, object: Object, key: Key, descriptor: Descriptor) -> Result<Verdict> {
    let exotic = Exotic::of(vm, object, key);
    if let Some(Exotic::ArrayLength) = exotic {
        return array::define_length(vm, object, descriptor);
    }
    let Some(current) = get_own_property(vm, object, key)? else {
        let property = descriptor.applied_to(vm, None)?;
        return add(vm, object, key, property);
    };
    if !descriptor.is_compatible_with(vm, current)? {
        return Ok(Err(Refusal::NotConfigurable));
    }
    let property = descriptor.applied_to(vm, Some(current))?;
    match exotic {
        // It is frozen, so a compatible descriptor changes nothing.
        Some(Exotic::OfString(_)) => return Ok(Ok(())),
        Some(Exotic::Argument(index)) => arguments::redefine(vm, object, index, property),
        _ => {}
    }
    define(vm, object, key, property.attributes, property.value).map(Ok)
}

/// DefinePropertyOrThrow.
pub fn define_or_throw(vm: &mut Vm, object: Object, key: Key, descriptor: Descriptor) -> Result<()> {
    define_own_property(vm, object, key, descriptor)?.map_err(|refusal| refusal.throw(vm, "define", key))
}

/// CreateDataPropertyOrThrow.
pub fn create_data_property(vm: &mut Vm, object: Object, key: Key, value: Value) -> Result<()> {
    define_or_throw(vm, object, key, Descriptor::data(value, Attributes::PLAIN))
}

/// `[[Delete]]`.
pub fn delete(vm: &mut Vm, object: Object, key: Key) -> Result<Verdict> {
    if get_own_property(vm, object, key)?.is_some_and(|property| !property.is_configurable()) {
        return Ok(Err(Refusal::NotConfigurable));
    }
    if let Some(Exotic::Argument(index)) = Exotic::of(vm, object, key) {
        arguments::unlist(vm, object, index);
    }
    match key.as_index() {
        Some(index) => object.remove_element(vm, index),
        None => object.remove(vm, key),
    };
    Ok(Ok(()))
}

/// DeletePropertyOrThrow.
pub fn delete_or_throw(vm: &mut Vm, object: Object, key: Key) -> Result<()> {
    delete(vm, object, key)?.map_err(|refusal| refusal.throw(vm, "delete", key))
}

/// `[[OwnPropertyKeys]]`: indices in ascending order, and then names in the order of their creation.
pub fn own_property_keys(vm: &mut Vm, object: Object) -> Result<RootedVec<Key>> {
    lazy::reveal(vm, object)?;
    let string = exotic::wrapped_string(object);
    let mut indices: Vec<_> = (0..string.map_or(0, |it| it.len())).chain(object.element_indices()).collect();
    if object.class() == class::MAPPED_ARGUMENTS {
        indices.extend(arguments::listed_indices(object));
        indices.sort_unstable();
        indices.dedup();
    }
    let length = (string.is_some() || object.class() == class::ARRAY).then_some(globals(vm).names.length);
    let names = object.shape().properties().into_iter().map(|it| it.key).filter(|key| key.as_str().is_some());
    let keys = indices.into_iter().map(Key::index).chain(length).chain(names);
    Ok(RootedVec::from_vec(&vm.heap, keys.collect()))
}

/// `[[IsExtensible]]`.
#[inline]
pub fn is_extensible(object: Object) -> bool {
    object.shape().is_extensible()
}

/// `[[PreventExtensions]]`.
pub fn prevent_extensions(vm: &mut Vm, object: Object) -> Result<()> {
    lazy::reveal(vm, object)?;
    object.make_sparse(vm)?;
    object.prevent_extensions(vm);
    Ok(())
}
