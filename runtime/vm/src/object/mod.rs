//! Objects: a shape, values in slots, and elements.
//!
//! ```text
//! │ header: shape │ slots │ elements │ reserved ... │ inline properties ... │
//!                     └─▶ the properties that did not fit
//! ```
//!
//! These are mechanisms without a language's rules: nothing here reads attributes, refuses to extend an object
//! or looks for a cycle of prototypes. Every change does fire the watchpoints that it breaks.

mod dictionary;
mod fields;
mod flags;
mod identity;
mod instances;
mod lookup;
mod property;
mod shape;
mod table;
mod watch;

pub use instances::Instances;
pub use lookup::Lookup;
use lookup::LookupCache;
use patas_heap::{Cell, Heap, RootedVec, Survivors, Tracer};
use patas_layout::cell::object::{ELEMENTS_OFFSET, INLINE_OFFSET, SLOTS_OFFSET};
use patas_layout::cell::{CellKind, closure, slots};
use patas_layout::{Value, WORD};
pub use property::{Attributes, Key, Property, Slot};
pub use shape::{Class, Shape, ShapeFlags, ShapeSpec};
use shape::{Role, ShapeTrees, adopt_prototype};
use table::PropertyTable;
pub use watch::WatchedLookup;

use crate::handle::cell_handle;
use crate::{Elements, Environment, Result, Vm, Watchpoint};

/// An object or a closure. `==` compares identity.
///
/// Its [`Shape`] says where its properties are. These methods know no language's rules: none reads attributes or
/// refuses to extend an object. Each change does fire the watchpoints that it breaks.
///
/// ```
/// use patas_vm::{Class, Object, Shape, ShapeSpec, Slot, Value};
///
/// # let mut engine = patas::Builder::standard().build(&patas::lox::Lox).unwrap();
/// # // SAFETY: values are held only in local variables, and none outlives the engine.
/// # let vm = unsafe { engine.vm() };
/// let empty = Shape::root(vm, ShapeSpec::new(Class::default(), Value::HOLE, 2));
/// let (first, second, x) = (Object::new(vm, empty), Object::new(vm, empty), vm.key("x"));
/// first.set_field(vm, x, Value::int32(1))?;
/// assert_ne!(first.shape(), second.shape());
///
/// // The same properties in the same order give the same shape, and so the same slots.
/// second.set_field(vm, x, Value::int32(2))?;
/// assert_eq!(first.shape(), second.shape());
/// let slot = first.lookup(x).unwrap().slot;
/// assert_eq!((slot, second.get(slot)), (Slot::Inline(0), Value::int32(2)));
/// # Ok::<(), patas_vm::Thrown>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Object(Cell);

cell_handle!(Object, Object, |_| true);

/// Making objects, and reading them.
impl Object {
    /// An object whose inline slots hold the hole. If `shape` has properties, they must all be inline, and the
    /// caller gives them their values.
    #[inline]
    pub fn new(vm: &mut Vm, shape: Shape) -> Self {
        Self::with_elements(vm, shape, vm.empty_elements())
    }

    /// `elements` must belong to no other object.
    #[inline]
    pub fn with_elements(vm: &mut Vm, shape: Shape, elements: Elements) -> Self {
        let words = shape.object_words();
        // SAFETY: a shape's capacity keeps the cell small, and the loop writes the words after the head.
        let object = unsafe { Self::allocate(vm, CellKind::OBJECT, words, shape, elements) };
        for word in INLINE_OFFSET / WORD..words {
            object.0.init_value(word * WORD, Value::HOLE);
        }
        object
    }

    /// A closure of the fixed cell `function`. Its shape must have a capacity of zero.
    #[inline]
    pub(crate) fn closure(vm: &mut Vm, shape: Shape, function: Cell, environment: Environment) -> Self {
        assert!(shape.spec().capacity == 0, "a closure has no inline slots");
        // SAFETY: the cell is small, and the two words after the head are written next.
        let object =
            unsafe { Self::allocate(vm, CellKind::CLOSURE, closure::WORDS, shape, vm.empty_elements()) };
        object.0.init_pointer(closure::FUNCTION_OFFSET, Some(function));
        object.0.init_pointer(closure::ENVIRONMENT_OFFSET, Some(environment.cell()));
        object
    }

