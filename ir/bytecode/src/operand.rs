//! What instructions are made of: registers, constants and indices into a function's tables.

use std::fmt;

use cranelift_entity::entity_impl;
use patas_layout::frame;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(transparent)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

ids! {
    /// The index of an instruction.
    Pc "@";
    /// An entry of a function's constants.
    ConstantId "k";
    /// A site. Each belongs to exactly one instruction.
    SiteId "site";
    /// The feedback of one call instruction.
    CallId "call";
    /// A function declared directly inside this one.
    ChildId "child";
    /// Where a run of operands starts in a function's pool of lists.
    ListId "list";
    /// The targets of a switch.
    TableId "table";
}

impl Pc {
    /// The instruction after this one.
    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// A slot of a frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Register(u16);

impl Register {
    /// How many registers a function may have.
    pub const LIMIT: usize = Operand::CONSTANT_BIT as usize;

    /// The running closure. Never written.
    pub const CALLEE: Self = Self(frame::CALLEE as u16);
    /// What a method was called on.
    pub const RECEIVER: Self = Self(frame::RECEIVER as u16);
    /// One more value that every call carries, for the language to use as it likes.
    pub const EXTRA: Self = Self(frame::EXTRA as u16);

    /// The register numbered `index`, if a function may have that many.
    #[inline]
    pub const fn new(index: usize) -> Option<Self> {
        if index < Self::LIMIT { Some(Self(index as u16)) } else { None }
    }

    /// Where the argument numbered `index`, from 0, arrives.
    #[inline]
    pub const fn parameter(index: u16) -> Self {
        Self(frame::FIRST_ARGUMENT as u16 + index)
    }

    /// Its place in the frame, counted from the callee.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A register, or one of a function's first [`Register::LIMIT`] constants.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Operand(u16);

impl Operand {
    const CONSTANT_BIT: u16 = 1 << 15;

    /// Names `constant` directly, if it is near enough; the rest need `LoadConstant`.
    pub fn constant(constant: ConstantId) -> Option<Self> {
        (constant.0 < u32::from(Self::CONSTANT_BIT)).then_some(Self(constant.0 as u16 | Self::CONSTANT_BIT))
    }

    /// If not, it is a register.
    #[inline]
    pub const fn is_constant(self) -> bool {
        self.0 & Self::CONSTANT_BIT != 0
    }

    /// The number of the register or of the constant.
    #[inline]
    pub const fn index(self) -> usize {
        (self.0 & !Self::CONSTANT_BIT) as usize
    }

    /// `None` for a constant.
    #[inline]
    pub const fn as_register(self) -> Option<Register> {
        if self.is_constant() { None } else { Some(Register(self.0)) }
    }

    /// `None` for a register.
    #[inline]
    pub const fn as_constant(self) -> Option<ConstantId> {
        if self.is_constant() { Some(ConstantId(self.index() as u32)) } else { None }
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self(register.0)
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "r{}", self.0)
    }
}

impl fmt::Debug for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_constant() { 'k' } else { 'r' }, self.index())
    }
}
