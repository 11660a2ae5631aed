//! Each op alone, on edge values, with its operands in registers, in memory and as constants.

use patas_layout::cell::CellKind;
use patas_layout::{Kinds, Tag, Truthiness, Value};
use patas_mir::{Checks, KindTest, Node, Op, Reason, Terminator, Type, fields};

use super::program::{Program, edge};
use super::rig::{Ending, Rig};
use super::world::SHAPE;
use crate::Checked;
use crate::edges::{CONDITIONS, DOUBLES, FLOAT_OPS, FLOAT_UNARIES, INT_OPS, INTS};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Register,
    Memory,
    Constant,
}

/// How a `Bool` is used.
#[derive(Clone, Copy)]
enum Usage {
    Value,
    Branch,
    Select,
    Guard,
    NegatedGuard,
}

fn ints() -> Vec<Value> {
    INTS.map(Value::int32).to_vec()
}

fn doubles() -> Vec<Value> {
    DOUBLES.map(Value::double).to_vec()
}

pub(super) fn operand(program: &mut Program, form: Form, ty: Type, parameter: Node, value: Value) -> Node {
    let field = match ty {
        Type::Int32 => Some(fields::INT32_ELEMENT),
        Type::Float64 => Some(fields::DOUBLE_ELEMENT),
        Type::Boxed => Some(fields::ELEMENT),
        _ => None,
    };
    match (form, field) {
        (Form::Constant, _) => program.constant(ty, value.bits() ^ ty.box_bits(0).bits()),
        (Form::Memory, Some(field)) => {
            let zero = program.int(0);
            let cell =
                program.emit(Op::Allocate(CellKind::FIRST_ELEMENTS, Type::Cell), &[zero, zero, parameter]);
            program.emit(Op::LoadAt(field), &[cell, zero])
        }
        _ => program.emit(Op::Assume(ty), &[parameter]),
    }
}

fn use_result(program: &mut Program, usage: Usage, result: Node) {
    let (yes, no) = (program.int(10), program.int(20));
    let result = match usage {
        Usage::Value => result,
        Usage::Select => program.emit(Op::Select, &[result, yes, no]),
        Usage::Guard => program.emit(Op::Guard(Reason::Identity), &[yes, result]),
        Usage::NegatedGuard => {
            let negated = program.emit(Op::Not, &[result]);
            program.emit(Op::Guard(Reason::Identity), &[yes, negated])
        }
        Usage::Branch => {
            let (join, parameters) = program.new_block(&[Type::Int32]);
            program.builder().terminate(Terminator::Branch(result, [edge(join, &[yes]), edge(join, &[no])]));
            program.block = join;
            parameters[0]
        }
    };
    program.ret(result);
}

/// Checks an op with one or two operands of one type, on all these values.
fn check_op(rig: &mut Rig, op: Op, ty: Type, values: &[Value]) -> Checked {
    use Form::{Constant, Memory, Register};
    let arity = op.signature().operands.len();
    let forms: &[[Form; 2]] = match arity {
        1 => &[[Register; 2], [Memory; 2], [Constant, Register]],
        _ => &[
            [Register; 2],
            [Register, Memory],
            [Memory, Constant],
            [Register, Constant],
            [Constant, Register],
        ],
    };
    let usages = [Usage::Value, Usage::Branch, Usage::Select, Usage::Guard, Usage::NegatedGuard];
    let usages = if op.gives() == Type::Bool.into() { &usages[..] } else { &usages[..1] };

    for (&forms, &usage) in forms.iter().flat_map(|forms| usages.iter().map(move |usage| (forms, usage))) {
        for &constant in if forms.contains(&Constant) { values } else { &values[..1] } {
            let (mut program, parameters) = Program::function(2);
            let operands: Vec<_> =
                (0..arity).map(|at| operand(&mut program, forms[at], ty, parameters[at], constant)).collect();
            program.captured = (0..arity)
                .map(|at| if forms[at] == Memory { parameters[at] } else { operands[at] })
                .collect();
            let result = program.emit(op, &operands);
            use_result(&mut program, usage, result);
            rig.load(program.module)?;

            let choices = |at: usize| if at < arity && forms[at] != Constant { values } else { &values[..1] };
            for &left in choices(0) {
                choices(1).iter().for_each(|&right| _ = rig.check_arguments(&[left, right]));
            }
        }
    }
    Ok(())
}

pub(crate) fn int32_arithmetic_with_every_set_of_checks(rig: &mut Rig) -> Checked {
    for op in INT_OPS {
        for checks in
            (0..8).map(Checks::from_bits_truncate).filter(|&checks| op.all_checks().contains(checks))
        {
            check_op(rig, Op::Int(op, checks), Type::Int32, &ints())?;
        }
        check_op(rig, Op::StrictInt(op), Type::Int32, &ints())?;
    }
    Ok(())
}

pub(crate) fn rotation(rig: &mut Rig) -> Checked {
    check_op(rig, Op::RotateLeft, Type::Int32, &ints())?;
    Ok(())
}

