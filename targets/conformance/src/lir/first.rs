//! The first steps, in which each needs only a few instructions more than the last.

use patas_backend::Assembler;
use patas_layout::WORD;
use patas_lir::Width::{F64, I32, Pointer};
use patas_lir::{Address, Emit, Inst, Label, Register};

use super::rig::{End, Rig};
use super::state::{Leeway, MEMORY};
use crate::Checked;
use crate::code::leave;
use crate::driver::CFunction;

/// A word of the memory for operands, from a register that holds the data's address.
fn memory(data: Register, index: usize) -> Address {
    data.at((MEMORY + index) * WORD)
}

/// Checks a C function that gives `result` and changes nothing.
fn gives(rig: &mut Rig, result: u32, title: &str, write: impl FnOnce(&mut Assembler)) -> Checked {
    let piece = rig.code(title, write)?;
    rig.expect_of_function(&piece, &rig.state(), rig.state(), End::Gives(result));
    Ok(())
}

fn give(asm: &mut Assembler, result: u32) {
    asm.mov(I32, asm.conventions().c.result, result);
    asm.ret();
}

pub(crate) fn constant(rig: &mut Rig) -> Checked {
    [42, 0, 0x1234_5678, u32::MAX].into_iter().try_for_each(|result| {
        gives(rig, result, &format!("a C function that returns {result:#x}"), |asm| give(asm, result))
    })
}

pub(crate) fn loads_and_stores(rig: &mut Rig) -> Checked {
    let (conventions, c) = (rig.conventions(), &rig.conventions().c);
    let (from, to) = (memory(c.arguments[0], 0), memory(c.arguments[0], 1));
    for (width, register) in [(I32, c.arguments[1]), (Pointer, c.arguments[1]), (F64, c.float_result)] {
        let piece =
            rig.code(&format!("copying an {width:?} within the first C argument's memory"), |asm| {
                asm.mov(width, register, from);
                asm.store(width, to, register);
                asm.ret();
            })?;
        let mut after = rig.state();
        after.store(width, memory(conventions.context, 1), after.words[MEMORY]);
        rig.expect_of_function(&piece, &rig.state(), after, End::Returns);
    }
    Ok(())
}

pub(crate) fn frames(rig: &mut Rig) -> Checked {
    let (conventions, c) = (rig.conventions(), &rig.conventions().c);
    gives(rig, 1, "entering and leaving an empty frame", |asm| {
        asm.enter_frame(0);
        asm.leave_frame();
        give(asm, 1);
    })?;
    let slots = [8, 16, 200].map(|bytes| (bytes, Address::new(conventions.frame_pointer, -(bytes as i32))));
    for (bytes, slot) in slots.into_iter().chain([(16, conventions.stack_pointer.at(0))]) {
        gives(rig, bytes, &format!("keeping a value in a frame of {bytes} bytes"), |asm| {
            asm.enter_frame(bytes);
            asm.mov(I32, c.arguments[1], bytes);
            asm.store(I32, slot, c.arguments[1]);
            asm.mov(I32, c.result, slot);
            leave(asm);
        })?;
    }
    Ok(())
}

type Transfer = fn(&mut Assembler, Label, Register);

/// Leaves a label's address in a new frame, and gives its place.
fn in_frame(asm: &mut Assembler, target: Label, register: Register) -> Address {
    let slot = Address::new(asm.conventions().frame_pointer, -(WORD as i32));
    asm.address_of_label(register, target);
    asm.store(Pointer, slot, register);
    slot
}

/// The ways to reach a label from a frame with room for a word, with a register that they may overwrite.
const JUMPS: [(&str, Transfer); 3] = [
    ("a jump to a label", |asm, target, _| asm.jump(target)),
    ("a jump through a register", |asm, target, register| {
        asm.address_of_label(register, target);
        asm.jump_to(register);
    }),
    ("a jump through memory", |asm, target, register| {
        let slot = in_frame(asm, target, register);
        asm.jump_to(slot);
    }),
];
const CALLS: [(&str, Transfer); 3] = [
    ("a call of a label", |asm, target, _| asm.call_label(target)),
    ("a call through a register", |asm, target, register| {
        asm.address_of_label(register, target);
        asm.call(register);
    }),
    ("a call through memory", |asm, target, register| {
        let slot = in_frame(asm, target, register);
        asm.call(slot);
    }),
];

