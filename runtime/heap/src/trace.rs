//! How Rust data shows the collector its references, and learns where they went.

use std::cell::{self, OnceCell, RefCell};
use std::rc::Rc;

use patas_layout::Value;

use crate::{Cell, Via};

/// Something small that may point to one cell. A typed wrapper around a [`Cell`] implements this to be
/// traced and rooted as it is.
pub trait Reference: Copy + 'static {
    /// `None` if it points to no cell at present, as a number does not.
    fn target(self) -> Option<Cell>;
    /// The same reference, after its target has moved to `cell`.
    fn moved_to(self, cell: Cell) -> Self;
}

impl Reference for Cell {
    #[inline]
    fn target(self) -> Option<Cell> {
        Some(self)
    }

    #[inline]
    fn moved_to(self, cell: Cell) -> Self {
        cell
    }
}

impl Reference for Value {
    #[inline]
    fn target(self) -> Option<Cell> {
        Cell::from_value(self)
    }

    #[inline]
    fn moved_to(self, cell: Cell) -> Self {
        self.with_address(cell.address())
    }
}

impl<R: Reference> Reference for Option<R> {
    #[inline]
    fn target(self) -> Option<Cell> {
        self?.target()
    }

    #[inline]
    fn moved_to(self, cell: Cell) -> Self {
        self.map(|reference| reference.moved_to(cell))
    }
}

/// Keeps alive what it is shown, and updates references to cells that move. It may be shown one twice.
pub struct Tracer<'a> {
    visit: &'a mut dyn FnMut(Cell) -> Cell,
    /// How many references were shown, cells or not.
    pub(crate) shown: usize,
    /// Only while the heap is being drawn.
    label: Option<&'a cell::Cell<Via>>,
}

impl<'a> Tracer<'a> {
    pub(crate) fn new(visit: &'a mut dyn FnMut(Cell) -> Cell) -> Self {
        Self { visit, shown: 0, label: None }
    }

    pub(crate) fn labelling(self, label: &'a cell::Cell<Via>) -> Self {
        Self { label: Some(label), ..self }
    }

    /// Says what heap snapshots call the references that follow. A collection takes no notice.
    #[inline]
    pub fn label(&mut self, name: &'static str) -> &mut Self {
        self.label.inspect(|label| label.set(Via::Payload(name)));
        self
    }

    /// The same, for what a programmer thinks of as a root. Retainer paths start there.
    #[inline]
    pub fn label_global(&mut self, name: &'static str) -> &mut Self {
        self.label.inspect(|label| label.set(Via::Global(name)));
        self
    }

    /// Traces a boxed value, a raw cell or any other reference.
    #[inline]
    pub fn visit<R: Reference>(&mut self, reference: &mut R) {
        self.shown += 1;
        if let Some(cell) = reference.target() {
            *reference = reference.moved_to((self.visit)(cell));
        }
    }

    /// [`visit`](Self::visit) for each.
    pub fn visit_all<R: Reference>(&mut self, references: &mut [R]) {
        references.iter_mut().for_each(|reference| self.visit(reference));
    }

    /// Traces a reference that cannot be updated, and whose target therefore must be fixed or pinned.
    #[inline]
    pub fn visit_pinned(&mut self, mut reference: impl Reference) {
        assert!(reference.target().is_none_or(Cell::is_pinned), "a cell that may move was traced as pinned");
        self.visit(&mut reference);
    }
}

/// Says which cells have survived. Dead cells are still intact, and no destructor has run yet.
pub struct Survivors<'a> {
    pub(crate) locate: &'a dyn Fn(Cell) -> Option<Cell>,
    pub(crate) is_major: bool,
}

impl Survivors<'_> {
    /// Whether old cells may have died or moved. If not, a table of fixed cells has nothing to do.
    pub fn is_major(&self) -> bool {
        self.is_major
    }

    /// The reference as it is from now on, or `None` if its target is dead.
    #[inline]
    pub fn updated<R: Reference>(&self, reference: R) -> Option<R> {
        match reference.target() {
            Some(cell) => (self.locate)(cell).map(|cell| reference.moved_to(cell)),
            None => Some(reference),
        }
    }

    /// Enough for a fixed or pinned cell; a weak reference to any other must be [`updated`](Self::updated).
    #[inline]
    pub fn is_live(&self, reference: impl Reference) -> bool {
        self.updated(reference).is_some()
    }
}

/// The references that the owner of a heap holds outside it.
///
/// A major collection empties the nursery first, so it calls both methods twice.
pub trait Roots {
    /// Shows `tracer` every strong reference.
    fn trace(&mut self, tracer: &mut Tracer);

    /// Forgets or updates weak references.
    fn sweep_weak(&mut self, _survivors: &Survivors) {}
}

/// No roots but the native stack and the rooted containers.
impl Roots for () {
    fn trace(&mut self, _: &mut Tracer) {}
}

/// Rust data that lives in a [`Fixed`](crate::Fixed) cell or a [`Rooted`](crate::Rooted) container.
///
/// A reference to a cell that may move has to sit in a `std::cell::Cell` or a `RefCell`, to be updated.
/// A destructor must not follow references: their targets may have been freed first.
pub trait Trace: 'static {
    /// Shows `tracer` every strong reference.
    fn trace(&self, tracer: &mut Tracer);

    /// Forgets or updates weak references. Called on every holder that was traced, once tracing is over
    /// and before any destructor runs. Storing a weak reference needs the write barrier too.
    fn sweep_weak(&self, _survivors: &Survivors) {}

    /// How much memory outside the heap a fixed cell keeps alive. It is asked at allocation and at each
    /// major collection; report growth in between with [`Heap::add_external_bytes`](crate::Heap).
    fn external_bytes(&self) -> usize {
        0
    }
}

impl<R: Reference> Trace for cell::Cell<R> {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        let mut reference = self.get();
        tracer.visit(&mut reference);
        self.set(reference);
    }
}

/// A container passes all three questions on to its items.
macro_rules! trace_items {
    ($($container:ty: |$this:ident| $items:expr;)*) => {$(
        impl<T: Trace> Trace for $container {
            fn trace(&self, tracer: &mut Tracer) {
                let $this = self;
                $items.for_each(|item| T::trace(&item, tracer));
            }

            fn sweep_weak(&self, survivors: &Survivors) {
                let $this = self;
                $items.for_each(|item| T::sweep_weak(&item, survivors));
            }

            fn external_bytes(&self) -> usize {
                let $this = self;
                $items.map(|item| T::external_bytes(&item)).sum()
            }
        }
    )*};
}

trace_items! {
    [T]: |items| items.iter();
    Vec<T>: |items| items.iter();
    Option<T>: |item| item.iter();
    OnceCell<T>: |item| item.get().into_iter();
    Box<T>: |item| std::iter::once(item);
    Rc<T>: |item| std::iter::once(item);
    RefCell<T>: |item| std::iter::once(item.borrow());
}
