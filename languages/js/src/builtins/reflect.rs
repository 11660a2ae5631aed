//! `Reflect` and `Proxy`: calling the internal methods of an object, and supplying them.

use patas_vm::{Arguments, Elements, Key, Object, Result, Value, Vm};

use super::descriptor;
use super::function::{apply_to_list, argument_list};
use super::object::{array_of_keys, require_prototype};
use super::support::{require_new, require_object};
use crate::convert::to_property_key;
use crate::function::{self, require_callable, require_constructor};
use crate::library::{Builtin, Table, builtin, link};
use crate::object::{self, Verdict, proxy};
use crate::value::{NULL, UNDEFINED};

pub const GLOBALS: Table = &[link("Proxy", &PROXY), link("Reflect", &REFLECT)];

static REFLECT: Builtin = Builtin::object(FUNCTIONS).tagged("Reflect");

const FUNCTIONS: Table = &[
    builtin("apply", 3, |vm, it| {
        require_callable(vm, it.get(0)).and_then(|callee| apply_to_list(vm, callee, it.get(1), it.get(2)))
    }),
    builtin("construct", 2, construct),
    builtin("defineProperty", 3, |vm, it| {
        let (target, key) = target_and_key(vm, it)?;
        let descriptor = descriptor::from_object(vm, it.get(2))?;
        object::define_own_property(vm, target, key, descriptor).map(succeeded)
    }),
    builtin("deleteProperty", 2, |vm, it| {
        target_and_key(vm, it).and_then(|(target, key)| object::delete(vm, target, key)).map(succeeded)
    }),
    builtin("get", 2, |vm, it| {
        let (target, key) = target_and_key(vm, it)?;
        object::get_with_receiver(vm, target, key, or_target(it, 2))
    }),
    builtin("getOwnPropertyDescriptor", 2, |vm, it| {
        target_and_key(vm, it).and_then(|(target, key)| descriptor::of_own_property(vm, target, key))
    }),
    builtin("getPrototypeOf", 1, |vm, it| target(vm, it).and_then(|it| object::get_prototype_of(vm, it))),
    builtin("has", 2, |vm, it| {
        target_and_key(vm, it)
            .and_then(|(target, key)| object::has_property(vm, target, key))
            .map(Value::bool)
    }),
    builtin("isExtensible", 1, |vm, it| {
        target(vm, it).and_then(|it| object::is_extensible(vm, it)).map(Value::bool)
    }),
    builtin("ownKeys", 1, |vm, it| target(vm, it).and_then(|it| own_keys(vm, it, |_| true))),
    builtin("preventExtensions", 1, |vm, it| {
        target(vm, it).and_then(|it| object::prevent_extensions(vm, it)).map(succeeded)
    }),
    builtin("set", 3, |vm, it| {
        let (target, key) = target_and_key(vm, it)?;
        object::set_with_receiver(vm, target, key, it.get(2), or_target(it, 3)).map(succeeded)
    }),
    builtin("setPrototypeOf", 2, |vm, it| {
        let (target, prototype) = (target(vm, it)?, require_prototype(vm, it.get(1))?);
        object::set_prototype_of(vm, target, prototype).map(succeeded)
    }),
];

static PROXY: Builtin = Builtin::constructor(
    builtin("Proxy", 2, |vm, it| require_new(vm, it).and_then(|_| new_proxy(vm, it))),
    None,
    &[builtin("revocable", 2, revocable)],
);

/// Its state is the proxy, until it has been called.
static REVOKE: Builtin = Builtin::function(builtin("", 0, |vm, it| {
    let state = it.closure().environment();
    if let Some(proxy) = Object::from_value(state.get(0)) {
        proxy::revoke(vm, proxy);
        state.set(vm, 0, NULL);
    }
    Ok(UNDEFINED)
}));

fn target(vm: &mut Vm, arguments: Arguments) -> Result<Object> {
    require_object(vm, arguments.get(0))
}

fn target_and_key(vm: &mut Vm, arguments: Arguments) -> Result<(Object, Key)> {
    Ok((target(vm, arguments)?, to_property_key(vm, arguments.get(1))?))
}

/// An argument for which the target stands if it is missing, but not if it is undefined.
fn or_target(arguments: Arguments, index: usize) -> Value {
    arguments.get(if index < arguments.len() { index } else { 0 })
}

fn succeeded(verdict: Verdict) -> Value {
    Value::bool(verdict.is_ok())
}

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    require_constructor(vm, arguments.get(0))?;
    let new_target = require_constructor(vm, or_target(arguments, 2))?;
    let list = argument_list(vm, arguments.get(1))?;
    function::construct(vm, arguments.get(0), list.iter(), new_target).map(Value::from)
}

/// An array of those own keys that are wanted.
pub fn own_keys(vm: &mut Vm, holder: Object, is_wanted: fn(Key) -> bool) -> Result<Value> {
    let keys = object::own_property_keys(vm, holder)?;
    let wanted: Vec<_> = keys.iter().filter(|&key| is_wanted(key)).map(Key::value).collect();
    let keys = Elements::from_values(vm, &wanted)?;
    Ok(array_of_keys(vm, keys, 0))
}

fn new_proxy(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (target, handler) = (target(vm, arguments)?, require_object(vm, arguments.get(1))?);
    proxy::create(vm, target, handler).map(Value::from)
}

fn revocable(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let proxy = new_proxy(vm, arguments)?;
    let (revoke, pair) = (REVOKE.close_over(vm, [proxy]), object::new(vm));
    for (name, value) in [("proxy", proxy), ("revoke", revoke.into())] {
        let key = vm.key(name);
        object::create_data_property(vm, pair, key, value)?;
    }
    Ok(pair.into())
}
