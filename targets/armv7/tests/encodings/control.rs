use patas_backend::{Assembler, Backend};
use patas_lir::Width::{F64, I8, I16, I32};
use patas_lir::{Condition, Emit, Test};

use crate::{backend, check, d, int_triples, lines, number, r, triples};

const FLAGS_TO_CORE: &str = "vmrs apsr_nzcv, fpscr";

#[track_caller]
fn check_branch(test: Test, expected: impl AsRef<str>) {
    check(
        |asm| {
            let start = asm.here();
            asm.branch(test, start);
        },
        format!("{} #0", expected.as_ref()),
    );
}

#[test]
fn integer_conditions() {
    for (condition, holds, fails) in [
        (Condition::Equal, "eq", "ne"),
        (Condition::NotEqual, "ne", "eq"),
        (Condition::Less, "lt", "ge"),
        (Condition::LessOrEqual, "le", "gt"),
        (Condition::Greater, "gt", "le"),
        (Condition::GreaterOrEqual, "ge", "lt"),
        (Condition::Below, "lo", "hs"),
        (Condition::BelowOrEqual, "ls", "hi"),
        (Condition::Above, "hi", "ls"),
        (Condition::AboveOrEqual, "hs", "lo"),
    ] {
        for [a, b, c] in int_triples() {
            let (test, compare) = (Test::compare(I32, r(a), condition, r(b)), format!("cmp r{a}, r{b}"));
            check_branch(test, format!("{compare}; b{holds}"));
            check_branch(!test, format!("{compare}; b{fails}"));
            check(|asm| asm.set(r(c), test), format!("{compare}; mov r{c}, #0; mov{holds} r{c}, #1"));
            check(|asm| asm.select(I32, r(a), test, r(a), r(c)), format!("{compare}; mov{fails} r{a}, r{c}"));
            let both = format!("{compare}; mov{holds} r{c}, r{a}; mov{fails} r{c}, r{b}");
            check(|asm| asm.select(I32, r(c), test, r(a), r(b)), both);
        }
    }
}

#[test]
fn only_inequality_holds_for_nan() {
    // An unordered comparison sets C and V, under which ne, pl, hi, le and lt hold.
    for (condition, holds, fails) in [
        (Condition::Equal, "eq", "ne"),
        (Condition::NotEqual, "ne", "eq"),
        (Condition::Less, "mi", "pl"),
        (Condition::LessOrEqual, "ls", "hi"),
        (Condition::Greater, "gt", "le"),
        (Condition::GreaterOrEqual, "ge", "lt"),
    ] {
        for [a, b, c] in triples(16) {
            let test = Test::compare(F64, d(a), condition, d(b));
            let compare = format!("vcmp.f64 d{a}, d{b}; {FLAGS_TO_CORE}");
            check_branch(test, format!("{compare}; b{holds}"));
            let both = format!("{compare}; vmov{holds}.f64 d{c}, d{a}; vmov{fails}.f64 d{c}, d{b}");
            check(|asm| asm.select(F64, d(c), test, d(a), d(b)), both);
            let with_zero = Test::compare(F64, d(a), condition, 0.0);
            check_branch(!with_zero, format!("vcmp.f64 d{a}, #0; {FLAGS_TO_CORE}; b{fails}"));
        }
    }
}

#[test]
fn tests_of_constants_memory_and_narrow_values() {
    check_branch(Test::equal(I32, r(0), -2), "cmn r0, #2; beq");
    check_branch(Test::compare_high(r(2), Condition::Equal, 0xFFF9_0000), "cmn r3, #0x70000; beq");
    check_branch(Test::equal(I32, r(0).at(0), 0x101), "ldr r9, [r0]; movw r12, #0x101; cmp r9, r12; beq");
    check_branch(Test::any_bits(I32, r(0), r(1)), "tst r0, r1; bne");
    check_branch(Test::any_bits(I8, r(12).at(5), 3), "ldrb r9, [r12, #5]; tst r9, #3; bne");
    check_branch(Test::equal(I8, r(0), -1), "ubfx r9, r0, #0, #8; cmp r9, #0xff; beq");
    let halves = Test::compare(I16, r(0).at(0), Condition::Below, r(1));
    check_branch(halves, "ldrh r9, [r0]; lsl r9, r9, #0x10; cmp r9, r1, lsl #16; blo");
}

