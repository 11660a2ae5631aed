//! What the shell keeps for a realm.

use std::cell::Cell;

use patas_heap::{Fixed, Trace, Tracer};
use patas_js::library::{Builtin, computed};
use patas_js::object;
use patas_vm::{Result, Vm};

use crate::{ReadText, console, timers};

#[derive(Default)]
pub struct State {
    pub read_text: Cell<Option<ReadText>>,
    pub console: console::Console,
    pub timers: timers::Timers,
}

impl Trace for State {
    fn trace(&self, _: &mut Tracer) {}
}

/// The state of the current realm, which keeps it alive.
pub fn of(vm: &mut Vm) -> Result<Fixed<State>> {
    const NAME: &str = "state";
    // Each realm has its own copy of a built-in object, and no program can reach this one.
    static HOLDER: Builtin =
        Builtin::object(&[computed(NAME, |vm| Ok(vm.allocate_fixed(State::default()).value()))]);
    let (holder, key) = (HOLDER.get(vm), vm.key(NAME));
    Ok(Fixed::from_value(object::get(vm, holder, key)?).expect("the holder has the state"))
}
