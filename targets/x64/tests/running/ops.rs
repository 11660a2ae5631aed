//! Each op alone, on edge values, with its operands in registers, in memory and as constants.

use patas_layout::cell::{BarrierFlags, CellKind};
use patas_layout::{Kinds, Tag, Truthiness, Value};
use patas_mir::fields::{self, Field};
use patas_mir::{
    Barrier, Checks, Condition, Constant, FloatOp, FloatUnary, Heap, IntOp, KindTest, Node, Op, Reason,
    Storage, Terminator, Type,
};

use crate::program::{Program, edge};
use crate::rig::{Ending, Rig};
use crate::world::SHAPE;

pub const INTS: [i32; 17] =
    [0, 1, -1, 2, -2, 3, 5, -7, 8, 31, 32, 641, 65536, -65536, i32::MAX, i32::MIN, i32::MIN + 1];
pub const INT_OPS: [IntOp; 11] = {
    use IntOp::*;
    [Add, Sub, Mul, Div, Rem, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned]
};
pub const FLOAT_OPS: [FloatOp; 4] = [FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Div];
pub const FLOAT_UNARIES: [FloatUnary; 5] = {
    use FloatUnary::*;
    [Negate, Abs, Sqrt, Floor, Ceil]
};
/// The last is only for integers.
pub const CONDITIONS: [Condition; 7] = {
    use Condition::*;
    [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, Below]
};
#[rustfmt::skip]
pub const DOUBLES: [f64; 20] = [
    0.0, -0.0, 1.0, -0.5, 2.5, -4.0, 5e-324, 8.98846567431158e307, 2147483647.0, 2147483648.0, -2147483648.0, -2147483649.5,
    4294967297.0, -9223372036854775808.0, 9223372036854777856.0, -1.2345678912345e22, 1e300, f64::INFINITY, f64::NEG_INFINITY, f64::NAN,
];

#[derive(Clone, Copy, PartialEq)]
enum Form {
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

fn operand(program: &mut Program, form: Form, ty: Type, parameter: Node, value: Value) -> Node {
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
fn check_op(rig: &mut Rig, op: Op, ty: Type, values: &[Value]) {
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
            rig.load(&program.module);

            let choices = |at: usize| if at < arity && forms[at] != Constant { values } else { &values[..1] };
            for &left in choices(0) {
                choices(1).iter().for_each(|&right| _ = rig.check_arguments(&[left, right]));
            }
        }
    }
}

#[test]
fn int32_arithmetic_with_every_set_of_checks() {
    for mut rig in Rig::all() {
        for op in INT_OPS {
            for checks in
                (0..8).map(Checks::from_bits_truncate).filter(|&checks| op.all_checks().contains(checks))
            {
                check_op(&mut rig, Op::Int(op, checks), Type::Int32, &ints());
            }
            check_op(&mut rig, Op::StrictInt(op), Type::Int32, &ints());
        }
    }
}

#[test]
fn rotation() {
    for mut rig in Rig::all() {
        check_op(&mut rig, Op::RotateLeft, Type::Int32, &ints());
    }
}

#[test]
fn double_arithmetic_and_conversions() {
    for mut rig in Rig::all() {
        rig.any_nan_will_do = true;
        let to_int32 =
            [Op::TruncateToInt32, Op::FloatToInt32(Checks::empty()), Op::FloatToInt32(Checks::NEGATIVE_ZERO)];
        for op in
            FLOAT_OPS.map(Op::Float).into_iter().chain(FLOAT_UNARIES.map(Op::FloatUnary)).chain(to_int32)
        {
            check_op(&mut rig, op, Type::Float64, &doubles());
        }
        check_op(&mut rig, Op::Int32ToFloat, Type::Int32, &ints());
        check_op(&mut rig, Op::Uint32ToFloat, Type::Int32, &ints());
    }
}

#[test]
fn comparisons() {
    let few_ints = [0, 1, -1, 300, i32::MIN, i32::MAX].map(Value::int32);
    let few_doubles = [0.0, -0.0, 1.5, f64::NEG_INFINITY, f64::NAN].map(Value::double);
    for mut rig in Rig::all() {
        CONDITIONS.iter().for_each(|&it| check_op(&mut rig, Op::CompareInt(it), Type::Int32, &few_ints));
        CONDITIONS[..6]
            .iter()
            .for_each(|&it| check_op(&mut rig, Op::CompareFloat(it), Type::Float64, &few_doubles));
        check_op(&mut rig, Op::GuardBounds, Type::Int32, &few_ints);
        let values: Vec<_> = rig.world.values().into_iter().step_by(3).collect();
        check_op(&mut rig, Op::Same, Type::Boxed, &values);
        check_op(&mut rig, Op::GuardSame(Reason::Identity), Type::Boxed, &values);
        check_op(&mut rig, Op::Not, Type::Bool, &[Value::FALSE, Value::TRUE]);
    }
}

