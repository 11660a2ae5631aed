//! Where generators and async functions start, wait and end.

use patas_vm::{Closure, Inputs, Result, Site, Value, Vm};

use crate::builtins::coroutine::{Frame, Kind};
use crate::builtins::promise::{self, Outcome, Reaction};
use crate::function;
use crate::value::UNDEFINED;

pub(super) fn new_generator(vm: &mut Vm, _: &Site, [callee, frame, _]: Inputs) -> Result<Value> {
    let flags = function::flags(Closure::from_value(callee).expect("a callee is a closure").function());
    let (generator, frame) =
        (Kind::of(flags).generator_prototype().create_for(vm, callee)?, Frame::from_value(frame));
    frame.open(vm, callee, generator);
    frame.attach(vm, generator);
    Ok(generator.into())
}

pub(super) fn start_async(vm: &mut Vm, _: &Site, [callee, frame, _]: Inputs) -> Result<Value> {
    let promise = promise::new(vm);
    Frame::from_value(frame).open(vm, callee, promise);
    Ok(UNDEFINED)
}

pub(super) fn wait(vm: &mut Vm, _: &Site, [frame, value, _]: Inputs) -> Result<Value> {
    let frame = Frame::from_value(frame);
    Reaction::resume(frame).wait_for(vm, value)?;
    Ok(frame.owner().into())
}

pub(super) fn end_async(vm: &mut Vm, frame: Value, outcome: Outcome) -> Result<Value> {
    let owner = Frame::from_value(frame).owner();
    promise::settle(vm, owner, outcome);
    Ok(owner.into())
}
