//! The registers, and what each is for.
//!
//! `x18` belongs to the platform, and `x30` holds the return address of code that has no frame. Neither is
//! ever used for anything else.

use patas_backend::{CConventions, Conventions};
use patas_lir::{Class, Register, RegisterSet};

const fn x(number: u8) -> Register {
    Register::physical(Class::Int, number)
}

const fn d(number: u8) -> Register {
    Register::physical(Class::Float, number)
}

/// The backend's own. It holds nothing from one LIR instruction to the next.
pub(crate) const TEMPORARY: Register = x(17);
const ROUTINE: Register = x(16);
const CONTEXT: Register = x(28);
pub(crate) const FP: Register = x(29);
pub(crate) const LR: Register = x(30);
/// These two share a number. Which of them it means depends on the instruction and the field.
pub(crate) const SP: Register = x(31);
pub(crate) const ZERO: Register = x(31);

#[rustfmt::skip]
pub(crate) static CONVENTIONS: Conventions = Conventions {
    pointer_bytes: 8,
    loop_alignment: 16,
    pairs: &[],
    stack_pointer: SP,
    frame_pointer: FP,
    context: CONTEXT,
    scratch: RegisterSet::of(&[x(15), ROUTINE, d(30), SINGLE]),
    routine: ROUTINE,
    allocatable: RegisterSet::of(&[
        x(0), x(1), x(2), x(3), x(4), x(5), x(6), x(7), x(8), x(9), x(10), x(11), x(12), x(13), x(14),
        x(19), x(20), x(21), x(22), x(23), x(24), x(25), x(26), x(27),
        d(0), d(1), d(2), d(3), d(4), d(5), d(6), d(7), d(8), d(9), d(10), d(11), d(12), d(13), d(14), d(15),
        d(16), d(17), d(18), d(19), d(20), d(21), d(22), d(23), d(24), d(25), d(26), d(27), d(28), d(29),
    ]),
    result: x(0),
    // In the order of the C arguments after the context.
    stub_link: x(1),
    stub_inputs: [x(2), x(3), x(4)],
    arguments: &[x(0), x(1), x(2), x(3), x(4), x(5), x(6), x(7), x(8), x(9), x(10)],
    c: CConventions {
        arguments: &[x(0), x(1), x(2), x(3), x(4), x(5), x(6), x(7)],
        float_arguments: &[d(0), d(1), d(2), d(3), d(4), d(5), d(6), d(7)],
        result: x(0),
        float_result: d(0),
        preserved: RegisterSet::of(&[
            x(19), x(20), x(21), x(22), x(23), x(24), x(25), x(26), x(27), CONTEXT,
            d(8), d(9), d(10), d(11), d(12), d(13), d(14), d(15),
        ]),
    },
};

pub(crate) fn name(register: Register) -> String {
    match register.class() {
        _ if register == SP => "sp".to_owned(),
        Class::Int => format!("x{}", register.number()),
        Class::Float => format!("d{}", register.number()),
    }
}

/// A scratch register, where a single stays on its way to an integer register.
pub(crate) const SINGLE: Register = d(31);
