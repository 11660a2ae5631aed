//! Entries, calls, interrupts, and functions that are very wide or very long.

use patas_bytecode::Register;
use patas_layout::cell::CellKind;
use patas_layout::context::Context;
use patas_layout::{Tag, Value};
use patas_lir::Location;
use patas_mir::{Checks, Convention, Frequency, FunctionId, IntOp, Module, Node, Op, Reason, Type};

use super::program::Program;
use super::rig::{Ending, Rig};
use super::world;
use crate::Checked;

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

pub(crate) fn guest_calls_pad_and_drop_arguments(rig: &mut Rig) -> Checked {
    let others = rig.world.values();
    for declared in [0, 1, 2, 5, 6, 7, 12] {
        let callee = rig.load(mixer(declared))?;
        let (compiled, start) = (&callee.compiled, callee.start);
        if compiled.register_entry.is_some() != rig.conventions().has_register_entry(declared as u16, false) {
            return Err(format!(
                "with {declared} parameters, the register entry is {:?}",
                compiled.register_entry
            ));
        }
        let entries =
            [compiled.entry, compiled.register_entry.unwrap_or(0)].map(|offset| start + u64::from(offset));
        let function = rig.world.cell(CellKind::FIRST_FREE, 0, &entries);
        let closure = Value::tagged(Tag::Object, rig.world.cell(CellKind::CLOSURE, 0, &[0, 0, function, 0]));
        rig.world.callee = Some(callee.module.clone());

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
            rig.load(program.finish(result))?;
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
    Ok(())
}

pub(crate) fn a_throw_exits_with_its_values_in_the_frame(rig: &mut Rig) -> Checked {
    for op in [Op::CallHelper(&world::MIX_OR_THROW), Op::CallSpread(&world::SPREAD, None)] {
        let (mut program, parameters) = Program::function(1);
        let (int, cell) =
            (program.emit(Op::Unbox(Type::Int32), &parameters), program.constant(Type::Cell, 64));
        let double = program.emit(Op::Int32ToFloat, &[int]);
        program.captured = vec![parameters[0], program.boxed(double), program.boxed(cell)];
        let result = program
            .emit(op, &[parameters[0], parameters[0], parameters[0], cell][..op.signature().operands.len()]);
        let loaded = rig.load(program.finish(result))?;

        let exit =
            loaded.compiled.calls.iter().find_map(|call| call.exit).map(|exit| &loaded.compiled.exits[exit]);
        if exit.is_none_or(|exit| exit.values.iter().any(|value| matches!(value.0, Location::Register(_)))) {
            return Err(format!("a call needs an exit with no value in a register, and has {exit:?}"));
        }
        let throws = numbers(64)
            .into_iter()
            .filter(|&int| matches!(rig.check_arguments(&[int]), Ending::Exited(Reason::Thrown, _)));
        assert!((1..64).contains(&throws.count()));
    }
    Ok(())
}

pub(crate) fn actual_arguments_are_collected_before_padding_shows(rig: &mut Rig) -> Checked {
    let (mut program, parameters) = Program::function(2);
    program.module.functions[FunctionId::from_u32(0)].reads_actual_arguments = true;
    let all = program.emit(Op::ActualArguments, &[]);
    let result = mix_all(&mut program, &[all, parameters[0], parameters[1]]);
    rig.load(program.finish(result))?;
    (0..5).for_each(|count| _ = rig.check_arguments(&numbers(count)));
    Ok(())
}

pub(crate) fn a_replacement_reads_its_registers(rig: &mut Rig) -> Checked {
    let registers = [9, 0, 4].map(|index| Register::new(index).unwrap());
    let mut program = Program::new(Convention::Replacement(registers.to_vec()), &[Type::Boxed; 3]);
    let all = program.parameters.clone();
    let result = mix_all(&mut program, &all);
    rig.load(program.finish(result))?;
    assert!(matches!(rig.check(&numbers(10)), Ending::Returned(_)));
    Ok(())
}

pub(crate) fn interrupts_stop_loops_and_callers(rig: &mut Rig) -> Checked {
    for (op, calls) in [(Op::GuardInterrupt, false), (Op::GuardStack, true)] {
        let (mut program, parameters) = Program::function(3);
        program.emit(op, &[]);
        let result = if calls { program.emit(Op::Call, &parameters) } else { parameters[0] };
        rig.load(program.finish(result))?;
        assert!(matches!(rig.check_arguments(&numbers(3)), Ending::Returned(_)));
        *rig.world.context(Context::STACK_LIMIT_OFFSET) = u64::MAX;
        assert_eq!(rig.check_arguments(&numbers(3)), Ending::Exited(Reason::Interrupt, Vec::new()));
        *rig.world.context(Context::STACK_LIMIT_OFFSET) = 0;
    }
    Ok(())
}

pub(crate) fn thousands_of_live_values_fit(rig: &mut Rig) -> Checked {
    rig.load(Program::wide(2000))?;
    assert!(matches!(rig.check_arguments(&[Value::int32(77)]), Ending::Returned(_)));
    Ok(())
}

pub(crate) fn a_very_long_function_runs(rig: &mut Rig) -> Checked {
    let (mut program, parameters) = Program::function(1);
    let step = program.emit(Op::Unbox(Type::Int32), &parameters);
    let sum = (1..50_000).fold(step, |sum, _| {
        program.captured = vec![parameters[0], sum];
        program.emit(Op::Int(IntOp::Add, Checks::OVERFLOW), &[sum, step])
    });
    rig.load(program.finish(sum))?;
    assert_eq!(rig.check_arguments(&[Value::int32(3)]), Ending::Returned(Value::int32(150_000)));
    assert!(matches!(rig.check_arguments(&[Value::int32(1 << 16)]), Ending::Exited(Reason::Overflow, _)));
    Ok(())
}
