//! The heap: its spaces, its accounts and its write barrier.

use std::cell::{self, RefCell};
use std::io;
use std::marker::PhantomData;
use std::rc::Rc;

use patas_layout::Address;
use patas_layout::cell::CellKind;
use patas_layout::context::Allocator;

use crate::cell::Flags;
use crate::fixed_space::FixedSpace;
use crate::kind::Layouts;
use crate::large::LargeSpace;
use crate::memory::Memory;
use crate::nursery::Nursery;
use crate::old::OldSpace;
use crate::policy::Policy;
use crate::pool::Pool;
use crate::rooted::RootedSet;
use crate::sampling::Sampling;
use crate::scratch::Ledger;
use crate::stress::Stress;
use crate::{Cell, CollectionKind, Fixed, Layout, Trace};

/// How large a heap may grow, and how hard it checks itself. The default checks nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeapOptions {
    /// The most bytes that may stay alive, external ones included.
    pub limit: Option<usize>,
    /// Collect very often, move all that is not pinned, and poison what is freed.
    pub stress: bool,
    /// Check the whole heap before and after each collection, and panic at a fault.
    pub verify: bool,
}

/// The system refused the address space that a heap maps at its start.
#[derive(Debug, thiserror::Error)]
#[error("cannot reserve address space for the heap: {0}")]
pub struct ReserveError(#[from] io::Error);

/// Proof that no collection happens during `'h`, since collecting borrows the heap mutably.
#[derive(Clone, Copy)]
pub struct NoGc<'h>(PhantomData<&'h Heap>);

/// The cells of one runtime, on one thread. Dropping it drops every payload.
///
/// ```
/// use patas_heap::{AllocError, CollectionKind, Heap, HeapOptions, Layout, Root};
/// use patas_layout::{Value, WORD};
///
/// let mut allocator = Default::default();
/// let mut heap = Heap::new(HeapOptions::default(), &mut allocator)?;
/// let pair = heap.declare_kind(Layout::LEAF.values_from(WORD));
///
/// // A header and two values.
/// let cell = loop {
///     match heap.allocate(&mut allocator, pair, 0, 3) {
///         Ok(cell) => break cell,
///         Err(AllocError::CollectFirst(kind)) => _ = heap.collect(&mut allocator, kind, &mut ()),
///         Err(AllocError::OutOfMemory) => unreachable!("the cell is small"),
///     }
/// };
/// cell.set_value(&heap, WORD, Value::int32(7));
///
/// let root = Root::new(&heap, cell);
/// heap.collect(&mut allocator, CollectionKind::Major, &mut ());
/// assert!(!root.get().is_young());
/// assert_eq!(root.get().value(WORD), Value::int32(7));
/// # Ok::<(), patas_heap::ReserveError>(())
/// ```
pub struct Heap {
    pub(crate) options: HeapOptions,
    pub(crate) layouts: Layouts,
    pub(crate) policy: Policy,
    pub(crate) stress: Option<Stress>,
    pub(crate) sampling: Option<Sampling>,

    /// The free blocks of the moving region.
    pub(crate) pool: Pool,
    pub(crate) nursery: Nursery,
    pub(crate) old: OldSpace,
    pub(crate) large: LargeSpace,
    pub(crate) fixed: FixedSpace,
    /// After the spaces, so that it is still mapped while they are dropped.
    pub(crate) memory: Memory,

    /// The old cells that may refer to young ones. They are those without the `UNLOGGED` flag.
    pub(crate) remembered: RefCell<Vec<Cell>>,
    pub(crate) rooted: RootedSet,
    pub(crate) ledger: Rc<Ledger>,
    pub(crate) external_bytes: cell::Cell<usize>,
    /// The flag of the cells that the last minor collection kept young.
    pub(crate) survivor_flag: Flags,
    /// Lets one allocation through whatever is due, so that collecting and retrying makes progress.
    pub(crate) just_collected: bool,
    /// A large allocation has asked for a major collection, and fails if that does not help.
    pub(crate) is_making_room: bool,
    pub(crate) is_over_limit: bool,
    pub(crate) major_collections: u64,
}

