//! `DataView`.

use patas_cache::{Local, Writer};
use patas_js_compiler::immediates::TRUTHINESS;
use patas_mir::{Constant, Effects, Heap, Op, Type};
use patas_vm::{Arguments, Draft, Object, Result, Value, Vm, WriteHeap, helper};

use super::{Buffer, Element, View};
use crate::builtins::support::{count, given, require_new, this_object};
use crate::convert::to_index;
use crate::error::range_error;
use crate::library::{Builtin, Table, builtin, getter};
use crate::stubs::typed::Layout;
use crate::value::{UNDEFINED, describe};
use crate::{class, function};

pub static CONSTRUCTOR: Builtin =
    Builtin::constructor(builtin("DataView", 1, construct), Some(&PROTOTYPE), &[]);

static PROTOTYPE: Builtin = Builtin::prototype(class::DATA_VIEW, &CONSTRUCTOR, METHODS).tagged("DataView");

macro_rules! methods {
    ($($element:ident)*) => {
        const METHODS: Table = &[
            getter("buffer", |vm, it| Ok(this_view(vm, it)?.buffer().object().into())),
            getter("byteLength", |vm, it| this_view(vm, it)?.require_length(vm).map(count)),
            getter("byteOffset", byte_offset),
            $(
                builtin(concat!("get", stringify!($element)), 1, |vm, it| get(vm, it, Element::$element))
                    .with_intrinsic(|vm, it| get_stub(vm, it, Element::$element)),
                builtin(concat!("set", stringify!($element)), 2, |vm, it| set(vm, it, Element::$element))
                    .with_intrinsic(|vm, it| set_stub(vm, it, Element::$element)),
            )*
        ];
    };
}

methods!(Int8 Uint8 Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64);

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let new_target = require_new(vm, arguments)?;
    let Some(buffer) = Buffer::from_value(arguments.get(0)) else {
        return Err(function::not_a(vm, "buffer", &describe(arguments.get(0))));
    };
    let offset = to_index(vm, arguments.get(1))?;
    let room = View::require_room(vm, buffer, offset, None)?;
    let length = given(arguments.get(2)).map(|it| to_index(vm, it)).transpose()?;
    if let Some(length) = length.filter(|&length| length > room.into()) {
        return Err(range_error(
            vm,
            format_args!("the buffer has {room} bytes from {offset} on, not {length}"),
        ));
    }
    let root = PROTOTYPE.shape_for(vm, new_target)?;
    View::new(vm, root, Element::Uint8, buffer, offset, length).map(View::value)
}

fn this_view(vm: &mut Vm, arguments: Arguments) -> Result<View> {
    this_object(vm, arguments, class::DATA_VIEW).map(as_view)
}

#[inline]
fn as_view(object: Object) -> View {
    View::from_value(object.into()).expect("it is a DataView")
}

fn byte_offset(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let view = this_view(vm, arguments)?;
    view.require_length(vm).map(|_| count(view.offset()))
}

fn require_index(vm: &mut Vm, view: View, index: u64, element: Element) -> Result<u32> {
    let (length, size) = (view.require_length(vm)?, element.size());
    if index + u64::from(size) > length.into() {
        return Err(range_error(
            vm,
            format_args!("{size} bytes at {index} are outside a DataView of {length}"),
        ));
    }
    Ok(index as u32)
}

/// GetViewValue.
fn get(vm: &mut Vm, arguments: Arguments, element: Element) -> Result<Value> {
    let (view, index) = (this_view(vm, arguments)?, to_index(vm, arguments.get(0))?);
    let index = require_index(vm, view, index, element)?;
    let bits = read(view, index, element, vm.is_truthy(arguments.get(1)));
    Ok(element.decode(vm, bits))
}

/// SetViewValue.
fn set(vm: &mut Vm, arguments: Arguments, element: Element) -> Result<Value> {
    let (view, index) = (this_view(vm, arguments)?, to_index(vm, arguments.get(0))?);
    let bits = element.encode(vm, arguments.get(1))?;
    let index = require_index(vm, view, index, element)?;
    write(view, index, element, vm.is_truthy(arguments.get(2)), bits);
    Ok(UNDEFINED)
}

