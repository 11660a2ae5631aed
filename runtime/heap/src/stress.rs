//! The schedule of stress mode.
//!
//! Collections come at random, so that a loop does not always meet them at the same place, but from a fixed
//! seed. The gaps grow with what a collection costs: a small heap is collected every few allocations, and a
//! large one slows the program by no more than that does.

use patas_layout::WORD;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::CollectionKind;

/// Each trip through the allocator's slow path pays for handling about this many bytes.
const BYTES_PER_STEP: usize = 1024;
/// The longest run: enough for the inline path to succeed now and then.
const MAX_RUN_WORDS: usize = 8;

pub(crate) struct Stress {
    random: SmallRng,
    steps_to_minor: usize,
    steps_to_major: usize,
}

impl Stress {
    pub fn new() -> Self {
        Self { random: SmallRng::seed_from_u64(0), steps_to_minor: 1, steps_to_major: 8 }
    }

    /// Counts a trip through the slow path.
    pub fn step(&mut self) {
        self.steps_to_minor = self.steps_to_minor.saturating_sub(1);
        self.steps_to_major = self.steps_to_major.saturating_sub(1);
    }

    pub fn due(&self) -> Option<CollectionKind> {
        let kind = if self.steps_to_major == 0 { CollectionKind::Major } else { CollectionKind::Minor };
        (self.steps_to_minor == 0).then_some(kind)
    }

    pub fn run_bytes(&mut self) -> usize {
        self.random.random_range(0..=MAX_RUN_WORDS) * WORD
    }

    /// Whether survivors skip their second chance. Barriers are only tested once there are old cells.
    pub fn promotes_at_once(&mut self) -> bool {
        self.random.random()
    }

    /// `work` is the bytes that a minor collection handled, and `heap` those that a major one would.
    pub fn after_collection(&mut self, kind: CollectionKind, work: usize, heap: usize) {
        self.steps_to_minor = self.random.random_range(1..=4 + work / BYTES_PER_STEP);
        if kind == CollectionKind::Major {
            self.steps_to_major = 8 * self.steps_to_minor + heap / BYTES_PER_STEP;
        }
    }
}
