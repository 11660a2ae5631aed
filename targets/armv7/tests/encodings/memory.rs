use patas_backend::Assembler;
use patas_lir::Width::{F64, I8, I16, I32, I64};
use patas_lir::{Address, Emit};

use crate::{check, d, int_triples, number, r};

fn at(base: u8, offset: i32) -> Address {
    Address::new(r(base), offset)
}

#[test]
fn offsets_in_reach() {
    for [value, base, _] in int_triples() {
        for (width, suffix, reach) in [(I8, "b", 4095), (I16, "h", 255), (I32, "", 4095)] {
            for offset in [-reach, -1, 18, reach] {
                let operands = format!("r{value}, [r{base}, {}]", number(offset));
                check(|asm| asm.mov(width, r(value), at(base, offset)), format!("ldr{suffix} {operands}"));
                check(|asm| asm.store(width, at(base, offset), r(value)), format!("str{suffix} {operands}"));
            }
        }
    }
    for (value, [base, ..]) in (0..16).zip(int_triples().cycle()) {
        for offset in [-1020, 4, 1020] {
            let operands = format!("d{value}, [r{base}, {}]", number(offset));
            check(|asm| asm.mov(F64, d(value), at(base, offset)), format!("vldr {operands}"));
            check(|asm| asm.store(F64, at(base, offset), d(value)), format!("vstr {operands}"));
        }
    }
}

#[test]
fn offsets_just_out_of_reach() {
    check(|asm| asm.mov(I32, r(0), at(1, 4100)), "add r0, r1, #0x1000; ldr r0, [r0, #4]");
    check(|asm| asm.mov(I8, r(1), at(1, -4096)), "sub r1, r1, #0x1000; ldrb r1, [r1]");
    check(|asm| asm.mov(I16, r(0), at(1, 258)), "add r0, r1, #0x100; ldrh r0, [r0, #2]");
    check(|asm| asm.store(I16, at(1, -258), r(0)), "sub r9, r1, #0x100; strh r0, [r9, #-2]");
    check(|asm| asm.store(I32, at(1, 4096), r(12)), "add r9, r1, #0x1000; str r12, [r9]");
    check(|asm| asm.mov(F64, d(0), at(1, 1032)), "add r9, r1, #0x400; vldr d0, [r9, #8]");
    check(|asm| asm.store(F64, at(1, 6), d(0)), "add r9, r1, #2; vstr d0, [r9, #4]");
    check(
        |asm| asm.mov(I32, r(0), at(0, i32::MAX)),
        "add r0, r0, #0xff000; add r0, r0, #0xff00000; add r0, r0, #0x70000000; ldr r0, [r0, #0xfff]",
    );
}

#[test]
fn indices() {
    for [a, base, index] in int_triples() {
        for (stride, scale) in [(1, ""), (2, ", lsl #1"), (4, ", lsl #2"), (8, ", lsl #3")] {
            let (entry, sum) = (at(base, 0).indexed(r(index), stride), format!("r{base}, r{index}{scale}"));
            check(|asm| asm.mov(I32, r(a), entry), format!("ldr r{a}, [{sum}]"));
            check(|asm| asm.store(I8, entry, r(a)), format!("strb r{a}, [{sum}]"));
            check(|asm| asm.mov(I16, r(a), entry.plus(8)), format!("add r{a}, {sum}; ldrh r{a}, [r{a}, #8]"));
            check(|asm| asm.address_of(r(a), entry.plus(8)), format!("add r{a}, {sum}; add r{a}, r{a}, #8"));
        }
        let entry = at(base, 0).indexed(r(index), 1);
        check(|asm| asm.mov(I16, r(a), entry), format!("ldrh r{a}, [r{base}, r{index}]"));
        check(|asm| asm.store(I16, entry, r(a)), format!("strh r{a}, [r{base}, r{index}]"));
    }
    check(
        |asm| asm.mov(F64, d(0), at(1, 16).indexed(r(2), 8)),
        "add r9, r1, r2, lsl #3; vldr d0, [r9, #0x10]",
    );
}

#[test]
fn a_boxed_value_takes_one_access() {
    for (low, high) in [(0, 1), (2, 3), (4, 5), (6, 7)] {
        for offset in [-248, 8, 248] {
            let operands = format!("r{low}, r{high}, [r8, {}]", number(offset));
            check(|asm| asm.mov(I64, r(low), at(8, offset)), format!("ldrd {operands}"));
            check(|asm| asm.store(I64, at(8, offset), r(low)), format!("strd {operands}"));
        }
    }
    check(|asm| asm.mov(I64, r(0), at(8, 256)), "ldr r0, [r8, #0x100]; ldr r1, [r8, #0x104]");
}

#[test]
fn other_ascending_registers_pair_near_their_base() {
    let load = |[first, second]: [u8; 2], offset| {
        move |asm: &mut Assembler<'_>| {
            asm.mov(I32, r(first), at(8, offset));
            asm.mov(I32, r(second), at(8, offset + 4));
        }
    };
    for (offset, suffix) in [(-8, "db"), (-4, "da"), (0, ""), (4, "ib")] {
        check(load([1, 4], offset), format!("ldm{suffix} r8, {{r1, r4}}"));
        check(
            |asm| {
                asm.store(I32, at(8, offset), r(1));
                asm.store(I32, at(8, offset + 4), r(4));
            },
            format!("stm{suffix} r8, {{r1, r4}}"),
        );
    }
    check(load([4, 1], 0), "ldr r4, [r8]; ldr r1, [r8, #4]");
    check(load([1, 2], 8), "ldr r1, [r8, #8]; ldr r2, [r8, #0xc]");
}
