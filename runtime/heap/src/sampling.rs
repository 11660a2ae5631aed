//! Picks young allocations at random, each with a chance that grows with its size.
//!
//! The bytes between two picks are exponentially distributed, so no pattern in a program can hide from them. The run
//! that the allocator is lent ends at the next pick, and so inline allocation has nothing more to do.

use patas_layout::WORD;
use patas_layout::context::Allocator;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::{Cell, CollectFirst, CollectionKind, Heap};

pub(crate) struct Sampling {
    random: SmallRng,
    mean_bytes: usize,
    /// How many bytes come before the one that is picked.
    pub bytes_ahead: usize,
    step: Step,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Counting,
    /// An allocation has been held up, for the owner to look at the program.
    Due,
    /// It has looked.
    Allowed,
    /// The picked byte is `offset` into the memory at `start`, which may hold several cells.
    Made {
        start: usize,
        offset: usize,
    },
}

impl Sampling {
    fn draw(&mut self) {
        let uniform: f64 = self.random.random();
        self.bytes_ahead = (-(1.0 - uniform).ln() * self.mean_bytes as f64) as usize;
    }

    /// Holds up an allocation that has the picked byte, until the owner has seen it.
    pub fn admit(&mut self, bytes: usize) -> Result<(), CollectFirst> {
        match self.step {
            Step::Allowed => return Ok(()),
            _ if bytes <= self.bytes_ahead => return Ok(()),
            // The owner takes the last cell first, and then meets this again.
            Step::Made { .. } => {}
            Step::Counting | Step::Due => self.step = Step::Due,
        }
        Err(CollectFirst(CollectionKind::Minor))
    }

    pub fn follow(&mut self, cell: Cell, trimmed: Cell) {
        if matches!(self.step, Step::Made { start, .. } if start == cell.start()) {
            self.step = Step::Made { start: trimmed.start(), offset: 0 };
        }
    }

    /// Counts an allocation that has been admitted.
    pub fn count(&mut self, start: usize, bytes: usize) {
        if self.step == Step::Allowed {
            self.step = Step::Made { start, offset: self.bytes_ahead.min(bytes - WORD) };
            self.draw();
        } else {
            self.bytes_ahead = self.bytes_ahead.saturating_sub(bytes);
        }
    }
}

/// What sampling wants of the heap's owner, in place of a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    /// The allocation that has just been held up is picked. Note where the program is, and try it again.
    Coming,
    /// This is the cell that the last such allocation made.
    Made(Cell),
}

impl Heap {
    /// Picks one young allocation in about every `mean_bytes`, or with `None` stops. While this is on, the owner
    /// must ask for a [`Pick`] at each [`CollectFirst`], and collect only if there is none.
    pub fn sample_allocations(&mut self, allocator: &mut Allocator, mean_bytes: Option<usize>) {
        self.take_back_run(allocator);
        let fresh = |mean_bytes| {
            let random = SmallRng::seed_from_u64(0);
            let mut sampling = Sampling { random, mean_bytes, bytes_ahead: 0, step: Step::Counting };
            sampling.draw();
            sampling
        };
        self.sampling = mean_bytes.map(fresh);
        self.hand_out_run(allocator);
    }

    /// Changes the mean from the next pick but one on.
    pub fn set_sampling_mean(&mut self, mean_bytes: usize) {
        self.sampling.iter_mut().for_each(|sampling| sampling.mean_bytes = mean_bytes);
    }

    /// Ask only where a collection could happen, and before each one: the cell must be whole, and not have moved.
    pub fn take_pick(&mut self) -> Option<Pick> {
        let sampling = self.sampling.as_mut()?;
        let (pick, next) = match sampling.step {
            Step::Counting | Step::Allowed => return None,
            Step::Due => (Pick::Coming, Step::Allowed),
            Step::Made { start, offset } => {
                let cells = std::iter::successors(Some(start), |&at| {
                    Some(at + Cell::at(at).bytes()).filter(|&next| next <= start + offset)
                });
                (Pick::Made(Cell::at(cells.last()?)), Step::Counting)
            }
        };
        sampling.step = next;
        Some(pick)
    }
}
