//! The objects that `new` makes for guest constructors, and how their size is learned.
//!
//! The source of a constructor does not show all the properties that its instances get: it may leave the
//! work to a method or to a parent constructor. So the first few instances have slack, and then their whole
//! tree of shapes shrinks to what they used. Early and late instances keep the same shapes, so no site
//! turns polymorphic over it. The prototype holds what has been learned, under a private key.

use std::cell::Cell;

use patas_heap::{Fixed, Trace, Tracer};
use patas_layout::Tag;
use patas_vm::{Attributes, Closure, Function, Object, Result, Shape, ShapeSpec, Value, Vm};

use super::exotic;
use crate::{Globals, class, function, globals};

/// How many instances have slack.
const SAMPLES: u8 = 4;
/// How many slots they have beyond those that the constructor is seen to fill.
const SLACK: u8 = 16;
/// The most inline slots of any instance.
const MAX_CAPACITY: u8 = 64;

struct Instances {
    shape: Shape,
    /// The most properties that one of the prototype's constructors is seen to assign.
    expected: u8,
    samples_left: Cell<u8>,
}

impl Trace for Instances {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_pinned(self.shape);
    }
}

fn expected_properties(constructor: Function) -> u8 {
    function::flags(constructor).this_property_count().min(MAX_CAPACITY)
}

/// What is known of the instances of `prototype`, unless `constructor` needs larger ones.
fn known(vm: &Vm, constructor: Function, prototype: Object) -> Option<Fixed<Instances>> {
    let value = prototype.get(prototype.lookup(globals(vm).instances_key)?.slot);
    let instances = Fixed::<Instances>::downcast(patas_heap::Cell::from_value(value)?)?;
    let room =
        if instances.samples_left.get() == 0 { instances.shape.spec().capacity } else { instances.expected };
    (expected_properties(constructor) <= room).then_some(instances)
}

/// The shape of new instances, once their size has been learned.
pub(crate) fn settled_shape(vm: &Vm, constructor: Function, prototype: Object) -> Option<Shape> {
    known(vm, constructor, prototype).filter(|it| it.samples_left.get() == 0).map(|it| it.shape)
}

fn start_sampling(vm: &mut Vm, constructor: Function, prototype: Object) -> Result<Fixed<Instances>> {
    exotic::note_prototype(vm, prototype.into());
    let expected = expected_properties(constructor);
    let spec = ShapeSpec::new(class::OBJECT, prototype, (expected + SLACK).min(MAX_CAPACITY));
    let shape = Shape::root_with_slack(vm, spec);
    let instances = vm.allocate_fixed(Instances { shape, expected, samples_left: Cell::new(SAMPLES) });
    prototype.define(
        vm,
        globals(vm).instances_key,
        Attributes::PLAIN,
        instances.cell().to_value(Tag::Cell),
    )?;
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
    if instances.samples_left.replace(instances.samples_left.get().saturating_sub(1)) == 1 {
        instances.shape.drop_slack(instances.expected);
    }
    Ok(Object::new(vm, instances.shape).into())
}
