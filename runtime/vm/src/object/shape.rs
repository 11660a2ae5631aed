//! Shapes: everything about an object but its values, so that one comparison checks it all.
//!
//! Objects that start alike and gain the same properties in the same order *share* a shape. Shared shapes form
//! trees: a root for each [`ShapeSpec`], and an edge for each added property. A child keeps its parent alive,
//! but not the other way round. A line of descent also shares one property table, of which each shape sees the
//! first `count` entries, so a new shape costs constant time and space unless it starts a branch.
//!
//! A *dictionary* shape belongs to one object; see [`dictionary`](super::dictionary).

use std::cell::{self, RefCell};
use std::fmt;
use std::rc::Rc;

use patas_heap::{Cell, Fixed, Reference, ShortName, Survivors, Trace, Tracer};
use patas_layout::cell::{MAX_INLINE_WORDS, object};
use patas_layout::{Tag, Value, WORD};
use rustc_hash::FxHashMap;

use super::dictionary::Dictionary;
use super::flags::flag_operations;
use super::table::PropertyTable;
use crate::{Attributes, Key, Object, Property, Slot, Vm};

/// Which of a language's sorts of object this is, such as an array or a date.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Class(pub u8);

/// Sixteen bits that mean something only to the language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct ShapeFlags(pub u16);

impl ShapeFlags {
    /// What [`ShapeSpec::new`] starts with.
    pub const NONE: Self = Self(0);
}

flag_operations!(ShapeFlags);

/// What a shape says besides its properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeSpec {
    /// An object, or any value that is not a cell to end the chain.
    pub prototype: Value,
    /// Objects of different classes never share a shape.
    pub class: Class,
    /// Whatever else the language wants a shape guard to prove.
    pub flags: ShapeFlags,
    /// Whether objects should gain properties. It is for the language to enforce.
    pub extensible: bool,
    /// How many inline slots objects have, the reserved ones included. Zero for closures.
    pub capacity: u8,
    /// How many leading inline slots hold the class's internal values instead of properties.
    pub reserved: u8,
}

impl ShapeSpec {
    /// The most inline slots that an object can have. Further properties go out of line.
    pub const MAX_CAPACITY: u8 = (MAX_INLINE_WORDS - object::INLINE_OFFSET / WORD) as u8;

    /// Extensible, with no flags and no reserved slots.
    pub fn new(class: Class, prototype: impl Into<Value>, capacity: u8) -> Self {
        let prototype = prototype.into();
        Self { prototype, class, flags: ShapeFlags::NONE, extensible: true, capacity, reserved: 0 }
    }

    /// The slot that is given out after `taken` others.
    pub(super) fn slot_after(self, taken: usize) -> Slot {
        let index = taken as u32 + u32::from(self.reserved);
        index.checked_sub(self.capacity.into()).map_or(Slot::Inline(index), Slot::Outline)
    }
}

/// How closely the runtime follows an object. It only ever grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Plain,
    Watched,
    Prototype,
}

pub(super) enum Properties {
    Shared {
        table: Rc<RefCell<PropertyTable>>,
        count: u32,
        /// Absent in a root.
        origin: Option<Origin>,
    },
    Own(Fixed<Dictionary>),
}

#[derive(Clone, Copy)]
pub(super) struct Origin {
    parent: Shape,
    added: Property,
}

pub(super) struct ShapeData {
    /// Changes only when the collector moves the prototype, and when the tree drops its slack.
    spec: cell::Cell<ShapeSpec>,
    role: Role,
    properties: Properties,
    /// The root of a shared shape that is not one itself.
    root: Option<Shape>,
    most_properties: cell::Cell<u32>,
    /// The edge that was last taken, which usually spares the hashing. It is weak.
    last_child: cell::Cell<Option<Shape>>,
    /// In a root that has slack, every shape of its tree.
    slack_tree: RefCell<Vec<Shape>>,
}

impl Trace for ShapeData {
    fn trace(&self, tracer: &mut Tracer) {
        let mut spec = self.spec.get();
        tracer.label("prototype").visit(&mut spec.prototype);
        self.spec.set(spec);
        self.slack_tree.borrow().iter().for_each(|&shape| tracer.label("descendant").visit_pinned(shape));
        match self.properties {
            // The keys that dead descendants left in the table dangle, but are only ever compared.
            Properties::Shared { origin: Some(Origin { parent, added }), .. } => {
                tracer.label("parent").visit_pinned(parent);
                tracer.label("key").visit_pinned(added.key);
            }
            Properties::Shared { origin: None, .. } => {}
            Properties::Own(dictionary) => tracer.label("dictionary").visit_pinned(dictionary),
        }
    }

