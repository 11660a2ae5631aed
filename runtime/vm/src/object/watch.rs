//! Objects whose changes fire watchpoints: every prototype, and any other that a language asks for.
//!
//! A watched object offers four facts: that a key stays as it is, absent or in its slot with its attributes; that
//! all do; that a property keeps its value; and that it keeps its prototype and flags. Each watchpoint is made
//! when somebody first asks for it, so setting an object up costs nothing and counts as no change. Once a
//! watched value has been overwritten its property is *mutable*, and is not offered as a constant again.
//!
//! Dense elements have no keys, so these facts are about names only. One watchpoint for the whole runtime,
//! [`Vm::prototypes_have_no_elements`], covers inherited indices. Once that has fired, each prototype still answers
//! for itself.

use std::fmt::Display;

use patas_heap::Fixed;
use patas_layout::Value;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::dictionary::Dictionary;
use super::shape::Role;
use crate::{Key, Object, Property, Vm, Watchpoint};

#[derive(Default)]
pub(super) struct Watches {
    /// An absent key may die while it is in here. Any key that takes its address is just as absent.
    keys: FxHashMap<Key, KeyWatches>,
    all_keys: Option<Watchpoint>,
    prototype: Option<Watchpoint>,
    no_elements: Option<Watchpoint>,
    /// Since it became a prototype.
    has_had_elements: bool,
    /// Whether the megamorphic cache may hold a lookup that reached this object.
    in_lookup_cache: bool,
}

#[derive(Default)]
struct KeyWatches {
    place: Option<Watchpoint>,
    value: Option<Watchpoint>,
    is_mutable: bool,
}

impl Watches {
    fn of(&mut self, key: Key) -> &mut KeyWatches {
        assert!(key.as_index().is_none(), "elements cannot be watched one by one");
        // A program can ask about any number of absent keys, so forget those that nobody relies on.
        if self.keys.len() == self.keys.capacity() {
            self.keys.retain(|_, key| {
                key.is_mutable || [&key.place, &key.value].into_iter().flatten().any(Watchpoint::is_observed)
            });
            self.keys.reserve(self.keys.len());
        }
        self.keys.entry(key).or_default()
    }
}

/// The outcome of a search along a prototype chain, and the facts that keep it true.
#[derive(Debug)]
pub struct WatchedLookup {
    /// The object that has the property; `None` if no object in the chain does.
    pub found: Option<(Object, Property)>,
    /// The outcome holds until one of these fires.
    pub watchpoints: SmallVec<[Watchpoint; 4]>,
}

impl WatchedLookup {
    /// The property's value, unless it is mutable. Adds the watchpoint that keeps it so.
    pub fn constant(&mut self, vm: &mut Vm) -> Option<Value> {
        let (holder, property) = self.found?;
        self.watchpoints.push(holder.watch_value(vm, property.key)?);
        Some(holder.get(property.slot))
    }
}

/// Asking for facts. Each of these makes the object watched, which changes its shape the first time.
impl Object {
    /// Makes it a dictionary whose changes fire watchpoints, as an object of global variables should be.
    pub fn make_watched(self, vm: &mut Vm) {
        self.promote(vm, Role::Watched);
    }

    /// "`key` stays absent", or "`key` stays in its slot, with its attributes".
    pub fn watch_key(self, vm: &mut Vm, key: Key) -> Watchpoint {
        self.with_watches(vm, |watches| watches.of(key).place.get_or_insert_default().clone())
    }

    /// "No key is added, removed or reconfigured".
    pub fn watch_all_keys(self, vm: &mut Vm) -> Watchpoint {
        self.with_watches(vm, |watches| watches.all_keys.get_or_insert_default().clone())
    }

    /// "`key` stays as it is, and so does its value". `None` if it is absent or mutable.
    pub fn watch_value(self, vm: &mut Vm, key: Key) -> Option<Watchpoint> {
        self.lookup(key)?;
        self.with_watches(vm, |watches| {
            let key = watches.of(key);
            (!key.is_mutable).then(|| key.value.get_or_insert_default().clone())
        })
    }

    /// "The prototype, the flags and the extensibility stay as they are".
    pub fn watch_prototype(self, vm: &mut Vm) -> Watchpoint {
        self.with_watches(vm, |watches| watches.prototype.get_or_insert_default().clone())
    }

    /// Whether an index that it lacks is missing from its whole chain.
    #[inline]
    pub fn inherits_no_elements(self, vm: &Vm) -> bool {
        vm.prototypes_have_no_elements().is_valid() || self.chain_has_had_no_elements()
    }

    #[inline(never)]
    fn chain_has_had_no_elements(self) -> bool {
        let mut prototypes = self.chain().skip(1).filter_map(|link| link.shape().dictionary());
        prototypes.all(|prototype| !prototype.watches.borrow().has_had_elements)
    }

    /// "Objects of this one's shape [inherit no elements](Self::inherits_no_elements)", if that is so.
    pub fn watch_inherited_elements(self, vm: &mut Vm) -> Option<SmallVec<[Watchpoint; 4]>> {
        if vm.prototypes_have_no_elements().is_valid() {
            return Some(smallvec![vm.prototypes_have_no_elements().clone()]);
        }
        let watch = |link: Self| {
            let no_elements =
                link.with_watches(vm, |watches| watches.no_elements.get_or_insert_default().clone());
            [no_elements, link.watch_prototype(vm)]
        };
        self.chain_has_had_no_elements().then(|| self.chain().skip(1).flat_map(watch).collect())
    }

