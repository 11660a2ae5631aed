//! Where a node came from, and how to get back to the interpreter from it.

use std::fmt;

use cranelift_entity::entity_impl;
use patas_bytecode::{Pc, Position, Register};

use crate::{FunctionId, Node};

/// The compiled function, or one inlined call within it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct InlineId(u32);
entity_impl!(InlineId, "frame");

impl InlineId {
    /// The graph's own function.
    pub const OUTERMOST: Self = Self(0);
}

/// One function's place in the tree of inlined calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InlineFrame {
    /// Whose bytecode the frame's origins point into.
    pub function: FunctionId,
    /// The call that was inlined.
    pub caller: Option<Origin>,
}

/// The instruction that a node was made for. It stays the same when the node moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The function that has the instruction, and the inlined calls that led to it.
    pub frame: InlineId,
    /// In that function's bytecode.
    pub pc: Pc,
    /// In that function's source.
    pub position: Position,
}

/// Names a [`ResumePoint`] in its graph.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ResumeId(u32);
entity_impl!(ResumeId, "resume");

/// How the interpreter takes over at a resume point's instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resume {
    /// It runs the instruction, none of whose effects has happened.
    At,
    /// The instruction is making a call. Its result or exception completes the instruction.
    After,
}

/// The state of one interpreter frame. Nodes may share one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ResumePoint {
    /// Whose frame it is.
    pub function: FunctionId,
    /// The instruction where the interpreter takes over.
    pub pc: Pc,
    /// Whether that instruction is still to run, or is in the middle of its call.
    pub mode: Resume,
    /// The live registers. A value of any type that can be boxed will do; a bailout boxes it.
    pub values: Vec<(Register, Node)>,
    /// The frame of the inlined call's caller, which resumes `After` it.
    pub parent: Option<ResumeId>,
}

/// Who decided that a check should stand where it does, and so who must learn from its failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray)]
pub enum Speculator {
    /// The builder, from what the instruction had seen.
    Feedback,
    /// A pass moved the check to where the program might never have made it.
    Hoisting,
    /// A pass added the check in order to keep a value unboxed.
    Unboxing,
}

/// What happens when a node fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Exit {
    /// The innermost of the frames to rebuild.
    pub resume: ResumeId,
    /// Who is blamed, so that the next compile does not repeat the guess.
    pub by: Speculator,
}

/// What went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Reason {
    /// A value failed to unbox, or had none of the expected kinds.
    Kind,
    /// An object's shape was not the guarded one.
    Shape,
    /// Elements or a string were stored in another form.
    CellKind,
    /// A call went to another function than the one seen.
    Callee,
    /// A value was not the very one seen before.
    Identity,
    /// An index was negative, or not below the length.
    Bounds,
    /// A missing element or an unset variable was read.
    Hole,
    /// A whole result did not fit in an int32.
    Overflow,
    /// The result was −0, which no int32 stands for.
    NegativeZero,
    /// The result was a fraction, NaN or an infinity.
    Inexact,
    /// Control came to code that had no feedback, and so was not compiled.
    Unreached,
    /// Not a failed speculation: a call threw, or the code has an instruction that throws.
    Thrown,
    /// Not a failed speculation: the stack is full, or somebody asked the program to stop.
    Interrupt,
    /// A watchpoint fired during a call. It takes the call's `Thrown` exit.
    Invalidated,
    /// Not a failed speculation: a test has made the check fail.
    Forced,
    /// Not a failed speculation: a better tier has code for this loop.
    Outgrown,
}

impl Reason {
    /// In the order of declaration, so that `reason as usize` indexes it.
    pub const ALL: [Self; 16] = [
        Self::Kind,
        Self::Shape,
        Self::CellKind,
        Self::Callee,
        Self::Identity,
        Self::Bounds,
        Self::Hole,
        Self::Overflow,
        Self::NegativeZero,
        Self::Inexact,
        Self::Unreached,
        Self::Thrown,
        Self::Interrupt,
        Self::Invalidated,
        Self::Forced,
        Self::Outgrown,
    ];

    /// Whether this shows that the code guessed wrongly.
    pub fn is_misspeculation(self) -> bool {
        !matches!(self, Self::Thrown | Self::Interrupt | Self::Invalidated | Self::Forced | Self::Outgrown)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Kind => "a value was of an unexpected kind",
            Self::Shape => "an object had a different shape",
            Self::CellKind => "an array or string was stored in a different form",
            Self::Callee => "a different function was called",
            Self::Identity => "a value was not the one seen before",
            Self::Bounds => "an index was out of bounds",
            Self::Hole => "a hole was read",
            Self::Overflow => "an int32 overflowed",
            Self::NegativeZero => "a result was negative zero",
            Self::Inexact => "a result was not an int32",
            Self::Unreached => "code ran that had never run before",
            Self::Thrown => "an exception was thrown",
            Self::Interrupt => "the stack was full or an interrupt was raised",
            Self::Invalidated => "an assumption was broken during a call",
            Self::Forced => "a check was made to fail",
            Self::Outgrown => "better code was ready for a loop",
        })
    }
}

/// Why one exit was taken, and who is responsible for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cause {
    /// Which check failed.
    pub reason: Reason,
    /// Who put the check there.
    pub by: Speculator,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let note = match self.by {
            Speculator::Feedback => "",
            Speculator::Hoisting => " (checked ahead of its loop)",
            Speculator::Unboxing => " (checked to keep it unboxed)",
        };
        write!(f, "{}{note}", self.reason)
    }
}
