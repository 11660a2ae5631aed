//! `Promise`.
//!
//! The standard makes resolving functions, handlers and promises that no program can see. They are left out here,
//! while the order of jobs and of all that a program can observe stays the same.

mod capability;
mod combinators;
mod finally;
mod reaction;
mod rejections;
mod resolution;
mod status;

use patas_vm::{Arguments, Object, Result, Thrown, Value, Vm};

use self::capability::Capability;
pub use self::reaction::{Reaction, outcome_given, then};
pub use self::rejections::{Rejections, take_unhandled_rejection, track_rejections};
pub use self::resolution::{reject, resolve, settle};
pub use self::status::{FIRST_STATUS, State, new, state};
use super::support::{require_new, require_object, this_object};
use crate::function::{self, require_callable, species_constructor};
use crate::library::{Builtin, Table, builtin, link, species};
use crate::value::UNDEFINED;
use crate::{class, globals, object};

pub const GLOBALS: Table = &[link("Promise", &CONSTRUCTOR)];

static CONSTRUCTOR: Builtin =
    Builtin::constructor(builtin("Promise", 1, construct), Some(&PROTOTYPE), FUNCTIONS);

pub static PROTOTYPE: Builtin = Builtin::prototype(class::PROMISE, &CONSTRUCTOR, METHODS).tagged("Promise");

const FUNCTIONS: Table = &[
    builtin("all", 1, combinators::all),
    builtin("allSettled", 1, combinators::all_settled),
    builtin("any", 1, combinators::any),
    builtin("race", 1, combinators::race),
    builtin("reject", 1, |vm, it| settled(vm, it.receiver(), |_| Err(it.get(0)))),
    builtin("resolve", 1, resolved),
    builtin("try", 1, attempt),
    builtin("withResolvers", 0, with_resolvers),
    species(),
];

const METHODS: Table = &[
    link("then", &THEN),
    builtin("catch", 1, |vm, it| invoke_then(vm, it.receiver(), &[UNDEFINED, it.get(0)])),
    builtin("finally", 1, finally::finally),
];

static THEN: Builtin = Builtin::function(builtin("then", 2, |vm, it| {
    let promise = this_object(vm, it, class::PROMISE)?;
    let constructor = species_constructor(vm, promise, &CONSTRUCTOR)?;
    derive(vm, promise, constructor, [it.get(0), it.get(1)])
}));

/// A result, or what was thrown instead. Unlike a [`Thrown`], it leaves no exception pending.
pub type Outcome<T = Value> = std::result::Result<T, Value>;

/// Runs `action`, and takes what it throws.
#[inline]
pub fn catch<T>(vm: &mut Vm, action: impl FnOnce(&mut Vm) -> Result<T>) -> Outcome<T> {
    action(vm).map_err(|Thrown| vm.take_exception())
}

/// A new promise, which `start` is to see to. It is rejected if that throws.
pub fn begin(vm: &mut Vm, start: impl FnOnce(&mut Vm, Object) -> Result<()>) -> Value {
    let promise = new(vm);
    if let Err(exception) = catch(vm, |vm| start(vm, promise)) {
        reject(vm, promise, exception);
    }
    promise.into()
}

/// PromiseResolve with the realm's own `Promise`: `value` if it is such a promise, or else a new one for it.
pub fn coerce(vm: &mut Vm, value: Value) -> Result<Object> {
    let constructor = CONSTRUCTOR.get(vm);
    coerce_to(vm, constructor, value)
}

/// PromiseResolve.
fn coerce_to(vm: &mut Vm, constructor: Object, value: Value) -> Result<Object> {
    if let Some(promise) = as_promise(value)
        && object::get(vm, promise, globals(vm).names.constructor)? == constructor.into()
    {
        return Ok(promise);
    }
    let capability = Capability::new(vm, constructor.into())?;
    capability.settle(vm, Ok(value))?;
    Ok(capability.promise())
}

fn as_promise(value: Value) -> Option<Object> {
    Object::from_value(value).filter(|object| object.class() == class::PROMISE)
}

fn invoke_then(vm: &mut Vm, base: Value, handlers: &[Value]) -> Result<Value> {
    let method = object::get_of_value(vm, base, globals(vm).names.then)?;
    function::call(vm, method, base, handlers)
}

/// `then`, once it has its species.
fn derive(vm: &mut Vm, promise: Object, constructor: Object, handlers: [Value; 2]) -> Result<Value> {
    let capability = Capability::new(vm, constructor.into())?;
    Reaction::handlers(vm, handlers, Some(capability))?.subscribe(vm, promise)?;
    Ok(capability.promise().into())
}

fn construct(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let new_target = require_new(vm, arguments)?;
    let executor = require_callable(vm, arguments.get(0))?;
    let promise = PROTOTYPE.create_for(vm, new_target)?;
    status::initialize(vm, promise);
    resolution::lend_functions(vm, promise, |vm, functions| {
        function::call(vm, executor, UNDEFINED, &functions)
    })?;
    Ok(promise.into())
}

fn resolved(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let constructor = require_object(vm, arguments.receiver())?;
    coerce_to(vm, constructor, arguments.get(0)).map(Value::from)
}

/// Has `constructor` make a promise, and only then finds what to settle it with.
fn settled(vm: &mut Vm, constructor: Value, find: impl FnOnce(&mut Vm) -> Outcome) -> Result<Value> {
    let capability = Capability::new(vm, constructor)?;
    let outcome = find(vm);
    capability.settle(vm, outcome)?;
    Ok(capability.promise().into())
}

fn attempt(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    settled(vm, arguments.receiver(), |vm| {
        catch(vm, |vm| function::call_with(vm, arguments.get(0), UNDEFINED, arguments.iter().skip(1)))
    })
}

fn with_resolvers(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let [promise, resolve, reject] = capability::with_functions(vm, arguments.receiver())?;
    plain_object(vm, [("promise", promise), ("resolve", resolve), ("reject", reject)])
}

fn plain_object<const N: usize>(vm: &mut Vm, properties: [(&str, Value); N]) -> Result<Value> {
    let object = object::new(vm);
    for (name, value) in properties {
        let key = vm.key(name);
        object::create_data_property(vm, object, key, value)?;
    }
    Ok(object.into())
}
