//! Walking the references in one cell, for the scavenger, the marker and the verifier alike.

use std::ops::Range;

use patas_layout::{Value, WORD};

use crate::kind::Traits;
use crate::memory::set_bits;
use crate::rooted::RootedSet;
use crate::{Cell, Layout, Reference, Roots, ShortName, Tracer};

pub(crate) trait Visitor: Sized {
    /// Deals with a reference to `cell`, and says where the cell is now.
    fn visit(&mut self, cell: Cell) -> Cell;

    #[inline(always)]
    fn scan_tag(&mut self, cell: Cell, layout: Layout) {
        if layout.traits.contains(Traits::TAG_IS_SHORT_NAME) && cell.tag() != 0 {
            // SAFETY: the tag of such a kind keeps the cell that it names allocated.
            self.visit(unsafe { cell.sibling(ShortName(cell.tag())) });
        }
    }

    #[inline(always)]
    fn scan_pointers(&mut self, cell: Cell, layout: Layout) {
        for word in set_bits(layout.pointers.into()) {
            if let Some(target) = cell.pointer(word * WORD) {
                let moved = self.visit(target);
                if moved != target {
                    cell.store(word * WORD, moved.address());
                }
            }
        }
    }

    #[inline(always)]
    fn scan_values(&mut self, cell: Cell, mut offsets: Range<usize>) {
        while !offsets.is_empty() {
            let value = Value::from_bits(cell.load(offsets.start));
            if let Some(target) = value.target() {
                let moved = self.visit(target);
                if moved != target {
                    cell.store(offsets.start, value.moved_to(moved).bits());
                }
            }
            offsets.start += WORD;
        }
    }

    /// Lets Rust code show its references, and says how many it showed.
    fn trace_with(&mut self, trace: impl FnOnce(&mut Tracer)) -> usize {
        let mut visit = |cell| self.visit(cell);
        let mut tracer = Tracer::new(&mut visit);
        trace(&mut tracer);
        tracer.shown
    }

    /// Visits every precise root, and says how many there were.
    fn trace_roots(&mut self, roots: &mut dyn Roots, rooted: &RootedSet) -> usize {
        self.trace_with(|tracer| {
            roots.trace(tracer);
            rooted.for_each(|container| container.trace(tracer));
        })
    }
}
