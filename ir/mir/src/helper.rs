//! Rust functions that compiled code can call.

use std::fmt;
use std::hash::{Hash, Hasher};

use patas_layout::Address;
use patas_layout::context::Context;

use crate::{Effects, Exits, Type, made_up};

/// How much of the runtime a helper needs, which decides how it is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HelperKind {
    /// It neither collects nor throws, and is called directly.
    Leaf,
    /// It may collect, so it is called through `Routine::CallRust`.
    Collecting,
    /// It may also throw, fire watchpoints and call guest code. It gives a boxed value or `Value::THROWN`.
    Throwing,
}

/// A C function that takes the context and then `parameters`. `Bool` is C's `bool`, `Int32` and `Shape` are
/// 32 bits, `Boxed` is a `u64`, and addresses have the target's width. Its name identifies it.
#[derive(Debug)]
pub struct Helper {
    /// Must be unique, since helpers are compared by it.
    pub name: &'static str,
    /// Those after the context.
    pub parameters: &'static [Type],
    /// `None` if it returns nothing.
    pub result: Option<Type>,
    /// Passes trust these, so they must cover all that the function may do.
    pub effects: Effects,
    /// Where the function is on this host.
    pub address: fn() -> Address,
    /// Calls the function on the evaluator's form of its arguments, which must have the right types.
    pub call: unsafe fn(*mut Context, &[u64]) -> u64,
}

impl Helper {
    /// Whether text declared it, so that there is no function behind it.
    pub fn is_made_up(&self) -> bool {
        (self.address)() == made_up::HELPERS
    }

    /// The address that code calls.
    pub fn entry(&self) -> Address {
        if self.is_made_up() { made_up::helper_address(self.name) } else { (self.address)() }
    }

    /// Follows from its effects.
    pub fn kind(&self) -> HelperKind {
        match self.effects {
            Effects { exits: Exits::Afterwards, .. } => HelperKind::Throwing,
            Effects { allocates: true, .. } => HelperKind::Collecting,
            _ => HelperKind::Leaf,
        }
    }
}

impl PartialEq for Helper {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Helper {}

impl Hash for Helper {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Display for Helper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
