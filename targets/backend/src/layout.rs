//! The order in which an allocated function's blocks are emitted.
//!
//! Blocks that only jump are skipped, and cold ones go last. A loop that tests at its top is rotated, so that
//! an iteration takes one branch and not two:
//!
//! ```text
//! head: branch done if …              jump head
//!       body                    top:  body
//!       jump head               head: branch top unless …
//! done:                         done:
//! ```

use cranelift_entity::{EntitySet, SecondaryMap};
use patas_lir::{Function, Inst, Label};

pub(crate) struct Layout {
    pub order: Vec<Label>,
    /// The first block of each innermost hot loop.
    pub loop_tops: EntitySet<Label>,
    /// Where each skipped block leads in the end: to a block or a guard.
    skipped: SecondaryMap<Label, Option<Label>>,
}

impl Layout {
    pub fn new(function: &Function) -> Self {
        // For each loop's header, its last block.
        let mut loop_ends: SecondaryMap<Label, Option<Label>> = SecondaryMap::new();
        for (label, block) in function.blocks.iter() {
            block
                .successors
                .iter()
                .filter(|&&to| to <= label)
                .for_each(|&header| loop_ends[header] = Some(label));
        }

        let mut this = Self { order: Vec::new(), loop_tops: EntitySet::new(), skipped: SecondaryMap::new() };
        for (label, block) in function.blocks.iter().skip(1).collect::<Vec<_>>().into_iter().rev() {
            if let (Inst::Jump { target }, None) = (&block.instructions[0].inst, loop_ends[label]) {
                this.skipped[label] = Some(this.destination(*target));
            }
        }
        let emitted = function.blocks.keys().filter(|&label| this.skipped[label].is_none());
        let (cold, hot): (Vec<_>, Vec<_>) = emitted.partition(|&label| function.blocks[label].cold);

        // Going backward meets inner loops first, and rotating one leaves all blocks outside it in place.
        this.order = hot.clone();
        for (start, &header) in hot.iter().enumerate().rev() {
            let Some(last) = loop_ends[header] else { continue };
            let blocks = &hot[start..hot.partition_point(|&label| label <= last)];
            let own = 1 + blocks[1..].iter().take_while(|&&label| loop_ends[label].is_none()).count();
            let leaves = |&label: &Label| {
                let mut successors = function.blocks[label].successors.iter();
                successors.any(|&to| to > last && !function.blocks[to].cold)
            };
            let jumps_back = function.blocks[blocks[blocks.len() - 1]].successors.as_slice();
            if matches!(*jumps_back, [to] if this.destination(to) == header)
                && let Some(test) = blocks[..own].iter().position(leaves)
            {
                this.order[start..start + blocks.len()].rotate_left(test + 1);
            }
            if own == blocks.len() {
                this.loop_tops.insert(this.order[start]);
            }
        }
        this.order.extend(cold);
        this
    }

    /// Where a jump to `label` should go instead.
    pub fn destination(&self, label: Label) -> Label {
        self.skipped[label].unwrap_or(label)
    }
}
