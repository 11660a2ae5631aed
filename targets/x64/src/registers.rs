//! The registers, and what each is for.

use patas_backend::{CConventions, Conventions};
use patas_lir::{Class, Register, RegisterSet};

const INT_NAMES: [&str; 8] = ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"];

const fn r(number: u8) -> Register {
    Register::physical(Class::Int, number)
}

const fn xmm(number: u8) -> Register {
    Register::physical(Class::Float, number)
}

pub(crate) const RAX: Register = r(0);
pub(crate) const RCX: Register = r(1);
pub(crate) const RDX: Register = r(2);
const RBX: Register = r(3);
pub(crate) const RSP: Register = r(4);
pub(crate) const RBP: Register = r(5);
const RSI: Register = r(6);
const RDI: Register = r(7);

/// C neither passes arguments in these nor keeps them.
pub(crate) const SCRATCH: Register = r(11);
pub(crate) const FLOAT_SCRATCH: Register = xmm(15);
/// It is also the register that Cranelift can pin, so the two kinds of code call each other directly.
const CONTEXT: Register = r(15);

#[rustfmt::skip]
pub(crate) static CONVENTIONS: Conventions = Conventions {
    pointer_bytes: 8,
    loop_alignment: 32,
    stack_pointer: RSP,
    frame_pointer: RBP,
    context: CONTEXT,
    scratch: RegisterSet::of(&[SCRATCH, FLOAT_SCRATCH]),
    routine: SCRATCH,
    allocatable: RegisterSet::of(&[
        RAX, RCX, RDX, RBX, RSI, RDI, r(8), r(9), r(10), r(12), r(13), r(14),
        xmm(0), xmm(1), xmm(2), xmm(3), xmm(4), xmm(5), xmm(6), xmm(7),
        xmm(8), xmm(9), xmm(10), xmm(11), xmm(12), xmm(13), xmm(14),
    ]),
    pairs: &[],
    result: RAX,
    // These follow the context among the C arguments, so a site can reach Rust with no moves.
    stub_link: RSI,
    stub_inputs: [RDX, RCX, r(8)],
    arguments: &[RDI, RSI, RDX, RCX, r(8), r(9), RBX, r(10), r(12)],
    c: CConventions {
        arguments: &[RDI, RSI, RDX, RCX, r(8), r(9)],
        float_arguments: &[xmm(0), xmm(1), xmm(2), xmm(3), xmm(4), xmm(5), xmm(6), xmm(7)],
        result: RAX,
        float_result: xmm(0),
        preserved: RegisterSet::of(&[RBX, r(12), r(13), r(14), CONTEXT]),
    },
};

pub(crate) fn name(register: Register) -> String {
    match (register.class(), register.number()) {
        (Class::Float, number) => format!("xmm{number}"),
        (Class::Int, number) => {
            INT_NAMES.get(number).map_or_else(|| format!("r{number}"), |&name| name.to_owned())
        }
    }
}
