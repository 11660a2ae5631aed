//! `setTimeout` and its kin.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use patas_js::jobs::{self, TaskId};
use patas_js::value::UNDEFINED;
use patas_js::{convert, function, globals};
use patas_vm::{Arguments, Elements, Result, Value, Vm};
use rustc_hash::FxHashMap;

use crate::state;

/// The number that a program knows a timer by. An interval keeps it from one task to the next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TimerId(u64);

impl TimerId {
    fn from_value(value: Value) -> Option<Self> {
        value.as_number().filter(|number| number.fract() == 0.0).map(|number| Self(number as u64))
    }
}

struct Timer {
    task: TaskId,
    period: Option<Duration>,
}

#[derive(Default)]
pub struct Timers {
    active: RefCell<FxHashMap<TimerId, Timer>>,
    last_id: Cell<u64>,
}

pub fn set_timeout(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    start(vm, arguments, |_| None)
}

pub fn set_interval(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    start(vm, arguments, Some)
}

fn start(vm: &mut Vm, arguments: Arguments, period: fn(Duration) -> Option<Duration>) -> Result<Value> {
    let callback = function::require_callable(vm, arguments.get(0))?;
    let delay = Duration::from_millis(convert::to_int32(vm, arguments.get(1))?.try_into().unwrap_or(0));
    let rest = Elements::from_values(vm, &Vec::from_iter(arguments.iter().skip(2)))?;
    let timers = &state::of(vm)?.timers;
    timers.last_id.update(|last| last + 1);
    let (id, number) = (TimerId(timers.last_id.get()), Value::number(timers.last_id.get() as f64));
    let task = jobs::schedule(vm, Some(delay), fire, [number, callback, rest.into()]);
    timers.active.borrow_mut().insert(id, Timer { task, period: period(delay) });
    vm.collect_if_due();
    Ok(number)
}

fn fire(vm: &mut Vm, values @ [id, callback, rest]: [Value; 3]) -> Result<()> {
    let (id, timers) = (TimerId::from_value(id).expect("the task holds an id"), &state::of(vm)?.timers);
    // An interval starts again before its callback runs, so that the callback can clear it.
    let period = timers.active.borrow_mut().remove(&id).and_then(|timer| timer.period);
    if period.is_some() {
        timers
            .active
            .borrow_mut()
            .insert(id, Timer { task: jobs::schedule(vm, period, fire, values), period });
    }
    let rest = Elements::from_value(rest).expect("the task holds a list");
    function::call_with(
        vm,
        callback,
        globals(vm).object.into(),
        (0..rest.len()).filter_map(|index| rest.get(index)),
    )
    .map(drop)
}

pub fn clear(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let id = TimerId::from_value(Value::number(convert::to_number(vm, arguments.get(0))?));
    let timers = &state::of(vm)?.timers;
    if let Some(timer) = id.and_then(|id| timers.active.borrow_mut().remove(&id)) {
        jobs::cancel(vm, timer.task);
    }
    Ok(UNDEFINED)
}

pub fn queue_microtask(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let callback = function::require_callable(vm, arguments.get(0))?;
    jobs::enqueue(
        vm,
        |vm, [callback, ..]| function::call(vm, callback, UNDEFINED, &[]).map(drop),
        [callback; 3],
    );
    vm.collect_if_due();
    Ok(UNDEFINED)
}
