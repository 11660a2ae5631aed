//! Entries, calls, and the limits on them.

use patas_backend::{Backend, Error, Options, compile};
use patas_bytecode::Register;
use patas_layout::cell::CellKind;
use patas_layout::{Tag, Value};
use patas_lir::Location;
use patas_mir::{Checks, Convention, Frequency, FunctionId, IntOp, Module, Node, Op, Reason, Type};
use patas_x64::{Features, X64};

use crate::program::Program;
use crate::rig::{Ending, Rig};
use crate::world;

fn numbers(count: usize) -> Vec<Value> {
    (0..count as i32).map(Value::int32).collect()
}

fn mix_all(program: &mut Program, values: &[Node]) -> Node {
    let boxed: Vec<_> = values.iter().map(|&value| program.boxed(value)).collect();
    boxed.into_iter().reduce(|a, b| program.emit(Op::CallHelper(&world::MIX), &[a, b])).unwrap()
}

fn mixer(parameter_count: usize) -> Module {
    let (mut program, _) = Program::function(parameter_count);
    let all = program.parameters.clone();
    let result = mix_all(&mut program, &all);
    program.finish(result)
}

#[test]
fn guest_calls_pad_and_drop_arguments() {
    let mut rig = Rig::host();
    let others = rig.world.values();
    for declared in [0, 2, 6, 7, 12] {
        let callee = mixer(declared);
        let (compiled, start) = rig.load(&callee);
        assert_eq!(compiled.register_entry.is_some(), declared <= 6);
        let entries =
            [compiled.entry, compiled.register_entry.unwrap_or(0)].map(|offset| start + u64::from(offset));
        let function = rig.world.cell(CellKind::FIRST_FREE, 0, &entries);
        let closure = Value::tagged(Tag::Object, rig.world.cell(CellKind::CLOSURE, 0, &[0, 0, function, 0]));
        rig.world.callee = Some(callee);

        for (given, known) in (0..9).flat_map(|given| [(given, false), (given, true)]) {
            let (mut program, mut operands) = Program::function(3 + given);
            let op = if known {
                Op::CallKnown(program.declare(function, declared, false), Frequency(1))
            } else {
                Op::Call
            };
            if known {
                operands[0] = program.emit(Op::Unbox(Type::Object), &operands[..1]);
            }
            program.captured = operands.clone();
            program.emit(Op::GuardStack, &[]);
            let results = [program.emit(op, &operands), program.emit(op, &operands)];
            let result = mix_all(&mut program, &results);
            rig.load(&program.finish(result));
            let plain =
                others.iter().enumerate().filter(|&(index, _)| !known && index != 1).map(|(_, &value)| value);
            for callee in plain.chain([closure]) {
                assert!(matches!(
                    rig.check_arguments(&[vec![callee], numbers(2 + given)].concat()),
                    Ending::Returned(_)
                ));
            }
        }
    }
}

#[test]
fn a_throw_exits_with_its_values_in_the_frame() {
    let mut rig = Rig::host();
    for op in [Op::CallHelper(&world::MIX_OR_THROW), Op::CallSpread(&world::SPREAD, None)] {
        let (mut program, parameters) = Program::function(1);
        let (int, cell) =
            (program.emit(Op::Unbox(Type::Int32), &parameters), program.constant(Type::Cell, 64));
        let double = program.emit(Op::Int32ToFloat, &[int]);
        program.captured = vec![parameters[0], program.boxed(double), program.boxed(cell)];
        let result = program
            .emit(op, &[parameters[0], parameters[0], parameters[0], cell][..op.signature().operands.len()]);
        let (compiled, _) = rig.load(&program.finish(result));

        let exit = &compiled.exits[compiled.calls[0].exit.unwrap()];
        assert!(matches!(
            *exit.values,
            [
                (Location::Slot(_), _),
                (Location::Slot(_), Type::Float64),
                (Location::Constant(64), Type::Cell)
            ]
        ));
        let throws = numbers(64)
            .into_iter()
            .filter(|&int| matches!(rig.check_arguments(&[int]), Ending::Exited(Reason::Thrown, _)));
        assert!((1..64).contains(&throws.count()));
    }
}

