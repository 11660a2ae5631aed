//! A promise's internal slots.

use patas_vm::{Object, Result, Value, Vm};

use super::{Outcome, PROTOTYPE, Reaction, rejections};
use crate::class;
use crate::object::array;

/// The bits below.
const STATUS: u8 = 0;
/// The result. Until there is one: the hole, the only reaction, or an array of reactions.
const CONTENT: u8 = 1;

/// What the first slot of a new promise holds.
pub const FIRST_STATUS: Value = Value::int32(0);

const FULFILLED: i32 = 1 << 0;
const REJECTED: i32 = 1 << 1;
/// It has had a reaction.
const HANDLED: i32 = 1 << 2;
/// It has been resolved, though perhaps with a promise that is pending.
const CLAIMED: i32 = 1 << 3;

/// How far a promise has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// It has no result yet.
    Pending,
    /// It has this value.
    Fulfilled(Value),
    /// It has failed, for this reason.
    Rejected(Value),
}

/// A pending promise of the current realm.
#[inline]
pub fn new(vm: &mut Vm) -> Object {
    let promise = PROTOTYPE.create(vm);
    initialize(vm, promise);
    promise
}

pub(super) fn initialize(vm: &Vm, promise: Object) {
    promise.set_reserved(vm, STATUS, FIRST_STATUS);
}

/// Panics unless `promise` is of [`class::PROMISE`].
#[inline]
pub fn state(promise: Object) -> State {
    assert!(promise.class() == class::PROMISE, "only a promise has a state");
    match status(promise) & (FULFILLED | REJECTED) {
        FULFILLED => State::Fulfilled(promise.reserved(CONTENT)),
        REJECTED => State::Rejected(promise.reserved(CONTENT)),
        _ => State::Pending,
    }
}

fn status(promise: Object) -> i32 {
    promise.reserved(STATUS).as_int32().expect("a promise has a status")
}

/// Sets a bit, and says whether it was clear.
fn mark(vm: &Vm, promise: Object, bit: i32) -> bool {
    let before = status(promise);
    promise.set_reserved(vm, STATUS, Value::int32(before | bit));
    before & bit == 0
}

pub(super) fn is_handled(promise: Object) -> bool {
    status(promise) & HANDLED != 0
}

/// True only the first time.
pub(super) fn claim(vm: &Vm, promise: Object) -> bool {
    mark(vm, promise, CLAIMED)
}

fn as_list(content: Value) -> Option<Object> {
    Object::from_value(content).filter(|it| it.class() == class::ARRAY)
}

/// FulfillPromise or RejectPromise. It does nothing to a promise that is settled.
pub(super) fn finish(vm: &Vm, promise: Object, outcome: Outcome) {
    // A rejection would be a way to catch the interrupt, so the promise stays pending.
    if outcome.is_err() && vm.is_interrupted() {
        return;
    }
    if state(promise) != State::Pending {
        return;
    }
    let (waiting, Ok(result) | Err(result)) = (promise.reserved(CONTENT), outcome);
    promise.set_reserved(vm, CONTENT, result);
    mark(vm, promise, if outcome.is_ok() { FULFILLED } else { REJECTED });
    if let Some(list) = as_list(waiting) {
        list.elements().values(vm).for_each(|reaction| Reaction(reaction).enqueue(vm, outcome));
    } else if waiting != Value::HOLE {
        Reaction(waiting).enqueue(vm, outcome);
    } else if outcome.is_err() {
        rejections::note(vm, promise);
    }
}

impl Reaction {
    /// Has it run in a job of its own, once `promise` is settled.
    pub fn subscribe(self, vm: &mut Vm, promise: Object) -> Result<()> {
        match (state(promise), promise.reserved(CONTENT)) {
            (State::Fulfilled(value), _) => self.enqueue(vm, Ok(value)),
            (State::Rejected(reason), _) => self.enqueue(vm, Err(reason)),
            (State::Pending, waiting) if waiting == Value::HOLE => promise.set_reserved(vm, CONTENT, self.0),
            (State::Pending, waiting) => match as_list(waiting) {
                Some(list) => list.push_element(vm, self.0)?,
                None => {
                    let list = array::from_values(vm, &[waiting, self.0])?;
                    promise.set_reserved(vm, CONTENT, list.into());
                }
            },
        }
        mark(vm, promise, HANDLED);
        Ok(())
    }
}
