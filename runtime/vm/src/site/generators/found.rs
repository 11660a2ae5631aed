//! Finds a property for a stub.
//!
//! The receiver's shape proves what it has and what its prototype is. Watchpoints vouch for the rest of the
//! chain, so an inherited method costs one check however far up it is.

use patas_cache::{Local, Writer};
use patas_layout::Value;
use smallvec::SmallVec;

use crate::{
    Attributes, Draft, Key, Object, Property, Shape, Site, Vm, WatchedLookup, Watchpoint, WriteHeap,
};

/// Where the value of a property comes from, once the receiver has been checked.
#[derive(Clone, Copy)]
pub enum Place {
    /// Nowhere: a watchpoint vouches that it is this value.
    Constant(Value, Attributes),
    /// A slot of the receiver.
    Own(Property),
    /// A slot of one watched object.
    Held(Object, Property),
}

impl Place {
    /// Those of the property, for the language to check before it writes a stub.
    pub fn attributes(self) -> Attributes {
        match self {
            Self::Constant(_, attributes) => attributes,
            Self::Own(property) | Self::Held(_, property) => property.attributes,
        }
    }

    /// Loads what is stored. `receiver` is an unboxed object if this is `Own`.
    pub fn load(self, w: &mut Writer, receiver: Local) -> Local {
        match self {
            Self::Constant(value, _) => w.value(value),
            Self::Own(property) => w.load_slot(receiver, property.slot),
            Self::Held(holder, property) => {
                let holder = w.object(holder);
                w.load_slot(holder, property.slot)
            }
        }
    }

    /// `(object)`: reads it, if the object has this shape.
    pub fn draft(self, shape: Shape) -> Draft {
        match self {
            Self::Constant(value, _) => Draft::constant_for_shape(shape, value),
            Self::Own(property) => Draft::load_slot(shape, property.slot),
            Self::Held(..) => Draft::write(1, |w| {
                let object = w.guard_shape(w.input(0), shape);
                self.load(w, object)
            }),
        }
    }

    /// `()`: reads it with no receiver, as a global variable is read.
    pub fn draft_without_receiver(self) -> Option<Draft> {
        match self {
            Self::Constant(value, _) => Some(Draft::constant(0, value)),
            Self::Held(holder, property) => Some(Draft::load_held(holder, property.slot)),
            Self::Own(_) => None,
        }
    }
}

/// The outcome of a search, and the facts that keep it true.
pub struct Found {
    /// `None` if the property is absent.
    pub place: Option<Place>,
    /// Pass them to [`Draft::watching`].
    pub watchpoints: SmallVec<[Watchpoint; 4]>,
}

impl Found {
    /// Where `key` is for every object of this one's shape. `None` if the shape cannot prove that, or if
    /// `is_ordinary` rejects an object on the way because the language answers for it.
    pub fn in_object(
        vm: &mut Vm,
        object: Object,
        key: Key,
        is_ordinary: impl Fn(Object) -> bool,
    ) -> Option<Self> {
        if let Some(own) = object.lookup(key).filter(|_| !object.shape().is_watched()) {
            return Some(Self { place: Some(Place::Own(own)), watchpoints: SmallVec::new() });
        }
        let lookup = inherited(vm, object, key, is_ordinary)?;
        let mut found = Self::watched(vm, lookup);
        if let Some(Place::Held(holder, own)) = found.place
            && holder == object
        {
            found.place = Some(Place::Own(own));
        }
        Some(found)
    }

    /// What a search of watched objects has found, as a constant if it has never been overwritten.
    pub fn watched(vm: &mut Vm, mut lookup: WatchedLookup) -> Self {
        let place = lookup.found.map(|(holder, property)| match lookup.constant(vm) {
            Some(value) => Place::Constant(value, property.attributes),
            None => Place::Held(holder, property),
        });
        Self { place, watchpoints: lookup.watchpoints }
    }
}

/// What an object of this one's shape inherits under `key`, which it lacks unless it is watched. `None` if the
/// shape cannot prove that it will go on lacking it.
pub fn inherited(
    vm: &mut Vm,
    object: Object,
    key: Key,
    is_ordinary: impl Fn(Object) -> bool,
) -> Option<WatchedLookup> {
    let shape = object.shape();
    let start = match object.prototype() {
        _ if shape.is_watched() => object,
        _ if shape.is_dictionary() => return None,
        Some(prototype) => prototype,
        None => return Some(WatchedLookup { found: None, watchpoints: SmallVec::new() }),
    };
    start.watch_lookup(vm, key, is_ordinary)
}

/// Readies `holder` for a stub that stores to `key`. If it is watched, this waits for the site's second miss, so
/// that a value which is assigned only once stays a constant.
pub fn give_up_constant(vm: &mut Vm, site: &Site, holder: Object, key: Key) -> Option<()> {
    (!holder.shape().is_watched() || site.misses() > 0).then(|| holder.mark_mutable(vm, key))
}
