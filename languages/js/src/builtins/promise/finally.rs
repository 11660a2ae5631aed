//! `Promise.prototype.finally`.

use patas_vm::{Arguments, Result, Value, Vm};

use super::{CONSTRUCTOR, coerce_to, invoke_then};
use crate::builtins::support::require_object;
use crate::function::{self, species_constructor};
use crate::library::{Builtin, builtin, record};
use crate::value::{UNDEFINED, is_callable};

/// These close over the callback and the species.
static ON_FULFILLED: Builtin = Builtin::function(builtin("", 1, |vm, it| clean_up(vm, it, &RETURN)));
static ON_REJECTED: Builtin = Builtin::function(builtin("", 1, |vm, it| clean_up(vm, it, &THROW)));

/// These close over the original result.
static RETURN: Builtin = Builtin::function(builtin("", 0, |_, it| Ok(it.closure().environment().get(0))));
static THROW: Builtin =
    Builtin::function(builtin("", 0, |vm, it| Err(vm.throw(it.closure().environment().get(0)))));

pub fn finally(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (promise, callback) = (require_object(vm, arguments.receiver())?, arguments.get(0));
    let species = species_constructor(vm, promise, &CONSTRUCTOR)?;
    let handlers = if is_callable(callback) {
        let shared = record::new(vm, [callback, species.into()]);
        [&ON_FULFILLED, &ON_REJECTED].map(|handler| handler.with_environment(vm, shared).into())
    } else {
        [callback; 2]
    };
    invoke_then(vm, promise.into(), &handlers)
}

fn clean_up(vm: &mut Vm, arguments: Arguments, afterwards: &'static Builtin) -> Result<Value> {
    let [callback, species] = record::captured(arguments);
    let result = function::call(vm, callback, UNDEFINED, &[])?;
    let promise = coerce_to(vm, record::object(species), result)?;
    let afterwards = afterwards.close_over(vm, [arguments.get(0)]);
    invoke_then(vm, promise.into(), &[afterwards.into()])
}
