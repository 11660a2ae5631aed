//! A hash map in which cells that lie together have buckets that do.
//!
//! Cells are mostly met in the order in which they were made. With an ordinary hash, each of a million of them would
//! miss the cache.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

use patas_layout::Value;
use rustc_hash::FxBuildHasher;

/// A map whose keys hash as one [`Cell`](crate::Cell) or one boxed value. It is right only while none of them moves.
pub type AddressMap<K, V> = HashMap<K, V, BuildHasherDefault<AddressHasher>>;

/// The hasher of an [`AddressMap`].
#[derive(Default)]
pub struct AddressHasher(u64);

impl Hasher for AddressHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = FxBuildHasher.hash_one((self.0, bytes));
    }

    #[inline]
    fn write_u64(&mut self, bits: u64) {
        match Value::from_bits(bits).as_address() {
            Some(address) => self.write_usize(address as usize),
            None => self.0 = FxBuildHasher.hash_one(bits),
        }
    }

    #[inline]
    fn write_usize(&mut self, address: usize) {
        const DISTRICT_BYTES: usize = 1024;
        const USUAL_CELL_BYTES: usize = 32;
        let place = (address % DISTRICT_BYTES / USUAL_CELL_BYTES) as u64;
        // The map picks a bucket by the low bits, and tells neighbours apart by the top seven.
        let tag = place << (usize::BITS - 7);
        self.0 = FxBuildHasher.hash_one(address / DISTRICT_BYTES).wrapping_add(place) ^ tag;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
