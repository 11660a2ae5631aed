//! Where generators and async functions start, wait and end.

use patas_vm::{Closure, Inputs, Result, Site, Value, Vm};

use crate::builtins::coroutine::{Frame, Kind, async_generator, async_iterator};
use crate::builtins::promise::{self, Outcome, Reaction};
use crate::value::UNDEFINED;
use crate::{class, function};

pub(super) fn new_generator(vm: &mut Vm, _: &Site, [callee, frame, _]: Inputs) -> Result<Value> {
    let flags = function::flags(Closure::from_value(callee).expect("a callee is a closure").function());
    let (generator, frame) =
        (Kind::of(flags).generator_prototype().create_for(vm, callee)?, Frame::from_value(frame));
    frame.open(vm, callee, generator);
    frame.attach(vm, generator);
    Ok(generator.into())
}

pub(super) fn end_generator(vm: &mut Vm, _: &Site, [frame, ..]: Inputs) -> Result<Value> {
    Frame::detach(vm, Frame::from_value(frame).owner());
    Ok(UNDEFINED)
}

pub(super) fn start_async(vm: &mut Vm, _: &Site, [callee, frame, _]: Inputs) -> Result<Value> {
    let promise = promise::new(vm);
    Frame::from_value(frame).open(vm, callee, promise);
    Ok(promise.into())
}

pub(super) fn wait(vm: &mut Vm, _: &Site, [frame, value, _]: Inputs) -> Result<Value> {
    let frame = Frame::from_value(frame);
    Reaction::resume(frame).wait_for(vm, value)?;
    Ok(frame.owner().into())
}

pub(super) fn async_yield(vm: &mut Vm, _: &Site, [frame, value, _]: Inputs) -> Result<Value> {
    Ok(Value::bool(async_generator::hand_out(vm, Frame::from_value(frame), value)))
}

pub(super) fn get_async_iterator(vm: &mut Vm, _: &Site, [iterable, ..]: Inputs) -> Result<Value> {
    async_iterator::of(vm, iterable).map(Value::from)
}

pub(super) fn end_async(vm: &mut Vm, frame: Value, outcome: Outcome) -> Result<Value> {
    let owner = Frame::from_value(frame).owner();
    match owner.class() {
        class::ASYNC_GENERATOR => async_generator::end(vm, owner, outcome),
        _ => promise::settle(vm, owner, outcome),
    }
    Ok(owner.into())
}
