//! Finding a property along a prototype chain, and the megamorphic cache that remembers the answers.
//!
//! The cache maps a shape and a key to a [`Lookup`], for sites that see too many shapes for stubs. An entry is
//! stamped with the cache's epoch, so emptying it is one addition. That happens when a watched object that some
//! entry depends on changes its keys or its prototype, and at each major collection, which may free shapes and
//! keys. Minor collections leave it alone, since an entry holds only fixed cells: it names a holder by the shape
//! whose prototype that is.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::{Attributes, Key, Object, Property, Shape, Slot, Vm};

/// The table starts small enough for the processor's cache, and grows while entries keep pushing each other out.
const FIRST_ENTRIES: usize = 1 << 11;
const MOST_ENTRIES: usize = 1 << 16;

/// Where a receiver's property is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup {
    /// In the receiver itself.
    Own(Property),
    /// In this object, the nearest up the receiver's chain that has the key.
    Inherited(Object, Property),
    /// Nowhere in the chain.
    Absent,
}

#[derive(Clone, Copy)]
struct Entry {
    /// The epoch above the short name of the receiver's shape.
    stamp: u64,
    key: Key,
    /// The shape whose prototype holds an inherited property.
    heir: Option<Shape>,
    slot: Option<PackedSlot>,
}

impl Entry {
    /// Matches nothing, since no shape has the short name zero.
    const UNUSED: Self = Self { stamp: 0, key: Key::index(0), heir: None, slot: None };
}

/// A slot and its attributes in one word, so that two entries fit in a line of the processor's cache.
#[derive(Clone, Copy)]
struct PackedSlot {
    index: u32,
    is_inline: bool,
    attributes: Attributes,
}

impl PackedSlot {
    fn new(Property { slot, attributes, .. }: Property) -> Self {
        let (Slot::Inline(index) | Slot::Outline(index)) = slot;
        Self { index, is_inline: matches!(slot, Slot::Inline(_)), attributes }
    }

    #[inline]
    fn unpack(self, key: Key) -> Property {
        let slot = if self.is_inline { Slot::Inline(self.index) } else { Slot::Outline(self.index) };
        Property { key, slot, attributes: self.attributes }
    }
}

pub(super) struct LookupCache {
    /// Empty until the first answer, since most short programs have no use for it.
    entries: Vec<Entry>,
    epoch: u32,
    /// How many good entries have been replaced since it last grew.
    evictions: usize,
}

impl LookupCache {
    pub fn new() -> Self {
        Self { entries: Vec::new(), epoch: 0, evictions: 0 }
    }

    pub fn clear(&mut self) {
        self.epoch = self.epoch.wrapping_add(1);
        if self.epoch == 0 {
            self.entries.fill(Entry::UNUSED);
        }
    }

    /// The index and the stamp of the entry for this receiver and key.
    #[inline]
    fn locate(&self, receiver: Object, key: Key) -> (usize, u64) {
        let shape = u64::from(receiver.cell().tag());
        let hash = FxBuildHasher.hash_one(key.value().bits() ^ shape << 16);
        (hash as usize & self.entries.len().wrapping_sub(1), u64::from(self.epoch) << 32 | shape)
    }

    fn insert(&mut self, receiver: Object, entry: Entry) {
        let size = self.entries.len();
        if self.evictions >= 4 * size && size < MOST_ENTRIES {
            (self.entries, self.evictions) = (vec![Entry::UNUSED; (2 * size).max(FIRST_ENTRIES)], 0);
        }
        let (index, stamp) = self.locate(receiver, entry.key);
        let old = std::mem::replace(&mut self.entries[index], Entry { stamp, ..entry });
        self.evictions =
            self.evictions.saturating_add((old.stamp != 0 && old.stamp >> 32 == stamp >> 32).into());
    }
}

impl Vm {
    /// What [`Vm::cache_lookup`] found for this key and a receiver of the same shape, if that still holds.
    #[inline(always)]
    pub fn cached_lookup(&self, receiver: Object, key: Key) -> Option<Lookup> {
        let (index, stamp) = self.objects.lookups.locate(receiver, key);
        let entry = self.objects.lookups.entries.get(index)?;
        if entry.stamp != stamp || entry.key != key {
            return None;
        }
        Some(match (entry.slot, entry.heir) {
            (Some(slot), None) => Lookup::Own(slot.unpack(key)),
            (Some(slot), Some(heir)) => {
                Lookup::Inherited(Object::from_value(heir.prototype())?, slot.unpack(key))
            }
            (None, _) => Lookup::Absent,
        })
    }

    /// Searches the receiver's chain, and remembers the answer if its shape is enough to prove it. Gives up at
    /// an object that `is_ordinary` rejects, which it must decide from the object's shape and the key alone.
    pub fn cache_lookup(
        &mut self,
        receiver: Object,
        key: Key,
        is_ordinary: impl Fn(Object) -> bool,
    ) -> Option<Lookup> {
        let mut lookup = Lookup::Absent;
        let mut entry = Entry { key, ..Entry::UNUSED };
        let mut is_provable = true;
        for object in receiver.chain() {
            if !is_ordinary(object) {
                return None;
            }
            let (shape, property) = (object.shape(), object.lookup(key));
            if let Some(property) = property.filter(|_| object == receiver) {
                (lookup, entry.slot) = (Lookup::Own(property), Some(PackedSlot::new(property)));
                break;
            }
            if shape.is_watched() {
                object.enter_lookup_cache(self);
            }
            if let Some(property) = property {
                (lookup, entry.slot) = (Lookup::Inherited(object, property), Some(PackedSlot::new(property)));
                break;
            }
            // A plain dictionary can gain the key unnoticed, and so can any object that gains an element.
            is_provable &= (shape.is_watched() || !shape.is_dictionary()) && key.as_index().is_none();
            entry.heir = Some(shape);
        }
        if is_provable {
            self.objects.lookups.insert(receiver, entry);
        }
        Some(lookup)
    }
}
