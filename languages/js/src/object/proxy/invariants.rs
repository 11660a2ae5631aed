//! What a trap may not claim: anything that contradicts a part of the target that can no longer change.

use patas_vm::{Key, Object, Result, RootedVec, Value, Vm};
use rustc_hash::FxHashSet;

use super::Trap;
use crate::builtins::array::ArrayLike;
use crate::builtins::descriptor;
use crate::compare::same_value;
use crate::convert::to_property_key;
use crate::error::range_error;
use crate::object::{self, Accessor, Descriptor, OwnProperty};
use crate::symbol::Symbol;
use crate::value::{describe, describe_key};

/// The most keys that an `ownKeys` trap may list.
const MAX_KEYS: u64 = 1 << 27;

const IS_FIXED: &str = "the target's property is not configurable";
const IS_CLOSED: &str = "the target is not extensible";

impl Trap {
    #[cold]
    fn contradict<T>(self, vm: &mut Vm, claim: &str, key: Key, fact: &str) -> Result<T> {
        self.fail(vm, format_args!("{claim} {}, but {fact}", describe_key(key)))
    }

    /// For the claim that the target lacks a property.
    pub(super) fn check_absence(self, vm: &mut Vm, target: Object, key: Key) -> Result<()> {
        let fact = match object::get_own_property(vm, target, key)? {
            Some(actual) if !actual.is_configurable() => IS_FIXED,
            Some(_) if !object::is_extensible(vm, target)? => IS_CLOSED,
            _ => return Ok(()),
        };
        self.contradict(vm, "left out", key, fact)
    }

    /// For the claim that a property has a value.
    pub(super) fn check_value(
        self,
        vm: &mut Vm,
        target: Object,
        key: Key,
        value: Value,
        suits: impl FnOnce(Accessor) -> bool,
    ) -> Result<()> {
        let actual = object::get_own_property(vm, target, key)?;
        let Some(fixed) = actual.filter(|it| !it.is_configurable() && !it.is_writable()) else {
            return Ok(());
        };
        if fixed.accessor().map_or_else(|| same_value(vm, value, fixed.value), |it| Ok(suits(it)))? {
            return Ok(());
        }
        self.contradict(vm, "claimed another value for", key, "the target's property cannot change")
    }

    /// The property that `fields` describes, if the target could have it.
    pub(super) fn check_description(
        self,
        vm: &mut Vm,
        target: Object,
        key: Key,
        fields: Value,
    ) -> Result<OwnProperty> {
        let actual = object::get_own_property(vm, target, key)?;
        let is_extensible = object::is_extensible(vm, target)?;
        let claimed = descriptor::from_object(vm, fields)?.applied_to(vm, None)?;
        self.check_descriptor(vm, key, claimed.into(), actual, is_extensible).map(|()| claimed)
    }

    /// For the claim that a property, which the target has as `actual`, fits a descriptor.
    pub(super) fn check_descriptor(
        self,
        vm: &mut Vm,
        key: Key,
        claimed: Descriptor,
        actual: Option<OwnProperty>,
        is_extensible: bool,
    ) -> Result<()> {
        let is_fixed = actual.is_some_and(|it| !it.is_configurable());
        let (claim, fact) = match actual {
            None if !is_extensible => ("added", IS_CLOSED),
            Some(actual) if !claimed.is_compatible_with(vm, actual)? => ("changed", IS_FIXED),
            _ if claimed.configurable == Some(false) && !is_fixed => {
                ("claimed a non-configurable", "the target has no such property")
            }
            Some(actual) if claimed.writable == Some(false) && is_fixed && actual.is_writable() => {
                ("claimed a read-only", "the target's property is writable")
            }
            _ => return Ok(()),
        };
        self.contradict(vm, claim, key, fact)
    }

    /// CreateListFromArrayLike, of property keys.
    pub(super) fn read_keys(self, vm: &mut Vm, list: Value) -> Result<RootedVec<Key>> {
        let Some(list) = Object::from_value(list) else {
            return self.fail(vm, format_args!("gave {}, which is not an object", describe(list)));
        };
        let (list, keys) = (ArrayLike::of(vm, list)?, RootedVec::new(&vm.heap));
        if list.length > MAX_KEYS {
            return Err(range_error(vm, format_args!("a proxy may list at most {MAX_KEYS} keys")));
        }
        object::own::require_room_for_keys(vm, list.length as u32)?;
        for index in 0..list.length {
            let name = list.get(vm, index)?;
            if !name.is_string() && Symbol::from_value(name).is_none() {
                return self
                    .fail(vm, format_args!("listed {}, which is no string or symbol", describe(name)));
            }
            keys.push(to_property_key(vm, name)?);
        }
        Ok(keys)
    }

    /// For the claim that these are all the keys.
    pub(super) fn check_keys(self, vm: &mut Vm, target: Object, keys: &RootedVec<Key>) -> Result<()> {
        // The list keeps them alive, and keys never move.
        let mut unmatched = FxHashSet::default();
        if let Some(key) = keys.iter().find(|&key| !unmatched.insert(key)) {
            return self.fail(vm, format_args!("listed {} twice", describe_key(key)));
        }
        let is_extensible = object::is_extensible(vm, target)?;
        let (actual, mut omitted) = (object::own_property_keys(vm, target)?, None);
        for key in actual.iter() {
            let is_fixed = object::get_own_property(vm, target, key)?.is_some_and(|it| !it.is_configurable());
            if !unmatched.remove(&key) && (is_fixed || !is_extensible) {
                omitted = omitted.or(Some((key, if is_fixed { IS_FIXED } else { IS_CLOSED })));
            }
        }
        if let Some((key, fact)) = omitted {
            return self.contradict(vm, "left out", key, fact);
        }
        let added = keys.iter().find(|key| !is_extensible && unmatched.contains(key));
        added.map_or(Ok(()), |key| self.contradict(vm, "added", key, IS_CLOSED))
    }

    pub(super) fn check_prototype(self, vm: &mut Vm, target: Object, claimed: Value) -> Result<()> {
        if object::is_extensible(vm, target)? || object::get_prototype_of(vm, target)? == claimed {
            return Ok(());
        }
        self.fail(vm, format_args!("claimed another prototype, but {IS_CLOSED}"))
    }

    pub(super) fn check_extensibility(self, vm: &mut Vm, target: Object, claimed: bool) -> Result<()> {
        if object::is_extensible(vm, target)? == claimed {
            return Ok(());
        }
        self.fail(vm, "disagreed with the target about whether it is extensible")
    }
}
