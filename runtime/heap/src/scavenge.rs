//! The minor collection: finds the live young cells and gets them out of the way.
//!
//! It starts from the roots and from the remembered set, the old cells that may refer to young ones, and
//! touches no dead cell. What becomes of a survivor:
//!
//! - One that the native stack points to, or that is pinned or large, becomes old where it is.
//! - One that survives for the first time is copied within the nursery, while the policy allows: it may
//!   only have been in use at the wrong moment.
//! - Any other is copied to the old space.
//!
//! An old cell that still refers to a young one afterwards stays remembered, and that card stays dirty.

use std::ops::Range;
use std::{cell, mem};

use patas_layout::WORD;

use crate::cell::Flags;
use crate::ephemeron::{Collector, Ephemerons, Pair};
use crate::kind::{Layouts, Traits};
use crate::memory::{CARD, Memory};
use crate::nursery::Nursery;
use crate::old::OldSpace;
use crate::pool::Pool;
use crate::scan::Visitor;
use crate::worklist::prefetch;
use crate::{Cell, Heap, Layout, Roots, Survivors};

const PROMOTED: Flags = Flags::OLD.union(Flags::UNLOGGED);

/// Cells that were allocated together tend to survive together, so moving one prefetches at these distances
/// from it. The marker's queue would hide more latency, but would scatter children away from their parents.
const NEIGHBOURS: [isize; 4] = [-1024, -384, -64, 384];
/// How far ahead of a copy its destination is prefetched.
const COPY_AHEAD: usize = 512;

/// What a minor collection found. Sizes are in bytes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scavenged {
    pub kept_young: usize,
    /// Small cells only.
    pub promoted: usize,
    pub promoted_large: usize,
    /// The part of `promoted` that had survived before.
    pub survived_again: usize,
    /// How much was read of roots and of old cells.
    pub roots: usize,
    pub pinned: usize,
}

struct Scavenger<'h> {
    memory: &'h Memory,
    layouts: &'h Layouts,
    pool: &'h mut Pool,
    nursery: &'h mut Nursery,
    old: &'h mut OldSpace,
    remembered: &'h mut Vec<Cell>,
    /// Cells that are where they will stay, but whose references are not updated yet.
    pending: Vec<Cell>,
    /// The cells with a Rust payload that were traced.
    weak_holders: Vec<Cell>,
    ephemerons: Ephemerons,
    /// The flag of the cells that this collection keeps young, and of what they leave behind.
    stays_young: Flags,
    may_keep_young: usize,
    /// Whether a visit has led to a cell that stays young.
    saw_young: bool,
    found: Scavenged,
}

impl Heap {
    /// Keeps young at most `may_keep_young` bytes. `stack` is the sorted addresses on the native stack.
    pub(crate) fn scavenge(
        &mut self,
        roots: &mut dyn Roots,
        stack: &[usize],
        may_keep_young: usize,
    ) -> Scavenged {
        let filled = self.nursery.take_filled();
        let mut pinned: Vec<_> = stack.iter().filter_map(|&word| self.large.cell_containing(word)).collect();
        pinned.dedup();
        pinned.retain(|cell| cell.is_young());
        filled.find_cells(stack, &mut pinned);

        self.survivor_flag.toggle(Flags::SURVIVED);
        let dirty = self.remembered.take();
        let mut scavenger = Scavenger {
            memory: &self.memory,
            layouts: &self.layouts,
            pool: &mut self.pool,
            nursery: &mut self.nursery,
            old: &mut self.old,
            remembered: self.remembered.get_mut(),
            pending: Vec::new(),
            weak_holders: Vec::new(),
            ephemerons: Ephemerons::default(),
            stays_young: self.survivor_flag,
            may_keep_young,
            saw_young: false,
            found: Scavenged { pinned: pinned.len(), ..Scavenged::default() },
        };
        // ANCHOR: order
        // Pinning comes first, before a precise reference can move the cell.
        pinned.into_iter().for_each(|cell| scavenger.promote_in_place(cell));
        dirty.into_iter().for_each(|cell| scavenger.add_remembered(cell));
        scavenger.found.roots += scavenger.trace_roots(roots, &self.rooted) * WORD;
        scavenger.finish_tracing();
        // ANCHOR_END: order
        scavenger.sweep_weak(|survivors| {
            roots.sweep_weak(survivors);
            self.rooted.for_each(|container| container.sweep_weak(survivors));
        });

        let found = scavenger.found;
        self.old.bytes += found.promoted;
        self.nursery.recycle(&self.memory, &mut self.old, filled);
        self.large.sweep_recent(&self.memory, &mut self.pool);
        found
    }
}

impl Visitor for Scavenger<'_> {
    #[inline(always)]
    fn visit(&mut self, cell: Cell) -> Cell {
        let flags = cell.flags();
        if flags.contains(Flags::OLD) {
            cell
        } else if flags.intersects(Flags::FORWARDED | self.stays_young) {
            self.saw_young |= flags.intersects(self.stays_young);
            cell.forwarded()
        } else {
            self.rescue(cell, flags)
        }
    }
}

