//! What is in the heap, and what refers to what, for tools that draw it.

use std::cell;
use std::ops::Range;

use patas_layout::{Address, WORD};

use crate::kind::Traits;
use crate::memory::set_bits;
use crate::{Cell, Heap, Roots, ShortName, Tracer};

/// How one cell refers to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    /// By a [`ShortName`] in its tag, as an object does to its shape.
    Tag,
    /// By a pointer or a boxed value at this offset.
    Word(usize),
    /// From Rust data, under the last [label](Tracer::label) that it gave. That may be empty.
    Payload(&'static str),
    /// The same, under the label of [a global](Tracer::label_global).
    Global(&'static str),
}

/// The Rust value in a [`Fixed`](crate::Fixed) cell.
#[derive(Clone, Copy, Debug)]
pub struct PayloadSummary {
    /// As [`std::any::type_name`] gives it.
    pub type_name: &'static str,
    /// See [`Trace::external_bytes`](crate::Trace::external_bytes).
    pub external_bytes: usize,
}

fn trace_labelled(trace: impl FnOnce(&mut Tracer), mut visit: impl FnMut(Via, Cell)) {
    let label = cell::Cell::new(Via::Payload(""));
    let mut visit = |cell| {
        visit(label.get(), cell);
        cell
    };
    trace(&mut Tracer::new(&mut visit).labelling(&label));
}

impl Heap {
    /// Every old cell. Right after a major collection, those are just the cells that are alive.
    pub fn old_cells(&self) -> impl Iterator<Item = Cell> {
        let blocks = self.old.blocks().iter().copied().chain(self.nursery.blocks());
        let small = blocks.flat_map(|block| self.memory.marked_cells(block.range()));
        small.chain(self.large.cells().filter(|&cell| self.memory.is_marked(cell))).chain(self.fixed.cells())
    }

    /// Visits what `roots` and the rooted containers refer to, each with its [label](Tracer::label).
    pub fn for_each_root(&self, roots: &mut dyn Roots, mut visit: impl FnMut(&'static str, Cell)) {
        let trace = |tracer: &mut Tracer| {
            roots.trace(tracer);
            self.rooted.for_each(|container| container.trace(tracer.label("rooted by Rust code")));
        };
        trace_labelled(trace, |via, cell| match via {
            Via::Payload(label) | Via::Global(label) => visit(label, cell),
            Via::Tag | Via::Word(_) => unreachable!("roots are Rust data"),
        });
    }

    /// Visits what `cell` refers to strongly, and the keys and values of its ephemerons.
    pub fn for_each_reference(&self, cell: Cell, mut visit: impl FnMut(Via, Cell)) {
        let layout = self.layouts.of(cell.kind());
        if layout.traits.contains(Traits::TAG_IS_SHORT_NAME) && cell.tag() != 0 {
            // SAFETY: the tag of such a kind keeps the cell that it names allocated.
            visit(Via::Tag, unsafe { cell.sibling(ShortName(cell.tag())) });
        }
        let pointers = set_bits(layout.pointers.into()).map(|word| (word * WORD, cell.pointer(word * WORD)));
        let values = layout.value_offsets(cell.bytes()).step_by(WORD);
        for (offset, target) in pointers.chain(values.map(|at| (at, Cell::from_value(cell.value(at))))) {
            target.into_iter().for_each(|target| visit(Via::Word(offset), target));
        }
        if let Some(payload) = cell.payload() {
            trace_labelled(|tracer| payload.trace(tracer), visit);
        }
    }

    /// The offset of a cell's first [ephemeron](crate::Layout::ephemerons_from), if its kind has them.
    pub fn first_ephemeron(&self, cell: Cell) -> Option<usize> {
        let layout = self.layouts.of(cell.kind());
        layout.traits.contains(Traits::EPHEMERONS).then(|| layout.value_offsets(cell.bytes()).start)
    }

    /// The fixed cell that starts at `address`, if one does. Any number may be asked about.
    pub fn fixed_cell_at(&self, address: Address) -> Option<Cell> {
        let start = usize::try_from(address).ok()?;
        let is_plausible = self.memory.regions().0.contains(&start) && start.is_multiple_of(WORD);
        is_plausible.then(|| Cell::at(start)).filter(|&cell| self.memory.is_marked(cell))
    }

    /// The large cell that has this address in it. Its end stays where it is when it is [trimmed](Self::trim_front).
    pub fn large_cell_containing(&self, address: Address) -> Option<Cell> {
        self.large.cell_containing(address as usize)
    }

    /// Where cells may be. Every word there can be read for as long as the heap lives.
    pub fn addresses(&self) -> Range<usize> {
        self.memory.reservation.range()
    }

    /// The part of [`bytes_in_use`](Self::bytes_in_use) that lies outside cells.
    pub fn external_bytes(&self) -> usize {
        self.external_bytes.get()
    }
}
