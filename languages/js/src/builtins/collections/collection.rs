//! An object that holds a table, and keeps hold of it when it is rebuilt.

use patas_vm::{
    Arguments, Class, Cursor, Entry, Object, Result, RootedVec, Slot, Table, TableForm, Value, Vm,
};

use super::key::Hashed;
use crate::builtins::support::this_object;
use crate::class::{MAP, SET, WEAK_MAP, WEAK_SET};
use crate::value::UNDEFINED;

const TABLE: Slot = Slot::Inline(0);

/// A `Map`, a `Set`, a `WeakMap` or a `WeakSet`.
#[derive(Clone, Copy)]
pub struct Collection(pub Object);

/// Whether collections of this class have keys alone.
pub fn is_set(class: Class) -> bool {
    class == SET || class == WEAK_SET
}

pub fn is_weak(class: Class) -> bool {
    class == WEAK_MAP || class == WEAK_SET
}

/// The entries of a `Map` or a `Set` in order, as key, value, key, value and so on. The value of a set's member is
/// the member again. Any other object has none. It runs no guest code.
pub fn entries(vm: &mut Vm, collection: Object) -> RootedVec {
    let table = matches!(collection.class(), MAP | SET).then(|| Collection(collection).table());
    let pairs = |table: Table| table.entries().flat_map(move |it| [table.key_of(it), table.value_of(it)]);
    RootedVec::from_vec(&vm.heap, table.into_iter().flat_map(pairs).collect())
}

/// Gives `key` this value, and the table to use from then on.
#[inline]
pub fn insert(vm: &mut Vm, table: Table, key: Hashed, value: Value) -> Result<Table> {
    let Some(entry) = key.find(vm, table) else { return table.append(vm, key.value, key.hash, value) };
    table.set_value(vm, entry, value);
    Ok(table)
}

impl Collection {
    /// The receiver, which must be of `class`.
    #[inline]
    pub fn this(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Self> {
        this_object(vm, arguments, class).map(Self)
    }

    /// Gives a new object an empty table.
    pub fn empty(vm: &mut Vm, object: Object) -> Self {
        let form = match object.class() {
            MAP => TableForm::Pairs,
            SET => TableForm::Keys,
            _ => TableForm::WeakPairs,
        };
        let table = Table::new(vm, form);
        Self(object).with_table(vm, table)
    }

    #[inline]
    pub fn table(self) -> Table {
        Table::from_value(self.0.get(TABLE)).expect("a collection has a table")
    }

    #[inline]
    pub fn with_table(self, vm: &Vm, table: Table) -> Self {
        self.0.set_slot(vm, TABLE, table.into());
        self
    }

    #[inline]
    pub fn len(self) -> u32 {
        self.table().len()
    }

    #[inline]
    fn find(self, vm: &mut Vm, key: Value) -> Result<Option<Entry>> {
        Ok(Hashed::to_find(vm, key)?.and_then(|key| key.find(vm, self.table())))
    }

    #[inline]
    pub fn get(self, vm: &mut Vm, key: Value) -> Result<Option<Value>> {
        Ok(self.find(vm, key)?.map(|entry| self.table().value_of(entry)))
    }

    #[inline]
    pub fn has(self, vm: &mut Vm, key: Value) -> Result<bool> {
        Ok(self.find(vm, key)?.is_some())
    }

    /// The caller checks that a weak collection can hold `key`.
    #[inline]
    pub fn set(self, vm: &mut Vm, key: Value, value: Value) -> Result<()> {
        let key = Hashed::new(vm, key)?;
        let table = insert(vm, self.table(), key, value)?;
        self.with_table(vm, table);
        Ok(())
    }

    /// Adds a member to a set.
    pub fn add(self, vm: &mut Vm, key: Value) -> Result<()> {
        self.set(vm, key, UNDEFINED)
    }

    /// Says whether the key was there.
    #[inline]
    pub fn delete(self, vm: &mut Vm, key: Value) -> Result<bool> {
        let Some(entry) = self.find(vm, key)? else { return Ok(false) };
        let table = self.table().remove(vm, entry)?;
        self.with_table(vm, table);
        Ok(true)
    }

    /// The next key and its value.
    #[inline]
    pub fn advance(self, cursor: &mut Cursor) -> Option<(Value, Value)> {
        let table = self.table();
        table.advance(cursor).map(|entry| (table.key_of(entry), table.value_of(entry)))
    }

    /// Whether `test` holds for each key and value. It may change the collection, and sees what is added.
    pub fn all(
        self,
        vm: &mut Vm,
        mut test: impl FnMut(&mut Vm, Value, Value) -> Result<bool>,
    ) -> Result<bool> {
        let mut cursor = Cursor::default();
        while let Some((key, value)) = self.advance(&mut cursor) {
            vm.check_stack()?;
            if !test(vm, key, value)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// As [`all`](Self::all), to the end.
    pub fn for_each(
        self,
        vm: &mut Vm,
        mut action: impl FnMut(&mut Vm, Value, Value) -> Result<()>,
    ) -> Result<()> {
        self.all(vm, |vm, key, value| action(vm, key, value).map(|()| true)).map(drop)
    }
}
