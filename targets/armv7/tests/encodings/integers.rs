use patas_lir::Width::{I8, I16, I32, Pointer};
use patas_lir::{Emit, IntOp, Operand, Type};

use crate::{check, int_triples, lines, number, r};

const LOGIC_AND_SUMS: [(IntOp, &str); 5] =
    [(IntOp::Add, "add"), (IntOp::Sub, "sub"), (IntOp::And, "and"), (IntOp::Or, "orr"), (IntOp::Xor, "eor")];
const SHIFTS: [(IntOp, &str); 3] =
    [(IntOp::ShiftLeft, "lsl"), (IntOp::ShiftRight, "asr"), (IntOp::ShiftRightUnsigned, "lsr")];

#[test]
fn registers() {
    for [a, b, c] in int_triples() {
        for (op, name) in LOGIC_AND_SUMS.into_iter().chain([(IntOp::Mul, "mul")]) {
            check(|asm| asm.int(op, I32, r(a), r(b), r(c)), format!("{name} r{a}, r{b}, r{c}"));
        }
        check(|asm| asm.multiply_high(r(a), r(b), r(c)), format!("smmul r{a}, r{b}, r{c}"));
        check(|asm| asm.mov(I32, r(a), r(b)), format!("mov r{a}, r{b}"));
        check(|asm| asm.mov(I16, r(a), r(b)), format!("ubfx r{a}, r{b}, #0, #0x10"));
        check(|asm| asm.mov(I8, r(a), r(a)), format!("ubfx r{a}, r{a}, #0, #8"));
        check(|asm| asm.mov(I32, r(a), r(a)), "");
    }
}

#[test]
fn every_modified_immediate_takes_one_instruction() {
    let values = (0..32).step_by(2).flat_map(|bits| (1..=255u32).map(move |byte| byte.rotate_right(bits)));
    let values: Vec<u32> = values.collect();
    let listing = lines(|asm| values.iter().for_each(|&value| asm.int(IntOp::Or, I32, r(1), r(2), value)));
    let expected: Vec<_> = values.iter().map(|&value| format!("orr r1, r2, {}", number(value))).collect();
    assert_eq!(listing, expected);
}

#[test]
fn constants() {
    for [to, ..] in int_triples() {
        check(|asm| asm.mov(I32, r(to), 0), format!("mov r{to}, #0"));
        check(|asm| asm.mov(I32, r(to), -256), format!("mvn r{to}, #0xff"));
        check(|asm| asm.mov(I32, r(to), 0xABCD), format!("movw r{to}, #0xabcd"));
        check(
            |asm| asm.mov(I32, r(to), 0xFEDC_1234u32),
            format!("movw r{to}, #0x1234; movt r{to}, #0xfedc  @ 0xfedc1234"),
        );
    }
    check(|asm| asm.mov(I8, r(0), -1), "mov r0, #0xff");
    check(|asm| asm.mov(I16, r(0), -1), "movw r0, #0xffff");
}

#[test]
fn constant_operands_take_their_shortest_forms() {
    for (op, constant, expected) in [
        (IntOp::Add, 0, "mov r0, r1"),
        (IntOp::Add, -1, "sub r0, r1, #1"),
        (IntOp::Sub, -16, "add r0, r1, #0x10"),
        (IntOp::Sub, i32::MIN, "sub r0, r1, #0x80000000"),
        (IntOp::Add, 0x1234, "add r0, r1, #0x234; add r0, r0, #0x1000"),
        (IntOp::Add, 0x1234_5678, "movw r9, #0x5678; movt r9, #0x1234  @ 0x12345678; add r0, r1, r9"),
        (IntOp::And, 0xFF, "and r0, r1, #0xff"),
        (IntOp::And, -8, "bic r0, r1, #7"),
        (IntOp::And, 0x3FFF, "ubfx r0, r1, #0, #0xe"),
        (IntOp::And, i32::MAX, "ubfx r0, r1, #0, #0x1f"),
        (IntOp::Or, -2, "mvn r9, #1; orr r0, r1, r9"),
        (IntOp::Xor, -1, "mvn r0, r1"),
        (IntOp::Mul, -1, "rsb r0, r1, #0"),
        (IntOp::Mul, 8, "lsl r0, r1, #3"),
        (IntOp::Mul, 33, "add r0, r1, r1, lsl #5"),
        (IntOp::Mul, 31, "rsb r0, r1, r1, lsl #5"),
        (IntOp::Mul, 10, "mov r9, #0xa; mul r0, r1, r9"),
    ] {
        check(|asm| asm.int(op, I32, r(0), r(1), constant), expected);
    }
}

