//! Fields and helpers that text declares. Ops hold `&'static` references to them, so each distinct declaration
//! is made once and kept: parsing a text again takes no more memory.

use std::hash::Hash;
use std::sync::{LazyLock, Mutex, PoisonError};

use patas_layout::context::Context;
use rustc_hash::FxHashMap;

use crate::{Effects, Field, Heap, Helper, Storage, Type, made_up};

/// All that a declaration says. Two fields can be equal and differ in this, and so can two helpers.
pub(super) type FieldKey = (String, usize, Storage, Heap);
pub(super) type HelperKey = (String, Vec<Type>, Option<Type>, Effects);

type Table<Key, T> = LazyLock<Mutex<FxHashMap<Key, &'static T>>>;

fn intern<Key: Clone + Eq + Hash, T>(table: &Table<Key, T>, key: Key, make: fn(Key) -> T) -> &'static T {
    let mut table = table.lock().unwrap_or_else(PoisonError::into_inner);
    table.entry(key).or_insert_with_key(|key| Box::leak(Box::new(make(key.clone()))))
}

pub(super) fn field(key: FieldKey) -> &'static Field {
    static FIELDS: Table<FieldKey, Field> = LazyLock::new(Mutex::default);
    intern(&FIELDS, key, |(name, offset, storage, heap)| Field { name: name.leak(), offset, storage, heap })
}

impl Helper {
    pub(super) fn key(&self) -> HelperKey {
        (self.name.to_owned(), self.parameters.to_vec(), self.result, self.effects)
    }

    /// The same declaration, with no function behind it.
    pub fn made_up(&self) -> &'static Self {
        helper(self.key())
    }
}

pub(super) fn helper(key: HelperKey) -> &'static Helper {
    static HELPERS: Table<HelperKey, Helper> = LazyLock::new(Mutex::default);
    intern(&HELPERS, key, |(name, parameters, result, effects)| Helper {
        name: name.leak(),
        parameters: parameters.leak(),
        result,
        effects,
        address: || made_up::HELPERS,
        call: refuse_call,
    })
}

fn refuse_call(_: *mut Context, _: &[u64]) -> u64 {
    panic!("a helper that MIR text declared cannot be called: there is no function behind it")
}
