//! Module namespace objects: live, read-only views of a module's exports.

use patas_vm::{Key, Object, Result, RootedVec, Str, Value, Vm};

use super::attribute::{FROZEN, NON_CONFIGURABLE};
use super::overrides::Overrides;
use super::{Descriptor, OwnProperty, Refusal, Verdict, root_shape};
use crate::class::{self, slot};
use crate::compare::same_value;
use crate::module::{Binding, Module, namespace_exports};
use crate::sites::variables::uninitialized;
use crate::symbol::WellKnown;
use crate::value::{NULL, UNDEFINED};

pub(crate) struct Namespace;

pub(crate) fn new(vm: &mut Vm, module: Module) -> Result<Object> {
    let shape = root_shape(vm, class::MODULE_NAMESPACE, NULL);
    let namespace = Object::new(vm, shape);
    namespace.set_reserved(vm, slot::MODULE, module.value());
    namespace.make_sparse(vm)?;
    namespace.prevent_extensions(vm);
    Ok(namespace)
}

fn module_of(namespace: Object) -> Module {
    Module::from_value(namespace.reserved(slot::MODULE)).expect("a namespace holds its module")
}

/// As [`binding`], if something has looked at the namespace already. It allocates nothing.
pub(crate) fn known_binding(namespace: Object, key: Key) -> Option<Binding> {
    module_of(namespace).namespace_exports.borrow().as_ref()?.bindings.get(&key).copied()
}

/// The variable that a namespace shows under `key`.
fn binding(vm: &mut Vm, namespace: Object, key: Key) -> Result<Option<Binding>> {
    namespace_exports(vm, module_of(namespace), |exports| exports.bindings.get(&key).copied())
}

impl Overrides for Namespace {
    fn claims(&self, _: Key) -> bool {
        true
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> Result<Option<OwnProperty>> {
        if key == WellKnown::ToStringTag.key(vm) {
            let tag = Str::from_text(vm, class::name(class::MODULE_NAMESPACE))?;
            return Ok(Some(OwnProperty { value: tag.into(), attributes: FROZEN }));
        }
        match binding(vm, object, key)?.map(Binding::value) {
            Some(Value::HOLE) => Err(uninitialized(vm, key)),
            value => Ok(value.map(|value| OwnProperty { value, attributes: NON_CONFIGURABLE })),
        }
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Object,
        key: Key,
        descriptor: Descriptor,
    ) -> Result<Verdict> {
        let Some(current) = self.get_own_property(vm, object, key)? else {
            return Ok(Err(Refusal::NotExtensible));
        };
        let changes_nothing = descriptor.is_compatible_with(vm, current)?
            && descriptor.writable.is_none_or(|writable| writable == current.is_writable())
            && same_value(vm, descriptor.value.unwrap_or(current.value), current.value)?;
        Ok(if changes_nothing { Ok(()) } else { Err(Refusal::NotConfigurable) })
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> Result<Verdict> {
        Ok(if self.has_property(vm, object, key)? { Err(Refusal::NotConfigurable) } else { Ok(()) })
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> Result<bool> {
        Ok(key == WellKnown::ToStringTag.key(vm) || binding(vm, object, key)?.is_some())
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, _: Value) -> Result<Value> {
        Ok(self.get_own_property(vm, object, key)?.map_or(UNDEFINED, |property| property.value))
    }

    fn set(&self, _: &mut Vm, _: Object, _: Key, _: Value, _: Value) -> Result<Verdict> {
        Ok(Err(Refusal::ReadOnly))
    }

    fn own_property_keys(&self, vm: &mut Vm, object: Object) -> Result<RootedVec<Key>> {
        let mut keys = namespace_exports(vm, module_of(object), |exports| exports.keys.clone())?;
        keys.push(WellKnown::ToStringTag.key(vm));
        Ok(RootedVec::from_vec(&vm.heap, keys))
    }
}
