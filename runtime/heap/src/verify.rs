//! The heap verifier. It checks, for the precise roots and for every allocated cell, reachable or not, that:
//!
//! - the cell's kind is declared, and its flags suit the space that it is in;
//! - every strong reference points to the start of an allocated cell;
//! - an old cell is either in the remembered set or flagged so that the barrier will put it there;
//! - an old cell that refers to a young one is in the remembered set, and that word's card is dirty.

use patas_layout::WORD;
use rustc_hash::FxHashSet;

use crate::cell::Flags;
use crate::scan::Visitor;
use crate::{Cell, Heap, Roots};

/// A broken rule of the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HeapFault {
    /// The cell's kind, size or flags cannot be right.
    #[error("{0:?} has a broken header or a kind that was never declared")]
    BadHeader(Cell),
    /// A root points here, where no cell starts.
    #[error("a root refers to {0:?}, which is not an allocated cell")]
    DanglingRoot(Cell),
    /// `holder` points to `target`, where no cell starts.
    #[error("{holder:?} refers to {target:?}, which is not an allocated cell")]
    #[expect(missing_docs, reason = "the variant names both fields")]
    Dangling { holder: Cell, target: Cell },
    /// The old cell's flags disagree with the remembered set, so a store into it could go unnoticed.
    #[error("{0:?} is old, but neither remembered nor watched by the write barrier")]
    Unwatched(Cell),
    /// The young `target` was stored into the old `holder` without a barrier.
    #[error("a write barrier is missing: old {holder:?} refers to young {target:?}")]
    #[expect(missing_docs, reason = "the variant names both fields")]
    MissingBarrier { holder: Cell, target: Cell },
}

/// Lists the references that it is shown.
struct Targets(Vec<Cell>);

impl Visitor for Targets {
    fn visit(&mut self, cell: Cell) -> Cell {
        self.0.push(cell);
        cell
    }
}

struct Verifier<'h> {
    heap: &'h Heap,
    young: FxHashSet<Cell>,
    remembered: FxHashSet<Cell>,
    targets: Targets,
}

impl Heap {
    pub(crate) fn find_fault(&self, roots: &mut dyn Roots) -> Result<(), HeapFault> {
        let mut verifier = Verifier {
            heap: self,
            young: FxHashSet::default(),
            remembered: self.remembered.borrow().iter().copied().collect(),
            targets: Targets(Vec::new()),
        };
        let young =
            || self.nursery.cells().chain(self.large.cells().filter(|&cell| !self.memory.is_marked(cell)));
        for cell in young() {
            // A size of zero would make the walk of a run stand still.
            if !verifier.young.insert(cell) {
                return Err(HeapFault::BadHeader(cell));
            }
        }

        verifier.targets.trace_roots(roots, &self.rooted);
        if let Some(&target) = verifier.targets.0.iter().find(|&&target| !verifier.is_allocated(target)) {
            return Err(HeapFault::DanglingRoot(target));
        }
        self.old_cells().chain(young()).try_for_each(|cell| verifier.check(cell))
    }
}

impl Verifier<'_> {
    fn is_allocated(&self, cell: Cell) -> bool {
        let memory = &self.heap.memory;
        let is_plausible =
            memory.reservation.range().contains(&cell.start()) && cell.start().is_multiple_of(WORD);
        is_plausible && (memory.is_marked(cell) || self.young.contains(&cell))
    }

    fn check(&mut self, cell: Cell) -> Result<(), HeapFault> {
        let (heap, flags) = (self.heap, cell.flags());
        let is_old = heap.memory.is_marked(cell);
        if !heap.layouts.is_declared(cell.kind())
            || flags.contains(Flags::FORWARDED)
            || cell.is_young() == is_old
        {
            return Err(HeapFault::BadHeader(cell));
        }
        let is_remembered = self.remembered.contains(&cell);
        if is_old && is_remembered == flags.contains(Flags::UNLOGGED) {
            return Err(HeapFault::Unwatched(cell));
        }
        let may_hold_young = !is_old || is_remembered;

        let layout = heap.layouts.of(cell.kind());
        self.targets.0.clear();
        self.targets.scan_tag(cell, layout);
        self.targets.scan_pointers(cell, layout);
        if let Some(payload) = cell.payload() {
            self.targets.trace_with(|tracer| payload.trace(tracer));
        }
        self.targets.0.iter().try_for_each(|&target| self.check_reference(cell, target, may_hold_young))?;

        for offset in layout.value_offsets(cell.bytes()).step_by(WORD) {
            if let Some(target) = Cell::from_value(cell.value(offset)) {
                let is_clean =
                    flags.contains(Flags::CARDED) && heap.memory.cards.at(cell.start() + offset).get() == 0;
                self.check_reference(cell, target, may_hold_young && !is_clean)?;
            }
        }
        Ok(())
    }

    fn check_reference(&self, holder: Cell, target: Cell, may_be_young: bool) -> Result<(), HeapFault> {
        if !self.is_allocated(target) {
            Err(HeapFault::Dangling { holder, target })
        } else if !may_be_young && target.is_young() {
            Err(HeapFault::MissingBarrier { holder, target })
        } else {
            Ok(())
        }
    }
}