    /// # Safety
    /// As for [`Vm::allocate_uninit`], except that this writes the shape, the slots and the elements.
    #[inline]
    unsafe fn allocate(vm: &mut Vm, kind: CellKind, words: usize, shape: Shape, elements: Elements) -> Self {
        let has_outline = matches!(shape.last_added(), Some(Property { slot: Slot::Outline(_), .. }));
        assert!(!shape.is_dictionary() && !has_outline, "a new object cannot start with this shape");
        // A short name would not keep the shape alive through a collection, so the tag is set afterwards.
        // SAFETY: the caller writes the rest.
        let object = Self(unsafe { vm.allocate_uninit(kind, 0, words) });
        object.set_shape(shape);
        object.0.init_pointer(SLOTS_OFFSET, None);
        object.0.init_pointer(ELEMENTS_OFFSET, Some(elements.cell()));
        object
    }

    /// Its shape at present. Adding or removing a property, or watching the object, may replace that.
    #[inline]
    pub fn shape(self) -> Shape {
        Shape::of(self)
    }

    /// The one in its shape, which it keeps for life.
    #[inline]
    pub fn class(self) -> Class {
        self.shape().class()
    }

    /// Whether it is a [`Closure`](crate::Closure), and so can be called.
    #[inline]
    pub fn is_closure(self) -> bool {
        self.0.kind() == CellKind::CLOSURE
    }

    /// `None` at the end of a chain.
    #[inline]
    pub fn prototype(self) -> Option<Self> {
        Self::from_value(self.shape().prototype())
    }

    /// This object, then its prototype, and so on.
    #[inline]
    pub fn chain(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |object| object.prototype())
    }

    /// The own property `key`. Dense elements are not properties.
    #[inline]
    pub fn lookup(self, key: Key) -> Option<Property> {
        self.shape().lookup(key)
    }

    /// The keys of the own properties, in the order of their insertion.
    pub fn keys(self, vm: &Vm) -> RootedVec<Key> {
        RootedVec::from_vec(&vm.heap, self.shape().properties().iter().map(|property| property.key).collect())
    }

    /// Reads a slot, which must be one that [`lookup`](Self::lookup) gave for this object or its shape.
    #[inline]
    pub fn get(self, slot: Slot) -> Value {
        self.cell_of(slot).value(slot.offset())
    }

    /// One of the class's internal values.
    #[inline]
    pub fn reserved(self, index: u8) -> Value {
        self.get(self.reserved_slot(index))
    }

    /// Its indexed properties. Growing them may replace the cell, so ask again after any change.
    #[inline]
    pub fn elements(self) -> Elements {
        Elements::from_cell(self.0.pointer(ELEMENTS_OFFSET).expect("every object has elements"))
    }

    #[inline]
    fn reserved_slot(self, index: u8) -> Slot {
        assert!(index < self.shape().spec().reserved, "the class has no such reserved slot");
        Slot::Inline(index.into())
    }

    #[inline]
    fn cell_of(self, slot: Slot) -> Cell {
        match slot {
            Slot::Inline(_) => self.0,
            Slot::Outline(_) => self.0.pointer(SLOTS_OFFSET).expect("the object has no such slot"),
        }
    }
}

/// Changing objects.
impl Object {
    /// Overwrites an own property's value.
    #[inline]
    pub fn set(self, vm: &mut Vm, property: Property, value: Value) {
        if self.shape().is_watched() && self.get(property.slot) != value {
            self.note_overwrite(vm, property.key);
        }
        self.set_slot(vm, property.slot, value);
    }

    /// Writes a slot and fires nothing: for an object that is not watched, or a property marked mutable.
    #[inline]
    pub fn set_slot(self, vm: &Vm, slot: Slot, value: Value) {
        self.cell_of(slot).set_value(&vm.heap, slot.offset(), value);
    }

    /// Writes one of the class's internal values. Panics if the class has no such slot.
    #[inline]
    pub fn set_reserved(self, vm: &Vm, index: u8, value: Value) {
        self.set_slot(vm, self.reserved_slot(index), value);
    }

