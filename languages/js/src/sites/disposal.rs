//! The resources of `using` and `await using`.

use patas_js_compiler::Timing;
use patas_vm::{Inputs, Result, Site, Value, Vm};

use crate::builtins::disposal::Resources;
use crate::value::UNDEFINED;

pub(super) fn new_resources(vm: &mut Vm, _: &Site, _: Inputs) -> Result<Value> {
    Ok(Resources::new(vm).value())
}

pub(super) fn add(vm: &mut Vm, site: &Site, [resources, value, _]: Inputs) -> Result<Value> {
    Resources::from_value(resources).add(vm, value, Timing::from_data(site.data)).map(|()| UNDEFINED)
}

pub(super) fn note(vm: &mut Vm, _: &Site, [resources, exception, _]: Inputs) -> Result<Value> {
    Resources::from_value(resources).note(vm, exception).map(|()| UNDEFINED)
}

pub(super) fn dispose(vm: &mut Vm, _: &Site, [resources, ..]: Inputs) -> Result<Value> {
    Ok(Resources::from_value(resources).dispose(vm)?.unwrap_or(Value::HOLE))
}
