//! The shapes of the instructions, by step.

use patas_layout::{Kinds, Tag, Value, WORD};
use patas_lir::Width::{F64, I8, I16, I32, I64, Pointer};
use patas_lir::{Address, Conversion, Half, Inst, IntOp, Label, Operand, Register, Test, Type, Width};
use rand::seq::IndexedRandom;

use super::questions::choices;
use super::rig::Rig;
use super::shape::Effort::{self, All, Exhaustive};
use super::shape::{Form, Input, Shape};
use super::state::MEMORY;
use crate::Checked;
use crate::edges::{DOUBLES, FLOAT_OPS, FLOAT_UNARIES, INT_OPS, INTS, OFFSETS, WORDS};

pub(super) const WIDTHS: [Width; 6] = [I32, Pointer, I64, I8, I16, F64];

pub(super) fn label() -> Label {
    Label::from_u32(0)
}

pub(super) fn register(operand: Operand) -> Register {
    let Operand::Register(register) = operand else { unreachable!("the shape asks for a register") };
    register
}

fn address(operand: Operand) -> Address {
    let Operand::Memory(address) = operand else { unreachable!("the shape asks for memory") };
    address
}

fn memory(width: Width) -> Input {
    Input::new(width, &[Form::Memory])
}

pub(super) fn check(
    rig: &mut Rig,
    effort: Effort,
    result: impl Into<Option<Width>>,
    inputs: impl Into<Vec<Input>>,
    make: impl Fn(Register, &[Operand]) -> Inst,
) -> Checked {
    rig.check_shape(&Shape { result: result.into(), inputs: inputs.into(), effort, make: &make })
}

fn load(width: Width) -> impl Fn(Register, &[Operand]) -> Inst {
    move |to, with| Inst::Move { width, to, from: with[0] }
}

fn store(width: Width) -> impl Fn(Register, &[Operand]) -> Inst {
    move |_, with| Inst::Store { width, address: address(with[0]), value: with[1] }
}

pub(crate) fn moves(rig: &mut Rig) -> Checked {
    for width in WIDTHS {
        check(rig, All, width, [Input::operand(width)], load(width))?;
        check(rig, All, None, [memory(width).only([0x5A]), Input::operand(width)], store(width))?;
    }
    Ok(())
}

pub(crate) fn addresses(rig: &mut Rig) -> Checked {
    let address_of = |to, with: &[Operand]| Inst::AddressOf { to, address: address(with[0]) };
    check(rig, All, Pointer, [memory(I8)], address_of)?;
    rig.check_addresses(&Shape {
        result: Some(Pointer),
        inputs: vec![memory(I8)],
        effort: All,
        make: &address_of,
    })?;
    for width in WIDTHS {
        let (place, value) = (memory(width), Input::register(width));
        rig.check_addresses(&Shape {
            result: Some(width),
            inputs: vec![place.clone()],
            effort: All,
            make: &load(width),
        })?;
        rig.check_addresses(&Shape {
            result: None,
            inputs: vec![place, value],
            effort: All,
            make: &store(width),
        })?;
    }
    [I32, Pointer, F64].into_iter().try_for_each(|width| neighbours(rig, width))
}

/// Two accesses in a row, which a backend may join. Either load may overwrite the base.
fn neighbours(rig: &mut Rig, width: Width) -> Checked {
    let size = rig.blank.bits(width) as i32 / 8;
    let (bases, registers) = (rig.candidates(Pointer), rig.candidates(width));
    for (offset, step) in OFFSETS.iter().flat_map(|&it| [it, -it]).flat_map(|it| [(it, size), (it, -size)]) {
        for _ in 0..8 {
            let mut pick = |among: &[Register]| *among[..4].choose(&mut rig.random).expect("there are four");
            let (base, pair) = (pick(&bases), [pick(&registers), pick(&registers)]);
            let places = [offset, offset + step].map(|offset| [Address::new(base, offset).into()]);
            let loads = [0, 1].map(|at| load(width)(pair[at], &places[at]));
            let stores = [0, 1].map(|at| store(width)(base, &[places[at][0], pair[at].into()]));
            for insts in [loads, stores] {
                let (piece, mut state) = (rig.straight_line(insts.to_vec())?, rig.state());
                // If the first load replaces the base, the second still finds memory.
                state.words[MEMORY + WORD] = state.address_of_word(MEMORY + 2).wrapping_sub(offset as u64);
                state.aim(Address::new(base, offset), state.address_of_word(MEMORY + WORD));
                rig.check(&piece, state)?;
            }
        }
    }
    Ok(())
}

