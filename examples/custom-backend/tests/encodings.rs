//! What the backend emits, as capstone reads it.

use custom_backend::Riscv64;
use patas::backend::Assembler;
use patas::lir::Width::{F64, I8, I16, I32, I64};
use patas::lir::{
    Address, Class, Condition, Conversion, Emit, FloatOp, FloatUnary, IntOp, Label, Register, Test,
};
use patas::{Backend, Triple};

const A0: Register = Register::physical(Class::Int, 10);
const A1: Register = Register::physical(Class::Int, 11);
const A2: Register = Register::physical(Class::Int, 12);
const FA0: Register = Register::physical(Class::Float, 10);
const FA1: Register = Register::physical(Class::Float, 11);
const FA2: Register = Register::physical(Class::Float, 12);
const ZERO_EXTEND_A0: &str = "slli a0, a0, 0x20; srli a0, a0, 0x20";

fn assemble(write: impl FnOnce(&mut Assembler)) -> Vec<u8> {
    let backend = Riscv64::default();
    let mut asm = Assembler::new(&backend);
    write(&mut asm);
    asm.finish().unwrap().bytes
}

/// Leaves out padding.
fn text(code: &[u8]) -> String {
    let lines = Riscv64::default().disassemble(code).unwrap().into_iter().map(|line| line.text);
    lines.filter(|line| line != "nop").collect::<Vec<_>>().join("; ")
}

/// The label is at the start. Capstone shows a branch's distance, and not its target.
#[track_caller]
fn check(write: impl FnOnce(&mut Assembler, Label), expected: &str) {
    let code = assemble(|asm| {
        let start = asm.here();
        write(asm, start);
    });
    assert_eq!(text(&code), expected);
}

#[test]
fn every_register_has_the_name_that_capstone_gives_it() {
    let backend = Riscv64::default();
    for (class, width, store) in [(Class::Int, I64, "sd"), (Class::Float, F64, "fsd")] {
        for register in (0..Register::PER_CLASS).map(|number| Register::physical(class, number)) {
            let expected = format!("{store} {}, 0(a0)", backend.register_name(register));
            check(|asm, _| asm.store(width, A0.at(0), register), &expected);
        }
    }
}

#[test]
fn constants() {
    check(|asm, _| asm.mov(I64, A0, -2048), "addi a0, zero, -0x800");
    check(|asm, _| asm.mov(I8, A0, -1), "addi a0, zero, 0xff");
    check(|asm, _| asm.mov(I32, A0, 0x12000), "lui a0, 0x12");
    check(|asm, _| asm.mov(I32, A0, i32::MAX), "lui a0, 0x80000; addiw a0, a0, -1");
    check(|asm, _| asm.mov(I64, A0, 0xFFF9_u64 << 48), "addi a0, zero, -7; slli a0, a0, 0x30");
    check(|asm, _| asm.mov(F64, FA0, 1.0), "addi t6, zero, 0x3ff; slli t6, t6, 0x34; fmv.d.x fa0, t6");

    let pooled = assemble(|asm| asm.mov(I32, A0, -1));
    assert_eq!(text(&pooled[..8]), "auipc a0, 0; ld a0, 8(a0)");
    assert_eq!(pooled[8..], 0xFFFF_FFFF_u64.to_le_bytes());
}

#[test]
fn loads_stores_and_addresses() {
    for (width, load, store) in [(I8, "lbu", "sb"), (I16, "lhu", "sh"), (I32, "lwu", "sw"), (I64, "ld", "sd")]
    {
        check(|asm, _| asm.mov(width, A0, A1.at(0x7FF)), &format!("{load} a0, 0x7ff(a1)"));
        check(|asm, _| asm.store(width, Address::new(A1, -0x7E1), A0), &format!("{store} a0, -0x7e1(a1)"));
    }
    check(|asm, _| asm.mov(F64, FA0, A1.at(8)), "fld fa0, 8(a1)");
    check(|asm, _| asm.store(I64, A1.at(8), 0), "sd zero, 8(a1)");
    check(|asm, _| asm.mov(I64, A0, A1.at(8).indexed(A2, 8)), "slli t6, a2, 3; add a0, a1, t6; ld a0, 8(a0)");
    check(|asm, _| asm.store(I64, A1.at(0x1000), A0), "lui t4, 1; add t4, a1, t4; sd a0, 0(t4)");
}

