//! Follows a few of the arrays that each place has widened, to learn which sites they then trip up.

use patas::Location;
use patas::heap::{Cell, Survivors};
use patas::profile::WeakCells;
use patas::vm::{Elements, ElementsForm, Inputs, Object, Site, Vm};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::log::{Ordered, Spot, bounded};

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
    /// Sets `is_full` if there is no room for a new place.
    pub fn add(&mut self, at: &Location, from: ElementsForm, to: ElementsForm, is_full: &mut bool) {
        let key = (at.into(), to);
        let new =
            || Widening { at: at.clone(), from, to, count: 0, victims: FxHashSet::default(), followed: 0 };
        if let Some(widening) = bounded((&mut self.all, is_full), key, new) {
            widening.count += 1;
        }
        self.latest = self.all.get_index_of(&key);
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

#[cfg(test)]
mod tests {
    use patas::Source;
    use patas::bytecode::Position;

    use super::*;
    use crate::log::MOST_RECORDS;

    #[test]
    fn a_place_that_finds_no_room_is_owned_up_to() {
        let (source, form) = (Source::new("a.js", ""), ElementsForm::DOUBLE);
        let (mut widenings, mut is_full) = (Widenings::default(), false);
        for offset in 0..=MOST_RECORDS as u32 {
            assert!(!is_full);
            let at = Location { function: "f".into(), source: source.clone(), position: Position(offset) };
            widenings.add(&at, form, form, &mut is_full);
        }
        assert!(is_full);
        assert_eq!(widenings.all.len(), MOST_RECORDS);
    }
}
