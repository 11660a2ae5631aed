//! Ephemerons: pairs of a key and a value, in which the value is alive only while the key is alive without it.
//!
//! A collector that meets some puts them aside, and reads them once all else is traced. A pair whose key has been
//! reached is traced like any other. Otherwise it waits under its key, and reaching that key wakes it. So a pair
//! is looked at three times at most, in whatever order a chain of them is met. In the end, the pairs whose keys
//! were never reached are cleared.
//!
//! A minor collection counts every old key as reached. It meets only the pairs in young or remembered cells, and
//! in a large cell only those under dirty cards.

use std::mem;
use std::ops::Range;

use patas_layout::{Value, WORD};

use crate::scan::Visitor;
use crate::{AddressMap, Cell, Layout};

/// The size of an ephemeron: a boxed key, a boxed value, and a word that is its owner's and holds no cell.
pub const EPHEMERON_WORDS: usize = 3;
const STRIDE: usize = EPHEMERON_WORDS * WORD;

/// One ephemeron, in a cell that will not move again in this collection.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub holder: Cell,
    offset: usize,
}

impl Pair {
    /// Where the key and the value are in the holder.
    pub fn offsets(self) -> Range<usize> {
        self.offset..self.offset + 2 * WORD
    }

    fn key(self) -> Option<Cell> {
        Cell::from_value(self.holder.value(self.offset))
    }

    fn value(self) -> Option<Cell> {
        Cell::from_value(self.holder.value(self.offset + WORD))
    }

    fn clear(self) {
        self.offsets().step_by(WORD).for_each(|offset| self.holder.store(offset, Value::HOLE.bits()));
        self.holder.set_tag(self.holder.tag().saturating_sub(1));
    }
}

/// The ephemerons that one collection has met.
#[derive(Default)]
pub(crate) struct Ephemerons {
    /// Holders, each with the offsets at which some of its pairs start.
    unread: Vec<(Cell, Range<usize>)>,
    /// The pairs whose keys had not been reached when they were read, each with the index of the one that waited
    /// for the same key before it.
    doubtful: Vec<(Pair, Option<usize>)>,
    /// For each key that a value waits for, the index of its latest pair.
    waiting: AddressMap<Cell, usize>,
    /// The indices of pairs whose keys have been reached since.
    woken: Vec<usize>,
}

impl Ephemerons {
    /// Puts aside the pairs of `holder` that overlap `offsets`.
    pub fn meet(&mut self, holder: Cell, layout: Layout, offsets: Range<usize>) {
        let all = layout.value_offsets(holder.bytes());
        let start = all.start + offsets.start.saturating_sub(all.start) / STRIDE * STRIDE;
        self.unread.push((holder, start..offsets.end.min(all.end.saturating_sub(STRIDE - WORD))));
    }

    /// Call when a cell is first reached, with the address that it had before this collection.
    #[inline(always)]
    pub fn reach(&mut self, cell: Cell) {
        if !self.waiting.is_empty() {
            self.wake(cell);
        }
    }

    #[cold]
    fn wake(&mut self, key: Cell) {
        self.woken.extend(self.waiting.remove(&key));
    }

    /// `awaited` is the key, unless the value has no need of it to stay alive.
    fn doubt(&mut self, pair: Pair, awaited: Option<Cell>) {
        let before = awaited.and_then(|key| self.waiting.insert(key, self.doubtful.len()));
        self.doubtful.push((pair, before));
    }

    fn next_woken(&mut self) -> Option<Pair> {
        let (pair, before) = self.doubtful[self.woken.pop()?];
        self.woken.extend(before);
        Some(pair)
    }
}

/// What the scavenger and the marker have in common.
pub(crate) trait Collector: Visitor {
    fn ephemerons(&mut self) -> &mut Ephemerons;

    /// Whether `cell` is known to survive this collection.
    fn has_reached(&self, cell: Cell) -> bool;

    /// Scans the cells that have been reached, until there are no more.
    fn drain(&mut self);

    /// Visits the key and the value.
    fn keep(&mut self, pair: Pair);

    /// Finds all that is alive through the cells that have been reached, and clears the dead ephemerons.
    fn finish_tracing(&mut self) {
        loop {
            self.drain();
            if let Some(pair) = self.ephemerons().next_woken() {
                self.keep(pair);
            } else if let Some((holder, offsets)) = self.ephemerons().unread.pop() {
                offsets.step_by(STRIDE).for_each(|offset| self.read(Pair { holder, offset }));
            } else {
                break;
            }
        }
        for (pair, _) in mem::take(&mut self.ephemerons().doubtful) {
            match pair.key() {
                Some(key) if !self.has_reached(key) => pair.clear(),
                // Both have been reached, so this only updates them.
                _ => self.keep(pair),
            }
        }
    }

    #[inline]
    fn read(&mut self, pair: Pair) {
        match pair.key() {
            Some(key) if !self.has_reached(key) => {
                let value_waits = pair.value().is_some_and(|value| !self.has_reached(value));
                self.ephemerons().doubt(pair, value_waits.then_some(key));
            }
            _ => self.keep(pair),
        }
    }
}
