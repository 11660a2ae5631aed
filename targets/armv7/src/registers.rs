//! The registers, and what each is for.

use patas_backend::{CConventions, Conventions};
use patas_lir::{Class, Register, RegisterSet};

const fn r(number: u8) -> Register {
    Register::physical(Class::Int, number)
}

const fn d(number: u8) -> Register {
    Register::physical(Class::Float, number)
}

/// The scratch register that holds nothing from one LIR instruction to the next.
pub(crate) const SPARE: Register = r(9);
const CONTEXT: Register = r(10);
pub(crate) const FP: Register = r(11);
const IP: Register = r(12);
pub(crate) const SP: Register = r(13);
/// It is no scratch register, since a stub has no frame to keep its return address in.
pub(crate) const LR: Register = r(14);
pub(crate) const PC: Register = r(15);

#[rustfmt::skip]
pub(crate) static CONVENTIONS: Conventions = Conventions {
    pointer_bytes: 4,
    loop_alignment: 8,
    stack_pointer: SP,
    frame_pointer: FP,
    context: CONTEXT,
    scratch: RegisterSet::of(&[SPARE, IP, d(13), d(14), d(15)]),
    routine: IP,
    allocatable: RegisterSet::of(&[
        r(0), r(1), r(2), r(3), r(4), r(5), r(6), r(7), r(8),
        d(0), d(1), d(2), d(3), d(4), d(5), d(6), d(7), d(8), d(9), d(10), d(11), d(12),
    ]),
    // These are the pairs that `ldrd` and `strd` can name.
    pairs: &[[r(0), r(1)], [r(2), r(3)], [r(4), r(5)], [r(6), r(7)]],
    result: r(0),
    stub_link: r(8),
    stub_inputs: [r(2), r(4), r(6)],
    arguments: &[r(8), r(0), r(2), r(4), r(6)],
    c: CConventions {
        arguments: &[r(0), r(1), r(2), r(3)],
        float_arguments: &[d(0), d(1), d(2), d(3), d(4), d(5), d(6), d(7)],
        result: r(0),
        float_result: d(0),
        preserved: RegisterSet::of(&[
            r(4), r(5), r(6), r(7), r(8), SPARE, CONTEXT,
            d(8), d(9), d(10), d(11), d(12), d(13), d(14), d(15),
        ]),
    },
};

pub(crate) fn name(register: Register) -> String {
    match (register, register.class()) {
        (SP, _) => "sp".to_owned(),
        (LR, _) => "lr".to_owned(),
        (PC, _) => "pc".to_owned(),
        (_, Class::Int) => format!("r{}", register.number()),
        (_, Class::Float) => format!("d{}", register.number()),
    }
}
