//! Questions about an object's own properties and its chain.

use patas_layout::Kinds;
use patas_mir::{Effects, Heap, Op, Type};
use patas_vm::{Arguments, Draft, Key, Lookup, Object, Result, Str, Value, Vm, helper};

use crate::convert::{as_array_index, to_object, to_property_key};
use crate::object::keys::is_enumerable;
use crate::object::{self, Exotic, cached};

pub fn has_own(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (holder, key) = (to_object(vm, arguments.get(0))?, to_property_key(vm, arguments.get(1))?);
    Ok(Value::bool(object::get_own_property(vm, holder, key)?.is_some()))
}

pub fn has_own_property(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let key = to_property_key(vm, arguments.get(0))?;
    let holder = to_object(vm, arguments.receiver())?;
    Ok(Value::bool(object::get_own_property(vm, holder, key)?.is_some()))
}

helper! {
    /// The hole where the answer takes more than a look.
    static HAS_OWN: Effects::PURE.reading(Heap::ALL) => fn look_for_own(vm, holder: Object, name: Value) -> Value {
        let hit = Str::from_value(name).and_then(|name| cached::hit(vm, holder, name));
        hit.map(|it| matches!(it, Lookup::Own(_))).or_else(|| has_stored(vm, holder, name)).map_or(Value::HOLE, Value::bool)
    }
}

#[inline(never)]
fn has_stored(vm: &Vm, holder: Object, name: Value) -> Option<bool> {
    let key = match Str::from_value(name) {
        Some(name) => name.as_index().map(Key::index).or_else(|| name.known_key())?,
        None => Key::index(as_array_index(name)?),
    };
    Exotic::of(vm, holder, key).is_none().then(|| match key.as_index() {
        Some(index) => holder.element(index).is_some(),
        None => holder.lookup(key).is_some(),
    })
}

/// For a call whose input `first` is the holder, and whose next is the name.
pub fn has_own_stub(vm: &Vm, holder: Value, name: Value, first: usize) -> Option<Draft> {
    has_stored(vm, Object::from_value(holder)?, name)?;
    Some(Draft::write(first + 2, |w| {
        let holder = w.unbox(Type::Object, w.input(first));
        let answer = w.call_helper(&HAS_OWN, &[holder, w.input(first + 1)]);
        w.emit(Op::GuardKinds(Kinds::BOOL), &[answer])
    }))
}

pub fn is_prototype_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let Some(heir) = Object::from_value(arguments.get(0)) else { return Ok(Value::FALSE) };
    let prototype = to_object(vm, arguments.receiver())?;
    object::inherits_from(vm, heir, prototype).map(Value::bool)
}

pub fn property_is_enumerable(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let key = to_property_key(vm, arguments.get(0))?;
    let holder = to_object(vm, arguments.receiver())?;
    is_enumerable(vm, holder, key).map(Value::bool)
}
