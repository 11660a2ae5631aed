//! Checks encodings against capstone, with every register in every field.

use patas_aarch64::Aarch64;
use patas_backend::{Assembler, Backend};
use patas_lir::Width::{F64, I8, I16, I32, I64};
use patas_lir::{
    Address, Class, Condition, Conversion, Emit, FloatOp, FloatUnary, IntOp, Label, Register, Test, Type,
    Width,
};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const fn x(number: u8) -> Register {
    Register::physical(Class::Int, number)
}

const fn d(number: u8) -> Register {
    Register::physical(Class::Float, number)
}

const SP: Register = x(31);

fn backend() -> Aarch64 {
    Aarch64::new("aarch64-unknown-linux-gnu".parse().unwrap()).unwrap()
}

/// The instructions, without their comments. The label is at the start.
fn lines(write: impl FnOnce(&mut Assembler<'_>, Label)) -> Vec<String> {
    let backend = backend();
    let mut asm = Assembler::new(&backend);
    let start = asm.here();
    write(&mut asm, start);
    asm.finish()
        .unwrap()
        .listing(&backend)
        .lines()
        .map(|line| line[8..].split("  ;").next().unwrap().to_owned())
        .collect()
}

#[track_caller]
fn check(write: impl FnOnce(&mut Assembler<'_>, Label), expected: impl AsRef<str>) {
    assert_eq!(lines(write).join("; "), expected.as_ref());
}

/// Every register comes in each of the three places, but for the backend's temporary.
fn triples() -> impl Iterator<Item = [u8; 3]> {
    let numbers: Vec<u8> = (0..29).filter(|&number| number != 17).collect();
    (0..numbers.len()).map(move |index| [0, 7, 12].map(|step| numbers[(index + step) % numbers.len()]))
}

const SIZES: [(Width, char); 2] = [(I32, 'w'), (I64, 'x')];

#[test]
fn arithmetic_on_registers() {
    use IntOp::*;
    let plain = [(Add, "add"), (Sub, "sub"), (And, "and"), (Or, "orr"), (Xor, "eor")];
    let shifts = [(ShiftLeft, "lsl"), (ShiftRight, "asr"), (ShiftRightUnsigned, "lsr")];
    for [a, b, c] in triples() {
        let [to, left, right] = [a, b, c].map(x);
        for (width, r) in SIZES {
            for (op, name) in plain.into_iter().chain(shifts).chain([(Mul, "mul")]) {
                check(|asm, _| asm.int(op, width, to, left, right), format!("{name} {r}{a}, {r}{b}, {r}{c}"));
            }
            for (op, name) in shifts {
                check(|asm, _| asm.int(op, width, to, left, 64 + 9), format!("{name} {r}{a}, {r}{b}, #9"));
            }
            check(|asm, _| asm.mov(width, to, left), format!("mov {r}{a}, {r}{b}"));
            check(|asm, _| asm.int(Xor, width, to, left, -1), format!("mvn {r}{a}, {r}{b}"));
            check(|asm, _| asm.int(Mul, width, to, left, 8), format!("lsl {r}{a}, {r}{b}, #3"));
            check(|asm, _| asm.int(Mul, width, to, left, 33), format!("add {r}{a}, {r}{b}, {r}{b}, lsl #5"));
        }
        for ((op, name), (shift, by)) in plain.into_iter().flat_map(|op| shifts.map(|shift| (op, shift))) {
            check(
                |asm, _| asm.shifted(op, shift, 31, to, left, right),
                format!("{name} w{a}, w{b}, w{c}, {by} #31"),
            );
        }
        let remainder = format!("sdiv w17, w{b}, w{c}; msub w{a}, w17, w{c}, w{b}");
        check(|asm, _| asm.int(Rem, I32, to, left, right), &remainder);
        check(
            |asm, _| asm.divide(Rem, to, left, right),
            format!("cmp w{c}, #0; {remainder}; csel w{a}, wzr, w{a}, eq"),
        );
        check(|asm, _| asm.divide(Div, to, left, right), format!("sdiv w{a}, w{b}, w{c}"));
        check(|asm, _| asm.rotate_left(25, to, left), format!("ror w{a}, w{b}, #7"));
        check(|asm, _| asm.mov(I8, to, left), format!("uxtb w{a}, w{b}"));
        check(|asm, _| asm.mov(I16, to, left), format!("uxth w{a}, w{b}"));
        check(|asm, _| asm.convert(Conversion::SignExtend, to, left), format!("sxtw x{a}, w{b}"));
        check(
            |asm, start| asm.checked(Sub, to, left, right, start),
            format!("subs w{a}, w{b}, w{c}; b.vs #0"),
        );
        check(
            |asm, start| asm.checked(Mul, to, left, right, start),
            format!("smull x17, w{b}, w{c}; mov w{a}, w17; cmp x17, w17, sxtw; b.ne #0"),
        );
    }
}

#[test]
fn arithmetic_immediates() {
    let add = |width, value: i64, expected| {
        check(|asm, _| asm.int(IntOp::Add, width, x(0), x(1), value as u64), expected)
    };
    add(I64, 0xFFF, "add x0, x1, #0xfff");
    add(I64, -0xFFF, "sub x0, x1, #0xfff");
    add(I32, 0xFFF_000, "add w0, w1, #0xfff, lsl #12");
    add(I32, 0xFFFF_FFFF, "sub w0, w1, #1");
    add(I64, 0x1001, "mov w15, #0x1001; add x0, x1, x15");
    check(|asm, start| asm.checked(IntOp::Sub, x(0), x(1), -1, start), "adds w0, w1, #1; b.vs #0");
}

fn number(text: &str) -> u64 {
    let (negative, digits) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
    let value =
        digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16)).unwrap();
    if negative { value.wrapping_neg() } else { value }
}

