//! For tools that need more than [events](crate::Event) tell: the runtime itself, at the moments that matter.

use std::any::Any;
use std::rc::Rc;

use patas_heap::{Cell, CollectionKind, Pick, Survivors};

use crate::{Bridge, Code, Elements, Event, Inputs, SharedCode, Site, Vm};

bitflags::bitflags! {
    /// What tiers should keep for an [`Observer`], which they would not otherwise.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Needs: u8 {
        /// The source of every machine instruction, and a record of every call of Rust.
        const PLACES = 1 << 0;
        /// What each optimising compile started from, so that it can be done again and watched.
        const INPUTS = 1 << 1;
        /// That [`Observer::event`] is called.
        const EVENTS = 1 << 2;
    }
}

/// A tool that watches one runtime, such as a profiler. No method may collect or run guest code.
///
/// ```
/// use std::cell::Cell;
/// use std::rc::Rc;
///
/// use patas_vm::{Code, Observer, Source, Vm};
///
/// #[derive(Default)]
/// struct CodeSize(Cell<u64>);
///
/// impl Observer for CodeSize {
///     fn code_made(&self, _: &Vm, code: Code) {
///         self.0.update(|bytes| bytes + code.range.end - code.range.start);
///     }
/// }
///
/// let (mut engine, size) = (patas::Builder::standard().build(&patas::lox::Lox)?, Rc::<CodeSize>::default());
/// // SAFETY: no value is held.
/// unsafe { engine.vm() }.observe(size.clone());
/// engine.run(Source::new("main.lox", "for (var i = 0; i < 1000; i = i + 1) {}"))?;
/// assert!(size.0.get() > 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[allow(unused_variables)]
pub trait Observer: Any {
    /// It is asked when observers come and go.
    fn needs(&self) -> Needs {
        Needs::empty()
    }

    /// As for a [`Listener`](crate::Listener).
    fn event(&self, vm: &Vm, event: &Event) {}

    /// A function's code has been made, and has not yet run. The code that there is already comes first.
    fn code_made(&self, vm: &Vm, code: Code) {}

    /// The same, for code that belongs to no function.
    fn shared_code_made(&self, vm: &Vm, code: &SharedCode) {}

    /// No stub of a site has taken these inputs.
    fn site_missed(&self, vm: &Vm, site: &Site, inputs: Inputs) {}

    /// These are the elements of the [`Event::Widened`] that has just been sent.
    fn elements_widened(&self, vm: &Vm, elements: Elements) {}

    /// An object has got new elements in place of its old ones, as it does when they grow.
    fn elements_replaced(&self, vm: &Vm, old: Elements, new: Elements) {}

    /// An allocation that [sampling](patas_heap::Heap::sample_allocations) has picked is about to be made.
    fn allocation_picked(&self, vm: &mut Vm) {}

    /// The cell of the allocation that was last picked.
    fn picked_cell(&self, vm: &Vm, cell: Cell) {}

    /// After a major collection, other functions and code may have the addresses of those that died.
    fn before_collection(&self, vm: &Vm, kind: CollectionKind) {}

    /// Forgets or updates the cells that it holds, which it does not keep alive.
    fn sweep_weak(&self, survivors: &Survivors) {}

    /// It has been [removed](Vm::stop_observing), or the runtime is being dropped.
    fn end(&self) {}
}

#[derive(Default)]
pub(crate) struct Observers {
    pub all: Vec<Rc<dyn Observer>>,
    pub needs: Needs,
    /// How much of the bridge's shared code they have heard of.
    shared_code: usize,
}

impl Drop for Observers {
    fn drop(&mut self) {
        self.all.iter().for_each(|observer| observer.end());
    }
}

impl Vm {
    /// Adds an observer. Code that was made before keeps nothing for it.
    pub fn observe(&mut self, observer: Rc<dyn Observer>) {
        self.announce_shared_code();
        let shared = self.shared_code(0);
        shared.iter().for_each(|code| observer.shared_code_made(self, code));
        self.code_map.values().for_each(|&code| observer.code_made(self, code));
        self.observers.shared_code = shared.len();
        self.observers.needs |= observer.needs();
        self.observers.all.push(observer);
    }

    /// Removes an observer, if it is there.
    pub fn stop_observing(&mut self, observer: &dyn Observer) {
        let Observers { all, needs, .. } = &mut self.observers;
        all.extract_if(.., |other| std::ptr::addr_eq(&**other, observer)).for_each(|removed| removed.end());
        *needs = all.iter().map(|observer| observer.needs()).collect();
    }

    /// The first observer of this type.
    pub fn observer<T: Observer>(&self) -> Option<Rc<T>> {
        self.observers.all.iter().find_map(|observer| (observer.clone() as Rc<dyn Any>).downcast().ok())
    }

    /// What the observers need between them.
    #[inline]
    pub fn needs(&self) -> Needs {
        self.observers.needs
    }

    /// `None` if the runtime only interprets.
    pub fn bridge(&self) -> Option<&dyn Bridge> {
        self.bridge.as_deref()
    }

    fn shared_code(&self, skipped: usize) -> Vec<SharedCode> {
        self.bridge.as_ref().map_or_else(Vec::new, |bridge| bridge.shared_code(skipped))
    }

    pub(crate) fn announce_shared_code(&mut self) {
        if self.observers.all.is_empty() {
            return;
        }
        for code in self.shared_code(self.observers.shared_code) {
            self.observers.all.iter().for_each(|observer| observer.shared_code_made(self, &code));
            self.observers.shared_code += 1;
        }
    }

    /// Shows the observers what allocation sampling has picked, and says whether there was anything.
    pub fn announce_pick(&mut self) -> bool {
        let Some(pick) = self.heap.take_pick() else { return false };
        for observer in self.observers.all.clone() {
            match pick {
                Pick::Coming => observer.allocation_picked(self),
                Pick::Made(cell) => observer.picked_cell(self, cell),
            }
        }
        true
    }
}
