//! Proxies. One that can be called is a native closure, whose environment is its state.
//!
//! The shape of a proxy has no prototype and its elements are sparse, so no stub or cache looks past it. Each trap
//! checks the stack, since a target or a handler may be another proxy.

mod invariants;
mod traps;

use patas_vm::{Arguments, Closure, Elements, Environment, Key, Object, Result, Shape, ShapeSpec, Value, Vm};
pub(super) use traps::Traps;

use super::array;
use crate::builtins::support::given;
use crate::error::type_error;
use crate::function::{self, as_constructor, get_method};
use crate::library::{Builtin, builtin};
use crate::value::{NULL, describe};
use crate::{class, globals};

/// The internal slot for the state of a proxy that is no closure.
const STATE: u8 = 0;
/// The variables of the state. Revoking makes both null.
const TARGET: u32 = 0;
const HANDLER: u32 = 1;

static FUNCTION: Builtin = Builtin::function(builtin("", 0, call));
static CONSTRUCTOR: Builtin = Builtin::constructor(builtin("", 0, call), None, &[]);

/// ProxyCreate.
pub(crate) fn create(vm: &mut Vm, target: Object, handler: Object) -> Result<Object> {
    let state = Environment::new(vm, None, 2, target.into())?;
    state.set(vm, HANDLER, handler.into());
    let proxy = if target.is_closure() {
        let model = if as_constructor(target.into()).is_some() { &CONSTRUCTOR } else { &FUNCTION };
        let native = Closure::from_value(model.get(vm).into()).expect("it is a function").function();
        let shape = Shape::root(vm, ShapeSpec::new(class::PROXY, NULL, 0));
        Closure::with_shape(vm, shape, native, state).object()
    } else {
        let shape = super::root_shape(vm, class::PROXY, NULL);
        let proxy = Object::new(vm, shape);
        proxy.set_reserved(vm, STATE, state.value());
        proxy
    };
    proxy.make_sparse(vm)?;
    Ok(proxy)
}

pub(crate) fn revoke(vm: &Vm, proxy: Object) {
    state(proxy).set(vm, TARGET, NULL);
    state(proxy).set(vm, HANDLER, NULL);
}

/// The target of `object` if it is a proxy. A TypeError if it has been revoked.
#[inline]
pub fn proxied_by(vm: &mut Vm, object: Object) -> Result<Option<Object>> {
    (object.class() == class::PROXY).then(|| part(vm, object, TARGET)).transpose()
}

fn state(proxy: Object) -> Environment {
    match Closure::from_value(proxy.into()) {
        Some(closure) => closure.environment(),
        None => Environment::from_value(proxy.reserved(STATE)).expect("a proxy has its state"),
    }
}

fn part(vm: &mut Vm, proxy: Object, variable: u32) -> Result<Object> {
    Object::from_value(state(proxy).get(variable)).ok_or_else(|| type_error(vm, "the proxy has been revoked"))
}

/// A method of a handler.
#[derive(Clone, Copy)]
struct Trap {
    name: Key,
    handler: Object,
    method: Value,
}

impl Trap {
    /// How each internal method begins: the target, and the trap if the handler has it.
    fn find(vm: &mut Vm, proxy: Object, name: Key) -> Result<(Object, Option<Self>)> {
        vm.check_stack()?;
        let (target, handler) = (part(vm, proxy, TARGET)?, part(vm, proxy, HANDLER)?);
        Ok((target, get_method(vm, handler.into(), name)?.map(|method| Self { name, handler, method })))
    }

    /// As [`find`](Self::find), for a trap too rare to have its name interned at the start.
    fn named(vm: &mut Vm, proxy: Object, name: &str) -> Result<(Object, Option<Self>)> {
        let name = vm.key(name);
        Self::find(vm, proxy, name)
    }

    fn call(self, vm: &mut Vm, arguments: &[Value]) -> Result<Value> {
        function::call(vm, self.method, self.handler.into(), arguments)
    }

    fn ask(self, vm: &mut Vm, arguments: &[Value]) -> Result<bool> {
        self.call(vm, arguments).map(|answer| vm.is_truthy(answer))
    }

    /// Throws the TypeError for what the trap has done.
    #[cold]
    fn fail<T>(self, vm: &mut Vm, deed: impl std::fmt::Display) -> Result<T> {
        Err(type_error(vm, format_args!("the proxy's {} trap {deed}", describe(self.name.value()))))
    }
}

/// A proxy has no realm of its own.
fn call(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    function::in_realm_of_caller(vm, |vm| call_or_construct(vm, arguments))
}

/// `[[Call]]` and `[[Construct]]`.
fn call_or_construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (proxy, names) = (arguments.closure().object(), &globals(vm).names);
    let new_target = given(arguments.extra()).and_then(Object::from_value);
    let (target, trap) = Trap::find(vm, proxy, new_target.map_or(names.apply, |_| names.construct))?;
    let Some(trap) = trap else {
        return match new_target {
            Some(it) => function::construct(vm, target.into(), arguments.iter(), it).map(Value::from),
            None => function::call_with(vm, target.into(), arguments.receiver(), arguments.iter()),
        };
    };
    let list = Elements::from_values(vm, &arguments.iter().collect::<Vec<_>>())?;
    let list = array::new(vm, list).into();
    let Some(new_target) = new_target else {
        return trap.call(vm, &[target.into(), arguments.receiver(), list]);
    };
    match trap.call(vm, &[target.into(), list, new_target.into()])? {
        made if made.is_object() => Ok(made),
        made => trap.fail(vm, format_args!("gave {}, which is not an object", describe(made))),
    }
}
