//! `for (key in object)`.
//!
//! The keys are listed when the loop starts, and each is skipped if it has gone by its turn. Objects of one
//! shape share their list of names. An own name cannot go without a change of shape, so while the
//! shape stays, the next key is just the next entry.

use std::cell::RefCell;

use patas_heap::{Survivors, Trace, Tracer};
use patas_vm::{Elements, Environment, Inputs, Key, Object, Result, RootedVec, Shape, Site, Value, Vm};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::value::is_nullish;
use crate::{convert, globals, object};

#[derive(Clone, Copy)]
struct KeyList {
    keys: Elements,
    /// How many of the first keys are the object's own. If they are all names, its shape vouches for them.
    vouched: u32,
}

/// Each link's shape and number of properties, one of which changes whenever its keys do.
type Fingerprint = SmallVec<[(Shape, u32); 4]>;

fn fingerprint(object: Object) -> impl Iterator<Item = (Shape, u32)> {
    object.chain().map(|link| (link.shape(), link.shape().property_count()))
}

/// The lists that have been made since the last collection. It keeps nothing alive.
#[derive(Default)]
pub(crate) struct KeyCache(RefCell<FxHashMap<Shape, (Fingerprint, KeyList)>>);

impl Trace for KeyCache {
    fn trace(&self, _: &mut Tracer) {}

    fn sweep_weak(&self, _: &Survivors) {
        self.0.take();
    }
}

fn list_keys(vm: &mut Vm, object: Object, is_wanted: fn(&Key) -> bool) -> Result<KeyList> {
    let (keys, mut seen) = (RootedVec::<Value>::new(&vm.heap), FxHashSet::default());
    let mut own_count = None;
    for link in object.chain() {
        for key in object::own_property_keys(vm, link)?.iter().filter(is_wanted) {
            // No guest code runs here, so the chain keeps the keys in `seen` alive.
            if seen.insert(key)
                && object::get_own_property(vm, link, key)?.is_some_and(|it| it.is_enumerable())
            {
                keys.push(key.into());
            }
        }
        own_count.get_or_insert(keys.len() as u32);
    }
    let vouched = own_count.unwrap_or(0);
    Ok(KeyList { keys: Elements::from_values(vm, &keys.with(std::mem::take))?, vouched })
}

fn keys_of(vm: &mut Vm, object: Object) -> Result<KeyList> {
    if object.elements().is_sparse() || !vm.prototypes_have_no_elements().is_valid() {
        return Ok(KeyList { vouched: 0, ..list_keys(vm, object, |_| true)? });
    }
    let names = names_of(vm, object)?;
    if object.elements().is_empty() {
        return Ok(names);
    }
    let indices = object.element_indices().into_iter().map(|index| Key::index(index).value());
    let keys: Vec<_> = indices.chain(names.keys.values(vm)).collect();
    Ok(KeyList { keys: Elements::from_values(vm, &keys)?, vouched: 0 })
}

/// The keys that are not indices.
fn names_of(vm: &mut Vm, object: Object) -> Result<KeyList> {
    let globals = globals(vm);
    if let Some((known, list)) = globals.key_cache.0.borrow().get(&object.shape())
        && fingerprint(object).eq(known.iter().copied())
    {
        return Ok(*list);
    }
    let list = list_keys(vm, object, |key| key.as_index().is_none())?;
    globals.key_cache.0.borrow_mut().insert(object.shape(), (fingerprint(object).collect(), list));
    vm.heap.write_barrier(globals.cell());
    Ok(list)
}

/// The state of one loop, as the variables of an environment.
#[derive(Clone, Copy)]
pub(crate) struct Enumerator(pub Environment);

impl Enumerator {
    pub const POSITION: u32 = 0;
    const KEYS: u32 = 1;
    const VOUCHED: u32 = 2;
    const OBJECT: u32 = 3;
    const SHAPE: u32 = 4;
    const SIZE: u32 = 5;

    fn count(self, variable: u32) -> u32 {
        self.0.get(variable).as_int32().expect("the variable is a count") as u32
    }

    fn object(self) -> Object {
        super::as_object(self.0.get(Self::OBJECT))
    }

    fn listed(self) -> Option<Key> {
        super::as_list(self.0.get(Self::KEYS)).get(self.count(Self::POSITION)).map(Key::from_value)
    }

    /// The next key, or the hole at the end, if that is known without a lookup.
    pub fn peek(self) -> Option<Value> {
        let Some(key) = self.listed() else { return Some(Value::HOLE) };
        let is_vouched = self.count(Self::POSITION) < self.count(Self::VOUCHED)
            && self.object().shape().value() == self.0.get(Self::SHAPE);
        is_vouched.then_some(key.value())
    }
}

pub(super) fn new_enumerator(vm: &mut Vm, _: &Site, [value, ..]: Inputs) -> Result<Value> {
    let state = Environment::new(vm, None, Enumerator::SIZE, Value::int32(0))?;
    if is_nullish(value) {
        state.set(vm, Enumerator::KEYS, vm.empty_elements().into());
        return Ok(state.into());
    }
    let object = convert::to_object(vm, value)?;
    let KeyList { keys, vouched } = keys_of(vm, object)?;
    state.set(vm, Enumerator::KEYS, keys.into());
    state.set(vm, Enumerator::VOUCHED, Value::int32(vouched as i32));
    state.set(vm, Enumerator::OBJECT, object.into());
    state.set(vm, Enumerator::SHAPE, object.shape().into());
    Ok(state.into())
}

pub(super) fn next_key(vm: &mut Vm, _: &Site, [state, ..]: Inputs) -> Result<Value> {
    let enumerator = Enumerator(Environment::from_value(state).expect("the compiler passes an enumerator"));
    while let Some(key) = enumerator.listed() {
        let next = enumerator.count(Enumerator::POSITION) + 1;
        enumerator.0.set(vm, Enumerator::POSITION, Value::int32(next as i32));
        if object::has_property(vm, enumerator.object(), key)? {
            return convert::key_to_string(vm, key).map(Value::from);
        }
    }
    Ok(Value::HOLE)
}
