//! A list of cells that follows them as they move, and keeps none alive.

use patas_heap::{Cell, Heap, Survivors};
use patas_layout::{Address, WORD};

/// Each cell has a `T`. Its owner must pass on both of an observer's calls about collections.
pub struct WeakCells<T> {
    /// Apart, so that a minor collection costs no more than what is young.
    young: Vec<(Cell, T)>,
    old: Vec<(Cell, T)>,
    /// These go by their last words, since the front of one may be trimmed at any time.
    large: Vec<(Cell, (Address, T))>,
}

impl<T> Default for WeakCells<T> {
    fn default() -> Self {
        Self { young: Vec::new(), old: Vec::new(), large: Vec::new() }
    }
}

impl<T: Copy> WeakCells<T> {
    /// Starts to follow a cell.
    pub fn push(&mut self, heap: &Heap, cell: Cell, item: T) {
        if heap.large_cell_containing(cell.address()).is_some() {
            self.large.push((cell, (cell.address() + ((cell.words() - 1) * WORD) as Address, item)));
        } else if cell.is_young() {
            self.young.push((cell, item));
        } else {
            self.old.push((cell, item));
        }
    }

    /// Right after a collection, or after [`before_collection`](Self::before_collection).
    pub fn iter(&self) -> impl Iterator<Item = (Cell, T)> {
        let large = self.large.iter().map(|&(cell, (_, item))| (cell, item));
        self.young.iter().chain(&self.old).copied().chain(large)
    }

    /// Finds the large cells that have lost their fronts.
    pub fn before_collection(&mut self, heap: &Heap) {
        for (cell, (last_word, _)) in &mut self.large {
            *cell = heap.large_cell_containing(*last_word).expect("only a collection frees cells");
        }
    }

    /// Tells `died` of each cell that has died, which is still intact.
    pub fn sweep(&mut self, survivors: &Survivors, mut died: impl FnMut(Cell, T)) {
        let mut survives = |cell: &mut Cell, item: T| match survivors.updated(*cell) {
            Some(moved) => {
                *cell = moved;
                true
            }
            None => {
                died(*cell, item);
                false
            }
        };
        if survivors.is_major() {
            self.old.retain_mut(|(cell, item)| survives(cell, *item));
        }
        self.young.retain_mut(|(cell, item)| survives(cell, *item));
        self.large.retain_mut(|(cell, (_, item))| survives(cell, *item));
        self.old.extend(self.young.extract_if(.., |(cell, _)| !cell.is_young()));
    }
}
