//! What code that uses the interpreter's frames keeps in which of the machine's registers.

use patas_backend::Conventions;
use patas_layout::function::MAX_SITE_INPUTS;
use patas_lir::{Class, Register, RegisterSet};

/// What code that uses the interpreter's frames keeps in which of the machine's registers.
#[derive(Clone, Copy)]
pub struct Registers {
    /// A copy of `Context::top`. The running frame lies just below it and an outgoing one just above, and
    /// one load brings it back after a call.
    pub top: Register,
    /// Takes each instruction's result, so that the next one need not load it.
    pub accumulator: Register,
    /// The address of a site or of other feedback.
    pub link: Register,
    /// For use within one instruction. They are also a stub's inputs. The last may hold a boxed value only as
    /// the last step before a call: a 32-bit target may keep its high half in `top`.
    pub temporaries: [Register; MAX_SITE_INPUTS],
    /// For doubles, within one instruction.
    pub floats: [Register; 2],
}

impl Registers {
    /// The same conventions always give the same choice.
    ///
    /// # Panics
    /// If they leave too few registers, or a stub's result shares one with its inputs.
    pub fn new(conventions: &Conventions) -> Self {
        let (accumulator, link, temporaries) =
            (conventions.result, conventions.stub_link, conventions.stub_inputs);
        let [first, second, last] = temporaries;
        let for_stubs = conventions.holding_word(first)
            | conventions.holding_word(second)
            | RegisterSet::of(&[last, link]);
        assert!(!for_stubs.contains(accumulator), "a stub's result has a register of its own");

        let for_calls =
            for_stubs | RegisterSet::of(conventions.c.arguments) | conventions.holding_word(accumulator);
        let free = conventions.allocatable - for_calls;
        let take = |class, index| free.of_class(class).nth(index).expect("a backend has enough registers");
        let floats = [0, 1].map(|index| take(Class::Float, index));
        Self { top: take(Class::Int, 0), accumulator, link, temporaries, floats }
    }
}
