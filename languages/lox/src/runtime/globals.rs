//! Global variables. The framework keeps them, and Lox adds its error.

use patas_vm::{Inputs, Result, Site, Thrown, Value, Vm};

// ANCHOR: globals
pub fn get(vm: &mut Vm, site: &Site, _: Inputs) -> Result<Value> {
    vm.global(site.name()).ok_or_else(|| undefined(vm, site))
}

pub fn set(vm: &mut Vm, site: &Site, [value, ..]: Inputs) -> Result<Value> {
    vm.set_global(site.name(), value).ok_or_else(|| undefined(vm, site))
}

fn undefined(vm: &mut Vm, site: &Site) -> Thrown {
    vm.error(format_args!("Undefined variable '{}'.", site.name()))
}
// ANCHOR_END: globals
