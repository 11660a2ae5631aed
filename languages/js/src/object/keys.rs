//! The enumerable keys of an object, for `for`-`in`, `Object.keys` and JSON. Objects of one shape share a
//! list of names, which nobody may change.

use std::cell::RefCell;

use patas_heap::{Survivors, Trace, Tracer};
use patas_vm::{Elements, Key, Object, Result, RootedVec, Shape, Value, Vm};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{OwnProperty, get_own_property, get_prototype_of, own_property_keys};
use crate::globals;
use crate::symbol::Symbol;

/// Whose keys are wanted.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Reach {
    Own,
    Chain,
}

impl Reach {
    fn links(self, object: Object) -> impl Iterator<Item = Object> {
        object.chain().take(if self == Self::Own { 1 } else { usize::MAX })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct KeyList {
    pub keys: Elements,
    /// How many of the first keys are names that the object has for as long as it keeps its shape.
    pub vouched: u32,
}

impl KeyList {
    /// Reads each key when its turn comes, so the loop's body may collect.
    pub fn iter(self) -> impl Iterator<Item = Key> {
        (0..).map_while(move |index| self.keys.get(index)).map(Key::from_value)
    }
}

/// Each link's shape and number of properties, one of which changes whenever its keys do.
type Fingerprint = SmallVec<[(Shape, u32); 4]>;

fn fingerprint(object: Object, reach: Reach) -> impl Iterator<Item = (Shape, u32)> {
    reach.links(object).map(|link| (link.shape(), link.shape().property_count()))
}

/// The lists that have been made since the last collection. It keeps nothing alive.
#[derive(Default)]
pub(crate) struct KeyCache(RefCell<FxHashMap<(Shape, Reach), (Fingerprint, KeyList)>>);

impl Trace for KeyCache {
    fn trace(&self, _: &mut Tracer) {}

    fn sweep_weak(&self, _: &Survivors) {
        self.0.take();
    }
}

pub(crate) fn enumerable(vm: &mut Vm, object: Object, reach: Reach) -> Result<KeyList> {
    let may_inherit_elements = reach == Reach::Chain && !object.inherits_no_elements(vm);
    if object.elements().is_sparse() || may_inherit_elements {
        return Ok(KeyList { vouched: 0, ..list(vm, object, reach, |_| true)? });
    }
    let names = names(vm, object, reach)?;
    if object.elements().is_empty() {
        return Ok(names);
    }
    let indices = object.element_indices().into_iter().map(|index| Key::index(index).value());
    let keys: Vec<_> = indices.chain(names.keys.values(vm)).collect();
    Ok(KeyList { keys: Elements::from_values(vm, &keys)?, vouched: 0 })
}

/// The keys that are not indices.
fn names(vm: &mut Vm, object: Object, reach: Reach) -> Result<KeyList> {
    let globals = globals(vm);
    if let Some((known, list)) = globals.key_cache.0.borrow().get(&(object.shape(), reach))
        && fingerprint(object, reach).eq(known.iter().copied())
    {
        return Ok(*list);
    }
    let list = list(vm, object, reach, |key| key.as_index().is_none())?;
    let entry = (fingerprint(object, reach).collect(), list);
    globals.key_cache.0.borrow_mut().insert((object.shape(), reach), entry);
    vm.heap.write_barrier(globals.cell());
    Ok(list)
}

fn list(vm: &mut Vm, object: Object, reach: Reach, is_wanted: fn(&Key) -> bool) -> Result<KeyList> {
    let is_wanted = |key: &Key| is_wanted(key) && Symbol::from_key(*key).is_none();
    let (keys, own) = (RootedVec::<Value>::new(&vm.heap), own_property_keys(vm, object)?);
    for key in own.iter().filter(is_wanted) {
        if is_enumerable(vm, object, key)? {
            keys.push(key.into());
        }
    }
    let vouched = keys.len() as u32;
    if reach == Reach::Chain {
        // `own` keeps all that has been seen alive, and keys never move.
        let (mut seen, mut link) = (own.iter().collect::<FxHashSet<_>>(), object);
        while let Some(next) = Object::from_value(get_prototype_of(vm, link)?) {
            vm.check_stack()?;
            link = next;
            for key in own_property_keys(vm, link)?.iter().filter(|key| is_wanted(key) && seen.insert(*key)) {
                own.push(key);
                if is_enumerable(vm, link, key)? {
                    keys.push(key.into());
                }
            }
        }
    }
    Ok(KeyList { keys: Elements::from_values(vm, &keys.with(std::mem::take))?, vouched })
}

pub(crate) fn is_enumerable(vm: &mut Vm, object: Object, key: Key) -> Result<bool> {
    vm.check_interrupt()?;
    Ok(get_own_property(vm, object, key)?.is_some_and(OwnProperty::is_enumerable))
}
