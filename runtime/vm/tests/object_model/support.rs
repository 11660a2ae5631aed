use std::rc::Rc;

use patas_heap::CollectionKind;
use patas_layout::Immediate;
use patas_vm::{
    Attributes, Class, Fault, HeapOptions, Object, Options, Parts, Property, Shape, ShapeSpec, Str, Value, Vm,
};

use crate::idle::Idle;

pub const NIL: Value = Value::immediate(Immediate::new(1));
pub const LOCKED: Attributes = Attributes(1);

pub fn new_vm(options: HeapOptions) -> Box<Vm> {
    let options = Options { heap: options, ..Options::default() };
    Vm::new(Parts {
        language: &Idle,
        tiers: vec![Rc::new(Idle)],
        policy: Box::new(Idle),
        bridge: None,
        options,
    })
    .unwrap()
}

pub fn in_both_modes(test: impl Fn(&mut Vm)) {
    for stress in [false, true] {
        test(&mut new_vm(HeapOptions { stress, verify: stress, ..HeapOptions::default() }));
    }
}

/// The exception for each is its index here.
pub const EXPECTED_FAULTS: [Fault; 2] = [Fault::OutOfMemory, Fault::StringTooLong];

pub fn last_fault(vm: &mut Vm) -> Option<Fault> {
    Some(EXPECTED_FAULTS[vm.take_exception().as_int32()? as usize])
}

pub fn collect_all(vm: &mut Vm) {
    vm.collect(CollectionKind::Major);
}

pub fn collect_young(vm: &mut Vm) {
    vm.collect(CollectionKind::Minor);
}

/// An object with two inline slots.
pub fn heir_of(vm: &mut Vm, prototype: impl Into<Value>) -> Object {
    let shape = Shape::root(vm, ShapeSpec::new(Class(0), prototype, 2));
    Object::new(vm, shape)
}

pub fn object(vm: &mut Vm) -> Object {
    heir_of(vm, NIL)
}

pub fn text(vm: &mut Vm, text: &str) -> Str {
    Str::from_text(vm, text).unwrap()
}

pub fn put(vm: &mut Vm, object: Object, name: &str, value: i32) -> Property {
    let key = vm.key(name);
    object.define(vm, key, Attributes::PLAIN, Value::int32(value)).unwrap()
}

/// A number, or the number that a string spells: tests store strings to have cells that move.
pub fn number_in(value: Value) -> f64 {
    value.as_number().unwrap_or_else(|| Str::from_value(value).unwrap().to_string().parse().unwrap())
}
