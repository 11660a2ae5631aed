//! `Object`.

mod define;
mod entries;
mod integrity;
mod methods;
mod tags;

pub use entries::{array_of_keys, fill_groups};
use integrity::Integrity;
pub use integrity::freeze;
use patas_mir::{Op, Reason};
use patas_vm::{Arguments, Draft, Object, Result, Value, Vm, WriteHeap};
pub use tags::{Tags, to_string};

use super::support::{given, invoke};
use crate::compare::same_value;
use crate::convert::to_object;
use crate::error::type_error;
use crate::library::{Builtin, Table, accessor, builtin, link};
use crate::value::{NULL, UNDEFINED, describe, is_nullish};
use crate::{class, object, stubs};

const FUNCTIONS: Table = &[
    builtin("assign", 2, entries::assign),
    builtin("create", 2, create).with_intrinsic(create_stub),
    builtin("defineProperties", 2, define::define_properties),
    builtin("defineProperty", 3, define::define_property),
    builtin("entries", 1, entries::entries),
    builtin("freeze", 1, |vm, arguments| freeze(vm, arguments.get(0))),
    builtin("fromEntries", 1, entries::from_entries),
    builtin("getOwnPropertyDescriptor", 2, define::get_own_property_descriptor),
    builtin("getOwnPropertyDescriptors", 1, define::get_own_property_descriptors),
    builtin("getOwnPropertyNames", 1, entries::get_own_property_names),
    builtin("getOwnPropertySymbols", 1, entries::get_own_property_symbols),
    builtin("getPrototypeOf", 1, |vm, arguments| prototype_of(vm, arguments.get(0))),
    builtin("groupBy", 2, entries::group_by),
    builtin("hasOwn", 2, methods::has_own)
        .with_intrinsic(|vm, it| methods::has_own_stub(vm, it.get(0), it.get(1), 1)),
    builtin("is", 2, |vm, arguments| same_value(vm, arguments.get(0), arguments.get(1)).map(Value::bool)),
    builtin("isExtensible", 1, integrity::is_extensible),
    builtin("isFrozen", 1, |vm, arguments| Integrity::Frozen.test(vm, arguments.get(0))),
    builtin("isSealed", 1, |vm, arguments| Integrity::Sealed.test(vm, arguments.get(0))),
    builtin("keys", 1, entries::keys).with_intrinsic(stubs::enumerate::own_keys),
    builtin("preventExtensions", 1, |vm, arguments| integrity::prevent_extensions(vm, arguments.get(0))),
    builtin("seal", 1, |vm, arguments| Integrity::Sealed.set(vm, arguments.get(0))),
    builtin("setPrototypeOf", 2, set_prototype_of),
    builtin("values", 1, entries::values),
];

const METHODS: Table = &[
    builtin("hasOwnProperty", 1, methods::has_own_property)
        .with_intrinsic(|vm, it| methods::has_own_stub(vm, it.receiver(), it.get(0), 0)),
    builtin("isPrototypeOf", 1, methods::is_prototype_of),
    builtin("propertyIsEnumerable", 1, methods::property_is_enumerable),
    builtin("toLocaleString", 0, |vm, arguments| invoke(vm, arguments.receiver(), "toString")),
    builtin("toString", 0, to_string),
    builtin("valueOf", 0, |vm, arguments| to_object(vm, arguments.receiver()).map(Value::from)),
    accessor("__proto__", |vm, arguments| prototype_of(vm, arguments.receiver()), set_proto),
    builtin("__defineGetter__", 2, |vm, arguments| define::Half::Getter.define(vm, arguments)),
    builtin("__defineSetter__", 2, |vm, arguments| define::Half::Setter.define(vm, arguments)),
    builtin("__lookupGetter__", 1, |vm, arguments| define::Half::Getter.look_up(vm, arguments)),
    builtin("__lookupSetter__", 1, |vm, arguments| define::Half::Setter.look_up(vm, arguments)),
];

pub const GLOBALS: Table = &[link("Object", &CONSTRUCTOR)];

pub static CONSTRUCTOR: Builtin =
    Builtin::constructor(builtin("Object", 1, construct), Some(&PROTOTYPE), FUNCTIONS);

pub static PROTOTYPE: Builtin =
    Builtin::prototype(class::OBJECT, &CONSTRUCTOR, METHODS).inheriting(None).on_creation(|vm, it| {
        it.set_flags(vm, it.shape().flags().with(class::flag::IMMUTABLE_PROTOTYPE));
        Ok(())
    });

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    if let Some(target) = given(arguments.extra()).filter(|&target| target != arguments.callee()) {
        let shape = PROTOTYPE.shape_for(vm, target)?;
        return Ok(Object::new(vm, shape).into());
    }
    let value = arguments.get(0);
    Ok(if is_nullish(value) { object::new(vm) } else { to_object(vm, value)? }.into())
}

fn create(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let prototype = require_prototype(vm, arguments.get(0))?;
    let created = object::create(vm, prototype);
    given(arguments.get(1)).map_or(Ok(created.into()), |it| define::define_all(vm, created, it))
}

fn create_stub(vm: &mut Vm, arguments: Arguments) -> Option<Draft> {
    let prototype =
        Some(arguments.get(0)).filter(|&it| arguments.len() == 1 && (it.is_object() || it == NULL))?;
    let shape = object::root_shape(vm, class::OBJECT, prototype);
    Some(Draft::write(2, |w| {
        let expected = w.value(prototype);
        w.emit(Op::GuardSame(Reason::Identity), &[w.input(1), expected]);
        w.new_object(vm, shape, None, &[])
    }))
}

fn prototype_of(vm: &mut Vm, value: Value) -> Result<Value> {
    to_object(vm, value).and_then(|object| object::get_prototype_of(vm, object))
}

fn set_prototype_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let target = to_object(vm, arguments.get(0))?;
    let prototype = require_prototype(vm, arguments.get(1))?;
    change_prototype(vm, target, prototype)?;
    Ok(arguments.get(0))
}

fn set_proto(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (target, prototype) = (to_object(vm, arguments.receiver())?, arguments.get(0));
    if prototype.is_object() || prototype == NULL {
        change_prototype(vm, target, prototype)?;
    }
    Ok(UNDEFINED)
}

fn change_prototype(vm: &mut Vm, target: Object, prototype: Value) -> Result<()> {
    object::set_prototype_of(vm, target, prototype)?.map_err(|it| it.throw_about(vm, "change the prototype"))
}

pub fn require_prototype(vm: &mut Vm, value: Value) -> Result<Value> {
    if value.is_object() || value == NULL {
        return Ok(value);
    }
    Err(type_error(vm, format_args!("a prototype must be an object or null, not {}", describe(value))))
}