    fn external_bytes(&self) -> usize {
        match &self.properties {
            Properties::Shared { table, .. } => table.borrow().bytes() / Rc::strong_count(table),
            Properties::Own(_) => 0,
        }
    }
}

/// Everything about an [`Object`] but its values. `==` compares identity, as a guard does.
///
/// Objects that start from one [root](Self::root) and gain the same properties in the same order share a shape.
/// One that has many properties, loses one or is watched gets a *dictionary* shape of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Shape(Fixed<ShapeData>);

impl Shape {
    /// An object with more properties than this becomes a dictionary.
    pub const MAX_SHARED_PROPERTIES: u32 = 128;
    /// Unless it gains them by [names in the program's text](Self::with_field), and so is no hash table.
    pub const MAX_SHARED_FIELDS: u32 = 1000;

    /// The shape of objects with no properties yet. Its prototype becomes watched.
    ///
    /// # Panics
    /// Unless `reserved <= capacity <= MAX_CAPACITY`.
    pub fn root(vm: &mut Vm, spec: ShapeSpec) -> Self {
        // A prototype may move, but its dictionary names it just as well and stays put.
        let dictionary = adopt_prototype(vm, spec.prototype);
        let prototype = dictionary.map_or(spec.prototype, |fixed| fixed.cell().to_value(Tag::Cell));
        let name = ShapeSpec { prototype, ..spec };
        if let Some(&root) = vm.objects.shapes.roots.get(&name) {
            return root;
        }
        let root = Self::allocate_root(vm, spec);
        vm.objects.shapes.roots.insert(name, root);
        root
    }

    /// A root of its own, whose capacity is a generous guess until [`Shape::drop_slack`].
    pub fn root_with_slack(vm: &mut Vm, spec: ShapeSpec) -> Self {
        adopt_prototype(vm, spec.prototype);
        let root = Self::allocate_root(vm, spec);
        root.0.slack_tree.borrow_mut().push(root);
        root
    }

    /// Shrinks the capacity of this root's whole tree to what its objects have used, but not below `floor`.
    /// No property moves, so the objects that exist keep their shapes, and only have words to spare.
    pub fn drop_slack(self, floor: u8) {
        let spec = self.spec();
        let used = u32::from(spec.reserved) + self.most_properties();
        let capacity = used.max(floor.into()).min(spec.capacity.into()) as u8;
        for shape in self.0.slack_tree.take() {
            shape.0.spec.update(|spec| ShapeSpec { capacity, ..spec });
        }
    }

    fn allocate_root(vm: &mut Vm, spec: ShapeSpec) -> Self {
        assert!(spec.reserved <= spec.capacity && spec.capacity <= ShapeSpec::MAX_CAPACITY);
        let properties = Properties::Shared { table: Rc::default(), count: 0, origin: None };
        Self::allocate(vm, spec, Role::Plain, properties)
    }

    pub(super) fn allocate(vm: &mut Vm, spec: ShapeSpec, role: Role, properties: Properties) -> Self {
        let root = match properties {
            Properties::Shared { origin: Some(Origin { parent, .. }), .. } => parent.0.root.or(Some(parent)),
            _ => None,
        };
        Self(vm.allocate_fixed(ShapeData {
            spec: spec.into(),
            role,
            properties,
            root,
            most_properties: 0.into(),
            last_child: None.into(),
            slack_tree: RefCell::default(),
        }))
    }

    /// The shape that an object of this one gets by adding `key`, which it must lack. `None` if the object
    /// is a dictionary or would become one.
    #[inline]
    pub fn with_property(self, vm: &mut Vm, key: Key, attributes: Attributes) -> Option<Self> {
        self.child(vm, key, attributes, Self::MAX_SHARED_PROPERTIES)
    }

    /// The same with a higher limit, for a key that the program spells out. Once this has made a shape, any object
    /// that gains the key gets it.
    pub fn with_field(self, vm: &mut Vm, key: Key, attributes: Attributes) -> Option<Self> {
        self.child(vm, key, attributes, Self::MAX_SHARED_FIELDS)
    }

