//! `ArrayBuffer` and `SharedArrayBuffer`.

use patas_vm::{Arguments, Class, Object, Result, Value, Vm};

use super::{Buffer, View};
use crate::builtins::support::{count, given, relative_range, require_new, this_object};
use crate::class::{self, ARRAY_BUFFER, SHARED_ARRAY_BUFFER};
use crate::convert::to_index;
use crate::error::{range_error, type_error};
use crate::library::{Builtin, Table, builtin, getter, species};
use crate::value::{UNDEFINED, describe};
use crate::{function, object};

pub static CONSTRUCTOR: Builtin = Builtin::constructor(
    builtin("ArrayBuffer", 1, |vm, it| construct(vm, it, &PROTOTYPE)),
    Some(&PROTOTYPE),
    &[builtin("isView", 1, |_, it| Ok(Value::bool(View::from_value(it.get(0)).is_some()))), species()],
);

pub static SHARED_CONSTRUCTOR: Builtin = Builtin::constructor(
    builtin("SharedArrayBuffer", 1, |vm, it| construct(vm, it, &SHARED_PROTOTYPE)),
    Some(&SHARED_PROTOTYPE),
    &[species()],
);

pub static PROTOTYPE: Builtin = Builtin::prototype(ARRAY_BUFFER, &CONSTRUCTOR, METHODS).tagged("ArrayBuffer");

pub static SHARED_PROTOTYPE: Builtin =
    Builtin::prototype(SHARED_ARRAY_BUFFER, &SHARED_CONSTRUCTOR, SHARED_METHODS).tagged("SharedArrayBuffer");

const METHODS: Table = &[
    getter("byteLength", |vm, it| byte_length(vm, it, ARRAY_BUFFER)),
    builtin("slice", 2, |vm, it| slice(vm, it, ARRAY_BUFFER, &CONSTRUCTOR)),
    getter("maxByteLength", |vm, it| max_byte_length(vm, it, ARRAY_BUFFER)),
    getter("resizable", |vm, it| is_resizable(vm, it, ARRAY_BUFFER)),
    builtin("resize", 1, |vm, it| resize(vm, it, ARRAY_BUFFER)),
    builtin("transfer", 0, |vm, it| transfer(vm, it, Buffer::max_length)),
    builtin("transferToFixedLength", 0, |vm, it| transfer(vm, it, |_| None)),
    getter("detached", |vm, it| Ok(Value::bool(this_buffer(vm, it, ARRAY_BUFFER)?.length(vm).is_none()))),
];

const SHARED_METHODS: Table = &[
    getter("byteLength", |vm, it| byte_length(vm, it, SHARED_ARRAY_BUFFER)),
    builtin("slice", 2, |vm, it| slice(vm, it, SHARED_ARRAY_BUFFER, &SHARED_CONSTRUCTOR)),
    getter("maxByteLength", |vm, it| max_byte_length(vm, it, SHARED_ARRAY_BUFFER)),
    getter("growable", |vm, it| is_resizable(vm, it, SHARED_ARRAY_BUFFER)),
    builtin("grow", 1, |vm, it| resize(vm, it, SHARED_ARRAY_BUFFER)),
];

/// A new `ArrayBuffer` of a fixed length.
pub fn allocate(vm: &mut Vm, length: u64) -> Result<Buffer> {
    let shape = PROTOTYPE.shape(vm);
    Buffer::new(vm, shape, length, None)
}

fn construct(vm: &mut Vm, arguments: Arguments, prototype: &'static Builtin) -> Result<Value> {
    let new_target = require_new(vm, arguments)?;
    let (length, key) = (to_index(vm, arguments.get(0))?, vm.key("maxByteLength"));
    let option = Object::from_value(arguments.get(1)).map(|it| object::get(vm, it, key)).transpose()?;
    let max_length = option.and_then(given).map(|it| to_index(vm, it)).transpose()?;
    require_at_most(vm, length, max_length)?;
    let shape = prototype.shape_for(vm, new_target)?;
    Ok(Buffer::new(vm, shape, length, max_length)?.object().into())
}

fn require_at_most(vm: &mut Vm, length: u64, max_length: Option<u64>) -> Result<()> {
    match max_length {
        Some(most) if length > most => {
            Err(range_error(vm, format_args!("the length {length} is more than the maxByteLength, {most}")))
        }
        _ => Ok(()),
    }
}

fn this_buffer(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Buffer> {
    Ok(Buffer::from_value(this_object(vm, arguments, class)?.into()).expect("the class is a buffer's"))
}

fn byte_length(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Value> {
    Ok(count(this_buffer(vm, arguments, class)?.length(vm).unwrap_or(0)))
}

fn max_byte_length(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Value> {
    let buffer = this_buffer(vm, arguments, class)?;
    Ok(count(buffer.max_length().or(buffer.length(vm)).unwrap_or(0)))
}

fn is_resizable(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Value> {
    Ok(Value::bool(this_buffer(vm, arguments, class)?.max_length().is_some()))
}

fn resize(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Value> {
    let buffer = this_buffer(vm, arguments, class)?;
    let Some(max_length) = buffer.max_length() else {
        return Err(type_error(vm, format_args!("this {} was given no maxByteLength", class::name(class))));
    };
    let length = to_index(vm, arguments.get(0))?;
    buffer.require_length(vm)?;
    require_at_most(vm, length, Some(max_length.into()))?;
    buffer.resize(vm, length as u32)?;
    Ok(UNDEFINED)
}

fn slice(vm: &mut Vm, arguments: Arguments, class: Class, default: &'static Builtin) -> Result<Value> {
    let buffer = this_buffer(vm, arguments, class)?;
    let length = buffer.require_length(vm)?;
    let range = relative_range(vm, arguments, length.into())?;
    let (start, wanted) = (range.start as u32, (range.end - range.start) as u32);
    let constructor = function::species_constructor(vm, buffer.object(), default)?;
    let made = function::construct(vm, constructor.into(), [count(wanted)], constructor)?;
    let Some(copy) = Buffer::from_value(made.into()).filter(|_| made.class() == class) else {
        return Err(function::not_a(vm, class::name(class), &describe(made.into())));
    };
    let (room, length) = (copy.require_length(vm)?, buffer.require_length(vm)?);
    let (source, target) = (buffer.block(), copy.block());
    if source.address() == target.address() || room < wanted {
        return Err(type_error(
            vm,
            format_args!("the species must make a new buffer of at least {wanted} bytes"),
        ));
    }
    target.copy(0, &source, start, wanted.min(length.saturating_sub(start)));
    Ok(made.into())
}

/// ArrayBufferCopyAndDetach.
fn transfer(vm: &mut Vm, arguments: Arguments, max_length_of: fn(Buffer) -> Option<u32>) -> Result<Value> {
    let buffer = this_buffer(vm, arguments, ARRAY_BUFFER)?;
    let wanted = given(arguments.get(0)).map(|it| to_index(vm, it)).transpose()?;
    let (old_length, max_length) = (buffer.require_length(vm)?, max_length_of(buffer));
    let (length, block, shape) = (wanted.unwrap_or(old_length.into()), buffer.block(), PROTOTYPE.shape(vm));
    require_at_most(vm, length, max_length.map(u64::from))?;
    if length == old_length.into() && max_length == block.max_length() {
        return Ok(buffer.hand_over(vm, shape).object().into());
    }
    let copy = Buffer::new(vm, shape, length, max_length.map(u64::from))?;
    copy.block().copy(0, &block, 0, old_length.min(length as u32));
    buffer.detach(vm);
    Ok(copy.object().into())
}
