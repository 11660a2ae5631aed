//! Checks encodings against capstone, with every register in every field.

use patas_backend::{Assembler, Backend};
use patas_lir::Width::{F64, I8, I16, I32, I64};
use patas_lir::{Address, Class, Condition, Conversion, Emit, FloatOp, IntOp, Register, Test, Width};
use patas_x64::{Features, X64};

const RSP: Register = Register::physical(Class::Int, 4);

fn backend(features: Features) -> X64 {
    X64::new("x86_64-unknown-linux-gnu".parse().unwrap(), features).unwrap()
}

fn text(features: Features, write: impl FnOnce(&mut Assembler<'_>)) -> String {
    let backend = backend(features);
    let mut asm = Assembler::new(&backend);
    write(&mut asm);
    let listing = asm.finish().unwrap().listing(&backend);
    listing.lines().map(|line| &line[8..]).collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn check(write: impl FnOnce(&mut Assembler<'_>), expected: impl AsRef<str>) {
    assert_eq!(text(Features::ALL, write), expected.as_ref());
}

fn all(class: Class) -> impl Iterator<Item = Register> + Clone {
    (0..16).map(move |number| Register::physical(class, number))
}

fn pairs(first: Class, second: Class) -> impl Iterator<Item = (Register, Register)> {
    all(first).flat_map(move |a| all(second).map(move |b| (a, b)))
}

fn name(register: Register, width: Width) -> String {
    let full = backend(Features::ALL).register_name(register);
    match (width, register.number()) {
        (I64 | F64 | Width::Pointer, _) => full,
        (I32, 8..) => full + "d",
        (I16, 8..) => full + "w",
        (I8, 8..) => full + "b",
        (I32, _) => format!("e{}", &full[1..]),
        (I16, _) => full[1..].to_owned(),
        (I8, _) => format!("{}l", full[1..].trim_end_matches('x')),
    }
}

#[test]
fn addresses() {
    for (base, other) in pairs(Class::Int, Class::Int) {
        let [base_name, other_name] = [base, other].map(|register| name(register, I64));
        for (offset, suffix) in
            [(0, ""), (127, " + 0x7f"), (128, " + 0x80"), (-128, " - 0x80"), (-129, " - 0x81")]
        {
            let address = Address::new(base, offset);
            check(
                |asm| asm.mov(I64, other, address),
                format!("mov {other_name}, qword ptr [{base_name}{suffix}]"),
            );
            for (stride, scale) in
                [(1, ""), (2, "*2"), (4, "*4"), (8, "*8")].into_iter().filter(|_| other != RSP)
            {
                check(
                    |asm| asm.mov(F64, Register::physical(Class::Float, 9), address.indexed(other, stride)),
                    format!("vmovsd xmm9, qword ptr [{base_name} + {other_name}{scale}{suffix}]"),
                );
            }
        }
    }
}

#[test]
fn integer_instructions() {
    for (a, b) in pairs(Class::Int, Class::Int) {
        for (width, size) in [(I8, "byte"), (I16, "word"), (I32, "dword"), (I64, "qword")] {
            check(
                |asm| asm.store(width, a.at(0), b),
                format!("mov {size} ptr [{}], {}", name(a, I64), name(b, width)),
            );
        }
        check(|asm| asm.mov(I8, a, b), format!("movzx {}, {}", name(a, I32), name(b, I8)));
        check(
            |asm| asm.convert(Conversion::SignExtend, a, b),
            format!("movsxd {}, {}", name(a, I64), name(b, I32)),
        );
        for width in [I32, I64] {
            let [x, y] = [a, b].map(|register| name(register, width));
            for (op, mnemonic) in
                [(IntOp::Add, "add"), (IntOp::Sub, "sub"), (IntOp::Mul, "imul"), (IntOp::Xor, "xor")]
            {
                check(|asm| asm.int(op, width, a, a, b), format!("{mnemonic} {x}, {y}"));
            }
            check(|asm| asm.int(IntOp::And, width, a, a, 128), format!("and {x}, 0x80"));
            check(|asm| asm.int(IntOp::Mul, width, a, b, 7), format!("imul {x}, {y}, 7"));
            check(|asm| asm.int(IntOp::ShiftRight, width, a, b, a), format!("sarx {x}, {y}, {x}"));
            check(
                |asm| asm.set(a, Test::compare(width, a, Condition::Above, b)),
                format!("cmp {x}, {y}; seta {0}; movzx {1}, {0}", name(a, I8), name(a, I32)),
            );
        }
    }
}

#[test]
fn rotations() {
    for (a, b) in pairs(Class::Int, Class::Int) {
        let [x, y] = [a, b].map(|register| name(register, I32));
        let expected = if a == b { format!("rol {x}, 0x19") } else { format!("rorx {x}, {y}, 7") };
        check(|asm| asm.rotate_left(25, a, b), expected);
    }
}

#[test]
fn constants_take_their_shortest_form() {
    for register in all(Class::Int) {
        let [short, long] = [I32, I64].map(|width| name(register, width));
        check(|asm| asm.mov(I64, register, 0), format!("xor {short}, {short}"));
        check(|asm| asm.mov(I64, register, u32::MAX), format!("mov {short}, 0xffffffff"));
        check(|asm| asm.mov(I64, register, -2), format!("mov {long}, 0xfffffffffffffffe"));
        check(|asm| asm.mov(I64, register, 1u64 << 32), format!("movabs {long}, 0x100000000"));
    }
}

#[test]
fn doubles_with_and_without_avx() {
    for (a, b) in pairs(Class::Float, Class::Float) {
        let [x, y] = [a, b].map(|register| name(register, F64));
        check(|asm| asm.float(FloatOp::Sub, a, b, a), format!("vsubsd {x}, {y}, {x}"));
        assert_eq!(
            text(Features::default(), |asm| asm.float(FloatOp::Div, a, a, b)),
            format!("divsd {x}, {y}")
        );
    }
    for (int, float) in pairs(Class::Int, Class::Float) {
        let [short, long, x] = [name(int, I32), name(int, I64), name(float, F64)];
        check(|asm| asm.convert(Conversion::FloatToBits, int, float), format!("vmovq {long}, {x}"));
        check(|asm| asm.convert(Conversion::FloatToInt32, int, float), format!("vcvttsd2si {short}, {x}"));
        assert_eq!(
            text(Features::default(), |asm| asm.convert(Conversion::Int32ToFloat, float, int)),
            format!("xorps {x}, {x}; cvtsi2sd {x}, {short}"),
        );
    }
}

#[test]
fn jumps_are_short_just_when_they_reach() {
    for gap in 120..135usize {
        let fill = |asm: &mut Assembler<'_>| (0..gap).for_each(|_| asm.ret());
        let forward = text(Features::ALL, |asm| {
            let end = asm.new_label();
            asm.jump(end);
            fill(asm);
            asm.bind(end);
        });
        let size = if gap <= 127 { 2 } else { 5 };
        assert!(forward.starts_with(&format!("jmp {:#x};", size + gap)), "{gap}: {forward}");

        let backend = backend(Features::ALL);
        let mut asm = Assembler::new(&backend);
        let start = asm.here();
        fill(&mut asm);
        asm.jump(start);
        let (end, assembly) = (asm.here(), asm.finish().unwrap());
        assert_eq!(assembly.offset(end) as usize, gap + if gap <= 126 { 2 } else { 5 });
        assert!(assembly.listing(&backend).ends_with("jmp 0\n"));
    }
}

#[test]
fn padding_is_all_no_ops() {
    let backend = backend(Features::ALL);
    for size in 1..32 {
        let mut bytes = vec![0xC3; size + 1];
        backend.pad(&mut bytes[..size]);
        let lines = backend.disassemble(&bytes).unwrap();
        let (last, nops) = lines.split_last().unwrap();
        assert!(
            last.offset as usize == size && nops.iter().all(|line| line.text.starts_with("nop")),
            "{lines:?}"
        );
    }
}