/// Every value that a logical immediate can give, built as the manual's `DecodeBitMasks` describes.
fn bit_masks(register_bits: u32) -> Vec<u64> {
    let mut masks = Vec::new();
    for size in (1..=register_bits.ilog2()).map(|log| 1u32 << log) {
        for (ones, rotation) in (1..size).flat_map(|ones| (0..size).map(move |rotation| (ones, rotation))) {
            masks.push(
                (0..register_bits).filter(|bit| (bit + rotation) % size < ones).map(|bit| 1u64 << bit).sum(),
            );
        }
    }
    masks
}

#[test]
fn every_logical_immediate_and_no_other() {
    for (width, size, count) in [(I32, 32, 1302), (I64, 64, 5334)] {
        let masks = bit_masks(size);
        assert_eq!(masks.len(), count);
        let text =
            lines(|asm, _| masks.iter().for_each(|&mask| asm.int(IntOp::And, width, x(0), x(1), mask)));
        let decoded: Vec<_> = text.iter().map(|line| number(line.split_once('#').unwrap().1)).collect();
        assert_eq!(decoded, masks);

        let known: std::collections::HashSet<_> = masks.iter().collect();
        let near = masks.iter().zip((0..size).cycle()).map(|(mask, bit)| mask ^ 1 << bit);
        let others = near.chain([0]).filter(|value| !known.contains(value));
        let text = lines(|asm, _| others.for_each(|value| asm.int(IntOp::And, width, x(0), x(1), value)));
        assert!(text.iter().filter(|line| line.starts_with("and")).all(|line| line.ends_with("15")));
    }
}

#[test]
fn constants_come_out_right_in_few_instructions() {
    let random = &mut SmallRng::seed_from_u64(0);
    for _ in 0..1000 {
        let halfwords =
            [(); 4].map(|()| [0, 0xFFFF, 0x5555, random.random::<u16>()][random.random_range(0..4)]);
        let value = halfwords.iter().fold(0, |value, &halfword| value << 16 | u64::from(halfword));
        let text = lines(|asm, _| asm.mov(I64, x(3), value));
        let built = text.iter().fold(0, |built: u64, line| {
            let mut numbers = line.split('#').skip(1).map(|part| number(part.split(',').next().unwrap()));
            let (immediate, shift) = (numbers.next().unwrap(), numbers.next().unwrap_or(0));
            let kept = if line.starts_with("movk") { built & !(0xFFFF << shift) } else { 0 };
            (kept | immediate << shift) & if line.contains("w3") { u32::MAX.into() } else { u64::MAX }
        });
        assert_eq!(built, value, "{text:?}");
        let needed = |background| halfwords.iter().filter(|&&halfword| halfword != background).count().max(1);
        assert!(text.len() <= needed(0).min(needed(0xFFFF)), "{text:?}");
    }
}

