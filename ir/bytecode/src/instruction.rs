//! The table of instructions. The printer, the verifier and liveness see an instruction only as the
//! [`Part`]s that this table gives it.

use patas_layout::{Integers, Kinds, Synopsis};

use crate::{CallId, ChildId, ConstantId, ListId, Operand, Pc, Register, SiteId, TableId};

/// An operation on two numbers. Shifts use the low five bits of the count. The rest depends on the language's
/// [`Integers`]:
///
/// - As a form of double, they change nothing: each operation means what it does on doubles, and the bit
///   operations first truncate their operands to int32.
/// - As a type of their own, two int32s give an int32: a quotient rounds toward zero, and the bit operations
///   work on all 32 bits. An int32 that meets a double is converted, and the result is a double. Overflow, a
///   zero int32 divisor of an int32, and a bit operation on a double go to the site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Arithmetic {
    /// `left + right`
    Add,
    /// `left - right`
    Sub,
    /// `left * right`
    Mul,
    /// `left / right`
    Div,
    /// The remainder, with the sign of the dividend.
    Rem,
    /// `left & right`
    And,
    /// `left | right`
    Or,
    /// `left ^ right`
    Xor,
    /// `left << right`
    ShiftLeft,
    /// Shifts copies of the sign bit in.
    ShiftRight,
    /// Shifts zeros in. Where int32s are a form of double, it gives a number from 0 to 2³² − 1.
    ShiftRightUnsigned,
}

impl Arithmetic {
    /// Shifts count too.
    #[inline]
    pub fn is_bitwise(self) -> bool {
        !matches!(self, Self::Add | Self::Sub | Self::Mul | Self::Div | Self::Rem)
    }

    /// The kinds of operand that do not go straight to the site.
    pub fn takes(self, integers: Integers) -> Kinds {
        if integers == Integers::OwnType && self.is_bitwise() { Kinds::INT32 } else { Kinds::NUMBER }
    }
}

/// A comparison of two numbers by value, whatever their kinds. All are false for NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Comparison {
    /// `left == right`. There is no "not equal": negate this one.
    Equal,
    /// `left < right`
    Less,
    /// `left <= right`
    LessOrEqual,
    /// `left > right`
    Greater,
    /// `left >= right`
    GreaterOrEqual,
}

impl Comparison {
    /// Makes the comparison, with Rust's operators.
    #[inline]
    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Self::Equal => left == right,
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Greater => left > right,
            Self::GreaterOrEqual => left >= right,
        }
    }
}

/// One field of an instruction, by the role that it plays.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part {
    Write(Register),
    Read(Operand),
    /// Always followed by the `Count` of its operands.
    List(ListId),
    Count(u16),
    Target(Pc),
    Table(TableId),
    Constant(ConstantId),
    Site(SiteId),
    Call(CallId),
    Child(ChildId),
    Number(u16),
    When(bool),
    Kinds(Kinds),
    Arithmetic(Arithmetic),
    Comparison(Comparison),
}

