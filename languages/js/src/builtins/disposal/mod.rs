//! `DisposableStack` and `AsyncDisposableStack`.

mod resources;

use patas_js_compiler::Timing;
use patas_vm::{Arguments, Object, Result, Value, Vm};

pub use self::resources::Resources;
use super::promise::{self, Reaction, catch, outcome_given};
use super::support::{given, require_new, this_object};
use crate::class;
use crate::error::reference_error;
use crate::function::require_callable;
use crate::library::{Builtin, Table, alias, builtin, getter, link, record};
use crate::symbol::WellKnown;
use crate::value::UNDEFINED;

/// The slot with a stack's [`Resources`], or undefined once it is disposed.
const RESOURCES: u8 = 0;

macro_rules! stacks {
    ($($timing:ident $name:literal, $class:ident, $constructor:ident, $prototype:ident, $method:literal $symbol:ident $dispose:ident;)*) => {
        pub const GLOBALS: Table = &[$(link($name, &$constructor)),*];

        $(
            static $constructor: Builtin =
                Builtin::constructor(builtin($name, 0, |vm, it| construct(vm, it, &$prototype)), Some(&$prototype), &[]);

            static $prototype: Builtin = Builtin::prototype(class::$class, &$constructor, &[
                builtin("adopt", 2, |vm, it| adopt(vm, it, Timing::$timing)),
                builtin("defer", 1, |vm, it| defer(vm, it, Timing::$timing)),
                builtin($method, 0, $dispose),
                getter("disposed", |vm, it| is_disposed(vm, it, Timing::$timing)),
                builtin("move", 0, |vm, it| transfer(vm, it, Timing::$timing, &$prototype)),
                builtin("use", 1, |vm, it| add(vm, it, Timing::$timing)),
                alias("", $method).at(WellKnown::$symbol),
            ])
            .tagged($name);
        )*

        fn this_stack(vm: &mut Vm, arguments: Arguments, timing: Timing) -> Result<Object> {
            this_object(vm, arguments, match timing { $(Timing::$timing => class::$class,)* })
        }
    };
}

stacks! {
    Sync "DisposableStack", DISPOSABLE_STACK, STACK, STACKS, "dispose" Dispose dispose;
    Async "AsyncDisposableStack", ASYNC_DISPOSABLE_STACK, ASYNC_STACK, ASYNC_STACKS,
        "disposeAsync" AsyncDispose dispose_async;
}

/// Goes on with `disposeAsync`. It closes over the resources and the promise.
static CONTINUE: Builtin = Builtin::function(builtin("", 2, |vm, it| {
    let [resources, promise] = record::captured(it);
    let (resources, promise) = (Resources::from_value(resources), record::object(promise));
    let outcome = catch(vm, |vm| {
        outcome_given(it).map(drop).or_else(|exception| resources.note(vm, exception))?;
        dispose_until_pending(vm, resources, promise)
    });
    outcome.unwrap_or_else(|exception| promise::reject(vm, promise, exception));
    Ok(UNDEFINED)
}));

fn resources_of(stack: Object) -> Option<Resources> {
    given(stack.reserved(RESOURCES)).map(Resources::from_value)
}

/// The resources of a receiver that must not be disposed.
fn this_resources(vm: &mut Vm, arguments: Arguments, timing: Timing) -> Result<Resources> {
    resources_of(this_stack(vm, arguments, timing)?)
        .ok_or_else(|| reference_error(vm, "the stack is already disposed"))
}

/// Marks the receiver as disposed.
fn take_resources(vm: &mut Vm, arguments: Arguments, timing: Timing) -> Result<Option<Resources>> {
    let stack = this_stack(vm, arguments, timing)?;
    Ok(resources_of(stack).inspect(|_| stack.set_reserved(vm, RESOURCES, UNDEFINED)))
}

fn construct(vm: &mut Vm, arguments: Arguments, prototype: &'static Builtin) -> Result<Value> {
    let new_target = require_new(vm, arguments)?;
    let (stack, resources) = (prototype.create_for(vm, new_target)?, Resources::new(vm));
    stack.set_reserved(vm, RESOURCES, resources.value());
    Ok(stack.into())
}

fn is_disposed(vm: &mut Vm, arguments: Arguments, timing: Timing) -> Result<Value> {
    Ok(Value::bool(resources_of(this_stack(vm, arguments, timing)?).is_none()))
}

fn add(vm: &mut Vm, arguments: Arguments, timing: Timing) -> Result<Value> {
    this_resources(vm, arguments, timing)?.add(vm, arguments.get(0), timing)?;
    Ok(arguments.get(0))
}

fn adopt(vm: &mut Vm, arguments: Arguments, timing: Timing) -> Result<Value> {
    let (resources, callback) =
        (this_resources(vm, arguments, timing)?, require_callable(vm, arguments.get(1))?);
    resources.add_callback(vm, callback, Some(arguments.get(0)), timing);
    Ok(arguments.get(0))
}

fn defer(vm: &mut Vm, arguments: Arguments, timing: Timing) -> Result<Value> {
    let (resources, callback) =
        (this_resources(vm, arguments, timing)?, require_callable(vm, arguments.get(0))?);
    resources.add_callback(vm, callback, None, timing);
    Ok(UNDEFINED)
}

fn transfer(vm: &mut Vm, arguments: Arguments, timing: Timing, prototype: &'static Builtin) -> Result<Value> {
    let (resources, stack) = (this_resources(vm, arguments, timing)?, prototype.create(vm));
    stack.set_reserved(vm, RESOURCES, resources.value());
    take_resources(vm, arguments, timing)?;
    Ok(stack.into())
}

fn dispose(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    take_resources(vm, arguments, Timing::Sync)?.map(|resources| resources.dispose(vm)).transpose()?;
    Ok(UNDEFINED)
}

fn dispose_async(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    Ok(promise::begin(vm, |vm, promise| {
        let resources = take_resources(vm, arguments, Timing::Async)?.unwrap_or_else(|| Resources::new(vm));
        dispose_until_pending(vm, resources, promise)
    }))
}

/// Resolves `promise` once no resource is left.
fn dispose_until_pending(vm: &mut Vm, resources: Resources, promise: Object) -> Result<()> {
    while let Some(pending) = resources.dispose(vm)? {
        let rest = Reaction::continue_in(CONTINUE.close_over(vm, [resources.value(), promise.into()]));
        let Err(exception) = catch(vm, |vm| rest.wait_for(vm, pending)) else { return Ok(()) };
        resources.note(vm, exception)?;
    }
    promise::resolve(vm, promise, UNDEFINED);
    Ok(())
}
