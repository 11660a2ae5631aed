//! `Atomics`.

use std::time::Duration;

use patas_heap::{Fixed, Trace, Tracer};
use patas_vm::{Arguments, Object, Result, Value, Vm};

use super::waiters::{self, Waiter};
use super::{Element, View};
use crate::builtins::promise;
use crate::builtins::support::{count, given, text};
use crate::convert::{to_bigint, to_index, to_integer, to_number};
use crate::error::{range_error, type_error};
use crate::library::{Builtin, builtin};
use crate::value::{UNDEFINED, describe};
use crate::{function, jobs, object};

pub static ATOMICS: Builtin = Builtin::object(&[
    builtin("load", 2, load),
    builtin("store", 3, store),
    builtin("add", 3, |vm, it| modify(vm, it, u64::wrapping_add)),
    builtin("sub", 3, |vm, it| modify(vm, it, u64::wrapping_sub)),
    builtin("and", 3, |vm, it| modify(vm, it, |old, operand| old & operand)),
    builtin("or", 3, |vm, it| modify(vm, it, |old, operand| old | operand)),
    builtin("xor", 3, |vm, it| modify(vm, it, |old, operand| old ^ operand)),
    builtin("exchange", 3, |vm, it| modify(vm, it, |_, operand| operand)),
    builtin("compareExchange", 4, compare_exchange),
    builtin("isLockFree", 1, |vm, it| {
        Ok(Value::bool([1.0, 2.0, 4.0, 8.0].contains(&to_integer(vm, it.get(0))?)))
    }),
    builtin("wait", 4, wait),
    builtin("waitAsync", 4, wait_async),
    builtin("notify", 3, notify),
    builtin("pause", 0, pause),
])
.tagged("Atomics");

/// The element that the first two arguments name.
#[derive(Clone, Copy)]
struct Target {
    array: View,
    index: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Access,
    Notify,
    Wait,
}

impl Target {
    /// ValidateIntegerTypedArray and ValidateAtomicAccess.
    fn of(vm: &mut Vm, arguments: Arguments, purpose: Use) -> Result<Self> {
        let Some(array) = View::typed_array(arguments.get(0)) else {
            return Err(function::not_a(vm, "TypedArray", &describe(arguments.get(0))));
        };
        let (length, element) = (array.require_length(vm)?, array.element());
        let is_fit = match purpose {
            Use::Access => !element.is_float() && element != Element::Uint8Clamped,
            Use::Notify | Use::Wait => matches!(element, Element::Int32 | Element::BigInt64),
        };
        if !is_fit {
            let (method, name) = (&arguments.closure().function().declaration.name, element.array_name());
            return Err(type_error(vm, format_args!("Atomics.{method} does not take a {name}")));
        }
        if purpose == Use::Wait && !array.buffer().is_shared() {
            return Err(type_error(vm, "only a SharedArrayBuffer can be waited on"));
        }
        let index = to_index(vm, arguments.get(1))?;
        Ok(Self { array, index: require_below(vm, index, length)? })
    }

    /// RevalidateAtomicAccess, and then one atomic step. It gives the old value.
    fn update(self, vm: &mut Vm, change: impl Fn(u64) -> Option<u64>) -> Result<Value> {
        let (length, element) = (self.array.require_length(vm)?, self.array.element());
        let place = self.array.place(require_below(vm, self.index.into(), length)?);
        let old = self.array.buffer().with_block(|block| block.update(place, element.size(), change));
        Ok(element.decode(vm, old))
    }

    fn location(self) -> waiters::Location {
        waiters::Location { block: self.array.buffer().block(), offset: self.array.place(self.index) }
    }
}

fn require_below(vm: &mut Vm, index: u64, length: u32) -> Result<u32> {
    let found = u32::try_from(index).ok().filter(|&index| index < length);
    found.ok_or_else(|| range_error(vm, format_args!("the index {index} is outside an array of {length}")))
}

fn load(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    Target::of(vm, arguments, Use::Access)?.update(vm, |_| None)
}

