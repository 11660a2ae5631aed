//! Code that is too long for a short encoding: far branches, pools of constants and large frames.

use patas_backend::{Assembler, MAX_FRAME_BYTES};
use patas_layout::WORD;
use patas_lir::Width::{F64, I32, Pointer};
use patas_lir::{Address, Condition, Emit, FloatOp, Inst, IntOp, Label, Operand, Register, Test};

use super::rig::Rig;
use super::state::Leeway;
use crate::Checked;
use crate::code::leave;
use crate::driver::DIGEST_FACTOR;

/// In instructions. The last takes more than a megabyte on any machine.
const LENGTHS: [u32; 7] = [10, 40, 300, 1100, 9000, 70_000, 400_000];

/// Registers that hold 0 and 0.0, and one that may be overwritten.
#[derive(Clone, Copy)]
struct Known {
    zero: Register,
    float_zero: Register,
    spare: Register,
}

/// Each always goes to its label.
const WAYS: [fn(&mut Assembler, Known, Label); 10] = [
    |asm, _, target| asm.jump(target),
    |asm, known, target| asm.branch(Test::equal(I32, known.zero, 0), target),
    |asm, known, target| asm.branch(Test::compare(I32, known.zero, Condition::Less, 5), target),
    |asm, known, target| asm.branch(Test::compare(I32, known.zero, Condition::GreaterOrEqual, 0), target),
    |asm, known, target| asm.branch(!Test::any_bits(I32, known.zero, 4), target),
    |asm, known, target| asm.branch(Test::equal(F64, known.float_zero, known.float_zero), target),
    |asm, known, target| asm.checked(IntOp::Sub, known.spare, known.zero, i32::MIN, target),
    |asm, known, target| asm.switch(known.zero, vec![target; 8], target),
    |asm, _, target| asm.call_label(target),
    |asm, known, target| {
        asm.address_of_label(known.spare, target);
        asm.jump_to(known.spare);
    },
];

fn add_one(to: Register) -> Inst {
    Inst::Int { op: IntOp::Add, width: I32, to, left: to, right: 1.into() }
}

pub(crate) fn far_branches(rig: &mut Rig) -> Checked {
    let (ints, floats) = (rig.candidates(I32), rig.candidates(F64));
    let (known, count) = (Known { zero: ints[0], float_zero: floats[0], spare: ints[1] }, ints[2]);
    for length in LENGTHS {
        let piece =
            rig.code(&format!("each kind of branch, there and back over {length} instructions"), |asm| {
                let trips = WAYS.map(|way| (way, asm.new_label(), asm.new_label()));
                // The calls never return, and leaving the frame drops whatever they pushed.
                asm.enter_frame(0);
                for (way, there, back) in trips {
                    way(asm, known, there);
                    asm.trap();
                    asm.bind(back);
                }
                (0..length).for_each(|_| asm.emit(add_one(count)));
                leave(asm);
                for (way, there, back) in trips {
                    asm.bind(there);
                    asm.emit(add_one(count));
                    way(asm, known, back);
                    asm.trap();
                }
            })?;
        let mut before = rig.state();
        [(I32, known.zero), (F64, known.float_zero), (I32, count)]
            .into_iter()
            .for_each(|(width, it)| before.set(width, it, 0));
        let mut after = before.clone();
        after.set(I32, count, u64::from(length) + WAYS.len() as u64);
        after.allow(Pointer, known.spare, Leeway::Anything);
        rig.expect(&piece, before, after)?;
    }
    Ok(())
}

pub(crate) fn pools(rig: &mut Rig) -> Checked {
    let (ints, sum) = (rig.candidates(I32), rig.candidates(F64)[0]);
    let constants = |number: u32| {
        // Some come again, both near and far.
        let number = if number.is_multiple_of(5) { number % 35 } else { number };
        let (word, double) = (u64::from(number + 1).wrapping_mul(DIGEST_FACTOR), f64::from(number) + 0.1);
        [
            Inst::Int { op: IntOp::Add, width: Pointer, to: ints[0], left: ints[0], right: word.into() },
            Inst::Float { op: FloatOp::Add, to: sum, left: sum, right: double.into() },
            Inst::Branch { test: Test::equal(F64, sum, -double), target: Label::from_u32(0) },
        ]
    };
    let dense = [1, 100, 6000].map(|count| (0..count).flat_map(constants).collect());
    let sparse = LENGTHS.map(|length| {
        let between = (0..length).map(|_| add_one(ints[1]));
        constants(1).into_iter().chain(between).chain(constants(1)).chain(constants(2)).collect()
    });
    for insts in dense.into_iter().chain(sparse) {
        let (piece, mut state) = (rig.straight_line(insts)?, rig.state());
        state.set(F64, sum, 0);
        rig.check(&piece, state)?;
    }
    Ok(())
}

pub(crate) fn large_frames(rig: &mut Rig) -> Checked {
    let (conventions, ints, floats) = (rig.conventions(), rig.candidates(I32), rig.candidates(F64));
    let copies = [(Pointer, ints[0], ints[1]), (F64, floats[0], floats[1])];
    let slot = |depth: usize| Address::new(conventions.frame_pointer, -(depth as i32));
    for bytes in [16, 264, 272, 1032, 2040, 2056, 4088, 4104, 32_776, MAX_FRAME_BYTES - WORD, MAX_FRAME_BYTES]
    {
        let title = format!(
            "using the far end of a frame of {bytes} bytes, while the routine register holds a value"
        );
        let piece = rig.code(&title, |asm| {
            let (callee, depths) = (asm.new_label(), [bytes, bytes - WORD]);
            asm.mov(Pointer, conventions.routine, ints[2]);
            asm.enter_frame(bytes as u32);
            copies
                .iter()
                .zip(depths)
                .for_each(|(&(width, from, _), depth)| asm.store(width, slot(depth), from));
            asm.call_label(callee);
            let from_below = |depth| match bytes % 16 {
                0 => conventions.stack_pointer.at(bytes - depth),
                _ => slot(depth),
            };
            copies
                .iter()
                .zip(depths)
                .for_each(|(&(width, _, to), depth)| asm.mov(width, to, from_below(depth)));
            asm.leave_frame();
            asm.mov(Pointer, ints[3], conventions.routine);
            asm.ret();
            // If the frame is smaller than it should be, this overwrites its far end.
            asm.bind(callee);
            asm.enter_frame(8 * WORD as u32);
            (1..=8).for_each(|word| asm.store(F64, slot(word * WORD), Operand::Register(floats[2])));
            leave(asm);
        })?;
        let mut after = rig.state();
        for (width, from, to) in copies.into_iter().chain([(Pointer, ints[2], ints[3])]) {
            after.set(width, to, after.register(width, from));
        }
        rig.expect(&piece, rig.state(), after)?;
    }
    Ok(())
}