#[test]
fn actual_arguments_are_collected_before_padding_shows() {
    let mut rig = Rig::host();
    let (mut program, parameters) = Program::function(2);
    program.module.functions[FunctionId::from_u32(0)].reads_actual_arguments = true;
    let all = program.emit(Op::ActualArguments, &[]);
    let result = mix_all(&mut program, &[all, parameters[0], parameters[1]]);
    let module = program.finish(result);
    assert_eq!(rig.load(&module).0.register_entry, None);
    (0..5).for_each(|count| _ = rig.check_arguments(&numbers(count)));
    assert!(matches!(compile(&module, &*rig.backend, Options::default()), Err(Error::NoArgumentCollector)));
}

#[test]
fn a_replacement_reads_its_registers() {
    let mut rig = Rig::host();
    let registers = [9, 0, 4].map(|index| Register::new(index).unwrap());
    let mut program = Program::new(Convention::Replacement(registers.to_vec()), &[Type::Boxed; 3]);
    let all = program.parameters.clone();
    let result = mix_all(&mut program, &all);
    rig.load(&program.finish(result));
    assert!(matches!(rig.check(&numbers(10)), Ending::Returned(_)));
}

#[test]
fn interrupts_stop_loops_and_callers_but_not_leaves() {
    let mut rig = Rig::host();
    for (op, calls, exits) in
        [(Op::GuardInterrupt, false, 1), (Op::GuardStack, true, 2), (Op::GuardStack, false, 0)]
    {
        let (mut program, parameters) = Program::function(3);
        program.emit(op, &[]);
        let result = if calls { program.emit(Op::Call, &parameters) } else { parameters[0] };
        assert_eq!(rig.load(&program.finish(result)).0.exits.len(), exits);
        assert!(matches!(rig.check_arguments(&numbers(3)), Ending::Returned(_)));
        if exits > 0 {
            *rig.world.context.stack_limit.get_mut() = u64::MAX;
            assert_eq!(rig.check_arguments(&numbers(3)), Ending::Exited(Reason::Interrupt, Vec::new()));
            *rig.world.context.stack_limit.get_mut() = 0;
        }
    }
}

/// Makes `count` values, and only then adds them up.
fn wide(count: i32) -> Module {
    let (mut program, parameters) = Program::function(1);
    let int = program.emit(Op::Unbox(Type::Int32), &parameters);
    let constants: Vec<_> = (0..count).map(|term| program.int(term)).collect();
    let terms: Vec<_> = constants
        .iter()
        .map(|&term| program.emit(Op::Int(IntOp::Xor, Checks::empty()), &[int, term]))
        .collect();
    let sum = terms
        .into_iter()
        .reduce(|a, b| program.emit(Op::Int(IntOp::Add, Checks::OVERFLOW), &[a, b]))
        .unwrap();
    program.finish(sum)
}

#[test]
fn thousands_of_live_values_fit_until_the_frame_limit() {
    let mut rig = Rig::host();
    rig.load(&wide(2000));
    assert!(matches!(rig.check_arguments(&[Value::int32(77)]), Ending::Returned(_)));
    assert!(matches!(compile(&wide(8300), &*rig.backend, Options::default()), Err(Error::FrameTooLarge(_))));
}

#[test]
fn a_very_long_function_runs() {
    let mut rig = Rig::host();
    let (mut program, parameters) = Program::function(1);
    let step = program.emit(Op::Unbox(Type::Int32), &parameters);
    let sum = (1..50_000).fold(step, |sum, _| {
        program.captured = vec![parameters[0], sum];
        program.emit(Op::Int(IntOp::Add, Checks::OVERFLOW), &[sum, step])
    });
    rig.load(&program.finish(sum));
    assert_eq!(rig.check_arguments(&[Value::int32(3)]), Ending::Returned(Value::int32(150_000)));
    assert!(matches!(rig.check_arguments(&[Value::int32(1 << 16)]), Ending::Exited(Reason::Overflow, _)));
}

#[test]
fn other_targets_are_refused_by_name() {
    for triple in ["aarch64-unknown-linux-gnu", "x86_64-pc-windows-msvc", "x86_64-unknown-linux-gnux32"] {
        let error = X64::new(triple.parse().unwrap(), Features::ALL).unwrap_err();
        assert!(error.to_string().contains(triple), "{error}");
    }
    assert_eq!(X64::host().unwrap().name(), "x64");
}
