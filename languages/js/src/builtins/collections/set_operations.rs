//! The methods that combine or compare a set with anything that is like one.

use patas_vm::{Arguments, Object, Result, Value, Vm};

use super::SET_PROTOTYPE;
use super::collection::Collection;
use crate::builtins::support::require_object;
use crate::class::SET;
use crate::convert::to_number;
use crate::error::{range_error, type_error};
use crate::function::{self, require_callable};
use crate::iterator::{self, Iter};
use crate::object;

/// A Set Record.
#[derive(Clone, Copy)]
struct SetLike {
    object: Object,
    size: f64,
    has: Value,
    keys: Value,
}

impl SetLike {
    /// GetSetRecord.
    fn of(vm: &mut Vm, value: Value) -> Result<Self> {
        let object = require_object(vm, value)?;
        let get = |vm: &mut Vm, name| {
            let key = vm.key(name);
            object::get(vm, object, key)
        };
        let size = get(vm, "size")?;
        let size = to_number(vm, size)?.trunc();
        if size.is_nan() {
            return Err(type_error(vm, "the other set's size is not a number"));
        }
        if size < 0.0 {
            return Err(range_error(vm, "the other set's size is negative"));
        }
        let method = |vm: &mut Vm, name| get(vm, name).and_then(|method| require_callable(vm, method));
        Ok(Self { object, size, has: method(vm, "has")?, keys: method(vm, "keys")? })
    }

    fn is_smaller_than(self, set: Collection) -> bool {
        self.size < set.len().into()
    }

    fn has(self, vm: &mut Vm, key: Value) -> Result<bool> {
        function::call(vm, self.has, self.object.into(), &[key]).map(|answer| vm.is_truthy(answer))
    }

    fn keys(self, vm: &mut Vm) -> Result<Iter> {
        Iter::from_method(vm, self.object.into(), self.keys)
    }

    /// Whether `set` has each of the keys or, if not `is_wanted`, none of them.
    fn are_all_in(self, vm: &mut Vm, set: Collection, is_wanted: bool) -> Result<bool> {
        let keys = self.keys(vm)?;
        while let Some(key) = keys.step(vm)? {
            if set.has(vm, key)? != is_wanted {
                return iterator::close(vm, keys.object).map(|()| false);
            }
        }
        Ok(true)
    }
}

fn operands(vm: &mut Vm, arguments: Arguments) -> Result<(Collection, SetLike)> {
    Ok((Collection::this(vm, arguments, SET)?, SetLike::of(vm, arguments.get(0))?))
}

fn copy(vm: &mut Vm, set: Collection) -> Result<Collection> {
    let table = set.table().copy(vm)?;
    Ok(Collection(SET_PROTOTYPE.create(vm)).with_table(vm, table))
}

pub fn union(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (this, other) = operands(vm, arguments)?;
    let (keys, result) = (other.keys(vm)?, copy(vm, this)?);
    keys.for_each(vm, |vm, key| result.add(vm, key))?;
    Ok(result.0.into())
}

pub fn intersection(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (this, other) = operands(vm, arguments)?;
    let object = SET_PROTOTYPE.create(vm);
    let result = Collection::empty(vm, object);
    if other.is_smaller_than(this) {
        other
            .keys(vm)?
            .for_each(vm, |vm, key| if this.has(vm, key)? { result.add(vm, key) } else { Ok(()) })?;
    } else {
        this.for_each(vm, |vm, key, _| if other.has(vm, key)? { result.add(vm, key) } else { Ok(()) })?;
    }
    Ok(object.into())
}

pub fn difference(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (this, other) = operands(vm, arguments)?;
    let result = copy(vm, this)?;
    let remove = |vm: &mut Vm, key| result.delete(vm, key).map(drop);
    if other.is_smaller_than(this) {
        other.keys(vm)?.for_each(vm, remove)?;
    } else {
        result.for_each(vm, |vm, key, _| if other.has(vm, key)? { remove(vm, key) } else { Ok(()) })?;
    }
    Ok(result.0.into())
}

pub fn symmetric_difference(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (this, other) = operands(vm, arguments)?;
    let (keys, result) = (other.keys(vm)?, copy(vm, this)?);
    keys.for_each(vm, |vm, key| {
        if this.has(vm, key)? { result.delete(vm, key).map(drop) } else { result.add(vm, key) }
    })?;
    Ok(result.0.into())
}

pub fn is_subset_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (this, other) = operands(vm, arguments)?;
    Ok(Value::bool(!other.is_smaller_than(this) && this.all(vm, |vm, key, _| other.has(vm, key))?))
}

pub fn is_superset_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (this, other) = operands(vm, arguments)?;
    Ok(Value::bool(other.size <= this.len().into() && other.are_all_in(vm, this, true)?))
}

pub fn is_disjoint_from(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (this, other) = operands(vm, arguments)?;
    Ok(Value::bool(if other.is_smaller_than(this) {
        other.are_all_in(vm, this, false)?
    } else {
        this.all(vm, |vm, key, _| Ok(!other.has(vm, key)?))?
    }))
}