#[test]
fn a_listing_names_an_address_that_is_built_in_parts() {
    let backend = backend();
    let mut asm = Assembler::new(&backend);
    asm.make_up_addresses();
    asm.mov(I64, x(0), asm.symbol(1, Type::Pointer, "table"));
    asm.mov(I64, x(1), 0xFFFF_1234_FFFF_5678u64);
    let listing = asm.finish().unwrap().listing(&backend);
    let comments: Vec<_> = listing.lines().filter_map(|line| Some(line.split_once("; ")?.1)).collect();
    assert_eq!(comments, ["<table>", "0xffff1234ffff5678"]);
}

#[test]
fn loads_and_stores() {
    let widths =
        [(I8, "b", 'w', 1), (I16, "h", 'w', 2), (I32, "", 'w', 4), (I64, "", 'x', 8), (F64, "", 'd', 8)];
    for ([a, b, c], (width, suffix, r, size)) in
        triples().flat_map(|triple| widths.map(|width| (triple, width)))
    {
        let scale = if size == 1 { String::new() } else { format!(", lsl #{}", usize::ilog2(size)) };
        let forms = [
            (x(b).at(4095 * size), "r", format!("x{b}, #{:#x}", 4095 * size)),
            (Address::new(x(b), -256), "ur", format!("x{b}, #-0x100")),
            (x(b).at(0).indexed(x(c), 1), "r", format!("x{b}, x{c}")),
            (x(b).at(0).indexed(x(c), size), "r", format!("x{b}, x{c}{scale}")),
            (SP.at(0), "r", "sp".to_owned()),
        ];
        let register = Register::physical(width.class(), a);
        for (address, form, text) in forms {
            check(|asm, _| asm.mov(width, register, address), format!("ld{form}{suffix} {r}{a}, [{text}]"));
            check(|asm, _| asm.store(width, address, register), format!("st{form}{suffix} {r}{a}, [{text}]"));
        }
    }
    check(|asm, _| asm.store(F64, x(0).at(8), 0.0), "str xzr, [x0, #8]");
    check(|asm, _| asm.store(I64, x(0).at(1), SP), "mov x15, sp; stur x15, [x0, #1]");
}

#[test]
fn far_addresses_keep_what_offset_they_can_and_spare_the_routine_register() {
    let element = x(1).at(16).indexed(x(2), 8);
    check(|asm, _| asm.mov(I64, x(0), element), "add x0, x1, x2, lsl #3; ldr x0, [x0, #0x10]");
    check(|asm, _| asm.mov(I64, x(1), element), "add x15, x1, x2, lsl #3; ldr x1, [x15, #0x10]");
    check(|asm, _| asm.address_of(x(0), element), "add x0, x1, x2, lsl #3; add x0, x0, #0x10");
    check(
        |asm, _| asm.mov(F64, d(0), Address::new(x(29), -264)),
        "sub x15, x29, #1, lsl #12; ldr d0, [x15, #0xef8]",
    );
    check(
        |asm, _| asm.store(I64, x(1).at(0x100_0008), x(0)),
        "mov w15, #0x1000000; add x15, x1, x15; str x0, [x15, #8]",
    );
    check(
        |asm, _| asm.store(I64, x(1).at(0x100_0008), 7),
        "mov w15, #7; mov w16, #0x1000000; add x16, x1, x16; str x15, [x16, #8]",
    );
}

#[test]
fn neighbours_pair_up() {
    for [a, b, c] in triples() {
        for (width, r, size) in [(I32, 'w', 4), (I64, 'x', 8), (F64, 'd', 8)] {
            let [first, second] = [a, b].map(|number| Register::physical(width.class(), number));
            let (lowest, highest) = (Address::new(x(c), -0x100), x(c).at(63 * size));
            check(
                |asm, _| {
                    [(first, 0), (second, size)]
                        .into_iter()
                        .for_each(|(to, at)| asm.mov(width, to, highest.plus(at)))
                },
                format!("ldp {r}{a}, {r}{b}, [x{c}, #{:#x}]", 63 * size),
            );
            check(
                |asm, _| {
                    [(second, size), (first, 0)]
                        .into_iter()
                        .for_each(|(from, at)| asm.store(width, lowest.plus(at), from))
                },
                format!("stp {r}{a}, {r}{b}, [x{c}, #-0x100]"),
            );
        }
    }
}

