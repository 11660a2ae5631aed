//! A DisposeCapability: what a block with `using`, or a `DisposableStack`, has to dispose of.

use patas_js_compiler::Timing;
use patas_vm::{Environment, Result, Value, Vm};

use crate::builtins::{error, promise};
use crate::error::type_error;
use crate::function::{self, get_method};
use crate::library::record;
use crate::symbol::WellKnown;
use crate::value::{UNDEFINED, describe, is_nullish};

/// The latest resource, which links to the one before it. The hole if there is none.
const TOP: u32 = 0;
/// What has been thrown so far, or the hole.
const EXCEPTION: u32 = 1;
/// The standard's `needsAwait`: an `await using` had null, and still owes a pause.
const OWES_AWAIT: u32 = 2;
const HAS_AWAITED: u32 = 3;

const TRUE: Value = Value::bool(true);
const FALSE: Value = Value::bool(false);

/// How one resource is disposed of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    Sync,
    Async,
    /// A sync method stands in for an async one, and so its result is dropped and its exception is awaited.
    Fallback,
    /// `await using` of undefined or null.
    Pause,
}

#[derive(Clone, Copy)]
pub struct Resources(Environment);

impl Resources {
    pub fn new(vm: &mut Vm) -> Self {
        Self(record::new(vm, [Value::HOLE, Value::HOLE, FALSE, FALSE]))
    }

    pub fn from_value(value: Value) -> Self {
        Self(record::nested(value))
    }

    pub fn value(self) -> Value {
        self.0.value()
    }

    /// AddDisposableResource, of a value with its own method.
    pub fn add(self, vm: &mut Vm, value: Value, timing: Timing) -> Result<()> {
        let methods: &[_] = match timing {
            Timing::Sync => &[(WellKnown::Dispose, Manner::Sync)],
            Timing::Async => {
                &[(WellKnown::AsyncDispose, Manner::Async), (WellKnown::Dispose, Manner::Fallback)]
            }
        };
        if is_nullish(value) {
            if timing == Timing::Async {
                self.push(vm, Manner::Pause, [UNDEFINED; 3]);
            }
            return Ok(());
        }
        for &(symbol, manner) in methods.iter().filter(|_| value.is_object()) {
            if let Some(method) = get_method(vm, value, symbol.key(vm))? {
                self.push(vm, manner, [method, value, Value::HOLE]);
                return Ok(());
            }
        }
        let wanted = methods[0].0.description();
        Err(type_error(vm, format_args!("{} is not an object with a {wanted} method", describe(value))))
    }

    /// Adds a function to call.
    pub fn add_callback(self, vm: &mut Vm, callback: Value, argument: Option<Value>, timing: Timing) {
        let manner = if timing == Timing::Sync { Manner::Sync } else { Manner::Async };
        self.push(vm, manner, [callback, UNDEFINED, argument.unwrap_or(Value::HOLE)]);
    }

    fn push(self, vm: &mut Vm, manner: Manner, [method, receiver, argument]: [Value; 3]) {
        let resource =
            record::new(vm, [self.0.get(TOP), Value::int32(manner as i32), method, receiver, argument]);
        self.0.set(vm, TOP, resource.value());
    }

    /// Keeps an exception for the end. It suppresses any earlier one.
    pub fn note(self, vm: &mut Vm, exception: Value) -> Result<()> {
        let combined = match self.0.get(EXCEPTION) {
            earlier if earlier == Value::HOLE => exception,
            earlier => {
                error::suppression(vm, "disposal threw after another exception", exception, earlier)?.into()
            }
        };
        self.0.set(vm, EXCEPTION, combined);
        Ok(())
    }

    /// DisposeResources, up to the next value that it awaits. At the end it throws what has been [noted](Self::note).
    pub fn dispose(self, vm: &mut Vm) -> Result<Option<Value>> {
        while let Some(resource) = Environment::from_value(self.0.get(TOP)) {
            let [below, manner, method, receiver, argument] = record::fields(resource);
            let is = |wanted: Manner| manner == Value::int32(wanted as i32);
            if is(Manner::Sync) && self.take_owed_await(vm) {
                return Ok(Some(UNDEFINED));
            }
            self.0.set(vm, TOP, below);
            if is(Manner::Pause) {
                self.0.set(vm, OWES_AWAIT, TRUE);
                continue;
            }
            let call = |vm: &mut Vm| {
                function::call_with(vm, method, receiver, (argument != Value::HOLE).then_some(argument))
            };
            let outcome = if is(Manner::Fallback) {
                Ok(promise::begin(vm, |vm, promise| {
                    call(vm).map(|_| promise::resolve(vm, promise, UNDEFINED))
                }))
            } else {
                promise::catch(vm, call)
            };
            match outcome {
                Err(exception) => self.note(vm, exception)?,
                Ok(_) if is(Manner::Sync) => {}
                Ok(pending) => {
                    self.0.set(vm, HAS_AWAITED, TRUE);
                    return Ok(Some(pending));
                }
            }
        }
        match self.0.get(EXCEPTION) {
            _ if self.take_owed_await(vm) => Ok(Some(UNDEFINED)),
            exception if exception == Value::HOLE => Ok(None),
            exception => Err(vm.throw(exception)),
        }
    }

    fn take_owed_await(self, vm: &Vm) -> bool {
        let is_owed = self.0.get(OWES_AWAIT) == TRUE && self.0.get(HAS_AWAITED) == FALSE;
        self.0.set(vm, OWES_AWAIT, FALSE);
        is_owed
    }
}
