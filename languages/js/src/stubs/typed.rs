//! Stubs for typed arrays.
//!
//! An array's shape tells the type of its elements, and its address and length are in slots that never change. So an
//! access is a shape check, a bounds check and a raw load or store, and all but the last two leave any loop, even one
//! that makes calls. That holds while a watchpoint says that no buffer has been detached. After that, and for a buffer
//! that can shrink, the length follows from the buffer's, which stays put between calls.

use patas_cache::{Local, Writer};
use patas_layout::cell::object::INLINE_OFFSET;
use patas_layout::{Kinds, WORD};
use patas_mir::{Checks, Condition, Constant, Effects, Field, Heap, IntOp, Op, Reason, Storage, Type};
use patas_vm::{Arguments, Draft, Object, Shape, Site, Value, Vm, Watchpoint, WriteHeap, helper};

use super::{guard_handled, scalar};
use crate::agent;
use crate::builtins::binary::{Buffer, Element, Extent, View};
use crate::value::UNDEFINED;

const fn slot(name: &'static str, index: u8, storage: Storage, heap: Heap) -> Field {
    Field { name, offset: INLINE_OFFSET + index as usize * WORD, storage, heap }
}

const BUFFER: &Field = &slot("view_buffer", View::BUFFER, Storage::Boxed, Heap::NONE);
const DATA: &Field = &slot("view_data", View::DATA, Storage::Address(Type::Pointer), Heap::NONE);
const LENGTH: &Field = &slot("view_length", View::LENGTH, Storage::Count, Heap::NONE);
const OFFSET: &Field = &slot("view_offset", View::OFFSET, Storage::Count, Heap::NONE);

/// Only calls change it, and they may write anything.
const BUFFER_LENGTHS: Heap = Heap::language(2);
const BUFFER_LENGTH: &Field = &slot("buffer_length", Buffer::LENGTH, Storage::BoxedInt32, BUFFER_LENGTHS);

helper! {
    static ENCODE: Effects::PURE => fn encode_element(_vm, element: u32, number: f64) -> i32 {
        Element::ALL[element as usize].encode_number(number) as i32
    }

    static DECODE_HALF: Effects::PURE => fn decode_half(_vm, bits: u32) -> f64 {
        Element::Float16.decode_number(bits.into())
    }

    /// The hole unless it is a typed array of numbers.
    static GET_ANY: Effects::PURE.reading(Heap::ALL) => fn get_typed(vm, object: Object, index: u32) -> Value {
        View::typed_array(object).filter(|it| !it.element().is_bigint()).map_or(Value::HOLE, |array| array.get(vm, index))
    }
}

/// What a stub knows of every view that has one shape.
pub(crate) struct Layout {
    shape: Shape,
    element: Element,
    is_tracking: bool,
    /// While this holds, the length is the view's own.
    keeps_length: Option<Watchpoint>,
}

impl Layout {
    /// `None` if another thread may change the length.
    pub fn of(vm: &Vm, view: View) -> Option<Self> {
        let (extent, watchpoint) = (view.extent(), agent(vm).nothing_is_detached.clone());
        (extent != Extent::TrackingShared).then(|| Self {
            shape: view.object().shape(),
            element: view.element(),
            is_tracking: extent == Extent::Tracking,
            keeps_length: Some(watchpoint).filter(|it| extent == Extent::Fixed && it.is_valid()),
        })
    }

    /// Checks a value's shape. It gives the view and its length, which is zero if it is out of bounds.
    pub fn guard(&self, w: &mut Writer, value: Local) -> (Local, Local) {
        let view = w.guard_shape(value, self.shape);
        if self.keeps_length.is_some() {
            return (view, w.load(LENGTH, view));
        }
        let buffer = w.load(BUFFER, view);
        let buffer = w.unbox(Type::Object, buffer);
        let (total, offset) = (w.load(BUFFER_LENGTH, buffer), w.load(OFFSET, view));
        let end = choose(w, total, Condition::GreaterOrEqual, offset, offset);
        let bytes = w.emit(Op::Int(IntOp::Sub, Checks::empty()), &[end, offset]);
        let room = self.shift(w, IntOp::ShiftRight, bytes);
        if self.is_tracking {
            return (view, room);
        }
        let (length, zero) = (w.load(LENGTH, view), int(w, 0));
        (view, choose(w, length, Condition::LessOrEqual, room, zero))
    }

    pub fn finish(self, draft: Draft) -> Draft {
        draft.watching(self.keeps_length)
    }

    fn shift(&self, w: &mut Writer, direction: IntOp, count: Local) -> Local {
        let shift = int(w, self.element.shift() as i32);
        w.emit(Op::Int(direction, Checks::empty()), &[count, shift])
    }

    /// The first three operands of a raw access to the element that the first two inputs name.
    fn place(&self, w: &mut Writer, key: Value) -> [Local; 3] {
        let ((view, length), index) = (self.guard(w, w.input(0)), w.guard_index(w.input(1), key));
        [view, w.load(DATA, view), w.emit(Op::GuardBounds, &[index, length])]
    }

