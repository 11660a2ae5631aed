//! Stubs for `for`-`in` and `Object.keys`. A shared shape says which names an object has, so the list is a constant.

use patas_cache::{Local, Writer};
use patas_layout::WORD;
use patas_layout::cell::ElementsForm;
use patas_layout::cell::environment::VALUES_OFFSET;
use patas_mir::{Constant, Effects, Field, Heap, KindTest, Op, Storage, Type, fields};
use patas_vm::{Arguments, Draft, Elements, Environment, Object, Shape, Site, Value, Vm, WriteHeap, helper};

use super::calls::COPY_LIST;
use super::scalar;
use crate::globals;
use crate::object::keys::{self, KeyList, Reach};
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

helper! {
    static START: Effects::ALLOCATES.reading(Heap::SHAPE) =>
        fn start(vm, object: Object, keys: Elements, vouched: u32) -> Environment {
            Enumerator::new(vm, object, KeyList { keys, vouched }).0
        }
}

/// The keys of an object that has a shared shape and no elements.
fn shared_list(vm: &mut Vm, object: Object, reach: Reach) -> Option<(Shape, KeyList)> {
    let elements = object.elements();
    if object.shape().is_dictionary() || elements.is_sparse() || !elements.is_empty() {
        return None;
    }
    // This may make a function's lazy properties, which changes its shape.
    let list = keys::enumerable(vm, object, reach).map_err(|_| vm.take_exception()).ok()?;
    Some((object.shape(), list)).filter(|(shape, _)| !shape.is_dictionary())
}

/// Checks that an input has this shape and no elements.
fn guard_only_names(w: &mut Writer, input: usize, shape: Shape) -> Local {
    let object = w.guard_shape(w.input(input), shape);
    let elements = w.guard_elements(object, KindTest::form_without(ElementsForm::SPARSE));
    let (length, one) = (w.load(fields::ELEMENTS_LENGTH, elements), w.constant(Constant::Int32(1)));
    w.emit(Op::GuardBounds, &[length, one]);
    object
}

/// The intrinsic of `Object.keys`.
pub(crate) fn own_keys(vm: &mut Vm, arguments: Arguments) -> Option<Draft> {
    let (shape, list) = shared_list(vm, Object::from_value(arguments.get(0))?, Reach::Own)?;
    Some(Draft::write(2, |w| {
        guard_only_names(w, 1, shape);
        let keys = w.data(Type::Cell, list.keys.cell().address());
        let copy = w.call_helper(&COPY_LIST, &[keys]);
        w.new_object(vm, globals(vm).shapes.array, Some(copy), &[])
    }))
}

pub(super) fn new_enumerator(vm: &mut Vm, site: &Site, value: Value) -> Option<Draft> {
    let object = Object::from_value(value).filter(|_| !site.is_megamorphic())?;
    let nothing_is_inherited = object.watch_inherited_elements(vm)?;
    let (shape, list) = shared_list(vm, object, Reach::Chain)?;
    let draft = Draft::write(1, |w| {
        let object = guard_only_names(w, 0, shape);
        let (keys, vouched) = (w.data(Type::Cell, list.keys.cell().address()), w.index(list.vouched));
        w.call_helper(&START, &[object, keys, vouched])
    });
    let chain = object.chain().skip(1).flat_map(|link| [link.watch_all_keys(vm), link.watch_prototype(vm)]);
    Some(draft.watching(chain).watching(nothing_is_inherited))
}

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
