//! The standard library.
//!
//! Each file begins with [tables](crate::library) of its objects, and each function follows its steps in the standard,
//! with its fast path in front. Some also have an *intrinsic*: a stub that optimised code runs in place of the call.

pub(crate) mod array;
pub(crate) mod bigint;
pub(crate) mod binary;
pub(crate) mod boolean;
pub(crate) mod collections;
pub(crate) mod coroutine;
mod date;
pub(crate) mod descriptor;
pub(crate) mod disposal;
pub(crate) mod error;
pub(crate) mod function;
pub(crate) mod global;
pub(crate) mod iterator;
pub(crate) mod json;
mod math;
pub(crate) mod number;
pub(crate) mod object;
mod performance;
pub(crate) mod promise;
mod reflect;
pub(crate) mod regexp;
pub(crate) mod string;
pub(crate) mod support;
pub(crate) mod symbol;
mod uri;
mod walk;

use patas_heap::{Survivors, Trace, Tracer};
use patas_vm::Vm;

use crate::library::Table;

/// The properties of the global object.
pub(crate) static GLOBALS: &[Table] = &[
    object::GLOBALS,
    function::GLOBALS,
    array::GLOBALS,
    bigint::GLOBALS,
    binary::GLOBALS,
    binary::typed::GLOBALS,
    boolean::GLOBALS,
    collections::GLOBALS,
    date::GLOBALS,
    disposal::GLOBALS,
    error::GLOBALS,
    global::GLOBALS,
    iterator::GLOBALS,
    json::GLOBALS,
    math::GLOBALS,
    number::GLOBALS,
    performance::GLOBALS,
    promise::GLOBALS,
    reflect::GLOBALS,
    regexp::GLOBALS,
    string::GLOBALS,
    symbol::GLOBALS,
    uri::GLOBALS,
];

/// What the library keeps for each realm, in [`Globals::builtins`](crate::Globals).
#[derive(Default)]
pub(crate) struct State {
    array: array::State,
    random: math::Random,
    regexp: regexp::State,
    tags: object::Tags,
    time_origin: performance::TimeOrigin,
}

impl State {
    pub fn new(vm: &Vm) -> Self {
        let state = Self::default();
        vm.options.seed.inspect(|&seed| state.random.seed(seed));
        state
    }
}

impl Trace for State {
    fn trace(&self, tracer: &mut Tracer) {
        self.regexp.trace(tracer);
        self.tags.trace(tracer);
    }

    fn sweep_weak(&self, survivors: &Survivors) {
        self.regexp.sweep_weak(survivors);
    }
}