#[test]
fn kinds_unboxing_and_truth() {
    for mut rig in Rig::all() {
        let values = rig.world.values();
        let mixed = [
            Kinds::NUMBER,
            Kinds::HEAP,
            Kinds::IMM1 | Kinds::IMM2,
            Kinds::INT32 | Kinds::STRING | Kinds::IMM7,
            Kinds::ANY,
        ];
        for kinds in
            values.iter().map(|value| value.kind()).chain(mixed).collect::<std::collections::HashSet<_>>()
        {
            check_op(&mut rig, Op::HasKind(kinds), Type::Boxed, &values);
            check_op(&mut rig, Op::GuardKinds(kinds.complement()), Type::Boxed, &values);
        }
        for ty in [Type::Int32, Type::Float64, Type::Bool, Type::Object, Type::String, Type::Cell] {
            check_op(&mut rig, Op::Unbox(ty), Type::Boxed, &values);
            let fitting: Vec<_> =
                values.iter().copied().filter(|&value| ty.unboxes_from().admits(value)).collect();
            check_op(&mut rig, Op::Assume(ty), Type::Boxed, &fitting);
        }
        for (zero_and_nan_are_false, empty_string_is_false) in [(true, true), (true, false), (false, false)] {
            let rules = Truthiness {
                false_immediates: Kinds::IMM1 | Kinds::IMM3,
                zero_and_nan_are_false,
                empty_string_is_false,
            };
            check_op(&mut rig, Op::Truthy(rules), Type::Boxed, &values);
        }
    }
}

#[test]
fn shapes_and_cell_kinds() {
    for mut rig in Rig::all() {
        let objects = [0x01, 0x02, 0x11, 0x13, 0x86].map(|kind| {
            Value::tagged(Tag::Object, rig.world.cell(CellKind(kind), SHAPE + u32::from(kind), &[0]))
        });
        for (mask, expected) in
            [(0xFF, 0x02), (0xFF, 0x86), (0x03, 0), (0x02, 0x02), (0x03, 0x03), (0xF0, 0x10), (0x80, 0x80)]
        {
            check_op(&mut rig, Op::HasCellKind(KindTest { mask, expected }), Type::Object, &objects);
            check_op(&mut rig, Op::GuardCellKind(KindTest { mask, expected }), Type::Object, &objects);
        }
        let (mut program, parameters) = Program::function(1);
        let (object, shape) = (
            program.emit(Op::Unbox(Type::Object), &parameters),
            program.constant(Type::Shape, (SHAPE + 2).into()),
        );
        program.captured = parameters;
        let checked = program.emit(Op::GuardShape, &[object, shape]);
        rig.load(&program.finish(checked));
        assert_eq!(rig.check_arguments(&objects[..1]), Ending::Exited(Reason::Shape, objects[..1].to_vec()));
        assert_eq!(rig.check_arguments(&objects[1..]), Ending::Returned(objects[1]));
    }
}

#[test]
fn loads_stores_and_barriers() {
    const fn narrow(storage: Storage) -> Field {
        Field { name: "narrow", offset: 8, storage, heap: Heap::ALL }
    }
    static NARROW: [Field; 3] = [narrow(Storage::U8), narrow(Storage::U16), narrow(Storage::Count)];

    let mut rig = Rig::host();
    let values = rig.world.values();
    let holders = [BarrierFlags::empty(), BarrierFlags::UNLOGGED, BarrierFlags::CARDED, BarrierFlags::all()]
        .map(|flags| {
            let cell = rig.world.cell(CellKind::FIRST_ELEMENTS, 0, &[0x1122_3344_5566_7788; 100]);
            rig.world.set_flags(cell, flags);
            Value::tagged(Tag::Cell, cell)
        });
    let all = [fields::ELEMENT, fields::INT32_ELEMENT, fields::DOUBLE_ELEMENT, fields::ELEMENTS]
        .into_iter()
        .chain(&NARROW);
    for (field, form) in all.flat_map(|field| [Form::Register, Form::Constant].map(|form| (field, form))) {
        let ty = field.storage.ty();
        for &value in values.iter().filter(|&&value| ty.kinds().admits(value)) {
            for (barrier, indexed) in
                [(Barrier::Needed, true), (Barrier::Needed, false), (Barrier::Omitted, true)]
            {
                let (mut program, parameters) = Program::function(3);
                let cell = program.emit(Op::Unbox(Type::Cell), &parameters[..1]);
                let index = operand(&mut program, form, Type::Int32, parameters[1], Value::int32(90));
                let stored = operand(&mut program, form, ty, parameters[2], value);
                let loaded = if indexed {
                    program.emit(Op::StoreAt(field, barrier), &[cell, index, stored]);
                    program.emit(Op::LoadAt(field), &[cell, index])
                } else {
                    program.emit(Op::Store(field, barrier), &[cell, stored]);
                    program.emit(Op::Load(field), &[cell])
                };
                rig.load(&program.finish(loaded));
                holders[..if indexed { 4 } else { 2 }]
                    .iter()
                    .for_each(|&it| _ = rig.check_arguments(&[it, Value::int32(90), value]));
            }
        }
    }
}

