//! Functions written in Rust.

use patas_bytecode::Register;
use patas_layout::{Value, frame};

use crate::{Closure, Draft, Frame, Result, Vm};

/// The body of a native function. It runs in its own function's realm, and may collect and call guest code.
pub type NativeFn = fn(&mut Vm, Arguments) -> Result<Value>;

/// Writes a stub that does what a native function does with arguments like these, for the optimiser to
/// put in place of the call. The stub's inputs are the receiver and then all the arguments. Like a
/// [`Generator`](crate::Generator), it must do nothing that the program could notice.
pub type Intrinsic = fn(&mut Vm, Arguments) -> Option<Draft>;

/// A function that is written in Rust, for [`Vm::new_native`].
#[derive(Clone, Copy)]
pub struct Native {
    /// Does the whole job, for any arguments and in every tier.
    pub call: NativeFn,
    /// Without one, optimised code always makes the call.
    pub intrinsic: Option<Intrinsic>,
}

/// What a call carries. It reads the register stack each time, so it stays right across collections, but
/// it is good only until the call returns.
#[derive(Clone, Copy)]
pub struct Arguments {
    pub(crate) frame: Frame,
    pub(crate) padding: Value,
}

impl Arguments {
    /// What was called. In [`Language::call_other`](crate::Language::call_other) it is no closure.
    #[inline]
    pub fn callee(self) -> Value {
        self.frame.get(Register::CALLEE)
    }

    /// The callee, as a native function always has it.
    #[inline]
    pub fn closure(self) -> Closure {
        Closure::from_value(self.callee()).expect("the callee is a closure")
    }

    /// The language's `this`, exactly as the caller passed it.
    #[inline]
    pub fn receiver(self) -> Value {
        self.frame.get(Register::RECEIVER)
    }

    /// The one value of a call whose meaning is up to the language, such as JavaScript's `new.target`.
    #[inline]
    pub fn extra(self) -> Value {
        self.frame.get(Register::EXTRA)
    }

    /// How many arguments the caller passed, whatever the function declares. The receiver is not one.
    #[inline]
    pub fn len(self) -> usize {
        self.frame.argument_count()
    }

    /// Whether the caller passed no arguments.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// An argument, or the language's padding if there are not that many.
    #[inline]
    pub fn get(self, index: usize) -> Value {
        if index < self.len() { self.frame.slot(frame::FIRST_ARGUMENT + index) } else { self.padding }
    }

    /// Reads each argument when its turn comes, so the loop's body may collect.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        (0..self.len()).map(move |index| self.get(index))
    }
}