#[test]
fn shift_counts_are_taken_modulo_32() {
    for (op, name) in SHIFTS {
        for count in 1..32 {
            check(
                |asm| asm.int(op, I32, r(0), r(1), count + 32),
                format!("{name} r0, r1, {}", number(count)),
            );
        }
        check(|asm| asm.int(op, I32, r(0), r(1), 32), "mov r0, r1");
        check(|asm| asm.int(op, I32, r(0), r(0), r(1)), format!("and r9, r1, #0x1f; {name} r0, r0, r9"));
        for [a, b, c] in int_triples() {
            let expected = format!("and r{a}, r{c}, #0x1f; {name} r{a}, r{b}, r{a}");
            check(|asm| asm.int(op, I32, r(a), r(b), r(c)), expected);
        }
    }
}

#[test]
fn shifted_operands_and_rotations() {
    for ([a, b, c], count) in int_triples().cycle().zip(1..32) {
        for ((op, name), (shift, how)) in LOGIC_AND_SUMS.into_iter().zip(SHIFTS.into_iter().cycle()) {
            let expected = format!("{name} r{a}, r{b}, r{c}, {how} #{count}");
            check(|asm| asm.shifted(op, shift, count, r(a), r(b), r(c)), expected);
        }
        check(|asm| asm.rotate_left(count, r(a), r(b)), format!("ror r{a}, r{b}, {}", number(32 - count)));
    }
}

#[test]
fn overflow() {
    let checked = |op, [a, b]: [u8; 2], right: Operand, expected: String| {
        check(
            |asm| {
                let overflow = asm.here();
                asm.checked(op, r(a), r(b), right, overflow);
            },
            expected,
        );
    };
    for [a, b, c] in int_triples() {
        checked(IntOp::Add, [a, b], r(c).into(), format!("adds r{a}, r{b}, r{c}; bvs #0"));
        checked(IntOp::Sub, [a, b], r(c).into(), format!("subs r{a}, r{b}, r{c}; bvs #0"));
        checked(IntOp::Add, [a, b], (-1).into(), format!("subs r{a}, r{b}, #1; bvs #0"));
        // Subtracting it would overflow for just the other operands.
        checked(IntOp::Add, [a, b], i32::MIN.into(), format!("adds r{a}, r{b}, #0x80000000; bvs #0"));
    }
    for [a, b, c] in crate::triples(9) {
        let fits = format!("cmp r9, r{a}, asr #31; bne #0");
        checked(IntOp::Mul, [a, b], r(c).into(), format!("smull r{a}, r9, r{b}, r{c}; {fits}"));
        checked(IntOp::Mul, [a, b], 7.into(), format!("mov r9, #7; smull r{a}, r9, r{b}, r9; {fits}"));
    }
}

#[test]
fn a_listing_names_the_address_that_two_instructions_make() {
    let listing = lines(|asm| {
        asm.make_up_addresses();
        asm.mov(Pointer, r(0), asm.symbol(0x1000, Type::Pointer, "table"));
    });
    assert!(listing[1].starts_with("movt r0") && listing[1].ends_with("@ <table>"), "{listing:?}");
}
