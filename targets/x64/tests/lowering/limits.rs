//! Entries and checks that code gets only when it needs them, and the limits past which there is no code.

use patas_backend::{Compiled, Error, MAX_FRAME_BYTES, Options, compile};
use patas_conformance::Program;
use patas_mir::{FunctionId, Module, Op};
use patas_x64::{Features, X64};

use crate::backend;

fn compiled(module: &Module) -> Result<Compiled, Error> {
    compile(module, &backend(), Options::default())
}

#[test]
fn up_to_six_parameters_arrive_in_registers() {
    let has_register_entry = |count| {
        let (program, parameters) = Program::function(count);
        compiled(&program.finish(parameters[0])).unwrap().register_entry.is_some()
    };
    assert_eq!([1, 6, 7].map(has_register_entry), [true, true, false]);
}

#[test]
fn only_code_that_calls_checks_the_stack() {
    let exits = |op, calls| {
        let (mut program, parameters) = Program::function(3);
        program.emit(op, &[]);
        let result = if calls { program.emit(Op::Call, &parameters) } else { parameters[0] };
        compiled(&program.finish(result)).unwrap().exits.len()
    };
    assert_eq!(
        [exits(Op::GuardInterrupt, false), exits(Op::GuardStack, true), exits(Op::GuardStack, false)],
        [1, 2, 0]
    );
}

#[test]
fn actual_arguments_need_a_collector() {
    let (mut program, _) = Program::function(0);
    program.module.functions[FunctionId::from_u32(0)].reads_actual_arguments = true;
    let all = program.emit(Op::ActualArguments, &[]);
    assert!(matches!(compiled(&program.finish(all)), Err(Error::NoArgumentCollector)));
}

#[test]
fn a_frame_past_the_limit_is_refused() {
    let words = (MAX_FRAME_BYTES / size_of::<u64>()) as i32;
    assert!(matches!(compiled(&Program::wide(words + 100)), Err(Error::FrameTooLarge(_))));
}

#[test]
fn other_targets_are_refused_by_name() {
    for triple in ["aarch64-unknown-linux-gnu", "x86_64-pc-windows-msvc", "x86_64-unknown-linux-gnux32"] {
        let error = X64::new(triple.parse().unwrap(), Features::ALL).unwrap_err();
        assert!(error.to_string().contains(triple), "{error}");
    }
}
