//! Values as the keys of tables, which are the same when SameValueZero says so.

use std::hash::Hasher;

use patas_layout::Tag;
use patas_vm::{Entry, Object, Result, Str, Table, Value, Vm, hash_bits};
use rustc_hash::FxHasher;

use crate::bigint::BigInt;

/// A key with its hash. Equal keys have equal bits, unless they are strings or BigInts. A string is flat.
#[derive(Clone, Copy)]
pub struct Hashed {
    pub value: Value,
    pub hash: u32,
}

/// CanonicalizeKeyedCollectionKey, which here also gives each number one form.
#[inline]
pub fn canonical(value: Value) -> Value {
    // Adding zero turns -0 into +0, and changes nothing else.
    value.as_double().map_or(value, |double| Value::number(double + 0.0))
}

impl Hashed {
    /// For a key that may be added.
    #[inline]
    pub fn new(vm: &mut Vm, value: Value) -> Result<Self> {
        match Object::from_value(value) {
            Some(object) => Ok(Self { value, hash: object.identity_hash(vm) }),
            None => Ok(Self::to_find(vm, value)?.expect("only an object can lack a hash")),
        }
    }

    /// For a key that is only looked for. `None` if it is in no table.
    #[inline]
    pub fn to_find(vm: &mut Vm, value: Value) -> Result<Option<Self>> {
        let value = Str::from_value(value).map_or(Ok(value), |string| string.flatten(vm).map(Value::from))?;
        Ok(Self::of_flat(vm, value))
    }

    /// As [`to_find`](Self::to_find), for a value that is no rope.
    #[inline]
    pub fn of_flat(vm: &Vm, value: Value) -> Option<Self> {
        let value = canonical(value);
        let hash = if !value.is_cell() {
            hash_bits(value.bits())
        } else if let Some(string) = Str::from_value(value) {
            string.as_flat().expect("the key was flattened").hash(vm)
        } else if let Some(object) = Object::from_value(value) {
            object.known_hash()?
        } else {
            hash_symbol_or_bigint(value)
        };
        Some(Self { value, hash })
    }

    /// A key that some table has already.
    #[inline]
    pub fn at(table: Table, entry: Entry) -> Self {
        Self { value: table.key_of(entry), hash: table.hash_of(entry) }
    }

    #[inline]
    pub fn find(self, vm: &Vm, table: Table) -> Option<Entry> {
        table.find(self.value, self.hash, |other| have_equal_content(vm, self.value, other))
    }
}

#[inline(never)]
fn hash_symbol_or_bigint(value: Value) -> u32 {
    // A symbol never moves.
    hash_bits(BigInt::from_value(value).map_or(value.bits(), |bigint| {
        let mut hasher = FxHasher::default();
        bigint.feed(&mut hasher);
        hasher.finish()
    }))
}

#[inline(never)]
fn have_equal_content(vm: &Vm, left: Value, right: Value) -> bool {
    if left.has_tag(Tag::Cell) {
        return BigInt::from_value(left).zip(BigInt::from_value(right)).is_some_and(|(a, b)| a.equals(b));
    }
    let units = |value| Some(Str::from_value(value)?.as_flat()?.units(vm));
    units(left).is_some_and(|left| Some(left) == units(right))
}
