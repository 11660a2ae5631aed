//! The properties of an object that shares its shape with no other.
//!
//! An object becomes a dictionary when it has many properties or sparse elements, when it loses or
//! reconfigures a property, and when it is watched. Adding a property changes the dictionary in place. Any other
//! change also gives the object a new shape, which is only a small cell that points to the same dictionary. A
//! property keeps its slot until it is removed, so a shape guard still proves where an own property is.

use std::cell::{Cell, RefCell};

use patas_heap::{Fixed, Trace, Tracer};

use super::shape::{Properties, Role};
use super::table::PropertyTable;
use super::watch::Watches;
use crate::{Attributes, Key, Object, Property, Shape, ShapeSpec, Slot, Vm};

#[derive(Default)]
pub(super) struct Dictionary {
    /// Keys are born old, so storing one needs no barrier.
    pub table: RefCell<PropertyTable>,
    /// Slots that removed properties left behind.
    free: RefCell<Vec<Slot>>,
    index_count: Cell<u32>,
    pub watches: RefCell<Watches>,
}

impl Dictionary {
    /// The slot that the next [`insert`](Self::insert) takes.
    pub fn next_slot(&self, spec: ShapeSpec) -> Slot {
        self.free.borrow().last().copied().unwrap_or_else(|| spec.slot_after(self.table.borrow().len()))
    }

    pub fn insert(&self, spec: ShapeSpec, key: Key, attributes: Attributes) -> Property {
        let property = Property { key, slot: self.next_slot(spec), attributes };
        self.free.borrow_mut().pop();
        self.table.borrow_mut().push(property);
        self.index_count.update(|count| count + u32::from(key.as_index().is_some()));
        property
    }

    pub fn remove(&self, key: Key) {
        if let Some(property) = self.table.borrow_mut().remove(key) {
            self.free.borrow_mut().push(property.slot);
            self.index_count.update(|count| count - u32::from(key.as_index().is_some()));
        }
    }
}

impl Trace for Dictionary {
    fn trace(&self, tracer: &mut Tracer) {
        self.table.borrow().iter().for_each(|property| tracer.visit_pinned(property.key));
    }

    fn external_bytes(&self) -> usize {
        self.table.borrow().bytes()
    }
}

impl Object {
    /// Gives the object a shape of its own. A language may ask for that early, for what looks like a hash map.
    pub fn make_dictionary(self, vm: &mut Vm) {
        self.promote(vm, Role::Plain);
    }

    /// Makes the object a dictionary with at least this role.
    #[inline]
    pub(super) fn promote(self, vm: &mut Vm, role: Role) -> Fixed<Dictionary> {
        let shape = self.shape();
        shape
            .dictionary()
            .filter(|_| shape.role() >= role)
            .unwrap_or_else(|| self.renew_shape(vm, shape.spec(), role))
    }

    /// Gives the object a dictionary shape that no guard has seen, with at least this role.
    pub(super) fn renew_shape(self, vm: &mut Vm, spec: ShapeSpec, role: Role) -> Fixed<Dictionary> {
        let old = self.shape();
        let dictionary = old.dictionary().unwrap_or_else(|| {
            vm.heap.allocate_fixed(Dictionary {
                table: RefCell::new(old.copy_properties()),
                ..Dictionary::default()
            })
        });
        self.set_shape(Shape::allocate(vm, spec, role.max(old.role()), Properties::Own(dictionary)));
        dictionary
    }

    /// How many properties have an index for their key.
    pub(crate) fn index_key_count(self) -> u32 {
        self.shape().dictionary().map_or(0, |dictionary| dictionary.index_count.get())
    }
}
