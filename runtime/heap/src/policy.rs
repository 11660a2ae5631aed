//! When to collect, and how much memory to hold on to. Every threshold of that kind is here.
//!
//! A minor collection costs what survives it, so the nursery starts small enough for the cache and grows
//! only while much survives. A major one costs what is alive, so it waits for the old generation to grow in
//! proportion.

use crate::CollectionKind;
use crate::memory::{BLOCK, MOVING_REGION};
use crate::scavenge::Scavenged;

const MB: usize = 1 << 20;

const MIN_NURSERY: usize = MB;
const MAX_NURSERY: usize = 32 * MB;
/// The nursery doubles when a collection handles more than one part in so many of it.
const BUSY: usize = 32;
/// It halves after [`PATIENCE`] collections in a row that handle less than one part in so many.
const QUIET: usize = 256;
const PATIENCE: u32 = 8;
/// At most one part in so many of the nursery is kept young for a second chance.
const SECOND_CHANCE: usize = 4;
/// When second chances prove useless, so many collections promote at once.
const HASTY_COLLECTIONS: u32 = 8;

/// When this many parts in eight of the largest nursery survive, cells are promoted unseen for a while.
const NEARLY_ALL: usize = 7;
/// For how many bytes. Each time that a look confirms it, twice as many.
const UNSEEN: std::ops::Range<usize> = 2 * MAX_NURSERY..16 * MAX_NURSERY;

/// The old generation may grow by twice what is alive, within these bounds, and always by once that.
const HEADROOM: std::ops::Range<usize> = 8 * MB..128 * MB;

pub(crate) struct Policy {
    /// The most that may stay alive.
    pub limit: usize,
    /// How much is allocated between minor collections.
    pub nursery: usize,
    /// The footprints, young and old, at which a collection is due.
    minor_at: usize,
    major_at: usize,
    headroom: usize,
    quiet_collections: u32,
    hasty_collections: u32,
    kept_young: usize,
    /// How much was last to be promoted unseen, and how much of that is left.
    unseen: usize,
    unseen_left: usize,
}

impl Policy {
    pub fn new(limit: Option<usize>) -> Self {
        let mut policy = Self {
            // The other half of the region is for overshooting and evacuation.
            limit: limit.unwrap_or(usize::MAX).min(MOVING_REGION / 2),
            nursery: 0,
            minor_at: 0,
            major_at: 0,
            headroom: 0,
            quiet_collections: 0,
            hasty_collections: 0,
            kept_young: 0,
            unseen: 0,
            unseen_left: 0,
        };
        policy.resize_nursery(MIN_NURSERY);
        policy.minor_at = policy.nursery;
        policy.after_marking(0);
        policy
    }

    pub fn due(&self, young_footprint: usize, old_footprint: usize) -> Option<CollectionKind> {
        if old_footprint >= self.major_at {
            Some(CollectionKind::Major)
        } else {
            (young_footprint >= self.minor_at).then_some(CollectionKind::Minor)
        }
    }

    /// How many bytes the next minor collection may keep young.
    pub fn second_chance(&self) -> usize {
        if self.hasty_collections > 0 { 0 } else { self.nursery / SECOND_CHANCE }
    }

    pub fn expects_all_to_survive(&self) -> bool {
        self.unseen_left > 0
    }

    pub fn after_tenuring(&mut self, promoted: usize) {
        self.unseen_left = self.unseen_left.saturating_sub(promoted.max(MIN_NURSERY));
        self.schedule_minor(0);
    }

    /// Promoting unseen goes in small steps, which are still in the cache.
    fn schedule_minor(&mut self, young_footprint: usize) {
        self.minor_at =
            young_footprint + if self.expects_all_to_survive() { MIN_NURSERY } else { self.nursery };
    }

    pub fn after_scavenge(&mut self, found: &Scavenged, young_footprint: usize) {
        if self.expects_all_to_survive() {
            // A major collection has emptied a nursery too small to learn from.
            return self.schedule_minor(young_footprint);
        }
        let survived = found.kept_young + found.promoted;
        let nearly_all = survived - found.survived_again >= MAX_NURSERY / 8 * NEARLY_ALL;
        self.unseen = if nearly_all { (2 * self.unseen).clamp(UNSEEN.start, UNSEEN.end) } else { 0 };
        self.unseen_left = self.unseen;

        let is_busy = survived > self.nursery / BUSY;
        let second_chance_failed = found.survived_again > self.kept_young / 3;
        self.hasty_collections = match self.hasty_collections {
            _ if !is_busy => 0,
            _ if second_chance_failed => HASTY_COLLECTIONS,
            left => left.saturating_sub(1),
        };
        self.kept_young = found.kept_young;

        // Reading a root costs less than copying a word.
        let work = survived + found.roots / 2;
        self.quiet_collections = if work < self.nursery / QUIET { self.quiet_collections + 1 } else { 0 };
        if work > self.nursery / BUSY {
            self.resize_nursery(self.nursery * 2);
        } else if self.quiet_collections == PATIENCE {
            self.quiet_collections = 0;
            self.resize_nursery(self.nursery / 2);
        }
        self.schedule_minor(young_footprint);
    }

    fn resize_nursery(&mut self, bytes: usize) {
        self.nursery = bytes.clamp(MIN_NURSERY, MAX_NURSERY).min(self.limit / 8).max(2 * BLOCK);
    }

    pub fn after_marking(&mut self, live: usize) {
        let wanted = live.saturating_mul(2).clamp(HEADROOM.start, HEADROOM.end).max(live);
        // Close to the limit, overshooting a little is better than collecting all the time.
        let allowed = self.limit.saturating_sub(live).max(self.limit / 16).max(BLOCK);
        self.headroom = wanted.min(allowed);
        self.major_at = live.saturating_add(self.headroom);
    }

    /// How many bytes of spare blocks the nursery holds on to.
    pub fn spare_nursery(&self) -> usize {
        self.nursery + self.nursery / SECOND_CHANCE
    }

    /// How much of `warm` free memory to give back. What the next cycle will need is kept, and the rest
    /// goes bit by bit, in case the program is only between two peaks.
    pub fn surplus(&self, kind: CollectionKind, warm: usize) -> usize {
        let unneeded = warm.saturating_sub(self.headroom + self.nursery);
        match kind {
            CollectionKind::Minor => unneeded / 64,
            CollectionKind::Major => unneeded / 2,
        }
    }
}