impl Heap {
    /// Also sets up `allocator`, which must be passed to this heap from now on. It may be moved.
    pub fn new(options: HeapOptions, allocator: &mut Allocator) -> Result<Self, ReserveError> {
        let memory = Memory::new(options.stress)?;
        let (fixed_region, moving_region) = memory.regions();
        *allocator = Allocator { cursor: 0, limit: 0, card_bias: memory.cards.bias as Address };
        let policy = Policy::new(options.limit);
        Ok(Self {
            options,
            layouts: Layouts::new(),
            ledger: Ledger::new(policy.limit),
            policy,
            stress: options.stress.then(Stress::new),
            sampling: None,
            pool: Pool::new(moving_region),
            nursery: Nursery::new(options.stress),
            old: OldSpace::default(),
            large: LargeSpace::default(),
            fixed: FixedSpace::new(fixed_region),
            memory,
            remembered: RefCell::default(),
            rooted: RootedSet::default(),
            external_bytes: cell::Cell::new(0),
            survivor_flag: Flags::SURVIVED_EVEN,
            just_collected: false,
            is_making_room: false,
            is_over_limit: false,
            major_collections: 0,
        })
    }

    /// Hands out a new kind, from [`CellKind::FIRST_FREE`] up.
    pub fn declare_kind(&mut self, layout: Layout) -> CellKind {
        let kind = self.layouts.first_undeclared(CellKind::FIRST_FREE).expect("all cell kinds are taken");
        self.define_kind(kind, layout);
        kind
    }

    /// Gives a layout to a kind whose number is set beforehand, such as a string's.
    pub fn define_kind(&mut self, kind: CellKind, layout: Layout) {
        self.layouts.define(kind, layout);
    }

    /// The token that slices into cells borrow from.
    #[inline]
    pub fn no_gc(&self) -> NoGc<'_> {
        NoGc(PhantomData)
    }

    /// The cell never moves again, but may still die.
    pub fn pin(&self, cell: Cell) {
        cell.set_flags(cell.flags() | Flags::PINNED);
    }

    /// Every allocated cell that holds a `T`, reachable or not.
    pub fn fixed_cells<T: Trace>(&self) -> impl Iterator<Item = Fixed<T>> {
        self.fixed.cells().filter_map(Fixed::downcast)
    }
}

/// Accounts.
impl Heap {
    /// Counts memory that a fixed cell has acquired since it was allocated. See [`Trace::external_bytes`].
    #[inline]
    pub fn add_external_bytes(&self, bytes: usize) {
        self.external_bytes.update(|so_far| so_far.saturating_add(bytes));
    }

    /// The collection that the heap would like. Young allocation asks by itself; poll this after allocating
    /// fixed cells or external bytes.
    pub fn due(&self) -> Option<CollectionKind> {
        if self.fixed.is_nearly_full() && !self.is_over_limit {
            return Some(CollectionKind::Major);
        }
        self.policy.due(self.young_footprint(), self.old_footprint()).or_else(|| self.stress.as_ref()?.due())
    }

    /// The most bytes that may stay alive: those of the options, or as many as the address space allows.
    pub fn limit(&self) -> usize {
        self.policy.limit
    }

    /// Whether the last major collection left more alive than the limit allows. Small cells can still be
    /// allocated, but the program should be stopped.
    pub fn is_over_limit(&self) -> bool {
        self.is_over_limit
    }

    /// How many major collections there have been. Whoever polls weak references need look only when it changes.
    pub fn major_collections(&self) -> u64 {
        self.major_collections
    }

    /// Bytes in cells, dead or alive, and external bytes.
    pub fn bytes_in_use(&self, allocator: &Allocator) -> usize {
        let small = self.nursery.bytes(allocator.cursor as usize) + self.old.bytes;
        (small + self.large.bytes + self.fixed.bytes()).saturating_add(self.external_bytes.get())
    }

    pub(crate) fn young_footprint(&self) -> usize {
        self.nursery.footprint() + self.large.recent_bytes
    }

    pub(crate) fn old_footprint(&self) -> usize {
        let large = self.large.bytes - self.large.recent_bytes;
        (self.old.footprint + large + self.fixed.bytes()).saturating_add(self.external_bytes.get())
    }
}

/// The write barrier. An old cell is remembered whole at the first store into it, so later stores cost one
/// test of a flag.
impl Heap {
    /// Call after storing references anywhere in `cell` other than through its setters.
    #[inline]
    pub fn write_barrier(&self, cell: Cell) {
        cell.barrier(self, 0, cell.bytes());
    }

    /// Clears `UNLOGGED` and puts `cell` in the remembered set: the slow path of generated code's barrier.
    pub fn remember(&self, cell: Cell) {
        cell.set_flags(cell.flags() - Flags::UNLOGGED);
        self.remembered.borrow_mut().push(cell);
    }

    #[inline(never)]
    pub(crate) fn record_store(&self, cell: Cell, offset: usize, bytes: usize) {
        cell.log_in(&mut self.remembered.borrow_mut());
        if cell.flags().contains(Flags::CARDED) && bytes > 0 {
            let start = cell.start() + offset;
            self.memory.cards.fill(start..start + bytes, 1);
        }
    }
}