/// Goes forward and then backward. Each label stores the word 1 in memory to show that it was reached.
fn there_and_back(asm: &mut Assembler, jump: Transfer, data: Register, register: Register) {
    let (there, back) = (asm.new_label(), asm.new_label());
    // Storing a constant could take a scratch register, which the C caller may expect to be kept.
    let reached = |asm: &mut Assembler, index| {
        asm.mov(I32, register, 1);
        asm.store(I32, memory(data, index), register);
    };
    asm.enter_frame(WORD as u32);
    jump(asm, there, register);
    leave(asm);
    asm.bind(back);
    reached(asm, 1);
    leave(asm);
    asm.bind(there);
    reached(asm, 0);
    jump(asm, back, register);
    leave(asm);
}

/// Caller and callee each store what they take for the caller's frame pointer and for the return address.
fn linked_frames(asm: &mut Assembler, call: Transfer, data: Register, register: Register) {
    let (conventions, callee) = (asm.conventions(), asm.new_label());
    asm.enter_frame(WORD as u32);
    call(asm, callee, register);
    let return_address = asm.here();
    asm.store(Pointer, memory(data, 0), conventions.frame_pointer);
    asm.address_of_label(register, return_address);
    asm.store(Pointer, memory(data, 1), register);
    leave(asm);
    asm.bind(callee);
    asm.enter_frame(0);
    for (index, place) in [(2, conventions.frame_pointer.at(0)), (3, conventions.return_address())] {
        asm.mov(Pointer, register, place);
        asm.store(Pointer, memory(data, index), register);
    }
    leave(asm);
}

/// Checks every way to jump and to call, through `register`. They are C functions unless `in_harness`.
fn transfers(rig: &mut Rig, register: Register, in_harness: bool) -> Checked {
    let conventions = rig.conventions();
    let data = if in_harness { conventions.context } else { conventions.c.arguments[0] };
    let mut before = rig.state();
    before.words[MEMORY..][..4].fill(0);
    before.allow(Pointer, register, Leeway::Anything);
    for (calls, (title, transfer)) in
        JUMPS.map(|it| (false, it)).into_iter().chain(CALLS.map(|it| (true, it)))
    {
        let mut after = before.clone();
        let piece = if calls {
            let sides = [(0, 2), (1, 3), (2, 0), (3, 1)];
            after.leeway.extend(sides.map(|(own, other)| (MEMORY + own, Leeway::SameAs(MEMORY + other))));
            let title =
                format!("{title}, whose frame must hold the caller's frame pointer and the return address");
            rig.code(&title, |asm| linked_frames(asm, transfer, data, register))?
        } else {
            after.words[MEMORY..][..2].fill(1);
            rig.code(title, |asm| there_and_back(asm, transfer, data, register))?
        };
        if in_harness {
            rig.expect(&piece, before.clone(), after)?;
        } else {
            rig.expect_of_function(&piece, &before, after, End::Returns);
        }
    }
    Ok(())
}

pub(crate) fn calls(rig: &mut Rig) -> Checked {
    transfers(rig, rig.conventions().c.arguments[1], false)
}

pub(crate) fn calls_to_c(rig: &mut Rig) -> Checked {
    /// What `is_odd` gives for an odd number, if it was called as the ABI says.
    const ODD: u32 = 0xCAFE_AB01;
    let c = &rig.conventions().c;
    let function = c.arguments[0].at(CFunction::IsOdd.offset());
    for (bytes, through_register) in [0, 4, 8, 24, 100].into_iter().flat_map(|it| [(it, false), (it, true)]) {
        gives(
            rig,
            ODD,
            &format!("a call to C from a frame of {bytes} bytes, which must align the stack"),
            |asm| {
                asm.enter_frame(bytes);
                asm.mov(I32, c.arguments[1], 7);
                if through_register {
                    asm.mov(Pointer, c.arguments[2], function);
                    asm.call(c.arguments[2]);
                } else {
                    asm.call(function);
                }
                leave(asm);
            },
        )?;
    }
    gives(rig, ODD, "a jump to C, which returns to the caller", |asm| {
        asm.mov(I32, c.arguments[1], 7);
        asm.jump_to(function);
    })
}

pub(crate) fn trap(rig: &mut Rig) -> Checked {
    let piece = rig.code("a trap", |asm| {
        asm.trap();
        asm.ret();
    })?;
    rig.expect_of_function(&piece, &rig.state(), rig.state(), End::Crashes);
    Ok(())
}

pub(crate) fn registers(rig: &mut Rig) -> Checked {
    let conventions = rig.conventions();
    rig.check_harness()?;
    for register in conventions.allocatable.iter() {
        let (width, address) = (conventions.full_width(register.class()), memory(conventions.context, 0));
        for inst in [
            Inst::Move { width, to: register, from: address.into() },
            Inst::Store { width, address, value: register.into() },
        ] {
            let piece = rig.straight_line(vec![inst])?;
            rig.check(&piece, rig.state())?;
        }
        if width == Pointer {
            transfers(rig, register, true)?;
        }
    }
    Ok(())
}
