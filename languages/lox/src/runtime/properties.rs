//! Fields and methods. The ready generators cover all but a method that is taken as a value, which must be bound.

use patas_bytecode::Declaration;
use patas_mir::{Effects, Heap, Type};
use patas_vm::generators::{self, Found, Place};
use patas_vm::{Closure, Draft, Fixed, Function, Inputs, Key, Object, Result, Site, Value, Vm, WriteHeap};

use super::class::as_instance;
use super::entrance::{self, Entrance};

pub fn get(vm: &mut Vm, site: &Site, inputs @ [object, ..]: Inputs) -> Result<Value> {
    if let Some(field) = as_instance(object).and_then(|instance| instance.field(vm, site.name())) {
        return Ok(field);
    }
    let method = get_method(vm, site, inputs)?;
    bind(vm, method, object)
}

// ANCHOR: generic
pub fn get_method(vm: &mut Vm, site: &Site, [object, ..]: Inputs) -> Result<Value> {
    let instance = as_instance(object).ok_or_else(|| vm.error("Only instances have properties."))?;
    instance
        .member(vm, site.name())
        .ok_or_else(|| vm.error(format_args!("Undefined property '{}'.", site.name())))
}
// ANCHOR_END: generic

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

/// A method keeps the function of the closures that bind it under this name, which no program can spell.
const WHEN_BOUND: &str = "when bound";

fn bound_function(vm: &mut Vm, method: Closure) -> Result<Function> {
    let key = vm.key(WHEN_BOUND);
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
    let bind = if site.is_megamorphic() { bind_any_stub } else { bind_stub };
    generators::get_field(vm, site, inputs).or_else(|| bind(vm, site, inputs))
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

patas_vm::helper! {
    /// The hole unless `name` is a method that has been bound before.
    static BIND_ANY: Effects::ALLOCATES.reading(Heap::ALL) =>
        fn bind_any(vm, instance: Object, name: Key, when_bound: Key) -> Value {
            let mut bind = || {
                // A field cannot pass for such a method, since no program can get hold of one unbound.
                let method = Closure::from_value(instance.member(vm, name)?)?;
                let function = Fixed::from_value(method.object().field(vm, when_bound)?)?;
                Some(entrance::wrap(vm, function, instance.into(), method.environment()).expect("small cells always fit"))
            };
            bind().unwrap_or(Value::HOLE)
        }
}

/// Binds a method of any class.
fn bind_any_stub(vm: &mut Vm, site: &Site, _: Inputs) -> Option<Draft> {
    let when_bound = vm.key(WHEN_BOUND);
    Some(Draft::write(1, |w| {
        let arguments = [w.unbox(Type::Object, w.input(0)), w.value(site.key), w.value(when_bound.into())];
        let bound = w.call_helper(&BIND_ANY, &arguments);
        generators::guard_handled(w, bound)
    }))
}
