//! Closing an object to changes.

use patas_vm::{Arguments, Attributes, Object, Property, Result, Value, Vm};

use crate::class;
use crate::object::attribute::{ACCESSOR, NON_CONFIGURABLE, READ_ONLY};
use crate::object::{self, Descriptor, OwnProperty};
use crate::symbol::is_private;

pub fn is_extensible(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    Object::from_value(arguments.get(0))
        .map_or(Ok(false), |it| object::is_extensible(vm, it))
        .map(Value::bool)
}

pub fn prevent_extensions(vm: &mut Vm, value: Value) -> Result<Value> {
    if let Some(target) = Object::from_value(value) {
        object::prevent_extensions(vm, target)?.map_err(|it| it.throw_about(vm, "prevent extensions"))?;
    }
    Ok(value)
}

pub fn freeze(vm: &mut Vm, value: Value) -> Result<Value> {
    Integrity::Frozen.set(vm, value)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Integrity {
    Sealed,
    Frozen,
}

impl Integrity {
    /// SetIntegrityLevel.
    pub fn set(self, vm: &mut Vm, value: Value) -> Result<Value> {
        let Some(target) = Object::from_value(prevent_extensions(vm, value)?) else { return Ok(value) };
        if target.class() == class::OBJECT {
            target.reconfigure_all(vm, |property| self.restrict(property));
            return Ok(value);
        }
        for key in object::own_property_keys(vm, target)?.iter() {
            let mut descriptor = Descriptor { configurable: Some(false), ..Descriptor::default() };
            if self == Self::Frozen {
                let Some(property) = object::get_own_property(vm, target, key)? else { continue };
                descriptor.writable = property.accessor().is_none().then_some(false);
            }
            object::define_or_throw(vm, target, key, descriptor)?;
        }
        Ok(value)
    }

    fn restrict(self, Property { key, attributes, .. }: Property) -> Attributes {
        match self {
            _ if is_private(key) => attributes,
            Self::Frozen if !attributes.intersects(ACCESSOR) => {
                attributes.with(NON_CONFIGURABLE).with(READ_ONLY)
            }
            _ => attributes.with(NON_CONFIGURABLE),
        }
    }

    /// TestIntegrityLevel.
    pub fn test(self, vm: &mut Vm, value: Value) -> Result<Value> {
        let Some(target) = Object::from_value(value) else { return Ok(Value::TRUE) };
        if object::is_extensible(vm, target)? {
            return Ok(Value::FALSE);
        }
        let is_loose = |it: OwnProperty| it.is_configurable() || (self == Self::Frozen && it.is_writable());
        for key in object::own_property_keys(vm, target)?.iter() {
            if object::get_own_property(vm, target, key)?.is_some_and(is_loose) {
                return Ok(Value::FALSE);
            }
        }
        Ok(Value::TRUE)
    }
}