pub(crate) fn integers(rig: &mut Rig) -> Checked {
    for (width, op) in [I32, I64, Pointer].into_iter().flat_map(|width| INT_OPS.map(|op| (width, op))) {
        let is_bitwise = matches!(op, IntOp::And | IntOp::Or | IntOp::Xor);
        if (op.divides() && width != I32) || (width == I64 && rig.conventions().splits_words() && !is_bitwise)
        {
            continue;
        }
        let inputs = [Input::register(width), Input::operand(width)];
        check(rig, if width == I32 { Exhaustive } else { All }, width, inputs, |to, with| Inst::Int {
            op,
            width,
            to,
            left: register(with[0]),
            right: with[1],
        })?;
    }
    Ok(())
}

pub(crate) fn overflow(rig: &mut Rig) -> Checked {
    [IntOp::Add, IntOp::Sub, IntOp::Mul].into_iter().try_for_each(|op| {
        check(rig, All, I32, [Input::register(I32), Input::operand(I32)], |to, with| Inst::Checked {
            op,
            to,
            left: register(with[0]),
            right: with[1],
            overflow: label(),
        })
    })
}

pub(crate) fn doubles(rig: &mut Rig) -> Checked {
    for op in FLOAT_OPS {
        let inputs = [Input::register(F64), Input::operand(F64)];
        check(rig, All, F64, inputs, |to, with| Inst::Float {
            op,
            to,
            left: register(with[0]),
            right: with[1],
        })?;
    }
    FLOAT_UNARIES.into_iter().try_for_each(|op| {
        check(rig, All, F64, [awkward_doubles()], |to, with| Inst::FloatUnary {
            op,
            to,
            from: register(with[0]),
        })
    })
}

/// Those too at which rounding and truncation change their ways.
fn awkward_doubles() -> Input {
    let more =
        [0.499_999_999_999_999_94, 0.5, 1.5, 4294967295.5, 4503599627370495.5, 4503599627370497.0, 1e16];
    let all = DOUBLES.into_iter().chain(more).chain(more.map(|double| -double));
    Input::register(F64).only(all.map(f64::to_bits))
}

pub(crate) fn conversions(rig: &mut Rig) -> Checked {
    use Conversion::*;
    for (conversion, result, input) in [
        (SignExtend, I64, Input::register(I32)),
        (Int32ToFloat, F64, Input::register(I32)),
        (Uint32ToFloat, F64, Input::register(I32)),
        (FloatToInt32, I32, awkward_doubles()),
        (FloatToBits, I64, Input::register(F64)),
        (BitsToFloat, F64, Input::register(I64)),
        (FloatToSingle, I32, awkward_doubles()),
        (SingleToFloat, F64, Input::register(I32)),
    ] {
        check(rig, Exhaustive, result, [input], |to, with| Inst::Convert {
            conversion,
            to,
            from: register(with[0]),
        })?;
    }
    check(rig, All, I32, [awkward_doubles()], |to, with| Inst::TryTruncate {
        to,
        from: register(with[0]),
        gave_up: label(),
    })
}

pub(crate) fn halves(rig: &mut Rig) -> Checked {
    if !rig.conventions().splits_words() {
        return Ok(());
    }
    for half in [Half::Low, Half::High] {
        let double = Input::register(F64).only(WORDS);
        check(rig, All, I32, [double], |to, with| Inst::FloatHalf { half, to, from: register(with[0]) })?;
    }
    check(rig, All, F64, two_ints(), |to, with| Inst::FloatFromHalves {
        to,
        low: register(with[0]),
        high: register(with[1]),
    })?;
    check(rig, All, I32, two_ints(), |to, with| Inst::MultiplyHigh {
        to,
        left: register(with[0]),
        right: register(with[1]),
    })
}

fn two_ints() -> [Input; 2] {
    [Input::register(I32), Input::register(I32)]
}