    /// Searches for `key` from this object on, which is usually a receiver's prototype. Gives up at an object
    /// that `is_ordinary` rejects because the language answers for it.
    pub fn watch_lookup(
        self,
        vm: &mut Vm,
        key: Key,
        is_ordinary: impl Fn(Self) -> bool,
    ) -> Option<WatchedLookup> {
        let mut watchpoints = SmallVec::new();
        for object in self.chain() {
            if !is_ordinary(object) {
                return None;
            }
            watchpoints.extend([object.watch_key(vm, key), object.watch_prototype(vm)]);
            if let Some(property) = object.lookup(key) {
                return Some(WatchedLookup { found: Some((object, property)), watchpoints });
            }
        }
        Some(WatchedLookup { found: None, watchpoints })
    }

    /// Lets code write the slot of `key` directly, for as long as the property stays. Does nothing to an
    /// object that is not watched, since becoming so changes its shape.
    pub fn mark_mutable(self, vm: &mut Vm, key: Key) {
        if self.shape().is_watched() && key.as_index().is_none() {
            let watchpoint = self.with_watches(vm, |watches| {
                let key = watches.of(key);
                key.is_mutable = true;
                key.value.take()
            });
            vm.fire_all([watchpoint], format_args!("property {key:?} was overwritten"));
        }
    }

    fn with_watches<R>(self, vm: &mut Vm, action: impl FnOnce(&mut Watches) -> R) -> R {
        action(&mut self.promote(vm, Role::Watched).watches.borrow_mut())
    }
}

/// Telling of changes.
impl Object {
    pub(super) fn make_prototype(self, vm: &mut Vm) -> Fixed<Dictionary> {
        let is_new = !self.shape().is_prototype();
        let dictionary = self.promote(vm, Role::Prototype);
        if is_new {
            let elements = self.elements();
            if elements.values(vm).len() > 0 || self.index_key_count() > 0 {
                self.note_elements(vm);
            } else if elements.capacity() > 0 {
                // With no spare capacity, its first element cannot arrive unnoticed.
                self.set_elements(vm, vm.empty_elements());
            }
        }
        dictionary
    }

    /// The object has elements, or room for them.
    #[inline]
    pub(crate) fn note_elements(self, vm: &mut Vm) {
        if self.shape().is_prototype() {
            self.offer_elements(vm);
        }
    }

    /// Says that it has indexed properties for other objects to inherit. A language calls this for a prototype with
    /// indices that the runtime cannot see.
    #[inline(never)]
    pub fn offer_elements(self, vm: &mut Vm) {
        let own = self.with_watches(vm, |watches| {
            watches.has_had_elements = true;
            watches.no_elements.take()
        });
        let all = vm.prototypes_have_no_elements().clone();
        vm.fire_all([Some(all), own], "a prototype has indexed properties");
    }

    /// The slot of `key` is about to get a different value.
    #[inline(never)]
    pub(super) fn note_overwrite(self, vm: &mut Vm, key: Key) {
        let is_watched =
            |watches: &mut Watches| watches.keys.get(&key).is_some_and(|key| key.value.is_some());
        if self.with_watches(vm, is_watched) {
            self.mark_mutable(vm, key);
        }
    }

    /// `key` has been added, removed or reconfigured, as `change` says.
    pub(super) fn note_key_change(self, vm: &mut Vm, key: Key, change: &str) {
        if self.shape().is_watched() {
            let KeyWatches { place, value, .. } =
                self.with_watches(vm, |watches| watches.keys.remove(&key)).unwrap_or_default();
            let all_keys = self.with_watches(vm, |watches| watches.all_keys.take());
            self.leave_lookup_cache(vm);
            vm.fire_all([place, value, all_keys], format_args!("property {key:?} was {change}"));
        }
    }

    pub(super) fn note_spec_change(self, vm: &mut Vm, why: &str) {
        if self.shape().is_watched() {
            let watchpoint = self.with_watches(vm, |watches| watches.prototype.take());
            self.leave_lookup_cache(vm);
            vm.fire_all([watchpoint], why);
        }
    }

    /// Makes the next change to this watched object's keys or prototype empty the megamorphic cache.
    pub(super) fn enter_lookup_cache(self, vm: &mut Vm) {
        self.with_watches(vm, |watches| watches.in_lookup_cache = true);
    }

    fn leave_lookup_cache(self, vm: &mut Vm) {
        if self.with_watches(vm, |watches| std::mem::take(&mut watches.in_lookup_cache)) {
            vm.objects.lookups.clear();
        }
    }
}

impl Vm {
    /// While this holds, an index that an object lacks is missing from its whole chain, whatever its shape.
    #[inline]
    pub fn prototypes_have_no_elements(&self) -> &Watchpoint {
        &self.objects.prototypes_have_no_elements
    }

    fn fire_all<const N: usize>(&mut self, watchpoints: [Option<Watchpoint>; N], why: impl Display) {
        watchpoints.iter().flatten().for_each(|watchpoint| self.fire(watchpoint, &why));
    }
}
