//! A minor collection that traces nothing: every young cell becomes old where it is.
//!
//! While a program builds something large, almost all that it allocates survives, and finding that out cell
//! by cell is wasted work. The few dead cells that this promotes do no harm, since all that they refer to is
//! promoted with them, and the next major collection frees them.

use crate::cell::Flags;
use crate::kind::Traits;
use crate::{Cell, Heap};

impl Heap {
    /// Gives how many bytes became old.
    pub(crate) fn tenure_all(&mut self) -> usize {
        let filled = self.nursery.take_filled();
        let promote = |cell: Cell, extra: Flags| {
            cell.set_flags((cell.flags() - Flags::SURVIVED) | Flags::OLD | Flags::UNLOGGED | extra);
            self.memory.mark(cell);
        };
        filled.cells().for_each(|cell| promote(cell, Flags::empty()));
        for &cell in self.large.recent() {
            let has_cards = self.layouts.of(cell.kind()).traits.contains(Traits::CARDS);
            promote(cell, if has_cards { Flags::CARDED } else { Flags::empty() });
        }
        // With nothing young left, nothing needs remembering.
        for cell in self.remembered.take() {
            cell.set_flags(cell.flags() | Flags::UNLOGGED);
            if cell.flags().contains(Flags::CARDED) {
                self.memory.cards.fill(cell.start()..cell.start() + cell.bytes(), 0);
            }
        }

        let (small, large) = (filled.occupy(&self.memory), self.large.recent_bytes);
        self.old.bytes += small;
        self.nursery.recycle(&self.memory, &mut self.old, filled);
        self.large.sweep_recent(&self.memory, &mut self.pool);
        small + large
    }
}