pub(crate) fn optional(rig: &mut Rig) -> Checked {
    choices(rig)?;
    for count in [1, 8, 13, 31] {
        check(rig, All, I32, [Input::register(I32)], |to, with| Inst::RotateLeft {
            count,
            to,
            from: register(with[0]),
        })?;
    }
    use IntOp::{Add, And, Or, ShiftLeft, ShiftRight, ShiftRightUnsigned, Sub, Xor};
    let shifts = [ShiftLeft, ShiftRight, ShiftRightUnsigned];
    let pairings = [Add, Sub, And, Or, Xor].into_iter().flat_map(|op| shifts.map(|shift| (op, shift)));
    for ((op, shift), count) in pairings.zip([1, 3, 16, 31].into_iter().cycle()) {
        check(rig, All, I32, two_ints(), |to, with| Inst::Shifted {
            op,
            shift,
            count,
            to,
            left: register(with[0]),
            right: register(with[1]),
        })?;
    }
    check(rig, All, None, [memory(I32)], |_, with| Inst::Increment { address: address(with[0]) })?;
    if !rig.conventions().splits_words() {
        for right in [1, 1 << 32, Tag::Object.bits()] {
            check(rig, All, I64, [Input::place(I64)], |to, with| Inst::SubtractOrBorrow {
                right,
                to,
                left: with[0],
                borrow: label(),
            })?;
        }
    }
    Ok(())
}

fn boxed_values() -> Vec<Value> {
    let cells = [Tag::Cell, Tag::String, Tag::Object].map(|tag| Value::tagged(tag, 0x9876_5430));
    let (ints, doubles) = ([0, -1, i32::MAX].map(Value::int32), [0.0, -1.5, -f64::NAN].map(Value::double));
    [cells, ints, doubles, [Value::FALSE, Value::TRUE, Value::HOLE]].concat()
}

/// The expansions are shared, but they offer a backend its scratch registers as operands.
pub(crate) fn expansions(rig: &mut Rig) -> Checked {
    let boxed = Input::place(I64).only(boxed_values().into_iter().map(Value::bits));
    for ty in [Type::Int32, Type::Bool, Type::Float64, Type::Object, Type::String, Type::Cell] {
        let own = boxed_values().into_iter().filter(|&value| ty.kinds().admits(value));
        let unboxed = Input::register(ty.into()).only(own.map(|value| value.bits() ^ ty.box_bits(0).bits()));
        check(rig, All, I64, [unboxed], |to, with| Inst::Box { ty, to, from: register(with[0]) })?;
        check(rig, All, Width::from(ty), [boxed.clone()], |to, with| Inst::Unbox {
            ty,
            to,
            from: with[0],
            mismatch: label(),
        })?;
        check(rig, All, Width::from(ty), [boxed.clone()], |to, with| Inst::Payload {
            ty,
            to,
            from: with[0],
        })?;
    }
    for kinds in Kinds::ANY.iter().chain([Kinds::NUMBER, Kinds::HEAP, Kinds::INT32 | Kinds::STRING]) {
        check(rig, All, None, [boxed.clone()], |_, with| Inst::Branch {
            test: Test::has_kind(with[0], kinds),
            target: label(),
        })?;
    }
    for op in [IntOp::Div, IntOp::Rem] {
        check(rig, Exhaustive, I32, two_ints(), |to, with| Inst::Divide {
            op,
            to,
            left: register(with[0]),
            right: register(with[1]),
        })?;
    }
    check(rig, All, I32, [awkward_doubles()], |to, with| Inst::Truncate { to, from: register(with[0]) })?;
    check(rig, All, I32, [awkward_doubles()], |to, with| Inst::ExactInt32 {
        to,
        from: register(with[0]),
        inexact: label(),
    })?;
    for sign in [I32, F64] {
        check(rig, All, None, [Input::register(I32).only([0, 1]), Input::register(sign)], |_, with| {
            Inst::BranchNegativeZero { result: register(with[0]), sign: register(with[1]), target: label() }
        })?;
    }
    check(rig, All, None, two_ints(), |_, with| Inst::BranchNegativeZeroProduct {
        left: register(with[0]),
        right: register(with[1]),
        target: label(),
    })?;
    [0, 3, 4, 32].into_iter().try_for_each(|count| {
        check(rig, All, None, [Input::register(I32).only(INTS.map(|int| int as u64))], |_, with| {
            Inst::Switch {
                index: register(with[0]),
                cases: (1..=count).map(Label::from_u32).collect(),
                otherwise: label(),
            }
        })
    })
}
