//! The objects that `new` makes for guest constructors. The prototype holds what has been learned of their size,
//! under a private key.

use patas_js_compiler::FunctionFlags;
use patas_vm::{Attributes, Closure, Fixed, Function, Instances, Object, Result, Value, Vm};

use super::exotic;
use crate::{Globals, class, function, globals};

fn expected_properties(constructor: Function) -> u8 {
    function::flags(constructor).this_property_count()
}

/// What is known of the instances of `prototype`, unless `constructor` needs larger ones.
pub(crate) fn known(vm: &Vm, constructor: Function, prototype: Object) -> Option<Fixed<Instances>> {
    let value = prototype.get(prototype.lookup(globals(vm).names.instances)?.slot);
    Fixed::<Instances>::from_value(value).filter(|it| it.have_room_for(expected_properties(constructor)))
}

fn start_sampling(vm: &mut Vm, constructor: Function, prototype: Object) -> Result<Fixed<Instances>> {
    exotic::note_prototype(vm, prototype.into());
    let instances = Instances::new(vm, class::OBJECT, prototype, expected_properties(constructor));
    prototype.define(vm, globals(vm).names.instances, Attributes::PLAIN, instances.value())?;
    Ok(instances)
}

/// Whether `new` leaves it to the constructor to make its object.
pub(crate) fn makes_own(constructor: Function) -> bool {
    constructor.native().is_some() || function::flags(constructor).contains(FunctionFlags::DERIVED)
}

/// The receiver for a call of `constructor` by `new`: the hole if it makes its own.
pub(crate) fn create_this(vm: &mut Vm, constructor: Closure, new_target: Object) -> Result<Value> {
    let constructor = constructor.function();
    if makes_own(constructor) {
        return Ok(Value::HOLE);
    }
    let Some(prototype) = Object::from_value(super::get(vm, new_target, globals(vm).names.prototype)?) else {
        let realm = function::realm_of(vm, new_target)?;
        return Ok(Object::new(vm, realm.globals::<Globals>().shapes.object).into());
    };
    let instances = match known(vm, constructor, prototype) {
        Some(instances) => instances,
        None => start_sampling(vm, constructor, prototype)?,
    };
    Ok(instances.create(vm).into())
}
