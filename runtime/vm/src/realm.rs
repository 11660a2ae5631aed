//! Realms. A runtime holds compartments, and a compartment holds realms: sets of globals and built-ins.
//! Feedback and compiled code belong to a function in one realm.

use std::cell::OnceCell;

use cranelift_entity::entity_impl;
use patas_heap::{Cell, Fixed, Trace, Tracer};

use crate::{Object, Result, Vm};

/// A group of realms whose objects may refer to each other directly.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Compartment(u32);
entity_impl!(Compartment, "compartment");

/// One set of globals and built-ins. Every function belongs to one, and a runtime starts with one.
pub type Realm = Fixed<RealmData>;

/// What a [`Realm`] points to.
pub struct RealmData {
    /// The first realm's is the default one.
    pub compartment: Compartment,
    globals: OnceCell<Cell>,
    pub(crate) variables: std::cell::Cell<Option<Object>>,
}

impl RealmData {
    pub(crate) fn new(compartment: Compartment) -> Self {
        Self { compartment, globals: OnceCell::new(), variables: None.into() }
    }

    /// What the language gave to [`Vm::set_globals`].
    ///
    /// # Panics
    /// If it gave nothing, or something else.
    #[inline]
    pub fn globals<T: Trace>(&self) -> Fixed<T> {
        self.globals.get().copied().and_then(Fixed::downcast).expect("the realm has globals of this type")
    }
}

impl Trace for RealmData {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.label("state of the language").visit_pinned(self.globals.get().copied());
        self.variables.trace(tracer.label_global("global variables"));
    }
}

impl Vm {
    /// The realm of the code that is running.
    #[inline]
    pub fn realm(&self) -> Realm {
        self.realm
    }

    /// The realm that the runtime started with, which lives as long as it does.
    #[inline]
    pub fn first_realm(&self) -> Realm {
        self.first_realm
    }

    /// Makes a realm with the language's globals in it.
    pub fn new_realm(&mut self, compartment: Compartment) -> Result<Realm> {
        let realm = self.heap.allocate_fixed(RealmData::new(compartment));
        self.in_realm(realm, |vm| vm.language().initialise(vm, realm))?;
        Ok(realm)
    }

    /// Makes `realm` the current one while `action` runs.
    #[inline]
    pub fn in_realm<T>(&mut self, realm: Realm, action: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.realm, realm);
        let result = action(self);
        self.realm = outer;
        result
    }

    /// Gives a realm the language's own state: its global object, built-in prototypes and so on.
    pub fn set_globals<T: Trace>(&mut self, realm: Realm, globals: Fixed<T>) {
        assert!(realm.globals.set(globals.cell()).is_ok(), "a realm's globals are set once");
    }
}
