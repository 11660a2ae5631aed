//! The standard library.
//!
//! Each file begins with tables of its functions, and each function follows its steps in the standard, with
//! its fast path in front. Some also have an *intrinsic*: a stub that optimised code runs in place of the call.
//!
//! There are no symbols yet. Where the standard looks up a well-known one, these functions act as if it had
//! the value that a new realm gives it.

mod array;
mod boolean;
mod date;
mod descriptor;
mod error;
mod function;
mod global;
mod json;
mod math;
mod number;
mod object;
mod performance;
mod regexp;
mod string;
mod support;
mod uri;

use patas_heap::{Survivors, Trace, Tracer};
use patas_vm::{Realm, Result, Vm};
pub(crate) use regexp::new_regexp;

/// What the library keeps for each realm, in [`Globals::builtins`](crate::Globals).
#[derive(Default)]
pub(crate) struct State {
    array: array::State,
    function: function::State,
    random: math::Random,
    regexp: regexp::State,
    tags: object::Tags,
    time_origin: performance::TimeOrigin,
}

impl Trace for State {
    fn trace(&self, tracer: &mut Tracer) {
        self.array.trace(tracer);
        self.function.trace(tracer);
        self.regexp.trace(tracer);
        self.tags.trace(tracer);
    }

    fn sweep_weak(&self, survivors: &Survivors) {
        self.regexp.sweep_weak(survivors);
    }
}

/// Fills the prototypes and the global object of a new realm, which is the current one.
pub(crate) fn install(vm: &mut Vm, _realm: Realm) -> Result<()> {
    object::install(vm)?;
    function::install(vm)?;
    error::install(vm)?;
    array::install(vm)?;
    string::install(vm)?;
    number::install(vm)?;
    boolean::install(vm)?;
    date::install(vm)?;
    regexp::install(vm)?;
    math::install(vm)?;
    json::install(vm)?;
    global::install(vm)?;
    uri::install(vm)?;
    performance::install(vm)
}
