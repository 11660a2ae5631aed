//! The registers, and what each is for. `gp` and `tp` belong to the platform, and `ra` holds the return address of
//! code that has no frame, so those three are in no set.

use patas::backend::{CConventions, Conventions};
use patas::lir::{Class, Register, RegisterSet};

const fn x(number: u8) -> Register {
    Register::physical(Class::Int, number)
}

const fn f(number: u8) -> Register {
    Register::physical(Class::Float, number)
}

// ANCHOR: conventions
pub const ZERO: Register = x(0);
pub const RA: Register = x(1);
pub const SP: Register = x(2);
pub const FP: Register = x(8);
/// The backend's own two, which hold nothing from one LIR instruction to the next. Only the first is jumped
/// through, since a processor predicts a jump through `t0` as a return.
pub const TEMP: Register = x(31);
pub const SECOND_TEMP: Register = x(5);
const ROUTINE: Register = x(30);
const CONTEXT: Register = x(27);

const A0_TO_A7: &[Register] = &[x(10), x(11), x(12), x(13), x(14), x(15), x(16), x(17)];

#[rustfmt::skip]
pub static CONVENTIONS: Conventions = Conventions {
    pointer_bytes: 8,
    loop_alignment: 4,
    pairs: &[],
    stack_pointer: SP,
    frame_pointer: FP,
    context: CONTEXT,
    // The shared expansions of rounding and truncation need three for doubles.
    scratch: RegisterSet::of(&[x(29), ROUTINE, f(29), f(30), SINGLE]),
    routine: ROUTINE,
    allocatable: RegisterSet::of(&[
        x(6), x(7), x(9), x(10), x(11), x(12), x(13), x(14), x(15), x(16), x(17),
        x(18), x(19), x(20), x(21), x(22), x(23), x(24), x(25), x(26), x(28),
        f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14),
        f(15), f(16), f(17), f(18), f(19), f(20), f(21), f(22), f(23), f(24), f(25), f(26), f(27), f(28),
    ]),
    // Guest code gives its result where C does. A stub that misses has its inputs where C wants them.
    result: x(10),
    stub_link: x(11),
    stub_inputs: [x(12), x(13), x(14)],
    arguments: A0_TO_A7,
    c: CConventions {
        arguments: A0_TO_A7,
        float_arguments: &[f(10), f(11), f(12), f(13), f(14), f(15), f(16), f(17)],
        result: x(10),
        float_result: f(10),
        preserved: RegisterSet::of(&[
            x(9), x(18), x(19), x(20), x(21), x(22), x(23), x(24), x(25), x(26), CONTEXT,
            f(8), f(9), f(18), f(19), f(20), f(21), f(22), f(23), f(24), f(25), f(26), f(27),
        ]),
    },
};
// ANCHOR_END: conventions

#[rustfmt::skip]
pub fn name(register: Register) -> &'static str {
    let names = match register.class() {
        Class::Int => [
            "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
            "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
        ],
        Class::Float => [
            "ft0", "ft1", "ft2", "ft3", "ft4", "ft5", "ft6", "ft7", "fs0", "fs1", "fa0", "fa1", "fa2", "fa3",
            "fa4", "fa5", "fa6", "fa7", "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11",
            "ft8", "ft9", "ft10", "ft11",
        ],
    };
    names[register.number()]
}

/// A scratch register, where a single stays on its way to an integer register.
pub(crate) const SINGLE: Register = f(31);
