//! Functions written in Rust.

use patas_bytecode::Register;
use patas_layout::{Value, frame};

use crate::{Closure, Draft, Frame, Result, Vm};

pub type NativeFn = fn(&mut Vm, Arguments) -> Result<Value>;

/// Writes a stub that does what a native function does with arguments like these, for the optimiser to
/// put in place of the call. The stub's inputs are the receiver and then all the arguments. Like a
/// [`Generator`](crate::Generator), it must do nothing that the program could notice.
pub type Intrinsic = fn(&mut Vm, Arguments) -> Option<Draft>;

#[derive(Clone, Copy)]
pub struct Native {
    pub call: NativeFn,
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
    #[inline]
    pub fn callee(self) -> Value {
        self.frame.get(Register::CALLEE)
    }

    /// The callee, as a native function always has it.
    #[inline]
    pub fn closure(self) -> Closure {
        Closure::from_value(self.callee()).expect("the callee is a closure")
    }

    #[inline]
    pub fn receiver(self) -> Value {
        self.frame.get(Register::RECEIVER)
    }

    #[inline]
    pub fn extra(self) -> Value {
        self.frame.get(Register::EXTRA)
    }

    #[inline]
    pub fn len(self) -> usize {
        self.frame.argument_count()
    }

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
