//! The evaluator, at the edges of each op's meaning.

use patas_bytecode::{Pc, Register};
use patas_layout::Value;
use patas_layout::number::exact_int32;
use patas_mir::eval::{self, Frame, NoMachine, Outcome, Stop, checked_int};
use patas_mir::{
    Builder, Checks, Condition, Convention, Exit, FunctionId, Graph, IntOp, Op, Reason, Resume, ResumePoint,
    Speculator, Type, fields,
};

fn evaluate(op: Op, operands: &[u64]) -> eval::Result<u64> {
    eval::evaluate(op, operands, &mut NoMachine)
}

#[test]
fn a_checked_op_gives_what_doubles_do_or_exits() {
    let edges = [i32::MIN, i32::MIN + 1, -65_536, -6, -1, 0, 1, 3, 65_536, i32::MAX];
    for (left, right) in edges.into_iter().flat_map(|left| edges.map(|right| (left, right))) {
        let (a, b) = (f64::from(left), f64::from(right));
        let cases = [
            (IntOp::Add, a + b),
            (IntOp::Sub, a - b),
            (IntOp::Mul, a * b),
            (IntOp::Div, a / b),
            (IntOp::Rem, a % b),
        ];
        for (op, double) in cases {
            assert_eq!(
                checked_int(op, op.all_checks(), left, right).ok(),
                exact_int32(double),
                "{left} {op:?} {right}"
            );
        }
    }
}

#[test]
fn an_exit_says_which_check_failed_and_an_unchecked_op_wraps() {
    let cases = [
        (IntOp::Add, i32::MAX, 1, Reason::Overflow, i32::MIN),
        (IntOp::Mul, 0, -1, Reason::NegativeZero, 0),
        (IntOp::Div, i32::MIN, -1, Reason::Overflow, i32::MIN),
        (IntOp::Div, -7, 2, Reason::Inexact, -3),
        (IntOp::Rem, 1, 0, Reason::Inexact, 0),
        (IntOp::ShiftRightUnsigned, -1, 32, Reason::Overflow, -1),
    ];
    for (op, left, right, reason, wrapped) in cases {
        assert_eq!(checked_int(op, op.all_checks(), left, right), Err(reason));
        assert_eq!(checked_int(op, Checks::empty(), left, right), Ok(wrapped));
    }
}

#[test]
fn an_int32_unboxes_to_a_double_but_not_the_reverse() {
    assert_eq!(evaluate(Op::Unbox(Type::Float64), &[Value::int32(-2).bits()]), Ok((-2f64).to_bits()));
    assert_eq!(evaluate(Op::Unbox(Type::Int32), &[Value::double(2.0).bits()]), Err(Stop::Exit(Reason::Kind)));
}

#[test]
fn nan_and_negative_zero_are_told_apart() {
    let (nan, negative_zero) = (f64::NAN.to_bits(), (-0f64).to_bits());
    assert_eq!(evaluate(Op::CompareFloat(Condition::GreaterOrEqual), &[nan, nan]), Ok(0));
    assert_eq!(evaluate(Op::CompareFloat(Condition::NotEqual), &[nan, nan]), Ok(1));
    assert_eq!(evaluate(Op::FloatToInt32(Checks::empty()), &[nan]), Err(Stop::Exit(Reason::Inexact)));
    assert_eq!(evaluate(Op::FloatToInt32(Checks::empty()), &[negative_zero]), Ok(0));
    assert_eq!(
        evaluate(Op::FloatToInt32(Checks::NEGATIVE_ZERO), &[negative_zero]),
        Err(Stop::Exit(Reason::NegativeZero))
    );
}

#[test]
fn a_bounds_check_rejects_both_ends() {
    let check = |index: i32| evaluate(Op::GuardBounds, &[u64::from(index as u32), 3]);
    let out = Err(Stop::Exit(Reason::Bounds));
    assert_eq!([-1, 0, 2, 3].map(check), [out, Ok(0), Ok(2), out]);
}

#[test]
fn without_a_machine_there_is_no_memory() {
    assert_eq!(evaluate(Op::Load(fields::SLOTS), &[16]), Err(Stop::Unsupported));
}

#[test]
fn a_run_ends_at_an_exit_with_its_frames_or_when_its_steps_do() {
    let (function, pc, register) = (FunctionId::from_u32(0), Pc::from_u32(4), Register::RECEIVER);
    let mut graph = Graph::new(Convention::Function, Some(function));
    let header = graph.new_block();
    let mut builder = Builder::new(&mut graph, Graph::ENTRY);
    let start = builder.parameter(Type::Int32);
    builder.jump(header, &[start]);
    builder.block = header;
    let value = builder.parameter(Type::Int32);
    let point = ResumePoint { function, pc, mode: Resume::At, values: vec![(register, value)], parent: None };
    builder.exit = Some(Exit { resume: builder.graph.resume_points.push(point), by: Speculator::Feedback });
    let doubled = builder.emit(Op::Int(IntOp::Add, Checks::OVERFLOW), &[value, value]);
    builder.jump(header, &[doubled]);

    let frames =
        vec![Frame { function, pc, mode: Resume::At, registers: vec![(register, Value::int32(1 << 30))] }];
    assert_eq!(
        eval::run(&graph, &[1], &mut NoMachine, 100),
        Outcome::Exited { reason: Reason::Overflow, frames }
    );
    assert_eq!(eval::run(&graph, &[0], &mut NoMachine, 100), Outcome::Stuck);
}
