//! The objects that `async function*` gives.
//!
//! Each call of `next`, `return` or `throw` is a *request*, and they are answered in order. One stays in the queue
//! until its promise has been resolved, so a generator is busy exactly while it has any.

use patas_js_compiler::coroutine::Signal;
use patas_vm::{Arguments, Environment, Object, Result, Value, Vm};

use super::{ASYNC_GENERATORS, Frame, async_iterator, read_only};
use crate::builtins::promise::{self, Outcome, Reaction, catch, outcome_given};
use crate::builtins::support::this_object;
use crate::library::{Builtin, builtin, record};
use crate::value::UNDEFINED;
use crate::{class, iterator};

pub static PROTOTYPE: Builtin = Builtin::object(&[
    read_only("constructor", &ASYNC_GENERATORS),
    builtin("next", 1, |vm, it| request(vm, it, Signal::Next)),
    builtin("return", 1, |vm, it| request(vm, it, Signal::Return)),
    builtin("throw", 1, |vm, it| request(vm, it, Signal::Throw)),
])
.inheriting(Some(&async_iterator::PROTOTYPE))
.for_instances(class::ASYNC_GENERATOR)
.tagged("AsyncGenerator");

/// The end of AsyncGeneratorAwaitReturn. It closes over the generator.
static RETURN_AWAITED: Builtin = Builtin::function(builtin("", 2, |vm, it| {
    let [generator] = record::captured(it);
    end(vm, record::object(generator), outcome_given(it));
    Ok(UNDEFINED)
}));

/// The slots with the ends of the queue. They hold the hole while it is empty.
const FIRST: u8 = 1;
const LAST: u8 = 2;

/// The variable of a request that links to the next, before its signal, its value and its promise.
const LATER: u32 = 0;

/// What the oldest request asks for.
fn first_request(generator: Object) -> Option<(Signal, Value)> {
    let [_, signal, value] = record::fields(Environment::from_value(generator.reserved(FIRST))?);
    Some((Signal::from_value(signal).expect("a request has a signal"), value))
}

fn request(vm: &mut Vm, arguments: Arguments, signal: Signal) -> Result<Value> {
    Ok(promise::begin(vm, |vm, promise| {
        let (generator, sent) = (this_object(vm, arguments, class::ASYNC_GENERATOR)?, arguments.get(0));
        let request = record::new(vm, [Value::HOLE, signal.value(), sent, promise.into()]).value();
        let earlier = Environment::from_value(generator.reserved(LAST));
        generator.set_reserved(vm, LAST, request);
        if let Some(earlier) = earlier {
            earlier.set(vm, LATER, request);
            return Ok(());
        }
        generator.set_reserved(vm, FIRST, request);
        match Frame::of(generator).filter(|frame| frame.accepts(signal)) {
            // Its body catches everything, so only the call itself can fail, as when the stack is full.
            Some(frame) => {
                if let Err(exception) = catch(vm, |vm| frame.resume(vm, signal, sent)) {
                    end(vm, generator, Err(exception));
                }
            }
            None => drain(vm, generator),
        }
        Ok(())
    }))
}

/// AsyncGeneratorCompleteStep.
fn answer(vm: &mut Vm, generator: Object, outcome: Outcome, done: bool) {
    let Some(request) = Environment::from_value(generator.reserved(FIRST)) else { return };
    let [_, _, _, promise] = record::fields(request);
    let outcome = outcome.map(|value| iterator::result(vm, value, done).into());
    promise::settle(vm, record::object(promise), outcome);
    // That may have run a getter which has made more requests.
    let later = request.get(LATER);
    generator.set_reserved(vm, FIRST, later);
    if later == Value::HOLE {
        generator.set_reserved(vm, LAST, later);
    }
}

/// AsyncGeneratorYield. It says whether it has sent the frame another request.
pub fn hand_out(vm: &mut Vm, frame: Frame, value: Value) -> bool {
    answer(vm, frame.owner(), Ok(value), false);
    first_request(frame.owner()).inspect(|&(signal, sent)| frame.send(vm, signal, sent)).is_some()
}

/// Gives the oldest request the generator's last result.
pub fn end(vm: &mut Vm, generator: Object, outcome: Outcome) {
    answer(vm, generator, outcome, true);
    drain(vm, generator);
}

/// AsyncGeneratorDrainQueue: answers for a generator that will not run again.
fn drain(vm: &mut Vm, generator: Object) {
    Frame::detach(vm, generator);
    while let Some((signal, sent)) = first_request(generator) {
        let outcome = match signal {
            Signal::Next => Ok(UNDEFINED),
            Signal::Throw => Err(sent),
            Signal::Return => {
                let rest = Reaction::continue_in(RETURN_AWAITED.close_over(vm, [generator.into()]));
                let Err(exception) = catch(vm, |vm| rest.wait_for(vm, sent)) else { return };
                Err(exception)
            }
        };
        answer(vm, generator, outcome, true);
    }
}