    /// Checks that the first two inputs name no element.
    fn guard_missing(&self, w: &mut Writer, key: Value) {
        let ((_, length), index) = (self.guard(w, w.input(0)), w.guard_index(w.input(1), key));
        let is_there = w.emit(Op::CompareInt(Condition::Below), &[index, length]);
        let is_missing = w.emit(Op::Not, &[is_there]);
        w.emit(Op::Guard(Reason::Bounds), &[index, is_missing]);
    }
}

fn int(w: &mut Writer, int: i32) -> Local {
    w.constant(Constant::Int32(int))
}

/// `value` if it meets the condition, and else `otherwise`.
fn choose(w: &mut Writer, value: Local, condition: Condition, limit: Local, otherwise: Local) -> Local {
    let holds = w.emit(Op::CompareInt(condition), &[value, limit]);
    w.emit(Op::Select, &[holds, value, otherwise])
}

/// A key that is an int32 in either form. A negative one becomes an index that no array has.
fn as_index(key: Value) -> Option<u32> {
    key.as_number().filter(|&number| f64::from(number as i32) == number).map(|number| number as i32 as u32)
}

pub(super) fn get(vm: &Vm, site: &Site, array: View, key: Value) -> Option<Draft> {
    let (index, element) = (as_index(key)?, array.element());
    let stored = element.scalar()?;
    let Some(layout) = Layout::of(vm, array).filter(|_| !site.is_megamorphic()) else {
        return Some(get_any(key));
    };
    let draft = Draft::write(2, |w| {
        let Some(example) = array.bits(vm, index) else {
            layout.guard_missing(w, key);
            return scalar(w, UNDEFINED);
        };
        let place = layout.place(w, key);
        let loaded = w.emit(Op::LoadRaw(stored), &place);
        match element {
            Element::Float16 => w.call_helper(&DECODE_HALF, &[loaded]),
            Element::Uint32 if (example as i32) < 0 => w.emit(Op::Uint32ToFloat, &[loaded]),
            Element::Uint32 => {
                let zero = int(w, 0);
                let fits = w.emit(Op::CompareInt(Condition::GreaterOrEqual), &[loaded, zero]);
                w.emit(Op::Guard(Reason::Overflow), &[loaded, fits])
            }
            _ => loaded,
        }
    });
    Some(layout.finish(draft))
}

fn get_any(key: Value) -> Draft {
    Draft::write(2, |w| {
        let (object, index) = (w.unbox(Type::Object, w.input(0)), w.guard_index(w.input(1), key));
        let value = w.call_helper(&GET_ANY, &[object, index]);
        guard_handled(w, value)
    })
}

pub(super) fn set(vm: &Vm, array: View, key: Value, value: Value) -> Option<Draft> {
    let (index, element, layout) = (as_index(key)?, array.element(), Layout::of(vm, array)?);
    let is_int = matches!(value.kind(), Kinds::INT32 | Kinds::BOOL) && !element.is_float();
    let stored = element.scalar().filter(|_| is_int || value.is_number())?;
    let draft = Draft::write(3, |w| {
        let entry = if is_int { int_entry(w, element, value) } else { float_entry(w, element) };
        if array.has(vm, index) {
            let [view, data, index] = layout.place(w, key);
            w.emit(Op::StoreRaw(stored), &[view, data, index, entry]);
        } else {
            layout.guard_missing(w, key);
        }
        w.input(2)
    });
    Some(layout.finish(draft))
}

/// What to store for a third input that is an int32 or a boolean, as `example` is.
fn int_entry(w: &mut Writer, element: Element, example: Value) -> Local {
    if !example.is_int32() {
        let operands = [w.unbox(Type::Bool, w.input(2)), int(w, 1), int(w, 0)];
        return w.emit(Op::Select, &operands);
    }
    let value = w.unbox(Type::Int32, w.input(2));
    if element != Element::Uint8Clamped {
        return value;
    }
    let (least, most) = (int(w, 0), int(w, u8::MAX.into()));
    let value = choose(w, value, Condition::GreaterOrEqual, least, least);
    choose(w, value, Condition::LessOrEqual, most, most)
}

/// What to store for a third input that is any number.
fn float_entry(w: &mut Writer, element: Element) -> Local {
    let number = w.unbox(Type::Float64, w.input(2));
    match element {
        Element::Float32 | Element::Float64 => number,
        Element::Float16 | Element::Uint8Clamped => {
            let element = int(w, element as i32);
            w.call_helper(&ENCODE, &[element, number])
        }
        _ => w.emit(Op::TruncateToInt32, &[number]),
    }
}

pub(crate) fn length(vm: &mut Vm, arguments: Arguments) -> Option<Draft> {
    measure(vm, arguments, |_, _, length| length)
}

pub(crate) fn byte_length(vm: &mut Vm, arguments: Arguments) -> Option<Draft> {
    measure(vm, arguments, |w, layout, length| layout.shift(w, IntOp::ShiftLeft, length))
}

fn measure(vm: &Vm, arguments: Arguments, of: fn(&mut Writer, &Layout, Local) -> Local) -> Option<Draft> {
    let layout = Layout::of(vm, View::typed_array(arguments.receiver())?)?;
    let draft = Draft::write(1 + arguments.len(), |w| {
        let (_, length) = layout.guard(w, w.input(0));
        of(w, &layout, length)
    });
    Some(layout.finish(draft))
}
