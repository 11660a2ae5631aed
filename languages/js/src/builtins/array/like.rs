//! Any object, seen as a list.
//!
//! A length may be far beyond what the object holds, so each step that misses the dense elements also lets
//! the program be interrupted.

use patas_vm::{Arguments, Elements, Key, Object, Result, RootedVec, Value, Vm};

use crate::builtins::support::count;
use crate::convert::{MAX_LENGTH, index_to_key, to_object};
use crate::error::type_error;
use crate::object::{self, array};
use crate::{class, globals};

/// An object, and its length when a method began.
#[derive(Clone, Copy)]
pub struct ArrayLike {
    pub object: Object,
    pub length: u64,
}

impl ArrayLike {
    #[inline]
    pub fn of(vm: &mut Vm, object: Object) -> Result<Self> {
        Ok(Self { object, length: array::length_of(vm, object)? })
    }

    /// An object with the length of its elements, which is right for an array.
    #[inline]
    pub fn of_elements(object: Object) -> Self {
        Self { object, length: object.elements().len().into() }
    }

    /// How nearly every method of arrays begins.
    #[inline]
    pub fn receiver(vm: &mut Vm, arguments: Arguments) -> Result<Self> {
        let object = to_object(vm, arguments.receiver())?;
        Self::of(vm, object)
    }

    /// The elements of an array that still has this length, if they are all there is to it: no index is
    /// inherited, and any may be written, added or deleted.
    #[inline]
    pub fn plain(self, vm: &Vm) -> Option<Elements> {
        let elements = self.object.elements();
        let is_plain = self.object.class() == class::ARRAY
            && !elements.is_sparse()
            && !self.object.shape().is_prototype();
        let is_whole = u64::from(elements.len()) == self.length;
        (is_plain && is_whole && self.object.inherits_no_elements(vm)).then_some(elements)
    }

    /// The elements, if reading every index gives just those.
    #[inline]
    pub fn packed(self) -> Option<Elements> {
        Some(self.object.elements()).filter(|it| it.is_packed() && u64::from(it.len()) == self.length)
    }

    /// The index that a whole number names, where a negative one counts from the end.
    #[inline]
    pub fn resolve(self, relative: f64) -> Option<u64> {
        let index = if relative < 0.0 { relative + self.length as f64 } else { relative };
        (0.0..self.length as f64).contains(&index).then_some(index as u64)
    }

    #[inline]
    fn dense(self, index: u64) -> Option<Value> {
        self.object.elements().get(index.try_into().ok()?)
    }

    #[inline]
    pub fn get(self, vm: &mut Vm, index: u64) -> Result<Value> {
        self.dense(index).map_or_else(|| key(vm, index).and_then(|key| object::get(vm, self.object, key)), Ok)
    }

    /// Gets every index. The caller has made sure that there are not too many.
    pub fn to_vec(self, vm: &mut Vm) -> Result<RootedVec> {
        vm.require_room(self.length.saturating_mul(size_of::<Value>() as u64))?;
        let values = RootedVec::new(&vm.heap);
        for index in 0..self.length {
            values.push(self.get(vm, index)?);
        }
        Ok(values)
    }

    /// HasProperty, and then Get.
    #[inline(always)]
    pub fn find(self, vm: &mut Vm, index: u64) -> Result<Option<Value>> {
        self.dense(index).map_or_else(|| self.find_elsewhere(vm, index), |value| Ok(Some(value)))
    }

    #[cold]
    fn find_elsewhere(self, vm: &mut Vm, index: u64) -> Result<Option<Value>> {
        let key = key(vm, index)?;
        object::has_property(vm, self.object, key)?.then(|| object::get(vm, self.object, key)).transpose()
    }

    #[inline]
    pub fn set(self, vm: &mut Vm, index: u64, value: Value) -> Result<()> {
        if self.dense(index).is_some() {
            return self.object.set_element(vm, index as u32, value);
        }
        let key = key(vm, index)?;
        object::set(vm, self.object, key, value)
    }

    /// CreateDataPropertyOrThrow.
    #[inline]
    pub fn define(self, vm: &mut Vm, index: u64, value: Value) -> Result<()> {
        if index < u32::MAX.into() && !self.object.elements().is_sparse() {
            vm.check_stack()?;
            return self.object.set_element(vm, index as u32, value);
        }
        let key = key(vm, index)?;
        object::create_data_property(vm, self.object, key, value)
    }

    /// Defines the index at its length, and counts it.
    #[inline]
    pub fn append(&mut self, vm: &mut Vm, value: Value) -> Result<()> {
        let length = require_length(vm, self.length + 1)?;
        self.define(vm, self.length, value)?;
        self.length = length;
        Ok(())
    }

    /// How a method that has filled a new list ends: it sets the length, and gives the list.
    pub fn finish(self, vm: &mut Vm) -> Result<Value> {
        if self.plain(vm).is_none() {
            self.set_length(vm, self.length)?;
        }
        Ok(self.object.into())
    }

    pub fn delete(self, vm: &mut Vm, index: u64) -> Result<()> {
        let key = key(vm, index)?;
        object::delete_or_throw(vm, self.object, key)
    }

    /// Stores what [`find`](Self::find) gave: a missing element deletes.
    pub fn put(self, vm: &mut Vm, index: u64, element: Option<Value>) -> Result<()> {
        match element {
            Some(value) => self.set(vm, index, value),
            None => self.delete(vm, index),
        }
    }

    /// Sets the `length` property, and gives its value.
    pub fn set_length(self, vm: &mut Vm, length: u64) -> Result<Value> {
        object::set(vm, self.object, globals(vm).names.length, count(length))?;
        Ok(count(length))
    }
}

#[inline]
fn key(vm: &mut Vm, index: u64) -> Result<Key> {
    vm.check_stack()?;
    index_to_key(vm, index)
}

/// Throws unless a list can be this long.
pub fn require_length(vm: &mut Vm, length: u64) -> Result<u64> {
    if length <= MAX_LENGTH {
        return Ok(length);
    }
    Err(type_error(vm, format_args!("a length may be at most {MAX_LENGTH}")))
}