    #[inline]
    fn child(self, vm: &mut Vm, key: Key, attributes: Attributes, limit: u32) -> Option<Self> {
        let adds_it =
            |child: &Self| child.last_added().is_some_and(|it| it.key == key && it.attributes == attributes);
        if !self.0.last_child.get().as_ref().is_some_and(adds_it) {
            self.0.last_child.set(self.find_or_make_child(vm, key, attributes, limit));
        }
        self.0.last_child.get()
    }

    fn find_or_make_child(self, vm: &mut Vm, key: Key, attributes: Attributes, limit: u32) -> Option<Self> {
        let Properties::Shared { ref table, count, .. } = self.0.properties else { return None };
        if let Some(&child) = vm.objects.shapes.transitions.get(&(self, key, attributes)) {
            return Some(child);
        }
        if count >= limit || key.as_index().is_some() {
            return None;
        }
        debug_assert!(self.lookup(key).is_none(), "{key:?} is already there");

        let is_branch = table.borrow().len() > count as usize;
        let table = if is_branch { Rc::new(RefCell::new(self.copy_properties())) } else { table.clone() };
        let added = Property { key, slot: self.spec().slot_after(count as usize), attributes };
        table.borrow_mut().push(added);
        let origin = Some(Origin { parent: self, added });
        let child = Self::allocate(
            vm,
            self.spec(),
            Role::Plain,
            Properties::Shared { table, count: count + 1, origin },
        );
        vm.objects.shapes.transitions.insert((self, key, attributes), child);
        let root = self.0.root.unwrap_or(self);
        root.0.most_properties.update(|most| most.max(count + 1));
        if !root.0.slack_tree.borrow().is_empty() {
            root.0.slack_tree.borrow_mut().push(child);
        }
        Some(child)
    }

    /// All that it says besides its properties.
    #[inline]
    pub fn spec(self) -> ShapeSpec {
        self.0.spec.get()
    }

    /// Short for [`ShapeSpec::class`].
    #[inline]
    pub fn class(self) -> Class {
        self.spec().class
    }

    /// Short for [`ShapeSpec::flags`].
    #[inline]
    pub fn flags(self) -> ShapeFlags {
        self.spec().flags
    }

    /// An object, or the value with which the language ends a chain.
    #[inline]
    pub fn prototype(self) -> Value {
        self.spec().prototype
    }

    /// Short for [`ShapeSpec::extensible`].
    #[inline]
    pub fn is_extensible(self) -> bool {
        self.spec().extensible
    }

    /// The size of an object, though not of a closure, that has this shape.
    #[inline]
    pub(crate) fn object_words(self) -> usize {
        object::INLINE_OFFSET / WORD + usize::from(self.spec().capacity)
    }

    /// A guard on a dictionary shape proves where its present properties are, but not that others are absent.
    #[inline]
    pub fn is_dictionary(self) -> bool {
        self.dictionary().is_some()
    }

    /// Whether a store must go through [`Object::set`], or come after [`Object::mark_mutable`].
    #[inline]
    pub fn is_watched(self) -> bool {
        self.0.role >= Role::Watched
    }

    /// Whether other objects inherit, or have inherited, from the object with this shape.
    #[inline]
    pub fn is_prototype(self) -> bool {
        self.0.role == Role::Prototype
    }

    /// The own property `key` of objects with this shape. It never collects.
    #[inline]
    pub fn lookup(self, key: Key) -> Option<Property> {
        match &self.0.properties {
            Properties::Shared { table, count, .. } => {
                table.borrow().find(key).filter(|&(position, _)| position < *count as usize)
            }
            Properties::Own(dictionary) => dictionary.table.borrow().find(key),
        }
        .map(|(_, property)| property)
    }

    /// Reserved slots and dense elements are not among them.
    #[inline]
    pub fn property_count(self) -> u32 {
        match &self.0.properties {
            Properties::Shared { count, .. } => *count,
            Properties::Own(dictionary) => dictionary.table.borrow().len() as u32,
        }
    }

    /// The properties in the order of their insertion. The list does not keep their keys alive.
    pub fn properties(self) -> Vec<Property> {
        self.copy_properties()
    }

    /// The property that a shared shape has gained after `index` others. `None` in a dictionary.
    #[inline]
    pub fn property_at(self, index: u32) -> Option<Property> {
        match &self.0.properties {
            Properties::Shared { table, count, .. } if index < *count => table.borrow().at(index as usize),
            _ => None,
        }
    }

