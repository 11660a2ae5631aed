//! `for (key in object)`.
//!
//! The keys are listed when the loop starts, and each is skipped if it has gone by its turn. An own name cannot
//! go without a change of shape, so while the shape stays, the next key is just the next entry.

use patas_vm::{Environment, Inputs, Key, Object, Result, Site, Value, Vm};

use crate::object::keys::{self, KeyList, Reach};
use crate::value::is_nullish;
use crate::{convert, object};

/// The state of one loop, as the variables of an environment. Only the position ever changes.
#[derive(Clone, Copy)]
pub(crate) struct Enumerator(pub Environment);

impl Enumerator {
    pub const POSITION: u32 = 0;
    pub const KEYS: u32 = 1;
    pub const VOUCHED: u32 = 2;
    pub const OBJECT: u32 = 3;
    pub const SHAPE: u32 = 4;
    const SIZE: u32 = 5;

    pub fn new(vm: &mut Vm, object: Object, KeyList { keys, vouched }: KeyList) -> Self {
        let enumerator = Self::empty(vm);
        enumerator.0.set(vm, Self::KEYS, keys.into());
        enumerator.0.set(vm, Self::VOUCHED, Value::int32(vouched as i32));
        enumerator.0.set(vm, Self::OBJECT, object.into());
        enumerator.0.set(vm, Self::SHAPE, object.shape().into());
        enumerator
    }

    #[inline]
    fn empty(vm: &mut Vm) -> Self {
        let state =
            Environment::new(vm, None, Self::SIZE, Value::int32(0)).expect("a small cell always fits");
        state.set(vm, Self::KEYS, vm.empty_elements().into());
        Self(state)
    }

    fn count(self, variable: u32) -> u32 {
        self.0.get(variable).as_int32().expect("the variable is a count") as u32
    }

    fn object(self) -> Object {
        super::as_object(self.0.get(Self::OBJECT))
    }

    pub fn listed(self) -> Option<Key> {
        super::as_list(self.0.get(Self::KEYS)).get(self.count(Self::POSITION)).map(Key::from_value)
    }

    /// Whether the next key is known to be there without a lookup.
    pub fn is_vouched(self) -> bool {
        self.count(Self::POSITION) < self.count(Self::VOUCHED)
            && self.object().shape().value() == self.0.get(Self::SHAPE)
    }
}

pub(super) fn new_enumerator(vm: &mut Vm, _: &Site, [value, ..]: Inputs) -> Result<Value> {
    if is_nullish(value) {
        return Ok(Enumerator::empty(vm).0.into());
    }
    let object = convert::to_object(vm, value)?;
    let list = keys::enumerable(vm, object, Reach::Chain)?;
    Ok(Enumerator::new(vm, object, list).0.into())
}

pub(super) fn next_key(vm: &mut Vm, _: &Site, [state, ..]: Inputs) -> Result<Value> {
    let enumerator = Enumerator(Environment::from_value(state).expect("the compiler passes an enumerator"));
    while let Some(key) = enumerator.listed() {
        let next = enumerator.count(Enumerator::POSITION) + 1;
        enumerator.0.set(vm, Enumerator::POSITION, Value::int32(next as i32));
        // Not HasProperty: a proxy that lists and describes its keys need not have a `has` trap too.
        if object::nearest_property(vm, enumerator.object(), key)?.is_some() {
            return convert::key_to_string(vm, key).map(Value::from);
        }
    }
    Ok(Value::HOLE)
}
