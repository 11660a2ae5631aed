//! Stubs for global variables. Watchpoints stand in for every check, so a variable that has been assigned once
//! is a constant, and any other is one slot.

use super::{Found, give_up_constant};
use crate::{Draft, Inputs, Site, Vm};

/// `()`: [`Vm::global`] of the site's key.
pub fn get_global(vm: &mut Vm, site: &Site, _: Inputs) -> Option<Draft> {
    let lookup = vm.global_variables().watch_lookup(vm, site.name(), |_| true)?;
    let found = Found::watched(vm, lookup);
    Some(found.place?.draft_without_receiver()?.watching(found.watchpoints))
}

/// `(value)`: [`Vm::set_global`] or [`Vm::define_global`] of the site's key.
pub fn set_global(vm: &mut Vm, site: &Site, _: Inputs) -> Option<Draft> {
    let (variables, name) = (vm.global_variables(), site.name());
    let variable = variables.lookup(name)?;
    give_up_constant(vm, site, variables, name)?;
    Some(Draft::store_held(variables, variable.slot).watching([variables.watch_key(vm, name)]))
}