impl Collector for Scavenger<'_> {
    fn ephemerons(&mut self) -> &mut Ephemerons {
        &mut self.ephemerons
    }

    fn has_reached(&self, cell: Cell) -> bool {
        cell.flags().intersects(Flags::OLD | Flags::FORWARDED | self.stays_young)
    }

    #[inline(never)]
    fn drain(&mut self) {
        while let Some(cell) = self.pending.pop() {
            self.saw_young = false;
            let layout = self.layouts.of(cell.kind());
            self.scan_pointers(cell, layout);
            if cell.flags().contains(Flags::OUTSIDE_LINES) {
                self.scan_fixed_or_large(cell, layout);
            } else {
                self.scan_range(cell, layout, layout.value_offsets(cell.small_bytes()));
            }
            if self.saw_young {
                cell.log_in(self.remembered);
            }
        }
    }

    fn keep(&mut self, pair: Pair) {
        let (holder, offsets) = (pair.holder, pair.offsets());
        self.saw_young = false;
        self.scan_values(holder, offsets.clone());
        if self.saw_young {
            holder.log_in(self.remembered);
            if holder.flags().contains(Flags::CARDED) {
                self.memory.cards.fill(holder.start() + offsets.start..holder.start() + offsets.end, 1);
            }
        }
    }
}

impl Scavenger<'_> {
    /// Deals with a young cell the first time that it is reached.
    #[inline(always)]
    fn rescue(&mut self, cell: Cell, flags: Flags) -> Cell {
        self.ephemerons.reach(cell);
        if !flags.contains(Flags::PINNED) {
            NEIGHBOURS.iter().for_each(|&distance| prefetch(cell.start().wrapping_add_signed(distance)));
            let bytes = cell.small_bytes();
            if flags.is_empty()
                && self.found.kept_young + bytes <= self.may_keep_young
                && let Some(address) = self.nursery.allocate(self.memory, self.pool, bytes)
            {
                self.found.kept_young += bytes;
                self.saw_young = true;
                return self.enqueue(cell.move_to(address, self.stays_young));
            }
            if let Some(address) = self.old.allocate(self.memory, self.pool, bytes) {
                self.found.promoted += bytes;
                self.found.survived_again += if flags.is_empty() { 0 } else { bytes };
                let copy = cell.move_to(address, PROMOTED);
                self.memory.mark(copy);
                return self.enqueue(copy);
            }
        }
        // Staying put needs no memory, so a collection succeeds even when the region is full.
        self.promote_in_place(cell);
        cell
    }

    #[inline(always)]
    fn enqueue(&mut self, copy: Cell) -> Cell {
        prefetch(copy.start() + COPY_AHEAD);
        self.pending.push(copy);
        copy
    }

    #[inline(never)]
    fn promote_in_place(&mut self, cell: Cell) {
        let mut flags = (cell.flags() - Flags::SURVIVED) | PROMOTED;
        if flags.contains(Flags::OUTSIDE_LINES) {
            self.found.promoted_large += cell.bytes();
            if self.layouts.of(cell.kind()).traits.contains(Traits::CARDS) {
                flags |= Flags::CARDED;
                self.memory.cards.fill(cell.start()..cell.start() + cell.bytes(), 1);
            }
        } else {
            self.found.promoted += cell.bytes();
            self.memory.occupy(cell, cell.bytes());
        }
        cell.set_flags(flags);
        self.memory.mark(cell);
        self.pending.push(cell);
    }

    fn add_remembered(&mut self, cell: Cell) {
        let flags = cell.flags();
        self.found.roots += cell.bytes() / if flags.contains(Flags::CARDED) { CARD } else { 1 };
        cell.set_flags(flags | Flags::UNLOGGED);
        self.pending.push(cell);
    }

    #[inline(always)]
    fn scan_range(&mut self, cell: Cell, layout: Layout, offsets: Range<usize>) {
        if layout.traits.contains(Traits::EPHEMERONS) {
            self.ephemerons.meet(cell, layout, offsets);
        } else {
            self.scan_values(cell, offsets);
        }
    }

    #[inline(never)]
    fn scan_fixed_or_large(&mut self, cell: Cell, layout: Layout) {
        if let Some(payload) = cell.payload() {
            self.found.roots += self.trace_with(|tracer| payload.trace(tracer)) * WORD;
            self.weak_holders.push(cell);
        } else if cell.flags().contains(Flags::CARDED) {
            self.scan_dirty_cards(cell, layout);
        } else {
            self.scan_range(cell, layout, layout.value_offsets(cell.bytes()));
        }
    }

    fn scan_dirty_cards(&mut self, cell: Cell, layout: Layout) {
        let values = layout.value_offsets(cell.bytes());
        let cards = self.memory.cards.span(cell.start()..cell.start() + cell.bytes());
        let lead = cell.start() % CARD;
        let mut any_young = self.saw_young;
        for (index, card) in cards.iter().enumerate().filter(|(_, card)| card.get() != 0) {
            let (start, end) = ((index * CARD).saturating_sub(lead), (index + 1) * CARD - lead);
            self.saw_young = false;
            self.scan_range(cell, layout, start.max(values.start)..end.min(values.end));
            card.set(self.saw_young.into());
            any_young |= self.saw_young;
        }
        self.saw_young = any_young;
    }

    fn sweep_weak(&mut self, sweep_roots: impl FnOnce(&Survivors)) {
        let (stays_young, saw_young) = (self.stays_young, cell::Cell::new(false));
        let locate = |cell: Cell| {
            saw_young.update(|saw| saw || cell.flags().intersects(stays_young));
            cell.flags().intersects(Flags::OLD | Flags::FORWARDED | stays_young).then(|| cell.forwarded())
        };
        let survivors = Survivors { locate: &locate, is_major: false };
        for holder in mem::take(&mut self.weak_holders) {
            holder.payload().inspect(|payload| payload.sweep_weak(&survivors));
            if saw_young.take() {
                holder.log_in(self.remembered);
            }
        }
        sweep_roots(&survivors);
    }
}
