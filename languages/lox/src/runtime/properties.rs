//! Fields and methods. The ready generators cover all but a method that is taken as a value, which must be bound.

use patas_bytecode::Declaration;
use patas_vm::generators::{self, Found, Place};
use patas_vm::{Closure, Draft, Fixed, Function, Inputs, Result, Site, Value, Vm, WriteHeap};

use super::class::as_instance;
use super::entrance::{self, Entrance};

pub fn get(vm: &mut Vm, site: &Site, inputs @ [object, ..]: Inputs) -> Result<Value> {
    if let Some(field) = as_instance(object).and_then(|instance| instance.field(vm, site.name())) {
        return Ok(field);
    }
    let method = get_method(vm, site, inputs)?;
    bind(vm, method, object)
}

pub fn get_method(vm: &mut Vm, site: &Site, [object, ..]: Inputs) -> Result<Value> {
    let instance = as_instance(object).ok_or_else(|| vm.error("Only instances have properties."))?;
    instance
        .member(vm, site.name())
        .ok_or_else(|| vm.error(format_args!("Undefined property '{}'.", site.name())))
}

pub fn set(vm: &mut Vm, site: &Site, [object, value, _]: Inputs) -> Result<Value> {
    let instance = as_instance(object).ok_or_else(|| vm.error("Only instances have fields."))?;
    instance.set_field(vm, site.name(), value)
}

pub fn bind_super(vm: &mut Vm, site: &Site, inputs @ [_, this, _]: Inputs) -> Result<Value> {
    let method = get_method(vm, site, inputs)?;
    bind(vm, method, this)
}

fn bind(vm: &mut Vm, method: Value, this: Value) -> Result<Value> {
    let method = Closure::from_value(method).expect("a method is a closure");
    let function = bound_function(vm, method)?;
    entrance::wrap(vm, function, this, method.environment())
}

/// The function of all closures that bind `method`. The method keeps it, under a name that no program can spell.
fn bound_function(vm: &mut Vm, method: Closure) -> Result<Function> {
    let key = vm.key("when bound");
    if let Some(function) = method.object().field(vm, key).and_then(Fixed::from_value) {
        return Ok(function);
    }
    let direct = method.function().declaration.clone();
    let label = format!("{} (bound)", direct.label).into();
    let function = Entrance::Bound.function(vm, method.function(), Declaration { label, ..direct });
    method.object().set_field(vm, key, function.value())?;
    Ok(function)
}

// ANCHOR: bind_stub
pub fn get_stub(vm: &mut Vm, site: &Site, inputs: Inputs) -> Option<Draft> {
    generators::get_field(vm, site, inputs).or_else(|| bind_stub(vm, site, inputs))
}

/// Binds a method of the first input to the last. It is plain allocation, which Warp can often remove.
pub fn bind_stub(vm: &mut Vm, site: &Site, [object, ..]: Inputs) -> Option<Draft> {
    let object = as_instance(object)?;
    let found = Found::in_object(vm, object, site.name(), |_| true)?;
    let Place::Constant(method, _) = found.place? else { return None };
    let method = Closure::from_value(method)?;
    let function = bound_function(vm, method).map_err(|_| vm.take_exception()).ok()?;
    let draft = Draft::write(site.input_count(), |w| {
        w.guard_shape(w.input(0), object.shape());
        let variables = [w.input(site.input_count() - 1), w.value(method.environment().into())];
        let wrapper = w.new_environment(vm.root_environment(), &variables);
        w.new_closure(vm, function, wrapper)
    });
    Some(draft.watching(found.watchpoints))
}
// ANCHOR_END: bind_stub