fn store(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let target = Target::of(vm, arguments, Use::Access)?;
    let value = match target.array.element().is_bigint() {
        true => to_bigint(vm, arguments.get(2))?.value(),
        false => Value::number(to_integer(vm, arguments.get(2))? + 0.0),
    };
    let bits = target.array.element().encode(vm, value)?;
    target.update(vm, |_| Some(bits)).map(|_| value)
}

fn modify(vm: &mut Vm, arguments: Arguments, combine: fn(u64, u64) -> u64) -> Result<Value> {
    let target = Target::of(vm, arguments, Use::Access)?;
    let operand = target.array.element().encode(vm, arguments.get(2))?;
    target.update(vm, |old| Some(combine(old, operand)))
}

fn compare_exchange(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let target = Target::of(vm, arguments, Use::Access)?;
    let element = target.array.element();
    let (expected, new) = (element.encode(vm, arguments.get(2))?, element.encode(vm, arguments.get(3))?);
    target.update(vm, |old| (old == expected).then_some(new))
}

/// Starts to wait, unless the element is not what was expected. The timeout is `None` for one that never ends.
fn enlist(vm: &mut Vm, arguments: Arguments) -> Result<(Option<Waiter>, Option<Duration>)> {
    let target = Target::of(vm, arguments, Use::Wait)?;
    let element = target.array.element();
    let (expected, milliseconds) = (element.encode(vm, arguments.get(2))?, to_number(vm, arguments.get(3))?);
    let timeout = Duration::try_from_secs_f64(milliseconds.clamp(0.0, f64::INFINITY).abs() / 1000.0).ok();
    Ok((Waiter::enlist(target.location(), element.size(), expected), timeout))
}

fn verdict(vm: &mut Vm, was_notified: bool) -> Result<Value> {
    text(vm, if was_notified { "ok" } else { "timed-out" })
}

fn wait(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (Some(waiter), timeout) = enlist(vm, arguments)? else { return text(vm, "not-equal") };
    let was_notified = waiter.sleep(timeout, || vm.check_stack())?;
    verdict(vm, was_notified)
}

impl Trace for Waiter {
    fn trace(&self, _: &mut Tracer) {}
}

fn wait_async(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let value = match enlist(vm, arguments)? {
        (None, _) => text(vm, "not-equal")?,
        (Some(waiter), Some(Duration::ZERO)) => verdict(vm, waiter.leave())?,
        (Some(waiter), timeout) => {
            let (promise, waiter) = (promise::new(vm), vm.allocate_fixed(waiter));
            let task = jobs::schedule(vm, timeout, end_wait, [promise.into(), waiter.value(), UNDEFINED]);
            waiter.wake_with(jobs::waker(vm, task));
            if timeout.is_none() && !waiter.is_in_reach_of_others() {
                jobs::make_dormant(vm, task);
            }
            promise.into()
        }
    };
    let result = object::new(vm);
    for (name, value) in [("async", Value::bool(value.is_object())), ("value", value)] {
        let key = vm.key(name);
        object::create_data_property(vm, result, key, value)?;
    }
    Ok(result.into())
}

fn end_wait(vm: &mut Vm, [promise, waiter, _]: [Value; 3]) -> Result<()> {
    let outcome = verdict(vm, Fixed::<Waiter>::from_value(waiter).expect("the task has a waiter").leave())?;
    promise::resolve(vm, Object::from_value(promise).expect("the task has a promise"), outcome);
    Ok(())
}

fn notify(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let target = Target::of(vm, arguments, Use::Notify)?;
    let most = given(arguments.get(2)).map_or(Ok(f64::INFINITY), |it| to_integer(vm, it))?;
    let is_shared = target.array.buffer().is_shared();
    Ok(count(if is_shared { waiters::notify(&target.location(), most as usize) as u64 } else { 0 }))
}

fn pause(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    if let Some(hint) = given(arguments.get(0)).filter(|it| it.as_number().is_none_or(|it| it.fract() != 0.0))
    {
        return Err(function::not_a(vm, "whole number", &describe(hint)));
    }
    std::hint::spin_loop();
    Ok(UNDEFINED)
}