#[test]
fn frames_and_calls() {
    let enter = "addi sp, sp, -0x10; sd ra, 8(sp); sd s0, 0(sp); mv s0, sp";
    check(|asm, _| asm.enter_frame(24), &format!("{enter}; addi sp, sp, -0x20"));
    check(|asm, _| asm.enter_frame(0x1000), &format!("{enter}; lui t4, 1; sub sp, sp, t4"));
    check(|asm, _| asm.leave_frame(), "mv sp, s0; ld ra, 8(sp); ld s0, 0(sp); addi sp, sp, 0x10");
    check(|asm, _| asm.call(A0.at(8)), "ld t4, 8(a0); jalr t4");
    check(|asm, _| asm.jump_to(A0), "jr a0");
    check(|asm, start| asm.call_label(start), "jal 0");
    check(|asm, start| asm.address_of_label(A0, start), "auipc a0, 0; mv a0, a0");
    check(|asm, _| asm.ret(), "ret");
    check(|asm, _| asm.trap(), "ebreak");
}

#[test]
fn integers() {
    use IntOp::*;
    for (op, name) in [(Add, "add"), (Sub, "sub"), (Mul, "mul"), (ShiftLeft, "sll"), (ShiftRight, "sra")] {
        check(|asm, _| asm.int(op, I64, A0, A1, A2), &format!("{name} a0, a1, a2"));
        check(|asm, _| asm.int(op, I32, A0, A1, A2), &format!("{name}w a0, a1, a2; {ZERO_EXTEND_A0}"));
    }
    for (op, name) in [(Div, "divw"), (Rem, "remw"), (ShiftRightUnsigned, "srlw"), (And, "and")] {
        check(|asm, _| asm.int(op, I32, A0, A1, A2), &format!("{name} a0, a1, a2; {ZERO_EXTEND_A0}"));
    }
    for (op, name) in [(Add, "addi"), (And, "andi"), (Or, "ori"), (Xor, "xori")] {
        check(|asm, _| asm.int(op, I64, A0, A1, -5), &format!("{name} a0, a1, -5"));
    }
    check(|asm, _| asm.int(ShiftRight, I64, A0, A1, -1), "srai a0, a1, 0x3f");
    check(|asm, _| asm.int(ShiftRight, I32, A0, A1, 33), &format!("sraiw a0, a1, 1; {ZERO_EXTEND_A0}"));
    check(
        |asm, start| asm.checked(Mul, A0, A1, A2, start),
        "sext.w t0, a2; sext.w t6, a1; mul t6, t6, t0; sext.w t0, t6; \
         slli a0, t6, 0x20; srli a0, a0, 0x20; bne t6, t0, -0x18",
    );
}

#[test]
fn tests() {
    use Condition::*;
    let branch = |test, expected| check(|asm, start| asm.branch(test, start), expected);
    branch(Test::equal(I64, A0, A1), "beq a0, a1, 0");
    branch(Test::compare(I64, A0, Greater, A1), "blt a1, a0, 0");
    branch(!Test::compare(I64, A0, Less, A1), "bge a0, a1, 0");
    branch(Test::compare(I64, A0, BelowOrEqual, A1), "bgeu a1, a0, 0");
    branch(Test::compare(I32, A0, Below, u32::MAX), "sext.w t6, a0; addi t0, zero, -1; bltu t6, t0, -8");
    branch(Test::compare_high(A0, Equal, 0xFFF9_0000), "lui t0, 0xfff90; srai t6, a0, 0x20; beq t6, t0, -8");
    branch(Test::any_bits(I64, A0, A1), "and t6, a0, a1; bnez t6, -4");
    branch(Test::compare(F64, FA0, NotEqual, FA1), "feq.d t6, fa0, fa1; beqz t6, -4");
    branch(Test::compare(F64, FA0, Greater, FA1), "flt.d t6, fa1, fa0; bnez t6, -4");
    branch(!Test::compare(F64, FA0, LessOrEqual, FA1), "fle.d t6, fa0, fa1; beqz t6, -4");
}

