//! The matcher's instructions.
//!
//! The machine has a position in the input, registers, and a stack of choices not yet tried. An instruction
//! that fails resumes the latest choice, with the registers as they were when it was left.

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};

use crate::set::UnitSet;
use crate::{Flags, PatternError, compile, text, tree};

/// The native stack that compiling takes, with room for an unoptimised build.
const STACK_BASE: usize = 64 << 10;
const STACK_PER_GROUP: usize = 16 << 10;

/// A compiled pattern.
#[derive(Debug)]
pub struct Regex {
    pub(crate) flags: Flags,
    pub(crate) code: PrimaryMap<Label, Inst>,
    pub(crate) sets: PrimaryMap<SetId, UnitSet>,
    pub(crate) groups: u32,
    pub(crate) registers: usize,
    /// A match can begin only at the start of the input.
    pub(crate) anchored: bool,
    /// A match can begin only at one of these units.
    pub(crate) first_units: Option<UnitSet>,
}

impl Regex {
    /// Compiles the UTF-16 text between a literal's slashes.
    pub fn new(pattern: &[u16], flags: Flags) -> Result<Regex, PatternError> {
        let (text, depth) = text::prepare(pattern)?;
        let stack = STACK_BASE + depth * STACK_PER_GROUP;
        stacker::maybe_grow(stack, stack, || {
            let (tree, groups) = tree::parse(&text, flags)?;
            Ok(compile::compile(&tree, groups, flags))
        })
    }

    /// Those that it was compiled with.
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The number of groups, counting the whole match as the first.
    pub fn groups(&self) -> usize {
        self.groups as usize
    }

    /// The memory that the program owns, for a collector that counts it.
    pub fn heap_bytes(&self) -> usize {
        let sets = self.sets.values().map(|set| size_of::<UnitSet>() + set.heap_bytes());
        self.code.len() * size_of::<Inst>() + sets.sum::<usize>()
    }
}

/// The place of an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Label(u32);
entity_impl!(Label, "@");

impl Label {
    pub fn next(self) -> Label {
        Label(self.0 + 1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct SetId(u32);
entity_impl!(SetId, "set");

/// Holds a position or a count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Register(u32);
entity_impl!(Register, "r");

/// A capturing group. The groups own the first registers, two each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Group(pub u32);

impl Group {
    pub const WHOLE_MATCH: Group = Group(0);

    pub fn start(self) -> Register {
        Register::new(2 * self.0 as usize)
    }

    pub fn end(self) -> Register {
        Register::new(2 * self.0 as usize + 1)
    }
}

/// Inside a lookbehind, matching goes backward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Forward,
    Backward,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Assertion {
    InputStart,
    InputEnd,
    LineStart,
    LineEnd,
    WordBoundary,
    NoWordBoundary,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Quantifier {
    pub min: u32,
    /// `u32::MAX` when there is no bound.
    pub max: u32,
    pub greedy: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Inst {
    /// Consumes this unit.
    Unit(u16),
    /// Consumes a unit of the set.
    Set(SetId),
    /// Consumes a unit of the set, going backward.
    SetBehind(SetId),
    /// Consumes many units of the set, and leaves a single choice that stands for all other lengths.
    Run(SetId, Quantifier),
    /// Consumes what the group captured.
    BackReference(Group, Direction),
    Assert(Assertion),

    Jump(Label),
    /// Goes on, and leaves `other` as a choice. If the next unit is not in `needs`, going on would fail, so
    /// this jumps to `other` at once.
    Fork {
        other: Label,
        needs: Option<SetId>,
    },
    /// Jumps, and leaves going on as a choice.
    JumpFirst(Label),

    /// Stores the position.
    Mark(Register),
    /// Unsets the groups from the first up to, but without, the second.
    Forget(Group, Group),

    /// Starts a counted loop.
    ResetCount(Register),
    /// Goes on into another round or jumps to `exit`, in the order that the count and the quantifier allow.
    Round {
        count: Register,
        quantifier: Quantifier,
        exit: Label,
    },
    /// Counts a round. Fails if one beyond the first `min` consumed nothing since `start` was marked.
    EndRound {
        count: Register,
        start: Option<Register>,
        min: u32,
    },

    /// Stores the position and the number of open choices.
    BeginLook {
        position: Register,
        depth: Register,
    },
    /// Returns to that position and drops the choices since, but keeps what was captured.
    AcceptLook {
        position: Register,
        depth: Register,
    },
    /// Undoes everything since `BeginLook`, and fails.
    RejectLook {
        depth: Register,
    },

    Match,
}
