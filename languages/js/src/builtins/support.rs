//! What all built-ins share: installing their tables, and checking their receivers and arguments.

use std::ops::Range;

use patas_vm::{Arguments, Attributes, Class, NativeFn, Object, Result, Str, Thrown, Value, Vm};

use crate::class::{self, slot};
use crate::convert::to_integer;
use crate::error::type_error;
use crate::function::{NativeFunction, not_a, shape_from_constructor};
use crate::globals;
use crate::object::attribute::{ACCESSOR, FROZEN, NON_ENUMERABLE};
use crate::object::{self, Accessor};
use crate::value::{UNDEFINED, describe};

pub type Table = &'static [NativeFunction<'static>];

/// A row of a table.
pub const fn builtin(name: &'static str, length: u16, call: NativeFn) -> NativeFunction<'static> {
    NativeFunction::new(name, length, call)
}

pub fn install_methods(vm: &mut Vm, holder: Object, table: Table) -> Result<()> {
    table.iter().try_for_each(|method| method.install(vm, holder).map(drop))
}

pub fn install_constants(vm: &mut Vm, holder: Object, table: &[(&str, f64)]) -> Result<()> {
    table.iter().try_for_each(|&(name, value)| install_value(vm, holder, name, FROZEN, Value::number(value)))
}

pub fn install_value(
    vm: &mut Vm,
    holder: Object,
    name: &str,
    attributes: Attributes,
    value: Value,
) -> Result<()> {
    let key = vm.key(name);
    object::define(vm, holder, key, attributes, value)
}

pub fn install_accessor(
    vm: &mut Vm,
    holder: Object,
    name: &str,
    get: NativeFn,
    set: Option<NativeFn>,
) -> Result<()> {
    let getter = NativeFunction::new(&format!("get {name}"), 0, get).create(vm);
    let setter = set.map(|set| NativeFunction::new(&format!("set {name}"), 1, set).create(vm));
    let accessor = Accessor::new(vm, getter.into(), setter.map_or(UNDEFINED, Value::from))?;
    install_value(vm, holder, name, NON_ENUMERABLE.with(ACCESSOR), accessor.value())
}

/// Makes a global constructor with its own functions, and gives `prototype` its methods.
pub fn install_class(
    vm: &mut Vm,
    constructor: NativeFunction,
    functions: Table,
    prototype: Object,
    methods: Table,
) -> Result<Object> {
    let constructor = constructor.install_constructor(vm, prototype)?;
    install_methods(vm, constructor, functions)?;
    install_methods(vm, prototype, methods)?;
    constructor.make_watched(vm);
    Ok(constructor)
}

/// Makes a global object such as `Math`. It is watched, so that its members are constants to compiled code.
pub fn install_namespace(
    vm: &mut Vm,
    name: &str,
    functions: Table,
    constants: &[(&str, f64)],
) -> Result<Object> {
    let namespace = object::new(vm);
    install_methods(vm, namespace, functions)?;
    install_constants(vm, namespace, constants)?;
    namespace.make_watched(vm);
    install_value(vm, globals(vm).object, name, NON_ENUMERABLE, namespace.into())?;
    Ok(namespace)
}

pub fn text(vm: &mut Vm, text: &str) -> Result<Value> {
    Str::from_text(vm, text).map(Value::from)
}

/// An index or a length as a value.
#[inline]
pub fn count(count: impl Into<u64>) -> Value {
    let count = count.into();
    i32::try_from(count).map_or(Value::double(count as f64), Value::int32)
}

/// `None` for an argument that is missing or undefined.
#[inline]
pub fn given(value: Value) -> Option<Value> {
    (value != UNDEFINED).then_some(value)
}

pub fn require_object(vm: &mut Vm, value: Value) -> Result<Object> {
    Object::from_value(value)
        .ok_or_else(|| type_error(vm, format_args!("{} is not an object", describe(value))))
}

/// The receiver, which must be an object of `class`.
#[inline]
pub fn this_object(vm: &mut Vm, arguments: Arguments, class: Class) -> Result<Object> {
    Object::from_value(arguments.receiver())
        .filter(|object| object.class() == class)
        .ok_or_else(|| wrong_receiver(vm, arguments, class))
}

#[cold]
fn wrong_receiver(vm: &mut Vm, arguments: Arguments, class: Class) -> Thrown {
    let method = &arguments.closure().function().declaration.name;
    not_a(vm, class::name(class), &format!("the receiver of {method}, {},", describe(arguments.receiver())))
}

/// The receiver if it is a primitive of the right type, or else what a receiver of `class` wraps.
pub fn this_primitive<T>(
    vm: &mut Vm,
    arguments: Arguments,
    class: Class,
    read: fn(Value) -> Option<T>,
) -> Result<T> {
    if let Some(primitive) = read(arguments.receiver()) {
        return Ok(primitive);
    }
    let wrapper = this_object(vm, arguments, class)?;
    Ok(read(wrapper.reserved(slot::PRIMITIVE)).expect("a wrapper holds a primitive of its class"))
}

/// How `Boolean` and `Number` end: a call gives the primitive, and `new` wraps it.
pub fn wrap_if_new(
    vm: &mut Vm,
    arguments: Arguments,
    class: Class,
    prototype: Object,
    primitive: Value,
) -> Result<Value> {
    if arguments.extra() == UNDEFINED {
        return Ok(primitive);
    }
    let shape = shape_from_constructor(vm, arguments.extra(), class, prototype)?;
    let wrapper = Object::new(vm, shape);
    wrapper.set_reserved(vm, slot::PRIMITIVE, primitive);
    Ok(wrapper.into())
}

/// An index from 0 to `length`, where a negative argument counts from the end.
#[inline]
pub fn relative_index(vm: &mut Vm, argument: Value, length: u64) -> Result<u64> {
    let index = match argument.as_int32() {
        Some(int) => int.into(),
        None => to_integer(vm, argument)? as i64,
    };
    Ok(if index < 0 { length.saturating_add_signed(index) } else { length.min(index as u64) })
}

/// The start and the end that `slice` takes. The end is never before the start.
#[inline]
pub fn relative_range(vm: &mut Vm, arguments: Arguments, length: u64) -> Result<Range<u64>> {
    let start = relative_index(vm, arguments.get(0), length)?;
    let end = given(arguments.get(1)).map_or(Ok(length), |end| relative_index(vm, end, length))?;
    Ok(start..end.max(start))
}

/// Invoke: calls the method of `base` with this name, and no arguments.
pub fn invoke(vm: &mut Vm, base: Value, name: &str) -> Result<Value> {
    let key = vm.key(name);
    let method = object::get_of_value(vm, base, key)?;
    crate::function::call(vm, method, base, &[])
}
