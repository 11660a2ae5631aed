//! Writing, checking and running stubs.

use patas_cache::{Program, StubData, Writer};
use patas_layout::Value;
use patas_layout::function::MAX_STUB_DATA;
use patas_mir::eval::{self, Machine, Outcome, Stop};
use patas_mir::{Checks, Constant, IntOp, Op, Reason, Type, fields};

/// A machine with nothing but a stub's data.
struct Data(StubData);

impl Machine for Data {
    fn stub_data(&mut self, index: u8) -> eval::Result<u64> {
        Ok(self.0[usize::from(index)])
    }
}

fn adding(amount: u32) -> (Program, StubData) {
    let mut writer = Writer::new(1);
    let operands = [writer.unbox(Type::Int32, writer.input(0)), writer.index(amount)];
    let sum = writer.emit(Op::Int(IntOp::Add, Checks::OVERFLOW), &operands);
    writer.finish(sum)
}

#[test]
fn stubs_that_differ_only_in_data_have_one_program() {
    let ((program, one), (other, two)) = (adding(1), adding(2));
    assert_eq!((&program, one[0], two[0]), (&other, 1, 2));
    assert_eq!(program.data_types().collect::<Vec<_>>(), [(0, Type::Int32)]);
    assert_eq!(
        program.to_string(),
        "c1 = unbox<int32> c0\nc2 = stub_data<int32, 0>\nc3 = int<add, overflow> c1, c2\nc4 = box<int32> c3\nreturn c4"
    );
}

#[test]
fn a_program_and_its_graph_agree() {
    let (program, data) = adding(2);
    assert_eq!(program.verify(), Ok(()));
    let cases = [
        (Value::int32(40), Ok(Value::int32(42))),
        (Value::int32(i32::MAX), Err(Reason::Overflow)),
        (Value::TRUE, Err(Reason::Kind)),
    ];
    for (input, expected) in cases {
        assert_eq!(program.evaluate(&[input], &mut Data(data)), expected.map_err(Stop::Exit));
        let outcome =
            expected.map_or_else(|reason| Outcome::Exited { reason, frames: Vec::new() }, Outcome::Returned);
        assert_eq!(eval::run(&program.to_graph(), &[input.bits()], &mut Data(data), 1), outcome);
    }
}

#[track_caller]
fn assert_refused(expected: &str, write: impl FnOnce(&mut Writer)) {
    let mut writer = Writer::new(1);
    write(&mut writer);
    let result = writer.input(0);
    let error = writer.finish(result).0.verify().unwrap_err().to_string();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn a_stub_that_fails_must_have_changed_nothing() {
    assert_refused("can fail after a write", |writer| {
        let (object, slot) = (writer.unbox(Type::Object, writer.input(0)), writer.index(0));
        writer.store_at(fields::INLINE_SLOT, object, slot, writer.input(0));
        writer.unbox(Type::Int32, writer.input(0));
    });
}

#[test]
fn a_call_must_give_the_result() {
    assert_refused("must give the result", |writer| _ = writer.emit(Op::Call, &[writer.input(0); 3]));
}

#[test]
fn operands_must_have_the_right_types() {
    assert_refused("cannot take [Boxed]", |writer| _ = writer.load(fields::SLOTS, writer.input(0)));
}

#[test]
#[should_panic(expected = "the stub has more than 6 words of data")]
fn too_much_data_is_named() {
    let mut writer = Writer::new(0);
    (0..=MAX_STUB_DATA).for_each(|_| _ = writer.index(0));
}

#[test]
#[should_panic(expected = "it has more than 64 inputs and steps")]
fn too_many_steps_are_named() {
    let mut writer = Writer::new(1);
    (0..Program::MAX_LOCALS).for_each(|_| _ = writer.constant(Constant::Null));
}

#[test]
fn a_stub_may_fill_its_data() {
    let mut writer = Writer::new(1);
    (0..MAX_STUB_DATA).for_each(|_| _ = writer.index(7));
    let result = writer.input(0);
    assert_eq!(writer.finish(result).1, [7; MAX_STUB_DATA]);
}
