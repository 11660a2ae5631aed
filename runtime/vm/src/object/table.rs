//! Properties in the order of their insertion, found by key.
//!
//! A short table is searched from end to end. A long one gets a hash index at its first lookup, which every
//! later insertion keeps up. Removal leaves a gap, and the gaps are closed once they outnumber the rest.

use std::cell::OnceCell;

use patas_heap::AddressMap;

use crate::{Attributes, Key, Property};

const MAX_UNINDEXED: usize = 8;

#[derive(Default)]
pub(crate) struct PropertyTable {
    entries: Vec<Option<Property>>,
    positions: OnceCell<AddressMap<Key, u32>>,
    gaps: usize,
}

impl PropertyTable {
    /// Roughly what one property costs outside the heap.
    pub const ENTRY_BYTES: usize = size_of::<Property>() + size_of::<(Key, u32)>();

    /// With the room that it has yet to use.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.entries.capacity() * Self::ENTRY_BYTES
    }

    pub fn len(&self) -> usize {
        self.entries.len() - self.gaps
    }

    /// The property with this key, and how many entries come before it.
    #[inline]
    pub fn find(&self, key: Key) -> Option<(usize, Property)> {
        if self.entries.len() <= MAX_UNINDEXED {
            return self.positioned().find(|(_, property)| property.key == key);
        }
        let index =
            || self.positioned().map(|(position, property)| (property.key, position as u32)).collect();
        let position = *self.positions.get_or_init(index).get(&key)? as usize;
        Some((position, self.entries[position]?))
    }

    #[inline]
    pub fn at(&self, position: usize) -> Option<Property> {
        self.entries[position]
    }

    pub fn iter(&self) -> impl Iterator<Item = Property> {
        self.entries.iter().flatten().copied()
    }

    pub fn push(&mut self, property: Property) {
        if let Some(positions) = self.positions.get_mut() {
            positions.insert(property.key, self.entries.len() as u32);
        }
        self.entries.push(Some(property));
    }

    pub fn remove(&mut self, key: Key) -> Option<Property> {
        let (position, property) = self.find(key)?;
        self.entries[position] = None;
        self.gaps += 1;
        if self.gaps > self.len() {
            *self = self.iter().collect();
        } else if let Some(positions) = self.positions.get_mut() {
            positions.remove(&key);
        }
        Some(property)
    }

    pub fn set_attributes(&mut self, key: Key, attributes: Attributes) {
        if let Some((position, property)) = self.find(key) {
            self.entries[position] = Some(Property { attributes, ..property });
        }
    }

    fn positioned(&self) -> impl Iterator<Item = (usize, Property)> {
        self.entries.iter().enumerate().filter_map(|(position, entry)| Some((position, (*entry)?)))
    }
}

impl FromIterator<Property> for PropertyTable {
    fn from_iter<I: IntoIterator<Item = Property>>(properties: I) -> Self {
        Self { entries: properties.into_iter().map(Some).collect(), ..Self::default() }
    }
}
