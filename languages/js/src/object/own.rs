//! The internal methods that concern one object's own properties.

use patas_vm::{Attributes, Elements, Key, Object, Result, RootedVec, ShapeFlags, Value, Vm};

use super::{Descriptor, Exotic, OwnProperty, Refusal, Verdict, arguments, array, exotic, lazy, overrides};
use crate::symbol::Symbol;
use crate::{class, globals};

/// `[[GetOwnProperty]]`.
#[inline]
pub fn get_own_property(vm: &mut Vm, object: Object, key: Key) -> Result<Option<OwnProperty>> {
    Ok(match Exotic::of(vm, object, key) {
        None => stored(object, key),
        Some(Exotic::Overridden(methods)) => methods.get_own_property(vm, object, key)?,
        Some(Exotic::ArrayLength) => Some(array::length_property(object)),
        Some(Exotic::OfString(string)) => {
            // A loop over its keys may be far longer than the program has worked for.
            vm.check_interrupt()?;
            Some(exotic::string_property(vm, string, key)?)
        }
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
#[inline]
pub fn define(vm: &mut Vm, object: Object, key: Key, attributes: Attributes, value: Value) -> Result<()> {
    let shape = object.shape();
    if let Some(next) =
        shape.foresees(key).filter(|_| attributes == Attributes::PLAIN && shape.flags() == ShapeFlags::NONE)
    {
        return object.extend(vm, next, value).map(drop);
    }
    define_unforeseen(vm, object, key, attributes, value)
}

fn define_unforeseen(
    vm: &mut Vm,
    object: Object,
    key: Key,
    attributes: Attributes,
    value: Value,
) -> Result<()> {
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
    if !object.shape().is_extensible() {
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
    match exotic {
        Some(Exotic::ArrayLength) => return array::define_length(vm, object, descriptor),
        Some(Exotic::Overridden(methods)) => return methods.define_own_property(vm, object, key, descriptor),
        _ => {}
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
    if let Some(Exotic::Overridden(methods)) = Exotic::of(vm, object, key) {
        return methods.delete(vm, object, key);
    }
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

/// `[[OwnPropertyKeys]]`: indices in ascending order, and then names and then symbols in the order of their creation.
pub fn own_property_keys(vm: &mut Vm, object: Object) -> Result<RootedVec<Key>> {
    match overrides::of(object.class()) {
        Some(methods) => methods.own_property_keys(vm, object),
        None => ordinary_keys(vm, object),
    }
}

/// Strings, typed arrays and proxies may have far more keys than their size suggests, and a list of those is copied a few times.
pub(super) fn require_room_for_keys(vm: &mut Vm, count: u32) -> Result<()> {
    let is_listable = count <= Elements::MAX_CAPACITY;
    vm.require_room(if is_listable { u64::from(count) * 3 * size_of::<Key>() as u64 } else { u64::MAX })
}

/// OrdinaryOwnPropertyKeys.
pub(crate) fn ordinary_keys(vm: &mut Vm, object: Object) -> Result<RootedVec<Key>> {
    lazy::reveal(vm, object)?;
    let string = exotic::wrapped_string(object);
    require_room_for_keys(vm, string.map_or(0, |it| it.len()))?;
    let mut indices: Vec<_> = (0..string.map_or(0, |it| it.len())).chain(object.element_indices()).collect();
    if object.class() == class::MAPPED_ARGUMENTS {
        indices.extend(arguments::listed_indices(object));
        indices.sort_unstable();
        indices.dedup();
    }
    let length = (string.is_some() || object.class() == class::ARRAY).then_some(globals(vm).names.length);
    let properties = object.shape().properties();
    let names = properties.iter().map(|it| it.key).filter(|key| key.as_str().is_some());
    let symbols = properties.iter().map(|it| it.key).filter(|&key| Symbol::from_key(key).is_some());
    let keys = indices.into_iter().map(Key::index).chain(length).chain(names).chain(symbols);
    Ok(RootedVec::from_vec(&vm.heap, keys.collect()))
}

/// `[[IsExtensible]]`.
#[inline]
pub fn is_extensible(vm: &mut Vm, object: Object) -> Result<bool> {
    overrides::of(object.class())
        .map_or(Ok(object.shape().is_extensible()), |it| it.is_extensible(vm, object))
}

/// `[[PreventExtensions]]`.
pub fn prevent_extensions(vm: &mut Vm, object: Object) -> Result<Verdict> {
    match overrides::of(object.class()) {
        Some(methods) => methods.prevent_extensions(vm, object),
        None => ordinary_prevent_extensions(vm, object).map(Ok),
    }
}

pub(crate) fn ordinary_prevent_extensions(vm: &mut Vm, object: Object) -> Result<()> {
    lazy::reveal(vm, object)?;
    object.make_sparse(vm)?;
    object.prevent_extensions(vm);
    Ok(())
}

/// CopyDataProperties, which leaves out the keys that `is_excluded`.
pub fn copy_data_properties(
    vm: &mut Vm,
    target: Object,
    source: Object,
    is_excluded: impl Fn(Key) -> bool,
) -> Result<()> {
    for_each_enumerable(vm, source, is_excluded, |vm, key, value| {
        define(vm, target, key, Attributes::PLAIN, value)
    })
}

/// Reads each own property that is still there and enumerable when its turn comes.
pub(crate) fn for_each_enumerable(
    vm: &mut Vm,
    source: Object,
    is_excluded: impl Fn(Key) -> bool,
    mut action: impl FnMut(&mut Vm, Key, Value) -> Result<()>,
) -> Result<()> {
    let shape = source.shape();
    let properties = || (0..).map_while(|index| shape.property_at(index));
    if is_record(source) && properties().all(|it| it.key.as_str().is_some()) {
        for property in properties().filter(|it| !is_excluded(it.key)) {
            let value = if source.shape() == shape && property.attributes == Attributes::PLAIN {
                Some(source.get(property.slot))
            } else {
                read_if_enumerable(vm, source, property.key)?
            };
            value.map_or(Ok(()), |value| action(vm, property.key, value))?;
        }
        return Ok(());
    }
    for key in own_property_keys(vm, source)?.iter().filter(|&key| !is_excluded(key)) {
        vm.check_interrupt()?;
        read_if_enumerable(vm, source, key)?.map_or(Ok(()), |value| action(vm, key, value))?;
    }
    Ok(())
}

fn read_if_enumerable(vm: &mut Vm, source: Object, key: Key) -> Result<Option<Value>> {
    let is_overridden = overrides::of(source.class()).is_some();
    let property = get_own_property(vm, source, key)?.filter(|it| it.is_enumerable());
    property
        .map(|it| if is_overridden { super::get(vm, source, key) } else { it.read(vm, source.into()) })
        .transpose()
}

/// Whether it is an ordinary object with no elements, whose shape is shared and tells all its own properties.
#[inline]
pub(crate) fn is_record(object: Object) -> bool {
    let shape = object.shape();
    shape.class() == crate::class::OBJECT
        && shape.flags() == ShapeFlags::NONE
        && !shape.is_dictionary()
        && object.elements().is_empty()
}
