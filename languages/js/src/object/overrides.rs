//! The objects that have internal methods of their own, such as proxies.
//!
//! Each keeps its elements sparse, so that no stub takes it for an ordinary object with none.

use patas_vm::{Class, Key, Object, Result, RootedVec, Value, Vm};

use super::{Descriptor, OwnProperty, Verdict, inherited, own};

/// The internal methods of one class of exotic objects. None of them is asked about a private name.
#[allow(unused_variables)]
pub(crate) trait Overrides {
    /// Whether the methods that take a key answer for this one. Any other is an ordinary property.
    fn claims(&self, key: Key) -> bool;

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Result<Option<OwnProperty>>;
    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
        descriptor: Descriptor,
    ) -> Result<Verdict>;
    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> Result<Verdict>;

    /// These three answer for the rest of the chain too.
    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> Result<bool>;
    fn get(&self, vm: &mut Vm, object: Object, key: Key, receiver: Value) -> Result<Value>;
    fn set(&self, vm: &mut Vm, object: Object, key: Key, value: Value, receiver: Value) -> Result<Verdict>;

    /// All of them. [`own::ordinary_keys`] has those that it does not claim.
    fn own_property_keys(&self, vm: &mut Vm, object: Object) -> Result<RootedVec<Key>>;

    fn get_prototype_of(&self, vm: &mut Vm, object: Object) -> Result<Value> {
        Ok(object.shape().prototype())
    }

    fn set_prototype_of(&self, vm: &mut Vm, object: Object, prototype: Value) -> Result<Verdict> {
        Ok(inherited::ordinary_set_prototype_of(vm, object, prototype))
    }

    fn is_extensible(&self, vm: &mut Vm, object: Object) -> Result<bool> {
        Ok(object.shape().is_extensible())
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> Result<Verdict> {
        own::ordinary_prevent_extensions(vm, object).map(Ok)
    }
}

#[inline]
pub(crate) fn of(class: Class) -> Option<&'static dyn Overrides> {
    match class {
        crate::class::PROXY => Some(&super::proxy::Traps),
        crate::class::MODULE_NAMESPACE => Some(&super::namespace::Namespace),
        crate::class::TYPED_ARRAY => Some(&super::typed::TypedArray),
        _ => None,
    }
}
