//! Objects as lists of keys and values.

use patas_vm::{Arguments, Attributes, Elements, Key, Object, Result, Value, Vm};

use crate::builtins::reflect::own_keys;
use crate::builtins::support::{count, given, require_object};
use crate::convert::{key_to_value, to_object, to_property_key};
use crate::function::{call, require_callable};
use crate::iterator::Iter;
use crate::object::keys::{self, Reach};
use crate::object::{self, array, cached};
use crate::symbol::Symbol;
use crate::value::{NULL, UNDEFINED, is_nullish};

fn is_symbol(key: Key) -> bool {
    Symbol::from_key(key).is_some()
}

pub fn get_own_property_names(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    to_object(vm, arguments.get(0)).and_then(|holder| own_keys(vm, holder, |key| !is_symbol(key)))
}

pub fn get_own_property_symbols(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    to_object(vm, arguments.get(0)).and_then(|holder| own_keys(vm, holder, is_symbol))
}

pub fn keys(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let holder = to_object(vm, arguments.get(0))?;
    let list = keys::enumerable(vm, holder, Reach::Own)?;
    let copy = list.keys.slice(vm, 0..list.keys.len())?;
    Ok(array_of_keys(vm, copy, list.vouched))
}

/// An array that takes over `keys`, with each index made a string. The first `names` of them are no indices.
pub fn array_of_keys(vm: &mut Vm, keys: Elements, names: u32) -> Value {
    for index in names..keys.len() {
        let name = key_to_value(vm, Key::from_value(keys.get(index).expect("the list has no holes")));
        keys.set(vm, index, name);
    }
    array::new(vm, keys).into()
}

pub fn values(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    list(vm, arguments, |_, _, value| Ok(value))
}

pub fn entries(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    list(vm, arguments, |vm, key, value| {
        let name = key_to_value(vm, key);
        array::from_values(vm, &[name, value]).map(Value::from)
    })
}

/// EnumerableOwnProperties.
fn list(vm: &mut Vm, arguments: Arguments, item: fn(&mut Vm, Key, Value) -> Result<Value>) -> Result<Value> {
    let (source, items) = (to_object(vm, arguments.get(0))?, array::new(vm, vm.empty_elements()));
    object::for_each_enumerable(vm, source, is_symbol, |vm, key, value| {
        item(vm, key, value).and_then(|item| items.push_element(vm, item))
    })?;
    Ok(items.into())
}

pub fn assign(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let target = to_object(vm, arguments.get(0))?;
    let store = |vm: &mut Vm, key, value| {
        if cached::set(vm, target, key, value)? { Ok(()) } else { object::set(vm, target, key, value) }
    };
    for source in arguments.iter().skip(1).filter(|&source| !is_nullish(source)) {
        let source = to_object(vm, source)?;
        object::for_each_enumerable(vm, source, |_| false, store)?;
    }
    Ok(target.into())
}

pub fn from_entries(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let made = object::new(vm);
    Iter::of(vm, arguments.get(0))?.for_each(vm, |vm, entry| {
        let entry = require_object(vm, entry)?;
        let (name, value) = (object::get(vm, entry, Key::index(0))?, object::get(vm, entry, Key::index(1))?);
        let key = to_property_key(vm, name)?;
        object::define(vm, made, key, Attributes::PLAIN, value)
    })?;
    Ok(made.into())
}

pub fn group_by(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let groups = object::create(vm, NULL);
    fill_groups(vm, arguments, |vm, name| {
        let key = to_property_key(vm, name)?;
        if let Some(group) = given(object::get(vm, groups, key)?) {
            return Ok(group);
        }
        let group = array::new(vm, vm.empty_elements()).into();
        object::define(vm, groups, key, Attributes::PLAIN, group).map(|()| group)
    })?;
    Ok(groups.into())
}

/// GroupBy. `group_of` gives the array for what the callback has returned.
pub fn fill_groups(
    vm: &mut Vm,
    arguments: Arguments,
    group_of: impl Fn(&mut Vm, Value) -> Result<Value>,
) -> Result<()> {
    let (callback, mut index) = (require_callable(vm, arguments.get(1))?, 0_u64);
    Iter::of(vm, arguments.get(0))?.for_each(vm, |vm, item| {
        let group =
            call(vm, callback, UNDEFINED, &[item, count(index)]).and_then(|name| group_of(vm, name))?;
        index += 1;
        Object::from_value(group).expect("a group is an array").push_element(vm, item)
    })
}