#[test]
fn doubles() {
    use {Conversion::*, FloatOp::*, FloatUnary::*};
    for (op, name) in [(Add, "fadd"), (Sub, "fsub"), (Mul, "fmul"), (Div, "fdiv")] {
        check(|asm, _| asm.float(op, FA0, FA1, FA2), &format!("{name}.d fa0, fa1, fa2"));
    }
    for (op, name) in [(Negate, "fneg"), (Abs, "fabs"), (Sqrt, "fsqrt")] {
        check(|asm, _| asm.float_unary(op, FA0, FA1), &format!("{name}.d fa0, fa1"));
    }
    check(|asm, _| asm.mov(F64, FA0, FA1), "fmv.d fa0, fa1");
    check(|asm, _| asm.convert(Int32ToFloat, FA0, A1), "fcvt.d.w fa0, a1");
    check(|asm, _| asm.convert(Uint32ToFloat, FA0, A1), "fcvt.d.wu fa0, a1");
    check(|asm, _| asm.convert(FloatToInt32, A0, FA1), &format!("fcvt.w.d a0, fa1, rtz; {ZERO_EXTEND_A0}"));
    check(|asm, _| asm.convert(FloatToBits, A0, FA1), "fmv.x.d a0, fa1");
}

/// The instructions that `go` emits to reach a label across this many bytes of padding, behind it or ahead.
fn across(gap: i32, go: impl FnOnce(&mut Assembler, Label)) -> String {
    let mut padding = vec![0; gap.unsigned_abs() as usize];
    Riscv64::default().pad(&mut padding);
    let code = assemble(|asm| {
        let label = asm.new_label();
        if gap < 0 {
            asm.bind(label);
            asm.embed(&padding);
            go(asm, label);
        } else {
            go(asm, label);
            asm.embed(&padding);
            asm.bind(label);
        }
    });
    let size = code.len() - padding.len();
    text(if gap < 0 { &code[padding.len()..] } else { &code[..size] })
}

#[test]
fn a_branch_is_short_for_4_kb_and_a_jump_for_1_mb() {
    let branch = |gap| across(gap, |asm, label| asm.branch(Test::equal(I64, A0, A1), label));
    assert_eq!(branch(0xFF8), "beq a0, a1, 0xffc");
    assert_eq!(branch(0xFFC), "bne a0, a1, 0xc; auipc t6, 1; jalr zero, t6, 4");
    assert_eq!(branch(-0x1000), "beq a0, a1, -0x1000");
    assert_eq!(branch(-0x1004), "bne a0, a1, 0xc; auipc t6, 0xfffff; jalr zero, t6, -8");

    let jump = |gap| across(gap, |asm, label| asm.jump(label));
    assert_eq!(jump(0xF_FFF8), "j 0xffffc");
    assert_eq!(jump(0xF_FFFC), "auipc t6, 0x100; jalr zero, t6, 4");
    assert_eq!(jump(-0x10_0000), "j -0x100000");
    assert_eq!(jump(-0x10_0004), "auipc t6, 0xfff00; jalr zero, t6, -4");
}

#[test]
fn a_machine_without_doubles_is_refused() {
    let triple: Triple = "riscv64imac-unknown-none-elf".parse().unwrap();
    let error = Riscv64::new(triple).err().unwrap().to_string();
    assert!(error.ends_with("it needs riscv64gc"), "{error}");
}
