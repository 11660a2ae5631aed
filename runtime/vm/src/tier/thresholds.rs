//! The thresholds of feedback: how much is recorded, how much of it an optimiser is shown, and how long
//! that goes on guessing. Those of tiering belong to the policy and to each tier.
//!
//! They change only how fast a program runs, whatever their values.

use patas_settings::{Tunable, settings};

/// The limits of feedback. Whatever their values, they change only how fast a program runs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Thresholds {
    /// Set by name as `sites.NAME`.
    pub sites: SiteThresholds,
    /// Set by name as `split.NAME`.
    pub split: SplitThresholds,
    /// Set by name as `candidates.NAME`.
    pub candidates: CandidateThresholds,
    /// Set by name as `guesses.NAME`.
    pub guesses: GuessThresholds,
}

impl Thresholds {
    /// Each table, with the name that its settings go by.
    pub fn groups(&mut self) -> [(&'static str, &mut dyn Tunable); 4] {
        let Self { sites, split, candidates, guesses } = self;
        [("sites", sites), ("split", split), ("candidates", candidates), ("guesses", guesses)]
    }
}

settings! {
    /// How sites and calls collect stubs.
    #[derive(Copy)]
    pub struct SiteThresholds {
        /// The most stubs that a site keeps. One more makes it megamorphic.
        max_stubs: u8 = 8,
        /// After this many misses in a row that gave no stub, the generator is asked only now and then.
        patience: u32 = 16,
        /// It is then asked once in this many misses, or with 0 never.
        retry_every: u32 = 64,
        /// For how many calls after the first an intrinsic is asked for stubs.
        intrinsic_lessons: u8 = 23,
        /// The most stubs that a call keeps from an intrinsic.
        max_intrinsic_stubs: u8 = 5,
        /// Whether a check that fails discards its code. If not, the same guesses meet every input, which tests them hard.
        learn_from_bailouts: bool = true,
    }
}

settings! {
    /// Which closures get feedback of their own.
    #[derive(Copy)]
    pub struct SplitThresholds {
        /// A function with more closures than this keeps one feedback for all of them.
        most_closures: u8 = 32,
        /// So does one with more instructions than this.
        most_instructions: usize = 40,
        /// The longest budget of a function that may yet be split, which must happen before it is inlined.
        budget: u16 = 100,
    }
}

settings! {
    /// Which callees have their feedback copied, so that a pass may choose to inline them.
    #[derive(Copy)]
    pub struct CandidateThresholds {
        /// The most instructions in a callee that is offered for inlining.
        largest: usize = 160,
        /// The most instructions in all the callees that are offered to one compile.
        total: usize = 1500,
        /// The fewest calls to such a callee for every hundred entries to the compiled function.
        rarest: u32 = 2,
    }
}

settings! {
    /// What an optimiser guesses from feedback, and when it stops.
    #[derive(Copy)]
    pub struct GuessThresholds {
        /// A site with this many misses that gave no stub keeps its general case.
        tolerated_misses: u32 = 8,
        /// So does a site at which this many guesses have failed.
        site_failures: usize = 2,
        /// After this many failures of checks that they hoisted or added, passes stop guessing in a function.
        pass_failures: usize = 4,
        /// After this many visits to code that had never run, all of a function is compiled.
        unreached_failures: usize = 3,
        /// The most closures that one call tries before it calls in the general way.
        max_targets: usize = 6,
        /// A stub is cold if the most used one has run this many times as often, or with 0 never.
        cold_ratio: u32 = 100,
    }
}
