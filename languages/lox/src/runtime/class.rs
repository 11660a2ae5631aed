//! Classes and instances.
//!
//! ```text
//! class ─payload─▶ methods ─prototype─▶ the superclass's methods ─▶ ...
//!                     ▲
//! instance ─prototype─┘
//! ```
//!
//! An instance is one of the framework's objects, with its fields as properties. The methods of a class are another,
//! which no program can get hold of. Since they never change, finding a method costs one check of a shape.

use std::sync::Arc;

use patas_bytecode::{Declaration, Position};
use patas_vm::{
    Class, Closure, Draft, Fixed, Inputs, Instances, Object, Result, Shape, ShapeSpec, Site, Value, Vm,
    generators,
};

use super::entrance::{self, Entrance};

/// The reserved slots of a class's methods.
const NAME: u8 = 0;
const INSTANCES: u8 = 1;

/// `value`, if it is an instance, or the methods that `super` stands for.
pub fn as_instance(value: Value) -> Option<Object> {
    Object::from_value(value).filter(|object| !object.is_closure())
}

pub fn class_name(instance: Object) -> Value {
    instance.prototype().expect("an instance has methods").reserved(NAME)
}

/// For profilers. Only the methods of a class have reserved slots.
pub fn name_of_shape(shape: Shape) -> String {
    let methods = Object::from_value(shape.prototype()).filter(|_| shape.spec().reserved == 0);
    methods.map_or_else(|| "(methods)".to_owned(), |methods| super::value::to_text(methods.reserved(NAME)))
}

pub fn methods_of(vm: &mut Vm, _: &Site, [class, ..]: Inputs) -> Result<Value> {
    Entrance::Constructor.payload(class).ok_or_else(|| vm.error("Superclass must be a class."))
}

pub fn new_methods(vm: &mut Vm, site: &Site, [inherited, ..]: Inputs) -> Result<Value> {
    let shape = Shape::root(vm, ShapeSpec { reserved: 2, ..ShapeSpec::new(Class::default(), inherited, 2) });
    let methods = Object::new(vm, shape);
    let instances = Instances::new(vm, Class::default(), methods, 0);
    methods.set_reserved(vm, NAME, site.key);
    methods.set_reserved(vm, INSTANCES, instances.value());
    Ok(methods.into())
}

pub fn add_method(vm: &mut Vm, site: &Site, [methods, method, _]: Inputs) -> Result<Value> {
    as_methods(methods).set_field(vm, site.name(), method)
}

/// Each class gets a function of its own, even if it inherits its initializer. So the sites in that function see
/// only one class's instances.
pub fn new_class(vm: &mut Vm, site: &Site, [payload, ..]: Inputs) -> Result<Value> {
    let (methods, init) = (as_methods(payload), vm.key("init"));
    let (sibling, initializer, environment) = match methods.member(vm, init).and_then(Closure::from_value) {
        Some(method) => (method.function(), method.function().declaration.clone(), method.environment()),
        None => (site.function, empty_initializer(), vm.root_environment()),
    };
    let name: Arc<str> = super::value::to_text(methods.reserved(NAME)).into();
    let declaration = Declaration { label: name.clone(), name, ..initializer };
    let constructor = Entrance::Constructor.function(vm, sibling, declaration);
    entrance::wrap(vm, constructor, payload, environment)
}

/// The compiler puts one first in every script.
fn empty_initializer() -> Declaration {
    Declaration::new("init", Position(0)..Position(0), 0, 0)
}

// ANCHOR: new_instance
pub fn new_instance(vm: &mut Vm, _: &Site, [class, ..]: Inputs) -> Result<Value> {
    Ok(instances(class).create(vm).into())
}

/// The site is in a function that only this class has, so the stub needs no guard.
pub fn new_instance_stub(vm: &mut Vm, site: &Site, [class, ..]: Inputs) -> Option<Draft> {
    generators::new_instance(vm, site, &instances(class))
}
// ANCHOR_END: new_instance

fn instances(class: Value) -> Fixed<Instances> {
    let methods = as_methods(Entrance::Constructor.payload(class).expect("only a class makes instances"));
    Fixed::from_value(methods.reserved(INSTANCES)).expect("`new_methods` put them there")
}

fn as_methods(value: Value) -> Object {
    Object::from_value(value).expect("the compiler passes methods here")
}
