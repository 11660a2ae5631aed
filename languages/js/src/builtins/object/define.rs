//! Defining properties, and describing them.

use patas_vm::{Arguments, Object, Result, Root, Value, Vm};

use crate::builtins::descriptor;
use crate::builtins::support::{given, require_object};
use crate::convert::{to_object, to_property_key};
use crate::function::require_callable;
use crate::object::{self, Accessor, Descriptor};
use crate::value::UNDEFINED;

pub fn define_property(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let target = require_object(vm, arguments.get(0))?;
    let key = to_property_key(vm, arguments.get(1))?;
    let descriptor = descriptor::from_object(vm, arguments.get(2))?;
    object::define_or_throw(vm, target, key, descriptor)?;
    Ok(target.into())
}

pub fn define_properties(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let target = require_object(vm, arguments.get(0))?;
    define_all(vm, target, arguments.get(1))
}

/// ObjectDefineProperties, which reads every descriptor before it applies the first.
pub fn define_all(vm: &mut Vm, target: Object, properties: Value) -> Result<Value> {
    let source = to_object(vm, properties)?;
    let keys = object::own_property_keys(vm, source)?;
    let mut pending = Vec::new();
    for key in keys.iter() {
        if object::keys::is_enumerable(vm, source, key)? {
            let fields = object::get(vm, source, key)?;
            let read = descriptor::from_object(vm, fields)?;
            let values =
                [read.value, read.get, read.set].map(|it| it.map(|value| Root::new(&vm.heap, value)));
            pending.push((key, read, values));
        }
    }
    for (key, read, values) in pending {
        let [value, get, set] = values.map(|it| it.map(|root| root.get()));
        object::define_or_throw(vm, target, key, Descriptor { value, get, set, ..read })?;
    }
    Ok(target.into())
}

pub fn get_own_property_descriptor(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (holder, key) = (to_object(vm, arguments.get(0))?, to_property_key(vm, arguments.get(1))?);
    descriptor::of_own_property(vm, holder, key)
}

pub fn get_own_property_descriptors(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (holder, descriptors) = (to_object(vm, arguments.get(0))?, object::new(vm));
    for key in object::own_property_keys(vm, holder)?.iter() {
        if let Some(fields) = given(descriptor::of_own_property(vm, holder, key)?) {
            object::create_data_property(vm, descriptors, key, fields)?;
        }
    }
    Ok(descriptors.into())
}

/// The function of an accessor that one of Annex B's methods is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Half {
    Getter,
    Setter,
}

impl Half {
    pub fn define(self, vm: &mut Vm, arguments: Arguments) -> Result<Value> {
        let (target, function) =
            (to_object(vm, arguments.receiver())?, require_callable(vm, arguments.get(1))?);
        let key = to_property_key(vm, arguments.get(0))?;
        let descriptor = Descriptor {
            get: (self == Self::Getter).then_some(function),
            set: (self == Self::Setter).then_some(function),
            enumerable: Some(true),
            configurable: Some(true),
            ..Descriptor::default()
        };
        object::define_or_throw(vm, target, key, descriptor).map(|()| UNDEFINED)
    }

    pub fn look_up(self, vm: &mut Vm, arguments: Arguments) -> Result<Value> {
        let (start, key) = (to_object(vm, arguments.receiver())?, to_property_key(vm, arguments.get(0))?);
        let read = if self == Self::Getter { Accessor::getter } else { Accessor::setter };
        Ok(object::nearest_property(vm, start, key)?.and_then(|it| it.accessor()).map_or(UNDEFINED, read))
    }
}
