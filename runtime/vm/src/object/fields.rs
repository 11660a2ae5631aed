//! Properties as most languages have them: plain values, of which an own one hides an inherited one. These are
//! the generic functions that the ready [generators](crate::generators) agree with.

use patas_layout::Value;

use crate::{Attributes, Key, Lookup, Object, Result, Vm};

impl Object {
    /// The value of the own property `key`. It never collects.
    #[inline]
    pub fn field(self, vm: &mut Vm, key: Key) -> Option<Value> {
        let Lookup::Own(property) = self.search(vm, key) else { return None };
        Some(self.get(property.slot))
    }

    /// The value of the own or inherited property `key`. It never collects.
    #[inline]
    pub fn member(self, vm: &mut Vm, key: Key) -> Option<Value> {
        match self.search(vm, key) {
            Lookup::Own(property) => Some(self.get(property.slot)),
            Lookup::Inherited(holder, property) => Some(holder.get(property.slot)),
            Lookup::Absent => None,
        }
    }

    /// Overwrites or adds the own property `key`, and gives `value`.
    #[inline]
    pub fn set_field(self, vm: &mut Vm, key: Key, value: Value) -> Result<Value> {
        match self.search(vm, key) {
            Lookup::Own(property) => self.set(vm, property, value),
            _ => _ = self.add(vm, key, Attributes::PLAIN, value)?,
        }
        Ok(value)
    }

    #[inline(always)]
    fn search(self, vm: &mut Vm, key: Key) -> Lookup {
        vm.cached_lookup(self, key).unwrap_or_else(|| self.search_chain(vm, key))
    }

    #[inline(never)]
    fn search_chain(self, vm: &mut Vm, key: Key) -> Lookup {
        vm.cache_lookup(self, key, |_| true).expect("every object is ordinary")
    }
}
