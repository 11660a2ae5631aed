//! Stubs for the steps of `for`-`in`.

use patas_cache::{Local, Writer};
use patas_layout::WORD;
use patas_layout::cell::environment::VALUES_OFFSET;
use patas_mir::{Field, Heap, Op, Storage, Type, fields};
use patas_vm::{Draft, Environment, Value, WriteHeap};

use super::scalar;
use crate::sites::enumerate::Enumerator;

const fn fixed(name: &'static str, variable: u32, storage: Storage) -> Field {
    Field { name, offset: VALUES_OFFSET + variable as usize * WORD, storage, heap: Heap::NONE }
}

const KEYS: &Field = &fixed("keys", Enumerator::KEYS, Storage::Boxed);
const VOUCHED: &Field = &fixed("vouched", Enumerator::VOUCHED, Storage::BoxedInt32);
const OBJECT: &Field = &fixed("enumerated", Enumerator::OBJECT, Storage::Boxed);
/// The low half of a boxed shape is its short name.
const SHAPE: &Field = &fixed("enumerated_shape", Enumerator::SHAPE, Storage::Shape);
const POSITION: &Field = &Field {
    heap: Heap::CAPTURED_VALUES.at(Enumerator::POSITION),
    ..fixed("position", Enumerator::POSITION, Storage::BoxedInt32)
};

pub(super) fn next_key(state: Value) -> Option<Draft> {
    let enumerator = Enumerator(Environment::from_value(state)?);
    if enumerator.listed().is_none() {
        return Some(Draft::write(1, past_last_key));
    }
    enumerator.is_vouched().then(|| Draft::write(1, vouched_key))
}

/// The state, its keys and its position.
fn open(w: &mut Writer) -> [Local; 3] {
    let state = w.unbox(Type::Cell, w.input(0));
    let keys = w.load(KEYS, state);
    [state, w.unbox(Type::Cell, keys), w.load(POSITION, state)]
}

fn past_last_key(w: &mut Writer) -> Local {
    let [_, keys, position] = open(w);
    let length = w.load(fields::ELEMENTS_LENGTH, keys);
    w.guard_past_end(position, length);
    scalar(w, Value::HOLE)
}

fn vouched_key(w: &mut Writer) -> Local {
    let [state, keys, position] = open(w);
    let vouched = w.load(VOUCHED, state);
    let position = w.emit(Op::GuardBounds, &[position, vouched]);
    let object = w.load(OBJECT, state);
    let (object, shape) = (w.unbox(Type::Object, object), w.load(SHAPE, state));
    w.emit(Op::GuardShape, &[object, shape]);
    let next = w.plus(position, 1);
    w.store(POSITION, state, next);
    w.load_at(fields::ELEMENT, keys, position)
}
