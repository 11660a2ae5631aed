//! Learns how large the instances of a class should be.
//!
//! The source of a constructor does not show all the properties that its instances get: it may leave the
//! work to a method or to a parent constructor. So the first few instances have slack, and then their whole
//! tree of shapes shrinks to what they used. Early and late instances keep the same shapes, so no site
//! turns polymorphic over it.

use std::cell::Cell;

use patas_heap::{Fixed, Trace, Tracer};

use crate::{Class, Object, Shape, ShapeSpec, Vm};

/// How many instances have slack.
const SAMPLES: u8 = 4;
/// How many slots they have beyond those that are expected.
const SLACK: u8 = 16;
/// The most inline slots of any instance.
const MAX_CAPACITY: u8 = 64;

/// Makes the instances of one prototype. A language keeps it with the class, as a [value](Fixed::value).
pub struct Instances {
    shape: Shape,
    expected: u8,
    samples_left: Cell<u8>,
}

impl Trace for Instances {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_pinned(self.shape);
    }
}

impl Instances {
    /// Instances will always have room for `expected` properties, up to a limit.
    pub fn new(vm: &mut Vm, class: Class, prototype: Object, expected: u8) -> Fixed<Self> {
        let expected = expected.min(MAX_CAPACITY);
        let spec = ShapeSpec::new(class, prototype, (expected + SLACK).min(MAX_CAPACITY));
        let shape = Shape::root_with_slack(vm, spec);
        vm.allocate_fixed(Self { shape, expected, samples_left: Cell::new(SAMPLES) })
    }

    /// Whether instances are sure to have room for `count` properties, or else as much as any can have.
    pub fn have_room_for(&self, count: u8) -> bool {
        count.min(MAX_CAPACITY) <= self.settled_shape().map_or(self.expected, |shape| shape.spec().capacity)
    }

    /// The shape of new instances, once their size has been learned.
    pub fn settled_shape(&self) -> Option<Shape> {
        (self.samples_left.get() == 0).then_some(self.shape)
    }

    /// An instance with no properties. The first few calls settle the size of all later ones. It may collect.
    pub fn create(&self, vm: &mut Vm) -> Object {
        if self.samples_left.replace(self.samples_left.get().saturating_sub(1)) == 1 {
            self.shape.drop_slack(self.expected);
        }
        Object::new(vm, self.shape)
    }
}