macro_rules! instructions {
    ($($(#[doc = $doc:literal])+ $name:ident { $($field:ident: $role:ident($type:ty)),* })*) => {
        /// One instruction. It reads all its operands before it writes `dst`, and leaves `dst` alone if it throws.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        #[expect(missing_docs, reason = "each row explains its own fields")]
        pub enum Instruction {
            $($(#[doc = $doc])+ $name { $($field: $type),* },)*
        }

        impl Instruction {
            /// Every instruction, in the order of the table.
            pub const SYNOPSES: &[Synopsis] = &[$(
                Synopsis { name: stringify!($name), form: stringify!($($field),*), meaning: concat!($($doc),+) }
            ),*];

            /// The name of its variant.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$name { .. } => stringify!($name),)*
                }
            }

            pub(crate) fn for_each_part(&self, mut visit: impl FnMut(Part)) {
                match *self {
                    $(Self::$name { $($field),* } => { $(visit(Part::$role($field));)* })*
                }
            }
        }
    };
}

instructions! {
    /// Copies `src`.
    Move { dst: Write(Register), src: Read(Operand) }
    /// For a constant that an [`Operand`] cannot name.
    LoadConstant { dst: Write(Register), constant: Constant(ConstantId) }

    /// Applies `op` to two numbers. What it does not cover goes to the site, with both operands. A unary
    /// operator is a binary one with a constant and a site of its own: `-x` is `x * -1`.
    Arithmetic { op: Arithmetic(Arithmetic), dst: Write(Register), left: Read(Operand), right: Read(Operand), site: Site(SiteId) }
    /// Compares two numbers, or runs the site, which must give a boolean.
    Compare { op: Comparison(Comparison), dst: Write(Register), left: Read(Operand), right: Read(Operand), site: Site(SiteId) }
    /// Gives whether the truthiness of `value` is `when`.
    Test { when: When(bool), dst: Write(Register), value: Read(Operand) }
    /// Gives whether `value` has one of the kinds.
    HasKind { dst: Write(Register), value: Read(Operand), kinds: Kinds(Kinds) }

    /// Jumps. Only this instruction may go backward, and only to a `LoopHeader`.
    Jump { target: Target(Pc) }
    /// Jumps if the truthiness of `value` is `when`.
    JumpIf { when: When(bool), value: Read(Operand), target: Target(Pc) }
    /// Jumps if `value` has one of the kinds.
    JumpIfKind { value: Read(Operand), kinds: Kinds(Kinds), target: Target(Pc) }
    /// Jumps if the `Compare` of the operands is `when`.
    JumpIfCompare { op: Comparison(Comparison), when: When(bool), left: Read(Operand), right: Read(Operand), site: Site(SiteId), target: Target(Pc) }
    /// Jumps to entry `value` of the table if `value` is an int32 within it.
    Switch { value: Read(Operand), table: Table(TableId) }
    /// Starts a loop, which lasts until the last jump back to here and has no other way in. Tiers count
    /// iterations, check for interrupts and replace the frame here.
    LoopHeader {}

    /// Runs a site with no input.
    Site0 { dst: Write(Register), site: Site(SiteId) }
    /// Runs a site with one input.
    Site1 { dst: Write(Register), a: Read(Operand), site: Site(SiteId) }
    /// Runs a site with two inputs.
    Site2 { dst: Write(Register), a: Read(Operand), b: Read(Operand), site: Site(SiteId) }
    /// Runs a site with three inputs.
    Site3 { dst: Write(Register), a: Read(Operand), b: Read(Operand), c: Read(Operand), site: Site(SiteId) }

    /// Calls the first operand of the list. The receiver, the extra value and the arguments follow it.
    Call { dst: Write(Register), operands: List(ListId), count: Count(u16), call: Call(CallId) }
    /// Calls with the contents of an elements cell, which has no holes, as the arguments.
    CallSpread { dst: Write(Register), callee: Read(Operand), receiver: Read(Operand), extra: Read(Operand), arguments: Read(Operand), call: Call(CallId) }
    /// Ends the call with `value` as its result.
    Return { value: Read(Operand) }
    /// Goes to the nearest handler, here or in a caller, with `value` as the exception.
    Throw { value: Read(Operand) }
    /// Takes the pending exception. It is the first instruction of every handler, and nothing jumps to it.
    Catch { dst: Write(Register) }

    /// Makes an elements cell, in the narrowest form that holds the operands, for a site to wrap. There
    /// are at most [`Instruction::MAX_NEW_ELEMENTS`]. The site is never run; it records their kinds.
    NewElements { dst: Write(Register), operands: List(ListId), count: Count(u16), site: Site(SiteId) }
    /// Makes a closure of a child function that captures `environment`.
    NewClosure { dst: Write(Register), environment: Read(Operand), child: Child(ChildId) }
    /// Gives the environment that the running closure captured.
    LoadEnvironment { dst: Write(Register) }
    /// Makes an environment of `size` variables that all hold `fill`.
    NewEnvironment { dst: Write(Register), parent: Read(Operand), fill: Read(Operand), size: Number(u16) }
    /// Reads variable `index` of the environment that is `depth` parents above `environment`.
    LoadCaptured { dst: Write(Register), environment: Read(Operand), depth: Number(u16), index: Number(u16) }
    /// Writes the variable that `LoadCaptured` would read.
    StoreCaptured { environment: Read(Operand), depth: Number(u16), index: Number(u16), value: Read(Operand) }
}

const _: () = assert!(size_of::<Instruction>() == 16);

impl Instruction {
    /// The most operands that one `NewElements` may have.
    pub const MAX_NEW_ELEMENTS: usize = 64;

    /// The register that this writes.
    pub fn dst(&self) -> Option<Register> {
        self.find(|part| if let Part::Write(register) = part { Some(register) } else { None })
    }

    /// The site that this runs, or falls back on, or records kinds in.
    pub fn site(&self) -> Option<SiteId> {
        self.find(|part| if let Part::Site(site) = part { Some(site) } else { None })
    }

    /// Where a `Call` or `CallSpread` keeps its feedback.
    pub fn call(&self) -> Option<CallId> {
        self.find(|part| if let Part::Call(call) = part { Some(call) } else { None })
    }

    fn find<T>(&self, pick: impl Fn(Part) -> Option<T>) -> Option<T> {
        let mut found = None;
        self.for_each_part(|part| found = found.take().or_else(|| pick(part)));
        found
    }

    pub(crate) fn target_mut(&mut self) -> Option<&mut Pc> {
        match self {
            Self::Jump { target }
            | Self::JumpIf { target, .. }
            | Self::JumpIfKind { target, .. }
            | Self::JumpIfCompare { target, .. } => Some(target),
            _ => None,
        }
    }

    /// Whether the next instruction can follow this one.
    pub fn falls_through(&self) -> bool {
        !matches!(self, Self::Jump { .. } | Self::Return { .. } | Self::Throw { .. })
    }

    /// Whether this can reach a handler. A loop header can, since it takes interrupts.
    pub fn can_throw(&self) -> bool {
        self.site().is_some()
            || matches!(
                self,
                Self::Call { .. } | Self::CallSpread { .. } | Self::Throw { .. } | Self::LoopHeader {}
            )
    }
}
