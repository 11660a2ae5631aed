//! The objects that `new` makes for guest constructors. The prototype holds what has been learned of their size,
//! under a private key.

use patas_vm::{Attributes, Closure, Fixed, Function, Instances, Object, Result, Value, Vm};

use super::exotic;
use crate::{Globals, class, function, globals};

fn expected_properties(constructor: Function) -> u8 {
    function::flags(constructor).this_property_count()
}

/// What is known of the instances of `prototype`, unless `constructor` needs larger ones.
pub(crate) fn known(vm: &Vm, constructor: Function, prototype: Object) -> Option<Fixed<Instances>> {
    let value = prototype.get(prototype.lookup(globals(vm).instances_key)?.slot);
    Fixed::<Instances>::from_value(value).filter(|it| it.have_room_for(expected_properties(constructor)))
}

fn start_sampling(vm: &mut Vm, constructor: Function, prototype: Object) -> Result<Fixed<Instances>> {
    exotic::note_prototype(vm, prototype.into());
    let instances = Instances::new(vm, class::OBJECT, prototype, expected_properties(constructor));
    prototype.define(vm, globals(vm).instances_key, Attributes::PLAIN, instances.value())?;
    Ok(instances)
}

/// The receiver for a call of `constructor` by `new`: the hole if it is native, and so makes its own.
pub(crate) fn create_this(vm: &mut Vm, constructor: Closure, new_target: Object) -> Result<Value> {
    let constructor = constructor.function();
    if constructor.native().is_some() {
        return Ok(Value::HOLE);
    }
    let Some(prototype) = Object::from_value(super::get(vm, new_target, globals(vm).names.prototype)?) else {
        return Ok(Object::new(vm, constructor.realm.globals::<Globals>().shapes.object).into());
    };
    let instances = match known(vm, constructor, prototype) {
        Some(instances) => instances,
        None => start_sampling(vm, constructor, prototype)?,
    };
    Ok(instances.create(vm).into())
}