    pub(super) fn copy_properties<C: FromIterator<Property>>(self) -> C {
        match &self.0.properties {
            Properties::Shared { table, count, .. } => table.borrow().iter().take(*count as usize).collect(),
            Properties::Own(dictionary) => dictionary.table.borrow().iter().collect(),
        }
    }

    /// The property that a shared shape has and its parent lacks.
    #[inline]
    pub fn last_added(self) -> Option<Property> {
        match self.0.properties {
            Properties::Shared { origin, .. } => Some(origin?.added),
            Properties::Own(_) => None,
        }
    }

    /// The shape that an object of this one last got by gaining a property: a good guess for the next.
    #[inline]
    pub fn last_child(self) -> Option<Self> {
        self.0.last_child.get()
    }

    /// The [`last_child`](Self::last_child), if that is what a plain property `key` gives. Objects of this shape then
    /// lack the key, which spares a lookup.
    #[inline]
    pub fn foresees(self, key: Key) -> Option<Self> {
        let adds_it = |child: &Self| {
            child.last_added().is_some_and(|it| it.key == key && it.attributes == Attributes::PLAIN)
        };
        self.last_child().filter(adds_it)
    }

    /// The most properties that any shape in this one's tree has had: a good capacity for the next objects.
    pub fn most_properties(self) -> u32 {
        self.0.root.unwrap_or(self).0.most_properties.get()
    }

    #[inline]
    pub(super) fn role(self) -> Role {
        self.0.role
    }

    #[inline]
    pub(super) fn dictionary(self) -> Option<Fixed<Dictionary>> {
        match self.0.properties {
            Properties::Own(dictionary) => Some(dictionary),
            Properties::Shared { .. } => None,
        }
    }

    /// A fixed cell, so stubs and code may hold its address.
    #[inline]
    pub fn cell(self) -> Cell {
        self.0.cell()
    }

    /// What the tag of an object with this shape holds.
    #[inline]
    pub fn short_name(self) -> ShortName {
        self.0.short_name()
    }

    /// The cell boxed, for stub data and tables. A program must never see it.
    pub fn value(self) -> Value {
        self.cell().to_value(Tag::Cell)
    }

    /// `None` unless `value` is a boxed shape.
    #[inline]
    pub fn from_value(value: Value) -> Option<Self> {
        Self::from_cell(Cell::from_value(value)?)
    }

    /// `None` unless `cell` is a shape.
    #[inline]
    pub fn from_cell(cell: Cell) -> Option<Self> {
        Fixed::downcast(cell).map(Self)
    }

    #[inline]
    pub(super) fn of(object: Object) -> Self {
        // SAFETY: an object's tag names its shape, and keeps that alive.
        Self(unsafe { Fixed::from_cell(object.cell().sibling(ShortName(object.cell().tag()))) })
    }
}

/// Readies `prototype` for being inherited from, and gives its dictionary if it is an object.
pub(super) fn adopt_prototype(vm: &mut Vm, prototype: Value) -> Option<Fixed<Dictionary>> {
    assert!(prototype.is_object() || !prototype.is_cell(), "a prototype cannot be {}", prototype.kind());
    Object::from_value(prototype).map(|object| object.make_prototype(vm))
}

impl From<Shape> for Value {
    fn from(shape: Shape) -> Self {
        shape.value()
    }
}

impl Reference for Shape {
    #[inline]
    fn target(self) -> Option<Cell> {
        Some(self.cell())
    }

    #[inline]
    fn moved_to(self, _: Cell) -> Self {
        self
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_dictionary() {
            return write!(f, "dictionary of {}", self.property_count());
        }
        let keys: Vec<_> = self.properties().iter().map(|property| property.key.to_string()).collect();
        write!(f, "{{{}}}", keys.join(", "))
    }
}

/// The edges of every tree of shapes, held weakly.
#[derive(Default)]
pub(super) struct ShapeTrees {
    roots: FxHashMap<ShapeSpec, Shape>,
    transitions: FxHashMap<(Shape, Key, Attributes), Shape>,
}

impl ShapeTrees {
    /// A live shape keeps alive all that its entry's key mentions, so only the shapes need asking about.
    pub fn sweep_weak(&mut self, survivors: &Survivors) {
        self.roots.retain(|_, root| survivors.is_live(*root));
        for ((parent, ..), _) in self.transitions.extract_if(|_, child| !survivors.is_live(*child)) {
            if survivors.is_live(parent) {
                parent.0.last_child.set(None);
            }
        }
    }
}