#[test]
fn accesses_that_must_not_pair_stay_apart() {
    let loads = |[first, second]: [u8; 2], offset, between: fn(&mut Assembler<'_>)| {
        let text = lines(|asm, _| {
            asm.mov(I64, x(first), x(0).at(offset));
            between(asm);
            asm.mov(I64, x(second), x(0).at(offset + 8));
        });
        text.iter().filter(|line| line.starts_with("ld")).count()
    };
    assert_eq!(loads([1, 0], 0, |_| {}), 1);
    assert_eq!(loads([0, 1], 0, |_| {}), 2, "the first changes the base");
    assert_eq!(loads([1, 1], 0, |_| {}), 2);
    assert_eq!(loads([1, 2], 512, |_| {}), 2);
    assert_eq!(loads([1, 2], 4, |_| {}), 2);
    assert_eq!(loads([1, 2], 0, |asm| _ = asm.here()), 2);
    assert_eq!(loads([1, 2], 0, |asm| asm.store(I8, x(0).at(8), x(3))), 2);
}

#[test]
fn doubles() {
    use FloatUnary::*;
    for (a, b, c) in (0..32).map(|a| (a, (a + 5) % 32, (a + 11) % 32)) {
        for (op, name) in
            [(FloatOp::Add, "add"), (FloatOp::Sub, "sub"), (FloatOp::Mul, "mul"), (FloatOp::Div, "div")]
        {
            check(|asm, _| asm.float(op, d(a), d(b), d(c)), format!("f{name} d{a}, d{b}, d{c}"));
        }
        for (op, name) in [(Negate, "neg"), (Abs, "abs"), (Sqrt, "sqrt"), (Floor, "rintm"), (Ceil, "rintp")] {
            check(|asm, _| asm.float_unary(op, d(a), d(b)), format!("f{name} d{a}, d{b}"));
        }
        check(|asm, _| asm.mov(F64, d(a), d(b)), format!("fmov d{a}, d{b}"));
        check(|asm, _| asm.mov(F64, d(a), 0.0), format!("movi d{a}, #0000000000000000"));
        check(|asm, _| asm.mov(F64, d(a), 0.1), format!("ldr d{a}, #8; .quad 0x3fb999999999999a"));
        check(
            |asm, _| asm.select(F64, d(a), Test::compare(F64, d(b), Condition::Less, d(c)), d(b), d(c)),
            format!("fcmp d{b}, d{c}; fcsel d{a}, d{b}, d{c}, mi"),
        );
    }
    for [a, b, _] in triples() {
        check(|asm, _| asm.convert(Conversion::Int32ToFloat, d(a), x(b)), format!("scvtf d{a}, w{b}"));
        check(|asm, _| asm.convert(Conversion::Uint32ToFloat, d(a), x(b)), format!("ucvtf d{a}, w{b}"));
        let (widen, narrow) =
            (format!("fmov s{a}, w{b}; fcvt d{a}, s{a}"), format!("fcvt s31, d{b}; fmov w{a}, s31"));
        check(|asm, _| asm.convert(Conversion::SingleToFloat, d(a), x(b)), widen);
        check(|asm, _| asm.convert(Conversion::FloatToSingle, x(a), d(b)), narrow);
        check(|asm, _| asm.convert(Conversion::BitsToFloat, d(a), x(b)), format!("fmov d{a}, x{b}"));
        check(|asm, _| asm.convert(Conversion::FloatToBits, x(a), d(b)), format!("fmov x{a}, d{b}"));
        check(|asm, _| asm.convert(Conversion::FloatToInt32, x(a), d(b)), format!("fcvtzs w{a}, d{b}"));
        check(
            |asm, start| asm.try_truncate(x(a), d(b), start),
            format!("fcvtzs x{a}, d{b}; cmp x{a}, #1; ccmn x{a}, #1, #1, vc; b.vs #0; mov w{a}, w{a}"),
        );
    }
}