    /// Adds a property that the object lacks. For an index, use [`Object::define_element`].
    pub fn add(self, vm: &mut Vm, key: Key, attributes: Attributes, value: Value) -> Result<Property> {
        if let Some(shape) = self.shape().with_property(vm, key, attributes) {
            return self.extend(vm, shape, value);
        }
        debug_assert!(self.lookup(key).is_none(), "{key:?} is already there");
        let dictionary = self.promote(vm, Role::Plain);
        self.reserve_slot(vm, dictionary.next_slot(self.shape().spec()))?;
        let property = dictionary.insert(self.shape().spec(), key, attributes);
        self.set_slot(vm, property.slot, value);
        vm.heap.add_external_bytes(PropertyTable::ENTRY_BYTES);
        self.note_key_change(vm, key, "added");
        if key.as_index().is_some() {
            self.note_elements(vm);
        }
        Ok(property)
    }

    /// Adds a property by a known transition: `shape` is what [`Shape::with_property`] gave for this object's.
    #[inline]
    pub fn extend(self, vm: &mut Vm, shape: Shape, value: Value) -> Result<Property> {
        debug_assert_eq!(shape.property_count(), self.shape().property_count() + 1);
        let property = shape.last_added().expect("a transition adds a property");
        self.reserve_slot(vm, property.slot)?;
        self.set_slot(vm, property.slot, value);
        self.set_shape(shape);
        Ok(property)
    }

    /// Gives the own property `key` these attributes and this value, whether or not it was there.
    pub fn define(self, vm: &mut Vm, key: Key, attributes: Attributes, value: Value) -> Result<Property> {
        let Some(property) = self.reconfigure(vm, key, attributes) else {
            return self.add(vm, key, attributes, value);
        };
        self.set(vm, property, value);
        Ok(property)
    }

    /// Removes the own property `key`, and says whether it was there.
    pub fn remove(self, vm: &mut Vm, key: Key) -> bool {
        self.remove_all(vm, self.lookup(key).as_slice())
    }

    /// Removes own properties, whose keys the caller keeps alive, with one change of shape.
    pub(crate) fn remove_all(self, vm: &mut Vm, properties: &[Property]) -> bool {
        if properties.is_empty() {
            return false;
        }
        let dictionary = self.renew_shape(vm, self.shape().spec(), Role::Plain);
        for property in properties {
            dictionary.remove(property.key);
            self.set_slot(vm, property.slot, Value::HOLE);
            self.note_key_change(vm, property.key, "removed");
        }
        true
    }

    /// Changes the attributes of the own property `key`, if it is there.
    pub fn reconfigure(self, vm: &mut Vm, key: Key, attributes: Attributes) -> Option<Property> {
        let property = self.lookup(key)?;
        if property.attributes != attributes {
            let dictionary = self.renew_shape(vm, self.shape().spec(), Role::Plain);
            dictionary.table.borrow_mut().set_attributes(key, attributes);
            self.note_key_change(vm, key, "reconfigured");
        }
        Some(Property { attributes, ..property })
    }

    /// Gives each own property the attributes that `change` says. A shared shape is replaced by another shared one.
    pub fn reconfigure_all(self, vm: &mut Vm, change: impl Fn(Property) -> Attributes) {
        let old = self.shape();
        if !old.is_dictionary() {
            return self.rebuild_shape(vm, old.spec(), change);
        }
        let dictionary = self.renew_shape(vm, old.spec(), Role::Plain);
        for property in old.properties().into_iter().filter(|&it| change(it) != it.attributes) {
            dictionary.table.borrow_mut().set_attributes(property.key, change(property));
            self.note_key_change(vm, property.key, "reconfigured");
        }
    }

    /// The caller makes sure that this closes no cycle.
    pub fn set_prototype(self, vm: &mut Vm, prototype: Value) {
        adopt_prototype(vm, prototype);
        self.change_spec(
            vm,
            ShapeSpec { prototype, ..self.shape().spec() },
            "an object's prototype was replaced",
        );
    }

    /// Only records the fact. Dense elements grow without a look at the shape, so a language that forbids that
    /// also calls [`Object::make_sparse`].
    pub fn prevent_extensions(self, vm: &mut Vm) {
        self.change_spec(
            vm,
            ShapeSpec { extensible: false, ..self.shape().spec() },
            "an object was made non-extensible",
        );
    }

    /// Replaces all its flags. If they differ it gets another shape, which may collect.
    pub fn set_flags(self, vm: &mut Vm, flags: ShapeFlags) {
        self.change_spec(vm, ShapeSpec { flags, ..self.shape().spec() }, "an object's flags were changed");
    }

