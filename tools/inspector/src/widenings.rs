//! Follows a few of the arrays that each place has widened, to learn which sites they then trip up.

use patas::Location;
use patas::heap::{Cell, Survivors};
use patas::profile::WeakCells;
use patas::vm::{Elements, ElementsForm, Inputs, Object, Site, Vm};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::log::{MOST_RECORDS, Ordered, Spot};

/// At one time, for each change. A site misses at the first such array that it meets, so a few are enough.
const MOST_FOLLOWED: usize = 16;

/// What one place does to arrays.
pub struct Widening {
    pub at: Location,
    pub from: ElementsForm,
    pub to: ElementsForm,
    pub count: usize,
    /// The sites that have had no stub for one of them.
    pub victims: FxHashSet<Spot>,
    followed: usize,
}

#[derive(Default)]
pub struct Widenings {
    pub all: Ordered<(Spot, ElementsForm), Widening>,
    /// The index of the change whose elements come next.
    latest: Option<usize>,
    /// Each with the index of its change.
    followed: WeakCells<usize>,
    /// The same, for finding.
    changes: FxHashMap<Cell, Vec<usize>>,
    /// So that no other source gets the address in a victim.
    sources: Vec<Location>,
}

impl Widenings {
    pub fn add(&mut self, at: &Location, from: ElementsForm, to: ElementsForm) {
        let key = (at.into(), to);
        self.latest = (self.all.len() < MOST_RECORDS || self.all.contains_key(&key)).then(|| {
            let entry = self.all.entry(key);
            let index = entry.index();
            let new = || Widening {
                at: at.clone(),
                from,
                to,
                count: 0,
                victims: FxHashSet::default(),
                followed: 0,
            };
            entry.or_insert_with(new).count += 1;
            index
        });
    }

    pub fn follow_latest(&mut self, vm: &Vm, elements: Elements) {
        if let Some(index) = self.latest.take().filter(|&index| self.all[index].followed < MOST_FOLLOWED) {
            self.follow(vm, elements, index);
        }
    }

    pub fn follow_successor(&mut self, vm: &Vm, old: Elements, new: Elements) {
        // Many objects share the empty elements.
        let changes = self.changes.remove(&old.cell()).filter(|_| new != vm.empty_elements());
        changes.into_iter().flatten().for_each(|index| self.follow(vm, new, index));
    }

    fn follow(&mut self, vm: &Vm, elements: Elements, index: usize) {
        self.all[index].followed += 1;
        self.followed.push(&vm.heap, elements.cell(), index);
        self.changes.entry(elements.cell()).or_default().push(index);
    }

    pub fn note_miss(&mut self, site: &Site, inputs: Inputs) {
        let objects = inputs.into_iter().filter_map(Object::from_value);
        for &index in objects.filter_map(|object| self.changes.get(&object.elements().cell())).flatten() {
            let at = site.function.location_at(site.pc);
            if self.all[index].victims.insert((&at).into()) {
                self.sources.push(at);
            }
        }
    }

    pub fn before_collection(&mut self, vm: &Vm) {
        self.followed.before_collection(&vm.heap);
    }

    pub fn sweep_weak(&mut self, survivors: &Survivors) {
        self.followed.sweep(survivors, |_, index| self.all[index].followed -= 1);
        self.changes.clear();
        self.followed.iter().for_each(|(cell, index)| self.changes.entry(cell).or_default().push(index));
    }
}
