//! Containers that keep references alive where the stack scan cannot see them.
//!
//! Each is an `Rc` that the heap holds weakly: using one needs no borrow of the heap, and dropping its last
//! clone unroots it. Every collection traces them all, so stores need no barrier.

use std::cell::{self, RefCell};
use std::ops::Deref;
use std::rc::{Rc, Weak};

use patas_layout::Value;

use crate::{Heap, Reference, Scratch, Trace, Tracer};

/// Any traceable Rust data, as a root. Clones share it.
pub struct Rooted<T>(Rc<T>);

impl<T: Trace> Rooted<T> {
    /// Every collection traces `data` until the last clone is dropped.
    pub fn new(heap: &Heap, data: T) -> Self {
        let data = Rc::new(data);
        heap.rooted.add(Rc::<T>::downgrade(&data));
        Self(data)
    }
}

impl<T> Clone for Rooted<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deref for Rooted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// One rooted reference. Clones share it.
#[derive(Clone)]
pub struct Root<R = Value>(Rooted<cell::Cell<R>>);

impl<R: Reference> Root<R> {
    /// Keeps the target alive until the last clone is dropped.
    pub fn new(heap: &Heap, reference: R) -> Self {
        Self(Rooted::new(heap, cell::Cell::new(reference)))
    }

    /// The reference as it is now, wherever collections have moved its target.
    #[inline]
    pub fn get(&self) -> R {
        self.0.get()
    }

    /// Needs no barrier, and shows in every clone.
    #[inline]
    pub fn set(&self, reference: R) {
        self.0.set(reference);
    }
}

/// A growable list of rooted references, which counts as [`Scratch`]. Clones share it.
///
/// ```
/// use patas_heap::{CollectionKind, Heap, HeapOptions, RootedVec, Trace, Tracer};
///
/// struct Label(String);
///
/// impl Trace for Label {
///     fn trace(&self, _: &mut Tracer) {}
/// }
///
/// let mut allocator = Default::default();
/// let mut heap = Heap::new(HeapOptions::default(), &mut allocator)?;
///
/// // In a plain `Vec`, the collection would free these.
/// let labels = RootedVec::new(&heap);
/// for number in 0..100 {
///     labels.push(heap.allocate_fixed(Label(number.to_string())));
/// }
/// heap.collect(&mut allocator, CollectionKind::Major, &mut ());
/// assert_eq!(heap.fixed_cells::<Label>().count(), 100);
/// assert_eq!(labels.get(42).0, "42");
/// # Ok::<(), patas_heap::ReserveError>(())
/// ```
#[derive(Clone)]
pub struct RootedVec<R = Value>(Rooted<Items<R>>);

struct Items<R> {
    list: RefCell<Vec<R>>,
    scratch: Scratch,
}

impl<R: Reference> Trace for Items<R> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer
            .visit_all(&mut self.list.try_borrow_mut().expect("a collection began inside `RootedVec::with`"));
    }
}

impl<R: Reference> RootedVec<R> {
    /// An empty list. Neither making nor growing it can collect.
    pub fn new(heap: &Heap) -> Self {
        Self::from_vec(heap, Vec::new())
    }

    /// Roots `items`, which must have been gathered since the last possible collection.
    pub fn from_vec(heap: &Heap, items: Vec<R>) -> Self {
        let scratch = heap.scratch();
        scratch.grow_to(size_of_val(&items[..]));
        Self(Rooted::new(heap, Items { list: RefCell::new(items), scratch }))
    }

    /// Lends out the vector. `action` must not collect.
    #[inline]
    pub fn with<T>(&self, action: impl FnOnce(&mut Vec<R>) -> T) -> T {
        let mut items = self.0.list.borrow_mut();
        let result = action(&mut items);
        self.0.scratch.grow_to(size_of_val(&items[..]));
        result
    }

    /// Panics inside [`with`](Self::with), as every other method does.
    pub fn len(&self) -> usize {
        self.0.list.borrow().len()
    }

    /// Whether it has no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Panics if `index` is out of bounds.
    pub fn get(&self, index: usize) -> R {
        self.0.list.borrow()[index]
    }

    /// Panics if `index` is out of bounds.
    pub fn set(&self, index: usize, reference: R) {
        self.with(|items| items[index] = reference);
    }

    /// Adds an item at the end. It never collects.
    pub fn push(&self, reference: R) {
        self.with(|items| items.push(reference));
    }

    /// Takes off the last item, which this list then no longer keeps alive.
    pub fn pop(&self) -> Option<R> {
        self.with(Vec::pop)
    }

    /// Reads each item when its turn comes, so the loop's body may collect.
    pub fn iter(&self) -> impl Iterator<Item = R> {
        (0..).map_while(|index| self.0.list.borrow().get(index).copied())
    }
}

/// Every rooted container of one heap.
#[derive(Default)]
pub(crate) struct RootedSet(RefCell<Vec<Weak<dyn Trace>>>);

impl RootedSet {
    fn add(&self, container: Weak<dyn Trace>) {
        let mut containers = self.0.borrow_mut();
        // Pruning before growing bounds the list even if no collection comes.
        if containers.len() == containers.capacity() {
            containers.retain(|container| container.strong_count() > 0);
            let live = containers.len();
            containers.reserve(live);
        }
        containers.push(container);
    }

    pub fn for_each(&self, mut action: impl FnMut(&dyn Trace)) {
        self.0.borrow_mut().retain(|container| container.upgrade().map(|data| action(&*data)).is_some());
    }
}