#[test]
fn every_immediate_double_and_no_other() {
    for (exponent, sixteenths) in
        (-5..7).flat_map(|exponent| (16..32).map(move |fraction| (exponent, fraction)))
    {
        for value in [1.0, -1.0].map(|sign| sign * f64::from(sixteenths) / 16.0 * 2f64.powi(exponent)) {
            let expected = match exponent {
                -3..=4 => format!("fmov d0, #{value:.8}"),
                _ => format!("ldr d0, #8; .quad {:#018x}", value.to_bits()),
            };
            check(|asm, _| asm.mov(F64, d(0), value), expected);
        }
    }
}

#[test]
fn conditions() {
    use Condition::*;
    let signed = [(Equal, "eq", "eq"), (NotEqual, "ne", "ne"), (Less, "lt", "mi"), (LessOrEqual, "le", "ls")];
    let rest = [(Greater, "gt", "gt"), (GreaterOrEqual, "ge", "ge")];
    for (condition, int, float) in signed.into_iter().chain(rest) {
        check(
            |asm, start| asm.branch(Test::compare(I32, x(1), condition, x(2)), start),
            format!("cmp w1, w2; b.{int} #0"),
        );
        check(
            |asm, _| asm.set(x(0), Test::compare(F64, d(1), condition, 0.0)),
            format!("fcmp d1, #0.0; cset w0, {float}"),
        );
    }
    for (condition, name) in [(Below, "lo"), (BelowOrEqual, "ls"), (Above, "hi"), (AboveOrEqual, "hs")] {
        check(
            |asm, _| asm.set(x(0), Test::compare(I8, x(1), condition, x(2))),
            format!("uxtb w17, w1; cmp w17, w2, uxtb; cset w0, {name}"),
        );
        check(
            |asm, _| asm.set(x(0), Test::compare(I64, SP, condition, x(2))),
            format!("cmp sp, x2; cset w0, {name}"),
        );
    }
    check(
        |asm, _| asm.set(x(0), Test::equal(I16, x(1).at(0), x(2))),
        "ldrh w17, [x1]; cmp w17, w2, uxth; cset w0, eq",
    );
    for [a, b, c] in triples() {
        for (width, r) in SIZES {
            let branch = |test: Test, expected| check(|asm, start| asm.branch(test, start), expected);
            branch(Test::equal(width, x(a), 0), format!("cbz {r}{a}, #0"));
            branch(!Test::equal(width, x(a), 0), format!("cbnz {r}{a}, #0"));
            branch(Test::equal(width, x(a), -1), format!("cmn {r}{a}, #1; b.eq #0"));
            branch(!Test::any_bits(width, x(a), 8), format!("tbz w{a}, #3, #0"));
            branch(Test::any_bits(width, x(a), 6), format!("tst {r}{a}, #6; b.ne #0"));
            let sign = if width == I32 { 31 } else { 63 };
            branch(Test::compare(width, x(a), Less, 0), format!("tbnz {r}{a}, #{sign:#x}, #0"));
            check(
                |asm, _| asm.select(width, x(a), Test::any_bits(width, x(b), x(c)), x(b), x(c)),
                format!("tst {r}{b}, {r}{c}; csel {r}{a}, {r}{b}, {r}{c}, ne"),
            );
        }
    }
}

#[test]
fn tags_need_no_constant_from_memory() {
    let unbox = |ty, expected| check(|asm, start| asm.unbox(ty, x(0), x(1), start), expected);
    unbox(Type::Int32, "lsr x17, x1, #0x20; cmn w17, #0x70, lsl #12; b.ne #0; mov w0, w1");
    unbox(Type::Object, "mov x17, #-0x1000000000000; subs x0, x1, x17; b.lo #0");
    check(|asm, _| asm.box_value(Type::Object, x(0), x(1)), "orr x0, x1, #0xffff000000000000");
    check(|asm, _| asm.box_value(Type::Int32, x(0), x(1)), "mov x15, #-0x7000000000000; orr x0, x1, x15");
    check(
        |asm, start| asm.unbox(Type::Int32, x(0), x(1).at(0), start),
        "ldr w17, [x1, #4]; cmn w17, #0x70, lsl #12; b.ne #0; ldr w0, [x1]",
    );
}

