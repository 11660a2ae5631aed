//! The objects that `function*` gives.

use patas_js_compiler::coroutine::Signal;
use patas_vm::{Arguments, Result, Value, Vm};

use super::{Frame, GENERATORS, read_only};
use crate::builtins::support::this_object;
use crate::error::type_error;
use crate::library::{Builtin, builtin};
use crate::value::UNDEFINED;
use crate::{builtins, class, iterator};

pub static PROTOTYPE: Builtin = Builtin::object(&[
    read_only("constructor", &GENERATORS),
    builtin("next", 1, |vm, it| resume(vm, it, Signal::Next)),
    builtin("return", 1, |vm, it| resume(vm, it, Signal::Return)),
    builtin("throw", 1, |vm, it| resume(vm, it, Signal::Throw)),
])
.inheriting(Some(&builtins::iterator::PROTOTYPE))
.for_instances(class::GENERATOR)
.tagged("Generator");

/// GeneratorResume and GeneratorResumeAbrupt.
#[inline]
fn resume(vm: &mut Vm, arguments: Arguments, signal: Signal) -> Result<Value> {
    let (generator, sent) = (this_object(vm, arguments, class::GENERATOR)?, arguments.get(0));
    let last = match Frame::of(generator).filter(|frame| frame.accepts(signal)) {
        Some(frame) if !frame.is_suspended() => {
            return Err(type_error(vm, "the generator is already running"));
        }
        Some(frame) => match frame.resume(vm, signal, sent) {
            yielded if frame.is_suspended() => return yielded,
            ended => ended,
        },
        None => match signal {
            Signal::Next => Ok(UNDEFINED),
            Signal::Return => Ok(sent),
            Signal::Throw => Err(vm.throw(sent)),
        },
    };
    Frame::detach(vm, generator);
    Ok(iterator::result(vm, last?, true).into())
}