#[test]
fn allocation_writes_every_word_on_both_paths() {
    let mut rig = Rig::host();
    let (mut program, parameters) = Program::function(2);
    let (int, shape) =
        (program.emit(Op::Unbox(Type::Int32), &parameters[..1]), program.constant(Type::Shape, SHAPE.into()));
    let (double, hole) = (program.emit(Op::Int32ToFloat, &[int]), program.builder().value(Value::HOLE));
    let mut cell = program.builder().constant(Constant::Null);
    for tag in [int, shape, shape, int] {
        cell = program.emit(
            Op::Allocate(CellKind::OBJECT, Type::Object),
            &[tag, cell, int, double, hole, hole, parameters[1]],
        );
    }
    rig.load(&program.finish(cell));
    assert!(
        matches!(rig.check_arguments(&[Value::int32(-3), Value::TRUE]), Ending::Returned(object) if object.is_object())
    );
}

#[test]
fn allocations_share_reserved_room_while_it_lasts() {
    // Room for none of the cells, for some, and for more than come before the exit.
    for words in [2, 7, 9, 40] {
        let mut rig = Rig::host();
        let (mut program, parameters) = Program::function(2);
        let (tag, mut cell) = (program.builder().int32(1), program.builder().constant(Constant::Null));
        program.emit(Op::Reserve(words), &[]);
        for size in [3, 4, 2, 3] {
            if size == 2 {
                program.emit(Op::Unbox(Type::Int32), &parameters[..1]);
            }
            let operands = [tag, cell, parameters[1], parameters[0]];
            cell = program.emit(Op::Allocate(CellKind::ENVIRONMENT, Type::Cell), &operands[..size]);
        }
        rig.load(&program.finish(cell));
        assert!(matches!(rig.check_arguments(&[Value::int32(5), Value::TRUE]), Ending::Returned(_)));
        assert!(!matches!(rig.check_arguments(&[Value::TRUE, Value::TRUE]), Ending::Returned(_)));
    }
}

#[test]
fn a_forced_barrier_remembers_the_cell_whatever_is_stored() {
    let mut rig = Rig::host();
    let holder = rig.world.cell(CellKind::ENVIRONMENT, 2, &[0, 0, 0]);
    let (mut program, parameters) = Program::function(2);
    let cell = program.emit(Op::Unbox(Type::Cell), &parameters[..1]);
    for (index, barrier) in [(0, Barrier::Forced), (1, Barrier::Covered)] {
        let index = program.builder().int32(index);
        program.emit(Op::StoreAt(fields::CAPTURED, barrier), &[cell, index, parameters[1]]);
    }
    rig.load(&program.finish(parameters[1]));
    rig.world.set_flags(holder, BarrierFlags::UNLOGGED);
    let ending = rig.check_arguments(&[Type::Cell.box_bits(holder), Value::TRUE]);
    assert_eq!(ending, Ending::Returned(Value::TRUE));
}

#[test]
fn switches_of_every_size() {
    let mut rig = Rig::host();
    for cases in [0, 1, 3, 4, 40] {
        let (mut program, parameters) = Program::function(1);
        let (index, (join, chosen)) =
            (program.emit(Op::Unbox(Type::Int32), &parameters), program.new_block(&[Type::Int32]));
        let edges = (0..=cases).map(|case| edge(join, &[program.int(100 + case)])).collect();
        program.builder().terminate(Terminator::Switch(index, edges));
        program.block = join;
        rig.load(&program.finish(chosen[0]));
        for index in (-2..cases + 2).chain([i32::MIN]) {
            let expected = 100 + if (0..cases).contains(&index) { index } else { cases };
            assert_eq!(rig.check_arguments(&[Value::int32(index)]), Ending::Returned(Value::int32(expected)));
        }
    }
}
