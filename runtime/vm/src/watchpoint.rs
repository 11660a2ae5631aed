//! Facts that seldom change, and the code that takes them for granted.
//!
//! Code that relies on a fact does not check it: it joins the fact's watchpoint instead. Whoever makes the
//! fact false fires the watchpoint, which invalidates that code. A watchpoint fires once and stays fired.

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::rc::Rc;

use indexmap::IndexSet;
use patas_heap::{Cell, Fixed, Survivors};
use rustc_hash::FxBuildHasher;

use crate::Vm;

/// A fixed cell that relies on a fact: a stub, or compiled code. Watchpoints do not keep it alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dependent(Cell);

impl Dependent {
    pub(crate) fn cell(self) -> Cell {
        self.0
    }
}

impl<T> From<Fixed<T>> for Dependent {
    fn from(fixed: Fixed<T>) -> Self {
        Self(fixed.cell())
    }
}

/// One fact. Clones share it, and it needs no rooting.
#[derive(Clone, Default)]
pub struct Watchpoint(Rc<RefCell<State>>);

#[derive(Default)]
struct State {
    /// In the order in which they joined, so that addresses do not decide the order of events.
    dependents: IndexSet<Dependent, FxBuildHasher>,
    fired_because: Option<Rc<str>>,
}

impl Watchpoint {
    /// A fact that holds, and on which nothing relies yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// True until it is [fired](Vm::fire).
    #[inline]
    pub fn is_valid(&self) -> bool {
        self.0.borrow().fired_because.is_none()
    }

    /// What changed, once the watchpoint has fired.
    pub fn fired_because(&self) -> Option<Rc<str>> {
        self.0.borrow().fired_because.clone()
    }

    /// Makes `dependent` rely on the fact. Returns false, and does nothing, if it no longer holds.
    #[must_use]
    pub fn add(&self, vm: &mut Vm, dependent: impl Into<Dependent>) -> bool {
        if !self.is_valid() {
            return false;
        }
        let dependents = &mut self.0.borrow_mut().dependents;
        if dependents.is_empty() {
            vm.watchpoints.with_dependents.push(self.clone());
        }
        dependents.insert(dependent.into());
        true
    }

    /// Dead ones count until the next major collection. It is zero once the watchpoint has fired.
    pub fn dependent_count(&self) -> usize {
        self.0.borrow().dependents.len()
    }

    /// Whether it has a dependent or another owner, so that firing it could matter.
    pub(crate) fn is_observed(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }
}

impl PartialEq for Watchpoint {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Watchpoint {}

impl fmt::Debug for Watchpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.fired_because() {
            Some(why) => write!(f, "watchpoint (fired: {why})"),
            None => write!(f, "watchpoint ({} dependents)", self.dependent_count()),
        }
    }
}

impl Vm {
    /// Declares the fact false, unless it already is. `why` says in plain words what changed.
    pub fn fire(&mut self, watchpoint: &Watchpoint, why: impl Display) {
        if watchpoint.is_valid() {
            let why: Rc<str> = why.to_string().into();
            let before = watchpoint.0.replace(State { fired_because: Some(why.clone()), ..State::default() });
            for dependent in before.dependents {
                self.invalidate_dependent(dependent, &why);
            }
        }
    }
}

/// The watchpoints from which the collector has to remove dead dependents.
#[derive(Default)]
pub(crate) struct Watchpoints {
    with_dependents: Vec<Watchpoint>,
}

impl Watchpoints {
    pub fn sweep_weak(&mut self, survivors: &Survivors) {
        self.with_dependents.retain(|watchpoint| {
            let dependents = &mut watchpoint.0.borrow_mut().dependents;
            dependents.retain(|dependent| survivors.is_live(dependent.0));
            !dependents.is_empty()
        });
    }
}
