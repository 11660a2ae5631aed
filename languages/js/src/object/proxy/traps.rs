//! The internal methods of a proxy. Each calls its trap and checks the answer, or else goes to the target.

use patas_vm::{Key, Object, Result, RootedVec, Value, Vm};

use super::Trap;
use crate::builtins::descriptor;
use crate::convert::key_to_value;
use crate::globals;
use crate::object::overrides::Overrides;
use crate::object::{self, Descriptor, OwnProperty, Refusal, Verdict};
use crate::value::{NULL, UNDEFINED, describe};

pub(crate) struct Traps;

const REFUSED: Result<Verdict> = Ok(Err(Refusal::Handler));

/// The outcome of a method that goes on along the target's prototypes, which may lead back to the proxy. As a tail
/// call it would take no stack, and such a ring would never end in an error.
fn inherited<T>(outcome: T) -> T {
    std::hint::black_box(outcome)
}

impl Overrides for Traps {
    fn claims(&self, _: Key) -> bool {
        true
    }

    fn get_own_property(&self, vm: &mut Vm, proxy: Object, key: Key) -> Result<Option<OwnProperty>> {
        let (target, trap) = Trap::named(vm, proxy, "getOwnPropertyDescriptor")?;
        let Some(trap) = trap else { return object::get_own_property(vm, target, key) };
        let name = key_to_value(vm, key);
        match trap.call(vm, &[target.into(), name])? {
            UNDEFINED => trap.check_absence(vm, target, key).map(|()| None),
            fields if fields.is_object() => trap.check_description(vm, target, key, fields).map(Some),
            other => trap.fail(vm, format_args!("gave {}, which is not an object", describe(other))),
        }
    }

    fn define_own_property(&self, vm: &mut Vm, proxy: Object, key: Key, new: Descriptor) -> Result<Verdict> {
        let (target, trap) = Trap::named(vm, proxy, "defineProperty")?;
        let Some(trap) = trap else { return object::define_own_property(vm, target, key, new) };
        let (name, fields) = (key_to_value(vm, key), descriptor::to_object(vm, new)?);
        if !trap.ask(vm, &[target.into(), name, fields.into()])? {
            return REFUSED;
        }
        let actual = object::get_own_property(vm, target, key)?;
        let is_extensible = object::is_extensible(vm, target)?;
        trap.check_descriptor(vm, key, new, actual, is_extensible).map(Ok)
    }

    fn delete(&self, vm: &mut Vm, proxy: Object, key: Key) -> Result<Verdict> {
        let (target, trap) = Trap::named(vm, proxy, "deleteProperty")?;
        let Some(trap) = trap else { return object::delete(vm, target, key) };
        let name = key_to_value(vm, key);
        if trap.ask(vm, &[target.into(), name])? {
            trap.check_absence(vm, target, key).map(Ok)
        } else {
            REFUSED
        }
    }

    fn has_property(&self, vm: &mut Vm, proxy: Object, key: Key) -> Result<bool> {
        let (target, trap) = Trap::find(vm, proxy, globals(vm).names.has)?;
        let Some(trap) = trap else { return inherited(object::has_property(vm, target, key)) };
        let name = key_to_value(vm, key);
        if trap.ask(vm, &[target.into(), name])? {
            return Ok(true);
        }
        trap.check_absence(vm, target, key).map(|()| false)
    }

    fn get(&self, vm: &mut Vm, proxy: Object, key: Key, receiver: Value) -> Result<Value> {
        let (target, trap) = Trap::find(vm, proxy, globals(vm).names.get)?;
        let Some(trap) = trap else { return inherited(object::get_with_receiver(vm, target, key, receiver)) };
        let name = key_to_value(vm, key);
        let value = trap.call(vm, &[target.into(), name, receiver])?;
        trap.check_value(vm, target, key, value, |it| it.getter() != UNDEFINED || value == UNDEFINED)?;
        Ok(value)
    }

    fn set(&self, vm: &mut Vm, proxy: Object, key: Key, value: Value, receiver: Value) -> Result<Verdict> {
        let (target, trap) = Trap::find(vm, proxy, globals(vm).names.set)?;
        let Some(trap) = trap else {
            return inherited(object::set_with_receiver(vm, target, key, value, receiver));
        };
        let name = key_to_value(vm, key);
        if !trap.ask(vm, &[target.into(), name, value, receiver])? {
            return REFUSED;
        }
        trap.check_value(vm, target, key, value, |it| it.setter() != UNDEFINED).map(Ok)
    }

    fn own_property_keys(&self, vm: &mut Vm, proxy: Object) -> Result<RootedVec<Key>> {
        let (target, trap) = Trap::named(vm, proxy, "ownKeys")?;
        let Some(trap) = trap else { return object::own_property_keys(vm, target) };
        let list = trap.call(vm, &[target.into()])?;
        let keys = trap.read_keys(vm, list)?;
        trap.check_keys(vm, target, &keys)?;
        Ok(keys)
    }

    fn get_prototype_of(&self, vm: &mut Vm, proxy: Object) -> Result<Value> {
        let (target, trap) = Trap::named(vm, proxy, "getPrototypeOf")?;
        let Some(trap) = trap else { return object::get_prototype_of(vm, target) };
        let prototype = trap.call(vm, &[target.into()])?;
        if !prototype.is_object() && prototype != NULL {
            return trap
                .fail(vm, format_args!("gave {}, which is not an object or null", describe(prototype)));
        }
        trap.check_prototype(vm, target, prototype).map(|()| prototype)
    }

    fn set_prototype_of(&self, vm: &mut Vm, proxy: Object, prototype: Value) -> Result<Verdict> {
        let (target, trap) = Trap::named(vm, proxy, "setPrototypeOf")?;
        let Some(trap) = trap else { return object::set_prototype_of(vm, target, prototype) };
        if !trap.ask(vm, &[target.into(), prototype])? {
            return REFUSED;
        }
        trap.check_prototype(vm, target, prototype).map(Ok)
    }

    fn is_extensible(&self, vm: &mut Vm, proxy: Object) -> Result<bool> {
        let (target, trap) = Trap::named(vm, proxy, "isExtensible")?;
        let Some(trap) = trap else { return object::is_extensible(vm, target) };
        let answer = trap.ask(vm, &[target.into()])?;
        trap.check_extensibility(vm, target, answer).map(|()| answer)
    }

    fn prevent_extensions(&self, vm: &mut Vm, proxy: Object) -> Result<Verdict> {
        let (target, trap) = Trap::named(vm, proxy, "preventExtensions")?;
        let Some(trap) = trap else { return object::prevent_extensions(vm, target) };
        if trap.ask(vm, &[target.into()])? {
            trap.check_extensibility(vm, target, false).map(Ok)
        } else {
            REFUSED
        }
    }
}
