use patas_lir::Width::F64;
use patas_lir::{Conversion, Emit, FloatOp, FloatUnary, Half};

use crate::{check, d, int_triples, lines, r, triples};

#[test]
fn arithmetic() {
    let binary = [(FloatOp::Add, "add"), (FloatOp::Sub, "sub"), (FloatOp::Mul, "mul"), (FloatOp::Div, "div")];
    let unary = [(FloatUnary::Negate, "neg"), (FloatUnary::Abs, "abs"), (FloatUnary::Sqrt, "sqrt")];
    for [a, b, c] in triples(16) {
        for (op, name) in binary {
            check(|asm| asm.float(op, d(a), d(b), d(c)), format!("v{name}.f64 d{a}, d{b}, d{c}"));
        }
        for (op, name) in unary {
            check(|asm| asm.float_unary(op, d(a), d(b)), format!("v{name}.f64 d{a}, d{b}"));
        }
        check(|asm| asm.mov(F64, d(a), d(b)), format!("vmov.f64 d{a}, d{b}"));
    }
}

#[test]
fn conversions() {
    for (double, [a, b, _]) in (0..16).zip(int_triples().cycle()) {
        let (low, high) = (2 * double, 2 * double + 1);
        for (conversion, ty) in [
            (Conversion::Int32ToFloat, "s32"),
            (Conversion::Uint32ToFloat, "u32"),
            (Conversion::SingleToFloat, "f32"),
        ] {
            let expected = format!("vmov s{low}, r{a}; vcvt.f64.{ty} d{double}, s{low}");
            check(|asm| asm.convert(conversion, d(double), r(a)), expected);
        }
        let spare = if double == 13 { "s28" } else { "s26" };
        let expected = format!("vcvt.s32.f64 {spare}, d{double}; vmov r{a}, {spare}");
        check(|asm| asm.convert(Conversion::FloatToInt32, r(a), d(double)), expected);
        let expected = format!("vcvt.f32.f64 {spare}, d{double}; vmov r{a}, {spare}");
        check(|asm| asm.convert(Conversion::FloatToSingle, r(a), d(double)), expected);
        check(|asm| asm.float_half(Half::Low, r(a), d(double)), format!("vmov r{a}, s{low}"));
        check(|asm| asm.float_half(Half::High, r(a), d(double)), format!("vmov r{a}, s{high}"));
        check(|asm| asm.float_from_halves(d(double), r(a), r(b)), format!("vmov d{double}, r{a}, r{b}"));
    }
}

#[test]
fn every_immediate_takes_one_instruction() {
    for (sixteenths, to) in (16..32).zip(0..16) {
        for scale in (-3..=4).flat_map(|power| [1.0, -1.0].map(|sign| sign * 2f64.powi(power))) {
            let value = f64::from(sixteenths) / 16.0 * scale;
            let listing = lines(|asm| asm.mov(F64, d(to), value)).concat();
            let shown = listing.strip_prefix(&format!("vmov.f64 d{to}, #")).expect(&listing);
            assert_eq!(shown.parse(), Ok(value));
        }
    }
}

#[test]
fn other_constants_are_literals() {
    for value in [0.0, -0.0, 0.0625, 32.0, 1.03125, f64::INFINITY] {
        let expected = format!("vldr d7, [pc]; bx lr; .quad {:#018x}", value.to_bits());
        check(
            |asm| {
                asm.mov(F64, d(7), value);
                asm.ret();
            },
            expected,
        );
    }
}
