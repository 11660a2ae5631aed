//! Loads, stores, write barriers and allocation.

use patas_layout::cell::{BarrierFlags, CellKind};
use patas_layout::{Tag, Value};
use patas_mir::fields::{self, Field};
use patas_mir::{Barrier, Constant, Heap, Op, Scalar, Storage, Type};

use super::ops::{Form, operand};
use super::program::Program;
use super::rig::{Ending, Rig};
use super::world::SHAPE;
use crate::Checked;

pub(crate) fn loads_stores_and_barriers(rig: &mut Rig) -> Checked {
    const fn narrow(storage: Storage) -> Field {
        Field { name: "narrow", offset: 8, storage, heap: Heap::ALL }
    }
    static NARROW: [Field; 3] = [narrow(Storage::U8), narrow(Storage::U16), narrow(Storage::Count)];

    let values = rig.world.values();
    let holders = [BarrierFlags::empty(), BarrierFlags::UNLOGGED, BarrierFlags::CARDED, BarrierFlags::all()]
        .map(|flags| {
            let cell = rig.world.cell(CellKind::FIRST_ELEMENTS, 0, &[0x1122_3344; 100]);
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
                rig.load(program.finish(loaded))?;
                holders[..if indexed { 4 } else { 2 }]
                    .iter()
                    .for_each(|&it| _ = rig.check_arguments(&[it, Value::int32(90), value]));
            }
        }
    }
    Ok(())
}

pub(crate) fn raw_loads_and_stores(rig: &mut Rig) -> Checked {
    use Scalar::{F32, F64, I8, I16, I32, U8, U16};
    const ARRAY: &Field =
        &Field { name: "array", offset: 8, storage: Storage::Address(Type::Pointer), heap: Heap::NONE };

    let values = rig.world.values();
    for scalar in [I8, U8, I16, U16, I32, F32, F64] {
        // All ones are a NaN that looks like a tag, and the rig's memory has room only in cells.
        let array = rig.world.cell(CellKind::FIRST_ELEMENTS, 0, &[u64::MAX; 12]) + 8;
        let owner = Value::tagged(Tag::Cell, rig.world.cell(CellKind::ENVIRONMENT, 1, &[array]));
        // Narrowing may keep the sign of a NaN, or not: RISC-V's does not.
        let is_open = |value: Value| scalar == F32 && value.bits() == (-f64::NAN).to_bits();
        let stored = values.iter().filter(|&&value| scalar.ty().kinds().admits(value) && !is_open(value));
        for (&value, form) in stored.flat_map(|it| [(it, Form::Register), (it, Form::Constant)]) {
            for read in [9, 10] {
                let (mut program, parameters) = Program::function(3);
                let cell = program.emit(Op::Unbox(Type::Cell), &parameters[..1]);
                let array = program.emit(Op::Load(ARRAY), &[cell]);
                let index = operand(&mut program, form, Type::Int32, parameters[1], Value::int32(9));
                let stored = operand(&mut program, form, scalar.ty(), parameters[2], value);
                program.emit(Op::StoreRaw(scalar), &[cell, array, index, stored]);
                let read = program.builder().int32(read);
                let loaded = program.emit(Op::LoadRaw(scalar), &[cell, array, read]);
                rig.load(program.finish(loaded))?;
                let ending = rig.check_arguments(&[owner, Value::int32(9), value]);
                assert!(matches!(ending, Ending::Returned(number) if number.is_number()));
            }
        }
    }
    Ok(())
}

pub(crate) fn allocation_writes_every_word_on_both_paths(rig: &mut Rig) -> Checked {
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
    rig.load(program.finish(cell))?;
    assert!(
        matches!(rig.check_arguments(&[Value::int32(-3), Value::TRUE]), Ending::Returned(object) if object.is_object())
    );
    Ok(())
}

pub(crate) fn allocations_share_reserved_room_while_it_lasts(rig: &mut Rig) -> Checked {
    // Room for none of the cells, for some, and for more than come before the exit.
    for words in [2, 7, 9, 40] {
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
        rig.load(program.finish(cell))?;
        assert!(matches!(rig.check_arguments(&[Value::int32(5), Value::TRUE]), Ending::Returned(_)));
        assert!(!matches!(rig.check_arguments(&[Value::TRUE, Value::TRUE]), Ending::Returned(_)));
    }
    Ok(())
}

pub(crate) fn a_forced_barrier_remembers_the_cell_whatever_is_stored(rig: &mut Rig) -> Checked {
    let holder = rig.world.cell(CellKind::ENVIRONMENT, 2, &[0, 0, 0]);
    let (mut program, parameters) = Program::function(2);
    let cell = program.emit(Op::Unbox(Type::Cell), &parameters[..1]);
    for (index, barrier) in [(0, Barrier::Forced), (1, Barrier::Covered)] {
        let index = program.builder().int32(index);
        program.emit(Op::StoreAt(fields::CAPTURED, barrier), &[cell, index, parameters[1]]);
    }
    rig.load(program.finish(parameters[1]))?;
    rig.world.set_flags(holder, BarrierFlags::UNLOGGED);
    let ending = rig.check_arguments(&[Type::Cell.box_bits(holder), Value::TRUE]);
    assert_eq!(ending, Ending::Returned(Value::TRUE));
    Ok(())
}
