//! What typical code looks like.

use patas_backend::{Listings, Options, compile};
use patas_conformance::Program;
use patas_mir::{Barrier, Checks, Condition, Convention, IntOp, Module, Op, Type, fields};

use crate::backend;

fn listings(module: &Module) -> Listings {
    compile(module, &backend(), Options { verify: true, listings: true, ..Options::default() })
        .unwrap()
        .listings
        .unwrap()
}

#[test]
fn summing_an_array() {
    let (mut program, parameters) = Program::function(1);
    let receiver = program.parameters[1];
    program.captured = vec![receiver, parameters[0]];
    let (array, shape) =
        (program.emit(Op::Unbox(Type::Object), &parameters), program.constant(Type::Shape, 0x1000));
    let array = program.emit(Op::GuardShape, &[array, shape]);
    let elements = program.emit(Op::Load(fields::ELEMENTS), &[array]);
    let length = program.emit(Op::Load(fields::ELEMENTS_LENGTH), &[elements]);
    let ([zero, one], (header, carried)) =
        ([0, 1].map(|int| program.int(int)), program.new_block(&[Type::Int32; 2]));
    program.builder().jump(header, &[zero, zero]);

    program.block = header;
    program.captured.extend(&carried);
    program.emit(Op::GuardInterrupt, &[]);
    let goes_on = program.emit(Op::CompareInt(Condition::Less), &[carried[0], length]);
    let [body, done] = program.builder().branch(goes_on);

    program.block = body;
    let element = program.emit(Op::LoadAt(fields::INT32_ELEMENT), &[elements, carried[0]]);
    let sum = program.emit(Op::Int(IntOp::Add, Checks::OVERFLOW), &[carried[1], element]);
    let index = program.emit(Op::Int(IntOp::Add, Checks::empty()), &[carried[0], one]);
    program.builder().jump(header, &[index, sum]);

    program.block = done;
    let Listings { lir, allocated, assembly, .. } = listings(&program.finish(carried[1]));
    insta::assert_snapshot!([lir, allocated, assembly].join("\n"));
}

#[test]
fn a_stub_that_stores_has_no_frame() {
    let mut program = Program::new(Convention::Stub, &[Type::Boxed; 2]);
    let inputs = program.parameters.clone();
    let (object, shape) = (
        program.emit(Op::Unbox(Type::Object), &inputs[..1]),
        program.emit(Op::StubData(Type::Shape, 0), &[]),
    );
    let (object, slot) =
        (program.emit(Op::GuardShape, &[object, shape]), program.emit(Op::StubData(Type::Int32, 1), &[]));
    program.emit(Op::StoreAt(fields::INLINE_SLOT, Barrier::Needed), &[object, slot, inputs[1]]);
    insta::assert_snapshot!(listings(&program.finish(inputs[1])).assembly);
}
