//! The standard library.

use patas_heap::{Trace, Tracer};
use patas_vm::{Realm, Result, Str, Value, Vm};

/// What the library keeps for each realm, in [`Globals::builtins`](crate::Globals).
#[derive(Default)]
pub(crate) struct State {}

impl Trace for State {
    fn trace(&self, _tracer: &mut Tracer) {}
}

/// Fills the prototypes and the global object of a new realm, which is the current one.
pub(crate) fn install(_vm: &mut Vm, _realm: Realm) -> Result<()> {
    Ok(())
}

/// The value of a regular expression literal.
pub(crate) fn new_regexp(vm: &mut Vm, _pattern: Str, _flags: Str) -> Result<Value> {
    Err(crate::error::throw(vm, crate::error::ErrorKind::Syntax, "regular expressions are not supported yet"))
}
