//! Walking a table while it changes.
//!
//! Each entry has a *serial*: how many were appended before it. A cursor is the serial of the next entry to look
//! at, so a table knows none of its cursors, and a cursor keeps no old table alive.
//!
//! A serial is the entry's position plus the number of holes that rebuilding has *skipped*. That fails for the
//! entries that went through a rebuild, so theirs are listed in a cell on the side. A table that has never had a
//! cursor does without.

use patas_heap::{Cell, Heap};
use patas_layout::WORD;

use super::{
    Entry, HAS_CURSORS_OFFSET, LEADING_HOLES_OFFSET, SERIALS, SERIALS_OFFSET, SKIPPED_OFFSET, Table,
    TableForm,
};
use crate::{Result, Vm};

/// A place in a [`Table`] that stays right whatever is appended, removed or cleared. The default is the start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    /// Every entry that the cursor has passed was among this many first appended.
    pub serial: u64,
    /// Where the next entry was when the cursor last moved. It only spares a search.
    pub hint: u32,
}

impl Table {
    /// The next entry, which `cursor` then passes. Not for weak pairs, whose order no program may see.
    #[inline]
    pub fn advance(self, cursor: &mut Cursor) -> Option<Entry> {
        debug_assert!(self.form() != TableForm::WeakPairs);
        self.0.set_half_word(HAS_CURSORS_OFFSET, 1);
        let start = self.position_of(*cursor).max(self.half(LEADING_HOLES_OFFSET));
        let position = (start..self.appended()).find(|&position| !self.is_hole(position))?;
        *cursor = Cursor { serial: self.serial_at(position + 1), hint: position + 1 };
        Some(self.entry_at(position))
    }

    /// The entry that [`advance`](Self::advance) has just given. The table must not have changed since.
    #[inline]
    pub fn entry_behind(self, cursor: Cursor) -> Entry {
        self.entry_at(cursor.hint - 1)
    }

    /// `position` may be that of an entry still to come.
    #[inline]
    fn serial_at(self, position: u32) -> u64 {
        match self.0.pointer(SERIALS_OFFSET) {
            Some(serials) if position < serials.tag() => serials.word(WORD + position as usize * WORD),
            _ => u64::from(position) + self.0.word(SKIPPED_OFFSET),
        }
    }

    /// The first position whose serial is the cursor's or later.
    #[inline]
    fn position_of(self, cursor: Cursor) -> u32 {
        if self.serial_at(cursor.hint) == cursor.serial {
            return cursor.hint;
        }
        // Entries only ever move down.
        let (mut low, mut high) = (0, cursor.hint.min(self.appended()));
        while low < high {
            let middle = low.midpoint(high);
            if self.serial_at(middle) < cursor.serial { low = middle + 1 } else { high = middle }
        }
        low
    }

    /// The serials of the entries in use, if a cursor may need them after a rebuild.
    pub(super) fn list_serials(self, vm: &mut Vm) -> Result<Option<Cell>> {
        if self.half(HAS_CURSORS_OFFSET) == 0 || self.len() == self.appended() {
            return Ok(self.0.pointer(SERIALS_OFFSET));
        }
        let serials = vm.allocate(SERIALS, self.len(), 1 + self.len() as usize)?;
        for (position, offset) in self.positions().zip((WORD..).step_by(WORD)) {
            serials.set_word(offset, self.serial_at(position));
        }
        Ok(Some(serials))
    }

    /// Makes this table's cursors good for `heir`, which has just been made of some of its entries.
    pub(super) fn hand_cursors_to(self, heap: &Heap, heir: Self, serials: Option<Cell>) {
        if self.half(HAS_CURSORS_OFFSET) != 0 {
            heir.0.set_half_word(HAS_CURSORS_OFFSET, 1);
            heir.0.set_word(SKIPPED_OFFSET, self.serial_at(self.appended()) - u64::from(heir.appended()));
            heir.0.set_pointer(heap, SERIALS_OFFSET, serials);
        }
    }
}
