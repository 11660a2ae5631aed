//! The constructors and methods that the four collections have in common.

use patas_vm::{Arguments, Class, Key, Object, Result, Value, Vm};

use super::collection::{Collection, is_set, is_weak};
use super::key::canonical;
use super::{MAP_PROTOTYPE, weak};
use crate::builtins::object::fill_groups;
use crate::builtins::support::{count, require_new};
use crate::error::type_error;
use crate::function::{self, require_callable};
use crate::iterator::Iter;
use crate::library::Builtin;
use crate::object::{self, array};
use crate::value::{UNDEFINED, describe, is_nullish};

/// `own_adder` is the `set` or `add` that `prototype` starts with.
pub fn construct(
    vm: &mut Vm,
    arguments: Arguments,
    prototype: &'static Builtin,
    own_adder: &'static Builtin,
) -> Result<Value> {
    let new_target = require_new(vm, arguments)?;
    let object = prototype.create_for(vm, new_target)?;
    let (collection, class) = (Collection::empty(vm, object), object.class());
    if is_nullish(arguments.get(0)) {
        return Ok(object.into());
    }
    let name = vm.key(if is_set(class) { "add" } else { "set" });
    let adder = object::get(vm, object, name)?;
    require_callable(vm, adder)?;
    let is_own = own_adder.is(vm, adder);
    Iter::of(vm, arguments.get(0))?.for_each(vm, |vm, item| {
        let (entry, length) = if is_set(class) { ([item, UNDEFINED], 1) } else { (read_entry(vm, item)?, 2) };
        if is_own {
            return set_checked(vm, collection, entry[0], entry[1]);
        }
        function::call(vm, adder, object.into(), &entry[..length]).map(drop)
    })?;
    Ok(object.into())
}

fn read_entry(vm: &mut Vm, item: Value) -> Result<[Value; 2]> {
    let entry = Object::from_value(item).ok_or_else(|| {
        type_error(vm, format_args!("an entry must be an object, and {} is not", describe(item)))
    })?;
    Ok([object::get(vm, entry, Key::index(0))?, object::get(vm, entry, Key::index(1))?])
}

#[inline]
fn check_key(vm: &mut Vm, class: Class, key: Value) -> Result<Value> {
    if is_weak(class) { weak::require_holdable(vm, key) } else { Ok(key) }
}

#[inline]
fn set_checked(vm: &mut Vm, collection: Collection, key: Value, value: Value) -> Result<()> {
    check_key(vm, collection.0.class(), key)?;
    collection.set(vm, key, value)
}

pub fn get(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Value> {
    Ok(Collection::this(vm, arguments, class)?.get(vm, arguments.get(0))?.unwrap_or(UNDEFINED))
}

pub fn has(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Value> {
    Collection::this(vm, arguments, class)?.has(vm, arguments.get(0)).map(Value::bool)
}

/// Also the `add` of sets.
pub fn set(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Value> {
    let collection = Collection::this(vm, arguments, class)?;
    set_checked(vm, collection, arguments.get(0), if is_set(class) { UNDEFINED } else { arguments.get(1) })?;
    Ok(arguments.receiver())
}

pub fn delete(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Value> {
    Collection::this(vm, arguments, class)?.delete(vm, arguments.get(0)).map(Value::bool)
}

pub fn clear(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Value> {
    let collection = Collection::this(vm, arguments, class)?;
    let empty = collection.table().clear(vm);
    collection.with_table(vm, empty);
    Ok(UNDEFINED)
}

pub fn size(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Value> {
    Ok(count(Collection::this(vm, arguments, class)?.len()))
}

pub fn for_each(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Value> {
    let collection = Collection::this(vm, arguments, class)?;
    let callback = require_callable(vm, arguments.get(0))?;
    collection.for_each(vm, |vm, key, value| {
        function::call(vm, callback, arguments.get(1), &[value, key, arguments.receiver()]).map(drop)
    })?;
    Ok(UNDEFINED)
}

/// `make` may add the key itself, and then its result replaces what it stored.
fn get_or_else(
    vm: &mut Vm,
    collection: Collection,
    key: Value,
    make: impl FnOnce(&mut Vm) -> Result<Value>,
) -> Result<Value> {
    if let Some(value) = collection.get(vm, key)? {
        return Ok(value);
    }
    let value = make(vm)?;
    collection.set(vm, key, value)?;
    Ok(value)
}

pub fn get_or_insert(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Value> {
    let collection = Collection::this(vm, arguments, class)?;
    let key = check_key(vm, class, arguments.get(0))?;
    get_or_else(vm, collection, key, |_| Ok(arguments.get(1)))
}

pub fn get_or_insert_computed(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Value> {
    let collection = Collection::this(vm, arguments, class)?;
    let key = canonical(check_key(vm, class, arguments.get(0))?);
    let callback = require_callable(vm, arguments.get(1))?;
    get_or_else(vm, collection, key, |vm| function::call(vm, callback, UNDEFINED, &[key]))
}

/// `Map.groupBy`.
pub fn group_by(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let map = MAP_PROTOTYPE.create(vm);
    let groups = Collection::empty(vm, map);
    fill_groups(vm, arguments, |vm, key| {
        get_or_else(vm, groups, key, |vm| array::from_values(vm, &[]).map(Value::from))
    })?;
    Ok(map.into())
}
