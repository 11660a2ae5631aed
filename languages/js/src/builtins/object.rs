//! `Object`.

use std::cell::RefCell;

use patas_heap::{Trace, Tracer};
use patas_layout::Kinds;
use patas_mir::{Effects, Heap, Op, Reason, Type};
use patas_vm::{
    Arguments, Class, Draft, Elements, Key, Lookup, Object, Result, Root, Str, Value, Vm, WriteHeap, helper,
};
use rustc_hash::FxHashMap;

use super::descriptor;
use super::support::{given, invoke, require_object, text};
use crate::compare::same_value;
use crate::convert::{as_array_index, key_to_string, to_object, to_property_key};
use crate::error::type_error;
use crate::library::{Builtin, Table, accessor, builtin, link};
use crate::object::keys::{self, KeyList, Reach, is_enumerable};
use crate::object::{self, Descriptor, Exotic, OwnProperty, array, cached};
use crate::value::{NULL, UNDEFINED, describe, is_nullish};
use crate::{class, globals, stubs};

const FUNCTIONS: Table = &[
    builtin("create", 2, create).with_intrinsic(create_stub),
    builtin("defineProperties", 2, define_properties),
    builtin("defineProperty", 3, define_property),
    builtin("freeze", 1, |vm, arguments| Integrity::Frozen.set(vm, arguments.get(0))),
    builtin("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
    builtin("getOwnPropertyNames", 1, get_own_property_names),
    builtin("getPrototypeOf", 1, |vm, arguments| prototype_of(vm, arguments.get(0))),
    builtin("is", 2, |vm, arguments| same_value(vm, arguments.get(0), arguments.get(1)).map(Value::bool)),
    builtin("isExtensible", 1, is_extensible),
    builtin("isFrozen", 1, |vm, arguments| Integrity::Frozen.test(vm, arguments.get(0))),
    builtin("isSealed", 1, |vm, arguments| Integrity::Sealed.test(vm, arguments.get(0))),
    builtin("keys", 1, keys).with_intrinsic(stubs::enumerate::own_keys),
    builtin("preventExtensions", 1, prevent_extensions),
    builtin("seal", 1, |vm, arguments| Integrity::Sealed.set(vm, arguments.get(0))),
    builtin("setPrototypeOf", 2, set_prototype_of),
];

const METHODS: Table = &[
    builtin("hasOwnProperty", 1, has_own_property).with_intrinsic(has_own_property_stub),
    builtin("isPrototypeOf", 1, is_prototype_of),
    builtin("propertyIsEnumerable", 1, property_is_enumerable),
    builtin("toLocaleString", 0, |vm, arguments| invoke(vm, arguments.receiver(), "toString")),
    builtin("toString", 0, to_string),
    builtin("valueOf", 0, |vm, arguments| to_object(vm, arguments.receiver()).map(Value::from)),
    accessor("__proto__", |vm, arguments| prototype_of(vm, arguments.receiver()), set_proto),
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
    given(arguments.get(1)).map_or(Ok(created.into()), |properties| define_all(vm, created, properties))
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

fn define_property(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let target = require_object(vm, arguments.get(0))?;
    let key = to_property_key(vm, arguments.get(1))?;
    let descriptor = descriptor::from_object(vm, arguments.get(2))?;
    object::define_or_throw(vm, target, key, descriptor)?;
    Ok(target.into())
}

fn define_properties(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let target = require_object(vm, arguments.get(0))?;
    define_all(vm, target, arguments.get(1))
}

/// ObjectDefineProperties, which reads every descriptor before it applies the first.
fn define_all(vm: &mut Vm, target: Object, properties: Value) -> Result<Value> {
    let source = to_object(vm, properties)?;
    let keys = object::own_property_keys(vm, source)?;
    let mut pending = Vec::new();
    for key in keys.iter() {
        if is_enumerable(vm, source, key)? {
            let fields = object::get(vm, source, key)?;
            let read = descriptor::from_object(vm, fields)?;
            let values =
                [read.value, read.get, read.set].map(|it| it.map(|value| Root::new(&vm.heap, value)));
            pending.push((key, read, values));
        }
    }
    for (key, read, values) in pending {
        let [value, get, set] = values.map(|it| it.map(|root| root.get()));
        object::define_or_throw(vm, target, key, Descriptor { value, get, set, ..read })?;
    }
    Ok(target.into())
}

fn get_own_property_descriptor(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let holder = to_object(vm, arguments.get(0))?;
    let key = to_property_key(vm, arguments.get(1))?;
    let Some(property) = object::get_own_property(vm, holder, key)? else { return Ok(UNDEFINED) };
    descriptor::to_object(vm, property.into()).map(Value::from)
}

fn get_own_property_names(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let holder = to_object(vm, arguments.get(0))?;
    let keys = object::own_property_keys(vm, holder)?;
    let keys = Elements::from_values(
        vm,
        &keys.iter().map(Key::value).filter(|it| it.is_int32() || it.is_string()).collect::<Vec<_>>(),
    )?;
    array_of_keys(vm, KeyList { keys, vouched: 0 })
}

fn keys(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let holder = to_object(vm, arguments.get(0))?;
    let list = keys::enumerable(vm, holder, Reach::Own)?;
    array_of_keys(vm, list)
}

fn array_of_keys(vm: &mut Vm, KeyList { keys, vouched }: KeyList) -> Result<Value> {
    let names = keys.slice(vm, 0..keys.len())?;
    for index in vouched..keys.len() {
        let name = key_to_string(vm, Key::from_value(keys.get(index).expect("the list has no holes")))?;
        names.set(vm, index, name.into());
    }
    Ok(array::new(vm, names).into())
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

fn require_prototype(vm: &mut Vm, value: Value) -> Result<Value> {
    if value.is_object() || value == NULL {
        return Ok(value);
    }
    Err(type_error(vm, format_args!("a prototype must be an object or null, not {}", describe(value))))
}

fn is_extensible(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    Object::from_value(arguments.get(0))
        .map_or(Ok(false), |it| object::is_extensible(vm, it))
        .map(Value::bool)
}

fn prevent_extensions(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    if let Some(target) = Object::from_value(arguments.get(0)) {
        object::prevent_extensions(vm, target)?.map_err(|it| it.throw_about(vm, "prevent extensions"))?;
    }
    Ok(arguments.get(0))
}

pub fn freeze(vm: &mut Vm, value: Value) -> Result<Value> {
    Integrity::Frozen.set(vm, value)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Integrity {
    Sealed,
    Frozen,
}

impl Integrity {
    /// SetIntegrityLevel.
    fn set(self, vm: &mut Vm, value: Value) -> Result<Value> {
        let Some(target) = Object::from_value(value) else { return Ok(value) };
        object::prevent_extensions(vm, target)?.map_err(|it| it.throw_about(vm, "prevent extensions"))?;
        for key in object::own_property_keys(vm, target)?.iter() {
            let is_writable =
                object::get_own_property(vm, target, key)?.is_some_and(OwnProperty::is_writable);
            let writable = (self == Self::Frozen && is_writable).then_some(false);
            let descriptor = Descriptor { configurable: Some(false), writable, ..Descriptor::default() };
            object::define_or_throw(vm, target, key, descriptor)?;
        }
        Ok(value)
    }

    /// TestIntegrityLevel.
    fn test(self, vm: &mut Vm, value: Value) -> Result<Value> {
        let Some(target) = Object::from_value(value) else { return Ok(Value::TRUE) };
        if object::is_extensible(vm, target)? {
            return Ok(Value::FALSE);
        }
        let is_loose = |it: OwnProperty| it.is_configurable() || (self == Self::Frozen && it.is_writable());
        for key in object::own_property_keys(vm, target)?.iter() {
            if object::get_own_property(vm, target, key)?.is_some_and(is_loose) {
                return Ok(Value::FALSE);
            }
        }
        Ok(Value::TRUE)
    }
}

fn has_own_property(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let key = to_property_key(vm, arguments.get(0))?;
    let holder = to_object(vm, arguments.receiver())?;
    Ok(Value::bool(object::get_own_property(vm, holder, key)?.is_some()))
}

helper! {
    /// The hole where the answer takes more than a look.
    static HAS_OWN: Effects::PURE.reading(Heap::ALL) => fn has_own(vm, holder: Object, name: Value) -> Value {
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

fn has_own_property_stub(vm: &mut Vm, arguments: Arguments) -> Option<Draft> {
    has_stored(vm, Object::from_value(arguments.receiver())?, arguments.get(0))?;
    Some(Draft::write(2, |w| {
        let holder = w.unbox(Type::Object, w.input(0));
        let answer = w.call_helper(&HAS_OWN, &[holder, w.input(1)]);
        w.emit(Op::GuardKinds(Kinds::BOOL), &[answer])
    }))
}

fn is_prototype_of(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let Some(heir) = Object::from_value(arguments.get(0)) else { return Ok(Value::FALSE) };
    let prototype = to_object(vm, arguments.receiver())?;
    object::inherits_from(vm, heir, prototype).map(Value::bool)
}

fn property_is_enumerable(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let key = to_property_key(vm, arguments.get(0))?;
    let holder = to_object(vm, arguments.receiver())?;
    is_enumerable(vm, holder, key).map(Value::bool)
}

pub fn to_string(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let receiver = arguments.receiver();
    if is_nullish(receiver) {
        return text(vm, if receiver == NULL { "[object Null]" } else { "[object Undefined]" });
    }
    let object = to_object(vm, receiver)?;
    let class = match object.class() {
        _ if array::is_array(vm, receiver)? => class::ARRAY,
        _ if object.is_closure() => class::FUNCTION,
        class if class.0 <= class::MAPPED_ARGUMENTS.0 => class,
        _ => class::OBJECT,
    };
    if let Some(tag) =
        Str::from_value(object::get(vm, object, crate::symbol::WellKnown::ToStringTag.key(vm))?)
    {
        let (open, close) = (Str::from_text(vm, "[object ")?, Str::from_text(vm, "]")?);
        return Ok(open.concat(vm, tag)?.concat(vm, close)?.into());
    }
    Ok(globals(vm).builtins.tags.of_class(vm, class).into())
}

/// The results of `toString`. They are interned, since programs mostly compare them with literals.
#[derive(Default)]
pub struct Tags {
    classes: RefCell<FxHashMap<Class, Key>>,
}

impl Tags {
    fn text(vm: &mut Vm, tag: &str) -> Key {
        vm.key(&format!("[object {tag}]"))
    }

    /// Keys are born old, so keeping one needs no barrier.
    fn of_class(&self, vm: &mut Vm, class: Class) -> Key {
        if let Some(&known) = self.classes.borrow().get(&class) {
            return known;
        }
        let text = Self::text(vm, class::name(class));
        self.classes.borrow_mut().insert(class, text);
        text
    }
}

impl Trace for Tags {
    fn trace(&self, tracer: &mut Tracer) {
        self.classes.borrow().values().for_each(|&text| tracer.visit_pinned(text));
    }
}