#[test]
fn every_indirect_transfer_can_reach_thumb_code() {
    for [code, ..] in int_triples() {
        check(|asm| asm.call(r(code)), format!("blx r{code}"));
        check(|asm| asm.call(r(code).at(8)), format!("ldr lr, [r{code}, #8]; blx lr"));
        check(|asm| asm.jump_to(r(code)), format!("bx r{code}"));
        check(|asm| asm.jump_to(r(code).at(8)), format!("ldr pc, [r{code}, #8]"));
    }
    check(|asm| asm.call(0x1234_5679), "movw lr, #0x5679; movt lr, #0x1234  @ 0x12345679; blx lr");
    check(|asm| asm.ret(), "bx lr");
}

#[test]
fn frames_keep_the_stack_aligned() {
    const ENTER: &str = "push {r11, lr}; mov r11, sp";
    check(|asm| asm.enter_frame(0), ENTER);
    check(|asm| asm.enter_frame(4), format!("{ENTER}; sub sp, sp, #8"));
    check(|asm| asm.enter_frame(0xFFF8), format!("{ENTER}; sub sp, sp, #0x3f8; sub sp, sp, #0xfc00"));
    check(|asm| asm.leave_frame(), "mov sp, r11; pop {r11, lr}");
}

#[test]
fn traps_and_padding() {
    check(
        |asm| {
            asm.trap();
            asm.align_loop();
        },
        "udf #0; nop",
    );
}

fn skip(asm: &mut Assembler<'_>, instructions: u32) {
    (0..instructions).for_each(|_| asm.trap());
}

#[test]
fn labels_ahead() {
    let ahead = |gap| {
        lines(|asm| {
            let label = asm.new_label();
            asm.address_of_label(r(3), label);
            asm.call_label(label);
            asm.jump(label);
            skip(asm, gap);
            asm.bind(label);
        })
    };
    assert_eq!(ahead(0), ["add r3, pc, #4", "bl #0xc", "b #0xc"]);
    assert_eq!(ahead(254)[0], "add r3, pc, #0x3fc");
    let target = number(20 + 4 * 0x4001);
    let far = [
        "movw r3, #8",
        "movt r3, #1  @ 0x10008",
        "add r3, pc, r3",
        &format!("bl {target}"),
        &format!("b {target}"),
    ];
    assert_eq!(ahead(0x4001)[..5], far);
}

#[test]
fn labels_behind() {
    let behind = |gap| {
        let mut listing = lines(|asm| {
            let label = asm.here();
            skip(asm, gap);
            asm.address_of_label(r(3), label);
            asm.jump(label);
        });
        listing.split_off(gap as usize).join("; ")
    };
    assert_eq!(behind(253), "sub r3, pc, #0x3fc; b #0");
    assert_eq!(behind(254), "movw r3, #0xfbf8; movt r3, #0xffff  @ 0xfffffbf8; add r3, pc, r3; b #0");
}

#[test]
fn a_branch_past_32_megabytes_adds_to_the_program_counter() {
    let backend = backend();
    let branch_over = |gap: usize| {
        let mut asm = Assembler::new(&backend);
        let label = asm.new_label();
        asm.branch(Test::equal(I32, r(0), 0), label);
        asm.embed(&vec![0; gap]);
        asm.bind(label);
        let lines = backend.disassemble(&asm.finish().unwrap().bytes[4..16]).unwrap();
        lines.into_iter().map(|line| line.text).collect::<Vec<_>>()
    };
    assert_eq!(branch_over(1 << 25)[0], "beq #0x2000004");
    let far = ["movweq r9, #0", "movteq r9, #0x200  @ 0x2000000", "addeq pc, pc, r9"];
    assert_eq!(branch_over((1 << 25) + 4), far);
}