pub(crate) fn double_arithmetic_and_conversions(rig: &mut Rig) -> Checked {
    rig.any_nan_will_do = true;
    let to_int32 =
        [Op::TruncateToInt32, Op::FloatToInt32(Checks::empty()), Op::FloatToInt32(Checks::NEGATIVE_ZERO)];
    for op in FLOAT_OPS.map(Op::Float).into_iter().chain(FLOAT_UNARIES.map(Op::FloatUnary)).chain(to_int32) {
        check_op(rig, op, Type::Float64, &doubles())?;
    }
    check_op(rig, Op::Int32ToFloat, Type::Int32, &ints())?;
    check_op(rig, Op::Uint32ToFloat, Type::Int32, &ints())?;
    Ok(())
}

pub(crate) fn comparisons(rig: &mut Rig) -> Checked {
    let few_ints = [0, 1, -1, 300, i32::MIN, i32::MAX].map(Value::int32);
    let few_doubles = [0.0, -0.0, 1.5, f64::NEG_INFINITY, f64::NAN].map(Value::double);
    CONDITIONS.iter().try_for_each(|&it| check_op(rig, Op::CompareInt(it), Type::Int32, &few_ints))?;
    CONDITIONS[..6]
        .iter()
        .try_for_each(|&it| check_op(rig, Op::CompareFloat(it), Type::Float64, &few_doubles))?;
    check_op(rig, Op::GuardBounds, Type::Int32, &few_ints)?;
    let values: Vec<_> = rig.world.values().into_iter().step_by(3).collect();
    check_op(rig, Op::Same, Type::Boxed, &values)?;
    check_op(rig, Op::GuardSame(Reason::Identity), Type::Boxed, &values)?;
    check_op(rig, Op::Not, Type::Bool, &[Value::FALSE, Value::TRUE])?;
    Ok(())
}

pub(crate) fn kinds_unboxing_and_truth(rig: &mut Rig) -> Checked {
    let values = rig.world.values();
    let mixed = [
        Kinds::NUMBER,
        Kinds::HEAP,
        Kinds::IMM1 | Kinds::IMM2,
        Kinds::INT32 | Kinds::STRING | Kinds::IMM7,
        Kinds::ANY,
    ];
    for kinds in Kinds::ANY.iter().chain(mixed) {
        check_op(rig, Op::HasKind(kinds), Type::Boxed, &values)?;
        check_op(rig, Op::GuardKinds(kinds.complement()), Type::Boxed, &values)?;
    }
    for ty in [Type::Int32, Type::Float64, Type::Bool, Type::Object, Type::String, Type::Cell] {
        check_op(rig, Op::Unbox(ty), Type::Boxed, &values)?;
        let fitting: Vec<_> =
            values.iter().copied().filter(|&value| ty.unboxes_from().admits(value)).collect();
        check_op(rig, Op::Assume(ty), Type::Boxed, &fitting)?;
    }
    for (zero_and_nan_are_false, empty_string_is_false) in [(true, true), (true, false), (false, false)] {
        let rules = Truthiness {
            false_immediates: Kinds::IMM1 | Kinds::IMM3,
            zero_and_nan_are_false,
            empty_string_is_false,
        };
        check_op(rig, Op::Truthy(rules), Type::Boxed, &values)?;
    }
    Ok(())
}

pub(crate) fn shapes_and_cell_kinds(rig: &mut Rig) -> Checked {
    let objects = [0x01, 0x02, 0x11, 0x13, 0x86].map(|kind| {
        Value::tagged(Tag::Object, rig.world.cell(CellKind(kind), SHAPE + u32::from(kind), &[0]))
    });
    for (mask, expected) in
        [(0xFF, 0x02), (0xFF, 0x86), (0x03, 0), (0x02, 0x02), (0x03, 0x03), (0xF0, 0x10), (0x80, 0x80)]
    {
        check_op(rig, Op::HasCellKind(KindTest { mask, expected }), Type::Object, &objects)?;
        check_op(rig, Op::GuardCellKind(KindTest { mask, expected }), Type::Object, &objects)?;
    }
    let (mut program, parameters) = Program::function(1);
    let (object, shape) = (
        program.emit(Op::Unbox(Type::Object), &parameters),
        program.constant(Type::Shape, (SHAPE + 2).into()),
    );
    program.captured = parameters;
    let checked = program.emit(Op::GuardShape, &[object, shape]);
    rig.load(program.finish(checked))?;
    assert_eq!(rig.check_arguments(&objects[..1]), Ending::Exited(Reason::Shape, objects[..1].to_vec()));
    assert_eq!(rig.check_arguments(&objects[1..]), Ending::Returned(objects[1]));
    Ok(())
}

pub(crate) fn switches_of_every_size(rig: &mut Rig) -> Checked {
    for cases in [0, 1, 3, 4, 40] {
        let (mut program, parameters) = Program::function(1);
        let (index, (join, chosen)) =
            (program.emit(Op::Unbox(Type::Int32), &parameters), program.new_block(&[Type::Int32]));
        let edges = (0..=cases).map(|case| edge(join, &[program.int(100 + case)])).collect();
        program.builder().terminate(Terminator::Switch(index, edges));
        program.block = join;
        rig.load(program.finish(chosen[0]))?;
        for index in (-2..cases + 2).chain([i32::MIN]) {
            let expected = 100 + if (0..cases).contains(&index) { index } else { cases };
            assert_eq!(rig.check_arguments(&[Value::int32(index)]), Ending::Returned(Value::int32(expected)));
        }
    }
    Ok(())
}
