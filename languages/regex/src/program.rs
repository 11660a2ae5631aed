//! The matcher's instructions.
//!
//! The machine has a position in the input, registers, and a stack of choices not yet tried. An instruction
//! that fails resumes the latest choice, with the registers as they were when it was left.

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use memchr::memmem::Finder;
use oxc_allocator::Allocator;
use oxc_regular_expression::ast::Pattern;

use crate::case::Case;
use crate::native::{Compiled, Progress};
use crate::set::CharSet;
use crate::text::{Groups, Prepared};
use crate::{Flags, PatternError, compile, text, tree};

/// The native stack that compiling takes, with room for an unoptimised build.
const STACK_BASE: usize = 64 << 10;
const STACK_PER_GROUP: usize = 16 << 10;

/// A compiled pattern.
pub struct Regex {
    pub(crate) flags: Flags,
    pub(crate) code: PrimaryMap<Label, Inst>,
    pub(crate) sets: PrimaryMap<SetId, CharSet>,
    pub(crate) groups: Groups,
    pub(crate) registers: usize,
    /// A match can begin only at the start of the input.
    pub(crate) anchored: bool,
    /// A match can begin only at one of these units.
    pub(crate) first_units: Option<CharSet>,
    /// Finds the Latin-1 text that every match begins with. There is none if a search makes only one attempt.
    pub(crate) prefix: Option<Box<Finder<'static>>>,
    /// By [`Width`].
    pub(crate) progress: [Progress; 2],
}

impl std::fmt::Debug for Regex {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Regex").field("flags", &self.flags).field("code", &self.code).finish_non_exhaustive()
    }
}

/// The size of an input's units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// Eight bits.
    Latin1,
    /// Sixteen bits.
    Utf16,
}

impl Regex {
    /// Compiles the UTF-16 text between a literal's slashes.
    pub fn new(pattern: &[u16], flags: Flags) -> Result<Regex, PatternError> {
        with_syntax(pattern, flags, |syntax, groups| {
            let tree = tree::read(syntax, &groups, flags)?;
            Ok(compile::compile(&tree, groups, flags))
        })
    }

    /// Finds a pattern's syntax errors without compiling it.
    pub fn check(pattern: &[u16], flags: Flags) -> Result<(), PatternError> {
        with_syntax(pattern, flags, |_, _| Ok(()))
    }

    /// Each name with the numbers of the groups that bear it. At most one of those takes part in a match.
    #[inline]
    pub fn names(&self) -> impl ExactSizeIterator<Item = (&str, &[u32])> {
        self.groups.names.iter().map(|(name, groups)| (name.as_str(), groups.as_slice()))
    }

    /// Those that it was compiled with.
    #[inline]
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The number of groups, counting the whole match as the first.
    #[inline]
    pub fn groups(&self) -> usize {
        self.groups.count as usize + 1
    }

    /// The memory that the program and its machine code own, for a collector that counts it.
    pub fn heap_bytes(&self) -> usize {
        let sets = self.sets.values().map(|set| size_of::<CharSet>() + set.heap_bytes());
        let compiled = self.progress.iter().filter_map(Progress::code).map(Compiled::bytes);
        self.code.len() * size_of::<Inst>() + sets.chain(compiled).sum::<usize>()
    }

    pub(crate) fn has_one_attempt(&self) -> bool {
        self.anchored || self.flags.contains(Flags::STICKY)
    }

    pub(crate) fn has_back_references(&self) -> bool {
        self.code.values().any(|inst| matches!(inst, Inst::BackReference(..)))
    }
}

/// Parses a pattern, and calls `then` with enough stack to recurse over it.
fn with_syntax<T>(
    pattern: &[u16],
    flags: Flags,
    then: impl FnOnce(&Pattern, Groups) -> Result<T, PatternError>,
) -> Result<T, PatternError> {
    let Prepared { text, depth, groups } = text::prepare(pattern, flags)?;
    let stack = STACK_BASE + depth * STACK_PER_GROUP;
    stacker::maybe_grow(stack, stack, || then(&tree::parse(&Allocator::default(), &text, flags)?, groups))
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

/// The groups from the first up to, but without, the second.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GroupRange(pub Group, pub Group);

impl GroupRange {
    pub fn is_empty(self) -> bool {
        self.0 == self.1
    }

    pub fn registers(self) -> impl DoubleEndedIterator<Item = Register> + ExactSizeIterator + Clone {
        (self.0.start().index()..self.1.start().index()).map(Register::new)
    }
}

/// Inside a lookbehind, matching goes backward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Forward,
    Backward,
}

/// What a set consumes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Unit,
    /// A surrogate pair if there is one, and else a unit.
    Point,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Assertion {
    InputStart,
    InputEnd,
    LineStart,
    LineEnd,
    WordBoundary(Case),
    NoWordBoundary(Case),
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
    /// Consumes a code point of the set.
    Point(SetId, Direction),
    /// A `Run` of code points.
    PointRun(SetId, Quantifier),
    /// Consumes what the group captured.
    BackReference(Group, Direction, Case),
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
    /// The same, where every match passes once and nothing reads the register. So backtracking need not restore it.
    MarkForGood(Register),
    /// Has backtracking restore the groups, even if a lookaround drops the record of a later change.
    Save(GroupRange),
    /// Unsets the groups.
    Forget(GroupRange),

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
    /// Drops the choices since `BeginLook`, and fails.
    RejectLook {
        depth: Register,
    },

    Match,
}

impl Inst {
    /// Where it may go, besides the next instruction.
    pub fn target(mut self) -> Option<Label> {
        self.target_mut().copied()
    }

    pub fn target_mut(&mut self) -> Option<&mut Label> {
        match self {
            Self::Jump(target)
            | Self::JumpFirst(target)
            | Self::Fork { other: target, .. }
            | Self::Round { exit: target, .. } => Some(target),
            _ => None,
        }
    }
}
