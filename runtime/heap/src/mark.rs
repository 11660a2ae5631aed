//! The major collection: marks the live old cells, and sweeps every space.
//!
//! It runs right after a minor collection that left nothing young, so the remembered set is empty and every
//! card is clean. Marking and evacuation are one pass: a cell in a block chosen for evacuation is copied when
//! it is first reached, unless it is pinned or was marked first on behalf of the native stack.

use crate::bump::Bump;
use crate::cell::Flags;
use crate::ephemeron::{Collector, Ephemerons, Pair};
use crate::kind::{Layouts, Traits};
use crate::memory::Memory;
use crate::old::OldSpace;
use crate::pool::Pool;
use crate::scan::Visitor;
use crate::worklist::Worklist;
use crate::{Cell, Heap, Roots, Survivors};

struct Marker<'h> {
    memory: &'h Memory,
    layouts: &'h Layouts,
    pool: &'h mut Pool,
    old: &'h mut OldSpace,
    /// Room for evacuated cells, in fresh blocks: which lines of the others are free is not known yet.
    refuge: Bump,
    /// Cells that are marked but not scanned.
    pending: Worklist,
    /// The live cells with a Rust payload.
    with_payload: Vec<Cell>,
    ephemerons: Ephemerons,
}

impl Heap {
    /// `stack` is the sorted addresses on the native stack. Says how many cells they pinned.
    pub(crate) fn mark_and_sweep(&mut self, roots: &mut dyn Roots, stack: &[usize]) -> usize {
        let memory = &self.memory;
        let cell_containing = |&address: &usize| {
            let large =
                || [&self.large, &self.fixed.large].iter().find_map(|space| space.cell_containing(address));
            memory.marked_cell_containing(address).or_else(large)
        };
        let mut pinned: Vec<_> = stack.iter().filter_map(cell_containing).collect();
        pinned.dedup();

        self.nursery.hand_over_old_cells(memory, &mut self.old);
        self.old.prepare_marking(memory, self.options.stress);
        self.large.prepare_marking(memory);
        self.fixed.prepare_marking(memory);

        let mut marker = Marker {
            memory,
            layouts: &self.layouts,
            pool: &mut self.pool,
            old: &mut self.old,
            refuge: Bump::default(),
            pending: Worklist::default(),
            with_payload: Vec::new(),
            ephemerons: Ephemerons::default(),
        };
        pinned.iter().for_each(|&cell| marker.mark(cell));
        marker.trace_roots(roots, &self.rooted);
        marker.finish_tracing();

        let locate = |cell: Cell| Some(cell.forwarded()).filter(|&cell| memory.is_marked(cell));
        let survivors = Survivors { locate: &locate, is_major: true };
        self.external_bytes.set(0);
        for payload in marker.with_payload.iter().filter_map(Cell::payload) {
            payload.sweep_weak(&survivors);
            self.add_external_bytes(payload.external_bytes());
        }
        roots.sweep_weak(&survivors);
        self.rooted.for_each(|container| container.sweep_weak(&survivors));

        self.fixed.sweep(memory);
        self.large.sweep(memory, &mut self.pool);
        self.old.sweep(memory, &mut self.pool);
        pinned.len()
    }
}

impl Visitor for Marker<'_> {
    #[inline(always)]
    fn visit(&mut self, cell: Cell) -> Cell {
        if self.memory.is_marked(cell) {
            return cell;
        }
        self.ephemerons.reach(cell);
        if self.memory.evacuating.at(cell.start()).get() {
            self.evacuate(cell)
        } else {
            self.mark(cell);
            cell
        }
    }
}

impl Marker<'_> {
    #[inline(always)]
    fn mark(&mut self, cell: Cell) {
        self.memory.mark(cell);
        self.pending.push(cell);
    }

    #[inline(never)]
    fn evacuate(&mut self, cell: Cell) -> Cell {
        let flags = cell.flags();
        if flags.contains(Flags::FORWARDED) {
            return cell.forwarded();
        }
        let refuge = if flags.contains(Flags::PINNED) { None } else { self.find_refuge(cell.bytes()) };
        let moved = refuge.map_or(cell, |address| cell.move_to(address, flags));
        self.mark(moved);
        moved
    }

    /// `None` if the region is full.
    fn find_refuge(&mut self, bytes: usize) -> Option<usize> {
        if self.refuge.room() < bytes {
            self.refuge = Bump::over(self.old.add_block(self.pool)?.range());
        }
        self.refuge.take(bytes)
    }
}

impl Collector for Marker<'_> {
    fn ephemerons(&mut self) -> &mut Ephemerons {
        &mut self.ephemerons
    }

    fn has_reached(&self, cell: Cell) -> bool {
        self.memory.is_marked(cell) || cell.flags().contains(Flags::FORWARDED)
    }

    fn keep(&mut self, pair: Pair) {
        self.scan_values(pair.holder, pair.offsets());
    }

    #[inline(never)]
    fn drain(&mut self) {
        while let Some(cell) = self.pending.pop() {
            let (layout, bytes) = (self.layouts.of(cell.kind()), cell.bytes());
            if !cell.flags().contains(Flags::OUTSIDE_LINES) {
                self.memory.occupy(cell, bytes);
            } else if let Some(payload) = cell.payload() {
                self.trace_with(|tracer| payload.trace(tracer));
                self.with_payload.push(cell);
            }
            self.scan_tag(cell, layout);
            self.scan_pointers(cell, layout);
            if layout.traits.contains(Traits::EPHEMERONS) {
                self.ephemerons.meet(cell, layout, 0..bytes);
            } else {
                self.scan_values(cell, layout.value_offsets(bytes));
            }
        }
    }
}