    /// Replaces all elements with ones that belong to no other object. Sparse ones leave their properties.
    #[inline]
    pub fn set_elements(self, vm: &mut Vm, elements: Elements) {
        vm.observers
            .all
            .iter()
            .for_each(|observer| observer.elements_replaced(vm, self.elements(), elements));
        self.adopt_elements(vm, elements, self.known_hash());
        if elements.capacity() > 0 {
            self.note_elements(vm);
        }
    }

    fn change_spec(self, vm: &mut Vm, spec: ShapeSpec, why: &str) {
        let old = self.shape();
        if spec == old.spec() {
            return;
        }
        if old.is_dictionary() {
            self.renew_shape(vm, spec, Role::Plain);
            return self.note_spec_change(vm, why);
        }
        self.rebuild_shape(vm, spec, |property| property.attributes);
    }

    /// The same properties from another root land in the same slots.
    fn rebuild_shape(self, vm: &mut Vm, spec: ShapeSpec, attributes: impl Fn(Property) -> Attributes) {
        let (old, mut shape) = (self.shape(), Shape::root(vm, spec));
        for property in (0..).map_while(|index| old.property_at(index)) {
            shape = shape
                .with_field(vm, property.key, attributes(property))
                .expect("the old shape was shared too");
        }
        self.set_shape(shape);
    }

    #[inline]
    fn set_shape(self, shape: Shape) {
        // The stack scan knows no short names, so the whole pointer has to stay live until here.
        self.0.set_tag(std::hint::black_box(shape).short_name().0);
    }

    /// How many properties fit in the slots cell.
    #[inline]
    pub fn outline_capacity(self) -> u32 {
        self.0.pointer(SLOTS_OFFSET).map_or(0, Cell::tag)
    }

    /// The [`outline_capacity`](Self::outline_capacity) of every object that has had at most `count`
    /// properties out of line. So a shared shape tells whether adding a property needs a new slots cell.
    pub const fn outline_capacity_for(count: u32) -> u32 {
        // With the header, the cell takes a power of two of words.
        if count == 0 { 0 } else { ((count | 2) + 1).next_power_of_two() - 1 }
    }

    /// Grows the slots cell, if need be, until it has `slot`.
    #[inline]
    pub(crate) fn reserve_slot(self, vm: &mut Vm, slot: Slot) -> Result<()> {
        match slot {
            Slot::Outline(index) if index >= self.outline_capacity() => self.grow_slots(vm, index + 1),
            _ => Ok(()),
        }
    }

    fn grow_slots(self, vm: &mut Vm, count: u32) -> Result<()> {
        let capacity = Self::outline_capacity_for(count);
        let grown =
            vm.allocate(CellKind::SLOTS, capacity, slots::VALUES_OFFSET / WORD + capacity as usize)?;
        if let Some(old) = self.0.pointer(SLOTS_OFFSET) {
            grown.copy_values(&vm.heap, slots::VALUES_OFFSET, old, slots::VALUES_OFFSET, old.tag() as usize);
        }
        self.0.set_pointer(&vm.heap, SLOTS_OFFSET, Some(grown));
        Ok(())
    }
}

/// What a runtime keeps for all its objects.
pub(crate) struct Objects {
    shapes: ShapeTrees,
    lookups: LookupCache,
    empty_elements: Elements,
    prototypes_have_no_elements: Watchpoint,
    /// How many objects have been given an identity hash.
    hashed: u64,
}

impl Objects {
    pub fn new(heap: &mut Heap) -> Self {
        Self {
            shapes: ShapeTrees::default(),
            lookups: LookupCache::new(),
            empty_elements: Elements::allocate_empty(heap),
            prototypes_have_no_elements: Watchpoint::new(),
            hashed: 0,
        }
    }

    pub fn trace(&mut self, tracer: &mut Tracer) {
        tracer.visit_pinned(self.empty_elements);
    }

    pub fn sweep_weak(&mut self, survivors: &Survivors) {
        self.shapes.sweep_weak(survivors);
        self.lookups.clear();
    }
}

impl Vm {
    /// The elements that objects start with when they have none. The cell never moves, and is never written.
    #[inline]
    pub fn empty_elements(&self) -> Elements {
        self.objects.empty_elements
    }
}
