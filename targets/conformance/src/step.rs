//! The steps, in their order, and the checks that make up each.

use std::fmt;

use clap::ValueEnum;

use crate::{Checked, lir, mir, programs};

/// Each step relies only on what those before it have checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Step {
    /// Return a constant: `mov` of an immediate, and `ret`
    Constant,
    /// Load and store at a base and a small offset
    Memory,
    /// `enter_frame` and `leave_frame`
    Frames,
    /// Jumps and calls, to labels and to addresses, and the layout of a standard frame
    Calls,
    /// Calls to C, on a stack that is aligned
    CCalls,
    /// `trap` stops the process
    Trap,
    /// Load, store, jump and call with every register
    Registers,
    /// `mov` and `store` in every width and form
    Moves,
    /// `int`, in every width and form
    Integers,
    /// Indexes, far offsets, `address_of`, and neighbouring accesses
    Addresses,
    /// `branch` on every test
    Branches,
    /// `checked`
    Overflow,
    /// `float` and `float_unary`
    Doubles,
    /// On a 32-bit target: `float_half`, `float_from_halves` and `multiply_high`
    Halves,
    /// `convert` and `try_truncate`
    Conversions,
    /// The optional instructions, or their expansions
    Optional,
    /// The shared instructions: boxing, unboxing, division, truncation and switches
    Expansions,
    /// Branches over more than a megabyte
    FarBranches,
    /// Thousands of constants, and constants far from the end of the code
    Pools,
    /// Frames up to the largest
    LargeFrames,
    /// Arithmetic in MIR, with its guards and exits
    MirArithmetic,
    /// Comparisons, kinds, shapes and switches in MIR
    MirTests,
    /// Loads, stores, barriers and allocation in MIR
    MirMemory,
    /// Entries, guest calls, helpers, throws and interrupts in MIR
    MirCalls,
    /// Stubs and sites
    Stubs,
    /// Seeded graphs with more live values than registers
    MirRandom,
    /// A graph with 2,000 live values, and one with 50,000 guards
    MirLarge,
    /// Lox programs in every tier, with bailouts and collections
    Programs,
    /// A JavaScript function of 50,000 statements, and one with 2,000 live variables
    LargePrograms,
}

/// A run of neighbouring steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// LIR on fixed registers, which tries the backend alone.
    Lir,
    /// MIR, which tries the [code generator](crate::Kit::code_generator) too.
    Mir,
    /// Whole programs, which need an [engine](crate::Kit::engine).
    Programs,
}

pub(crate) enum Checks {
    Lir(fn(&mut lir::Rig) -> Checked),
    Mir(&'static [fn(&mut mir::Rig) -> Checked]),
    Programs(fn(&programs::Rig) -> Result<usize, String>),
}

impl Step {
    /// In the order in which to make them pass.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::value_variants().iter().copied()
    }

    /// Which layer it tries.
    pub fn part(self) -> Part {
        match self.checks() {
            Checks::Lir(_) => Part::Lir,
            Checks::Mir(_) => Part::Mir,
            Checks::Programs(_) => Part::Programs,
        }
    }

    /// One line on what it checks.
    pub fn description(self) -> String {
        let help = self.to_possible_value().and_then(|value| value.get_help().map(ToString::to_string));
        help.unwrap_or_default()
    }

    pub(crate) fn checks(self) -> Checks {
        use Checks::{Lir, Mir, Programs};
        use lir::{distances, first, ops, questions};
        use mir::{calls, memory, stubs};
        match self {
            Self::Constant => Lir(first::constant),
            Self::Memory => Lir(first::loads_and_stores),
            Self::Frames => Lir(first::frames),
            Self::Calls => Lir(first::calls),
            Self::CCalls => Lir(first::calls_to_c),
            Self::Trap => Lir(first::trap),
            Self::Registers => Lir(first::registers),
            Self::Moves => Lir(ops::moves),
            Self::Integers => Lir(ops::integers),
            Self::Addresses => Lir(ops::addresses),
            Self::Branches => Lir(questions::branches),
            Self::Overflow => Lir(ops::overflow),
            Self::Doubles => Lir(ops::doubles),
            Self::Halves => Lir(ops::halves),
            Self::Conversions => Lir(ops::conversions),
            Self::Optional => Lir(ops::optional),
            Self::Expansions => Lir(ops::expansions),
            Self::FarBranches => Lir(distances::far_branches),
            Self::Pools => Lir(distances::pools),
            Self::LargeFrames => Lir(distances::large_frames),
            Self::MirArithmetic => Mir(&[
                mir::ops::int32_arithmetic_with_every_set_of_checks,
                mir::ops::rotation,
                mir::ops::double_arithmetic_and_conversions,
            ]),
            Self::MirTests => Mir(&[
                mir::ops::comparisons,
                mir::ops::kinds_unboxing_and_truth,
                mir::ops::shapes_and_cell_kinds,
                mir::ops::switches_of_every_size,
            ]),
            Self::MirMemory => Mir(&[
                memory::loads_stores_and_barriers,
                memory::raw_loads_and_stores,
                memory::allocation_writes_every_word_on_both_paths,
                memory::allocations_share_reserved_room_while_it_lasts,
                memory::a_forced_barrier_remembers_the_cell_whatever_is_stored,
            ]),
            Self::MirCalls => Mir(&[
                calls::a_replacement_reads_its_registers,
                calls::actual_arguments_are_collected_before_padding_shows,
                calls::a_throw_exits_with_its_values_in_the_frame,
                calls::interrupts_stop_loops_and_callers,
                calls::guest_calls_pad_and_drop_arguments,
            ]),
            Self::Stubs => Mir(&[
                stubs::a_stub_counts_its_hits_and_hands_on_its_misses,
                stubs::optimised_code_runs_a_site,
            ]),
            Self::MirRandom => Mir(&[mir::random::random_programs]),
            Self::MirLarge => Mir(&[calls::thousands_of_live_values_fit, calls::a_very_long_function_runs]),
            Self::Programs => Programs(programs::in_every_tier),
            Self::LargePrograms => Programs(programs::large_functions),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.to_possible_value().unwrap_or_default().get_name())
    }
}

impl IntoIterator for Part {
    type Item = Step;
    type IntoIter = std::vec::IntoIter<Step>;

    fn into_iter(self) -> Self::IntoIter {
        Step::all().filter(|step| step.part() == self).collect::<Vec<_>>().into_iter()
    }
}
