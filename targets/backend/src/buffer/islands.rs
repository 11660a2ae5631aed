//! Constants for loads of short reach.
//!
//! Such a constant, a *literal*, waits in its section until it must be placed. If the end of the code is near
//! enough it goes in the pool there. If not, all that wait go in an *island* among the instructions: behind a
//! jump or a return if one comes in good time, and else with a jump around it.
//!
//! ```text
//!     load d0, first
//!     …                  nearly as much code as the load can reach over
//!     jump over
//! first:
//!     .quad 0x400921fb54442d18
//! over:
//! ```
//!
//! Distances are reckoned with every piece at its longest. Layout only shortens them, so what reaches now
//! will reach then, and each literal is handled once.

use std::cmp::min;

use patas_layout::WORD;
use patas_lir::Label;
use rustc_hash::FxHashMap;

use super::{CodeBuffer, DATA, Encoding, MAIN, Section};

/// The jump around an island, and its alignment.
const ISLAND_HEAD: usize = Encoding::MAX_BYTES + WORD;

#[derive(Clone, Copy)]
struct Literal {
    bits: u64,
    label: Label,
    /// The furthest place in the section that all of its loads reach.
    deadline: usize,
}

/// The literals that a section has used and not yet placed.
#[derive(Default)]
pub(super) struct Waiting {
    literals: Vec<Literal>,
    indices: FxHashMap<u64, usize>,
    /// The earliest of the literals' deadlines.
    deadline: usize,
    /// Where the first of them has used up half its reach.
    ripe: usize,
}

impl Section {
    /// Where an island that began here would end, if there are literals for one.
    #[inline]
    fn end_of_island(&self) -> Option<usize> {
        let count = self.waiting.literals.len();
        (count > 0).then(|| self.greatest_size() + ISLAND_HEAD + count * WORD)
    }
}

impl CodeBuffer {
    /// The most that a backend which uses literals may append for one instruction, with those literals.
    pub const MAX_INSTRUCTION_BYTES: usize = 128;
    /// How far forward a load of a literal must reach.
    pub const MIN_LITERAL_REACH: usize = 320;

    /// Appends `load`, and sees to it that it reaches an aligned little-endian word with these bits.
    pub fn literal(&mut self, bits: u64, load: Encoding) {
        let reach = *load.displacement.reach.end() as usize;
        assert!(reach >= Self::MIN_LITERAL_REACH, "a load that reaches {reach} bytes cannot use islands");
        self.has_literals = true;
        let section = &mut self.sections[self.current];
        let (here, waiting) = (section.greatest_size(), &mut section.waiting);
        let (deadline, ripe) = (here + reach, here + reach / 2);
        (waiting.deadline, waiting.ripe) = match waiting.literals.is_empty() {
            true => (deadline, ripe),
            false => (min(waiting.deadline, deadline), min(waiting.ripe, ripe)),
        };
        let index = *waiting.indices.entry(bits).or_insert_with(|| {
            waiting.literals.push(Literal { bits, label: self.labels.push(None), deadline });
            waiting.literals.len() - 1
        });
        let literal = &mut waiting.literals[index];
        literal.deadline = min(literal.deadline, deadline);
        let label = literal.label;
        self.refer(label, load, None);
    }

    /// Whether an island that began here would end past the place that `limit` gives.
    #[inline]
    fn island_passes(&self, limit: impl FnOnce(&Waiting) -> usize) -> bool {
        self.has_literals && {
            let section = &self.sections[self.current];
            section.end_of_island().is_some_and(|end| end > limit(&section.waiting))
        }
    }

    /// Whether one more instruction could put a literal out of reach.
    #[inline]
    pub(crate) fn island_is_due(&self) -> bool {
        self.island_passes(|waiting| waiting.deadline - Self::MAX_INSTRUCTION_BYTES)
    }

    /// Whether an island is so nearly due that a place which needs no jump should be taken.
    #[inline]
    pub(crate) fn island_is_ripe(&self) -> bool {
        self.island_passes(|waiting| waiting.ripe)
    }

    /// Places the waiting literals here, where control must not arrive.
    pub(crate) fn island(&mut self) {
        let mut literals = std::mem::take(&mut self.sections[self.current].waiting).literals;
        // One of short reach may have come after many of long reach.
        literals.sort_by_key(|literal| literal.deadline);
        self.align(WORD as u32);
        self.islands.push((literals[0].label, (literals.len() * WORD) as u32));
        for Literal { bits, label, .. } in literals {
            self.bind(label);
            self.put(&bits.to_le_bytes());
        }
    }

    /// Puts what each section still has waiting in the pool, or if that is too far, at the section's end.
    pub(super) fn place_last_literals(&mut self) {
        let size_with_island = |section: &Section| section.end_of_island().unwrap_or(section.greatest_size());
        // From the start of the section in hand to the end of the pool.
        let mut rest = size_with_island(&self.sections[DATA]);
        let in_all: usize = self.sections.iter().map(|section| section.waiting.literals.len() * WORD).sum();
        for index in (MAIN..self.sections.len()).rev() {
            self.current = index;
            let section = &mut self.sections[index];
            rest += size_with_island(section);
            if section.waiting.literals.is_empty() {
                continue;
            }
            if rest + in_all > section.waiting.deadline {
                self.island();
                continue;
            }
            for Literal { bits, label, .. } in std::mem::take(&mut section.waiting).literals {
                let pooled = self.constant(bits);
                self.labels[label] = self.labels[pooled];
            }
        }
    }
}
