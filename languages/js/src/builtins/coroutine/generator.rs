//! The objects that `function*` gives.

use patas_js_compiler::coroutine::Signal;
use patas_vm::{Arguments, Result, Value, Vm};

use super::{Frame, GENERATORS, read_only};
use crate::builtins::support::this_object;
use crate::error::type_error;
use crate::library::{Builtin, builtin};
use crate::{builtins, class, iterator, stubs};

pub static PROTOTYPE: Builtin = Builtin::object(&[
    read_only("constructor", &GENERATORS),
    builtin("next", 1, |vm, it| resume(vm, it, Signal::Next)).with_intrinsic(stubs::coroutines::next),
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
    match Frame::of(generator).filter(|frame| frame.accepts(signal)) {
        Some(frame) if frame.is_suspended() => frame.resume(vm, signal, sent),
        Some(_) => Err(type_error(vm, "the generator is already running")),
        None => {
            Frame::detach(vm, generator);
            match signal {
                Signal::Next => Ok(iterator::next_result(vm, None)),
                Signal::Return => Ok(iterator::result(vm, sent, true).into()),
                Signal::Throw => Err(vm.throw(sent)),
            }
        }
    }
}