#[test]
fn calls_and_frames() {
    for [a, ..] in triples() {
        check(|asm, _| asm.call(x(a)), format!("blr x{a}"));
        check(|asm, _| asm.jump_to(x(a).at(8)), format!("ldr x17, [x{a}, #8]; br x17"));
        check(|asm, start| asm.address_of_label(x(a), start), format!("adr x{a}, #0"));
    }
    let enter = "stp x29, x30, [sp, #-0x10]!; mov x29, sp";
    check(|asm, _| asm.enter_frame(0), enter);
    check(|asm, _| asm.enter_frame(8), format!("{enter}; sub sp, sp, #0x10"));
    check(|asm, _| asm.enter_frame(0x1008), format!("{enter}; mov w15, #0x1010; sub sp, sp, x15"));
    check(|asm, _| asm.leave_frame(), "mov sp, x29; ldp x29, x30, [sp], #0x10");
    check(|asm, start| asm.call_label(start), "bl #0");
    check(|asm, _| asm.ret(), "ret");
    check(|asm, _| asm.trap(), "udf #0");
}

/// The instructions that `refer` emits, with this many words between them and its label.
fn across(words: usize, forward: bool, refer: impl Fn(&mut Assembler<'_>, Label)) -> String {
    let backend = backend();
    let mut asm = Assembler::new(&backend);
    let (start, end) = (asm.here(), asm.new_label());
    let fill = |asm: &mut Assembler<'_>, count| (0..count).for_each(|_| asm.trap());
    fill(&mut asm, if forward { 0 } else { words });
    let first = asm.here();
    refer(&mut asm, if forward { end } else { start });
    let last = asm.here();
    fill(&mut asm, if forward { words } else { 0 });
    asm.bind(end);
    let assembly = asm.finish().unwrap();
    let code = &assembly.bytes[assembly.offset(first) as usize..assembly.offset(last) as usize];
    backend.disassemble(code).unwrap().into_iter().map(|line| line.text).collect::<Vec<_>>().join("; ")
}

#[test]
fn branches_grow_just_past_their_reach() {
    let on_bit = |asm: &mut Assembler<'_>, label| asm.branch(Test::any_bits(I32, x(0), 1), label);
    assert_eq!(across(0x1FFE, true, on_bit), "tbnz w0, #0, #0x7ffc");
    assert_eq!(across(0x1FFF, true, on_bit), "tbz w0, #0, #8; b #0x8004");
    assert_eq!(across(0x2000, false, on_bit), "tbnz w0, #0, #0xffffffffffff8000");
    assert_eq!(across(0x2001, false, on_bit), "tbz w0, #0, #8; b #0xffffffffffff7ffc");

    let on_flags = |asm: &mut Assembler<'_>, label| asm.branch(Test::equal(I32, x(0), 1), label);
    assert_eq!(across(0x3_FFFE, true, on_flags), "cmp w0, #1; b.eq #0x100000");
    assert_eq!(across(0x3_FFFF, true, on_flags), "cmp w0, #1; b.ne #0xc; b #0x100008");

    let address = |asm: &mut Assembler<'_>, label| asm.address_of_label(x(0), label);
    assert_eq!(across(0x4_0000, true, address), "adr x0, #0xc; mov w17, #0x100000; add x0, x0, w17, sxtw");
    assert_eq!(
        across(0x4_0001, false, address),
        "adr x0, #0xfffc; mov w17, #-0x110000; add x0, x0, w17, sxtw"
    );
}

#[test]
fn a_listing_shows_an_island_as_data() {
    let text = lines(|asm, _| {
        asm.mov(F64, d(0), 0.1);
        (0..0x4_0000).for_each(|_| asm.trap());
    });
    let island = text.iter().position(|line| line == ".quad 0x3fb999999999999a").unwrap();
    assert_eq!(text[0], format!("ldr d0, #{:#x}", island * 4));
    assert!(text[island - 2..island].contains(&format!("b #{:#x}", island * 4 + 8)));
    assert_eq!(text.iter().filter(|line| *line == "udf #0").count(), 0x4_0000);
}

#[test]
fn other_abis_are_refused_by_name() {
    for triple in ["aarch64_be-unknown-linux-gnu", "aarch64-apple-darwin", "x86_64-unknown-linux-gnu"] {
        assert!(Aarch64::new(triple.parse().unwrap()).unwrap_err().to_string().contains(triple));
    }
}
