//! A collection from start to finish. The program is stopped throughout.

use std::time::{Duration, Instant};

use patas_layout::context::Allocator;
use patas_layout::{Value, WORD};

use crate::memory::BLOCK;
use crate::scavenge::Scavenged;
use crate::{Heap, HeapFault, Roots, os};

/// Which generations a collection looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CollectionKind {
    /// Of the young cells.
    Minor,
    /// Of all cells. It leaves none young.
    Major,
}

/// What one collection did.
#[derive(Clone, Copy, Debug)]
pub struct Collection {
    /// As it was asked for.
    pub kind: CollectionKind,
    /// How long the program was stopped.
    pub pause: Duration,
    /// As [`Heap::bytes_in_use`] counts them.
    pub bytes_before: usize,
    /// Counted in the same way. After a minor collection, dead old cells are still among them.
    pub bytes_after: usize,
    /// The size of the cells that became old.
    pub bytes_promoted: usize,
    /// How many cells of the collected generations the native stack and the registers pointed to.
    pub pinned: usize,
}

impl Heap {
    /// Frees what cannot be reached from `roots`, the rooted containers or this thread's stack and registers.
    /// Any cell that is not pinned may move.
    #[inline(never)]
    pub fn collect(
        &mut self,
        allocator: &mut Allocator,
        kind: CollectionKind,
        roots: &mut dyn Roots,
    ) -> Collection {
        let started = Instant::now();
        let reservation = self.memory.reservation.range();
        let mut stack = Vec::new();
        let depth = os::scan_stack_and_registers(|word| {
            stack.extend(possible_targets(word).into_iter().filter(|address| reservation.contains(address)));
        });
        let collection = self.collect_given(allocator, kind, roots, NativeStack { addresses: stack, depth });
        Collection { pause: started.elapsed(), ..collection }
    }

    /// Not inlined, so that its many locals are not there for the scan to mistake for references.
    #[inline(never)]
    pub(crate) fn collect_given(
        &mut self,
        allocator: &mut Allocator,
        kind: CollectionKind,
        roots: &mut dyn Roots,
        mut stack: NativeStack,
    ) -> Collection {
        stack.addresses.sort_unstable();
        self.take_back_run(allocator);
        self.verify_if_asked(roots, "before");
        let bytes_before = self.bytes_in_use(allocator);

        let promotes_all =
            kind == CollectionKind::Major || self.stress.as_mut().is_some_and(|it| it.promotes_at_once());
        let may_keep_young = if promotes_all { 0 } else { self.policy.second_chance() };
        let found = if kind == CollectionKind::Minor && self.policy.expects_all_to_survive() {
            let promoted = self.tenure_all();
            self.policy.after_tenuring(promoted);
            Scavenged { promoted, ..Scavenged::default() }
        } else {
            let found = self.scavenge(roots, &stack.addresses, may_keep_young);
            self.policy.after_scavenge(&found, self.young_footprint());
            found
        };
        let mut pinned = found.pinned;
        if kind == CollectionKind::Major {
            pinned = self.mark_and_sweep(roots, &stack.addresses);
            self.major_collections += 1;
            self.policy.after_marking(self.old_footprint());
            self.is_over_limit = self.old_footprint() > self.policy.limit || self.fixed.is_nearly_full();
        }
        self.give_back_surplus(kind);
        self.verify_if_asked(roots, "after");

        if let Some(stress) = &mut self.stress {
            let heap = self.old.blocks().len() * BLOCK + self.large.bytes + self.fixed.bytes();
            let verified = if self.options.verify { heap } else { 0 };
            let work = found.kept_young + found.promoted + found.roots + stack.depth / 8 + verified;
            stress.after_collection(kind, work, heap);
        }
        self.just_collected = true;
        self.hand_out_run(allocator);
        Collection {
            kind,
            pause: Duration::ZERO,
            bytes_before,
            bytes_after: self.bytes_in_use(allocator),
            bytes_promoted: found.promoted + found.promoted_large,
            pinned,
        }
    }

    fn give_back_surplus(&mut self, kind: CollectionKind) {
        self.nursery.shrink_to(&self.memory, &mut self.pool, &mut self.old, self.policy.spare_nursery());
        for pool in [&mut self.pool, &mut self.fixed.pool] {
            pool.release(&self.memory, self.policy.surplus(kind, pool.warm_bytes()));
        }
    }

    /// Checks the whole heap now. [`HeapOptions::verify`](crate::HeapOptions) does so at each collection.
    pub fn verify(&mut self, allocator: &Allocator, roots: &mut dyn Roots) -> Result<(), HeapFault> {
        self.take_back_run(allocator);
        self.find_fault(roots)
    }

    fn verify_if_asked(&self, roots: &mut dyn Roots, when: &str) {
        if self.options.verify
            && let Err(fault) = self.find_fault(roots)
        {
            panic!("the heap is broken {when} a collection: {fault}");
        }
    }
}

/// The addresses that a word of the native stack may stand for. Masking unboxes a value, and leaves a raw pointer as
/// it is. rustc may keep a pointer only in a form that is up to a word short of its cell, ready for a loop that
/// steps before it loads.
pub(crate) fn possible_targets(word: usize) -> [usize; 2] {
    let address = word & Value::PAYLOAD_MASK as usize;
    [address, address.wrapping_add(WORD)]
}

/// What the scan of the native stack and the registers found.
#[derive(Default)]
pub(crate) struct NativeStack {
    /// The words that point into the heap.
    pub addresses: Vec<usize>,
    /// How many bytes were read.
    pub depth: usize,
}