/// Turns an element's bits from little-endian order into the other one, or back.
#[inline]
fn in_order(bits: u64, element: Element, is_little_endian: bool) -> u64 {
    if is_little_endian { bits } else { bits.swap_bytes() >> (u64::BITS - u8::BITS * element.size()) }
}

#[inline]
fn read(view: View, index: u32, element: Element, is_little_endian: bool) -> u64 {
    let (mut bytes, size) = ([0; 8], element.size() as usize);
    view.buffer().with_block(|block| block.read_bytes(view.offset() + index, &mut bytes[..size]));
    in_order(u64::from_le_bytes(bytes), element, is_little_endian)
}

#[inline]
fn write(view: View, index: u32, element: Element, is_little_endian: bool, bits: u64) {
    let (bytes, size) = (in_order(bits, element, is_little_endian).to_le_bytes(), element.size() as usize);
    view.buffer().with_block(|block| block.write_bytes(view.offset() + index, &bytes[..size]));
}

helper! {
    static READ: Effects::PURE.reading(Heap::RAW) =>
        fn read_data_view(_vm, view: Object, index: u32, element: u32, is_little_endian: bool) -> f64 {
            let element = Element::ALL[element as usize];
            element.decode_number(read(as_view(view), index, element, is_little_endian))
        }

    static WRITE: Effects::PURE.writing(Heap::RAW) =>
        fn write_data_view(_vm, view: Object, index: u32, element: u32, is_little_endian: bool, number: f64) -> () {
            let element = Element::ALL[element as usize];
            write(as_view(view), index, element, is_little_endian, element.encode_number(number));
        }
}

/// What stubs need to know of a call that reads or writes a number at a whole index.
fn layout_for(vm: &Vm, arguments: Arguments, element: Element) -> Option<Layout> {
    let view = View::from_value(arguments.receiver()).filter(|it| it.object().class() == class::DATA_VIEW)?;
    Layout::of(vm, view).filter(|_| arguments.get(0).is_number() && !element.is_bigint())
}

/// The first four operands of a helper. The argument at `order`, if there is one, gives the order of bytes.
fn access(
    w: &mut Writer,
    layout: &Layout,
    arguments: Arguments,
    element: Element,
    order: usize,
) -> [Local; 4] {
    let (view, length) = layout.guard(w, w.input(0));
    let index = w.guard_index(w.input(1), arguments.get(0));
    let index = w.emit(Op::GuardBounds, &[index, length]);
    let last = w.plus(index, element.size() as i32 - 1);
    let last = w.emit(Op::GuardBounds, &[last, length]);
    let is_little_endian = match order < arguments.len() {
        true => w.emit(Op::Truthy(TRUTHINESS), &[w.input(1 + order)]),
        false => w.constant(Constant::Bool(false)),
    };
    // Going back from the last byte keeps the access behind both checks.
    let index = w.plus(last, 1 - element.size() as i32);
    [view, index, w.constant(Constant::Int32(element as i32)), is_little_endian]
}

fn get_stub(vm: &mut Vm, arguments: Arguments, element: Element) -> Option<Draft> {
    let layout = layout_for(vm, arguments, element)?;
    let draft = Draft::write(1 + arguments.len(), |w| {
        let operands = access(w, &layout, arguments, element, 1);
        let number = w.call_helper(&READ, &operands);
        let is_int32 = !element.is_float() && element != Element::Uint32;
        if is_int32 { w.emit(Op::TruncateToInt32, &[number]) } else { number }
    });
    Some(layout.finish(draft))
}

fn set_stub(vm: &mut Vm, arguments: Arguments, element: Element) -> Option<Draft> {
    let layout = layout_for(vm, arguments, element).filter(|_| arguments.get(1).is_number())?;
    let draft = Draft::write(1 + arguments.len(), |w| {
        let [view, index, element, is_little_endian] = access(w, &layout, arguments, element, 2);
        let number = w.unbox(Type::Float64, w.input(2));
        w.call_helper(&WRITE, &[view, index, element, is_little_endian, number]);
        w.constant(Constant::Boxed(UNDEFINED))
    });
    Some(layout.finish(draft))
}
