//! The code between the driver and compiled MIR: the way in, the routines, and the ways to the helpers.
//!
//! Each fills with rubbish every register that it may, so that code which relies on one goes wrong at once.

use patas_backend::Assembler;
use patas_layout::context::{Context, Routine};
use patas_layout::{Address, WORD};
use patas_lir::Emit;
use patas_lir::Width::{I64, Pointer};

use super::world::CALL;
use crate::code::{as_c_function, frame_with_area, leave, spoil};
use crate::driver::CFunction;

/// A helper's address is a constant, but the C functions lie wherever the linker put them.
pub(super) const fn door(function: CFunction) -> Address {
    const LARGEST_PAGE: Address = 1 << 16;
    0x8F00_0000 + function as Address * LARGEST_PAGE
}

pub(super) fn write_door(asm: &mut Assembler, function: CFunction) {
    asm.jump_to(asm.conventions().c.arguments[0].at(function.offset()));
}

pub(super) fn write_entry(asm: &mut Assembler) {
    let conventions = asm.conventions();
    as_c_function(asm, |asm| {
        spoil(asm, conventions.allocatable);
        for (index, register) in conventions.stub_registers().into_iter().enumerate() {
            let width = if register == conventions.stub_link { Pointer } else { I64 };
            asm.mov(width, register, asm.context((CALL + 1 + index) * WORD));
        }
        asm.call(asm.context(CALL * WORD));
    });
}

pub(super) fn write_routine(asm: &mut Assembler, routine: Routine) {
    let (conventions, c) = (asm.conventions(), &asm.conventions().c);
    let area = frame_with_area(asm, conventions.allocatable);
    asm.store(Pointer, asm.context(Context::EXIT_FRAME_OFFSET), conventions.frame_pointer);
    let results = [c.result, c.float_result].into_iter().chain(conventions.high_half(c.result));
    let all_but_results = conventions.allocatable - results.collect();
    match routine {
        Routine::CallRust => {
            asm.call(conventions.routine);
            spoil(asm, all_but_results);
        }
        Routine::CallOther => {
            asm.call_leaf(door(CFunction::CallOther));
            spoil(asm, all_but_results);
        }
        Routine::Allocate | Routine::Remember => {
            let function = if routine == Routine::Allocate { CFunction::Refill } else { CFunction::Remember };
            asm.mov(Pointer, c.arguments[1], conventions.routine);
            asm.call_leaf(door(function));
            asm.mov(Pointer, conventions.routine, c.result);
            asm.restore_registers(conventions.allocatable, area);
        }
        Routine::Bailout => {
            asm.address_of(c.arguments[1], area);
            asm.call_leaf(door(CFunction::BailOut));
            asm.leave_frame();
        }
    }
    leave(asm);
}
