//! Stubs, in a chain that ends in a link which mixes its data with its inputs.

use patas_layout::cell::{BarrierFlags, CellKind};
use patas_layout::function::StubLink;
use patas_layout::{Address, Tag, Value, WORD};
use patas_mir::{Barrier, Convention, Module, Op, Reason, Type, fields};

use super::program::Program;
use super::rig::{Ending, Rig};
use super::world::{self, SHAPE};
use crate::Checked;

/// The link of a site with no stubs. It does what [`World::run_site`](world::World::run_site) says.
fn site(rig: &mut Rig) -> Result<Address, String> {
    let mut program = Program::new(Convention::Stub, &[Type::Boxed; 3]);
    let (data, inputs) = (program.emit(Op::StubData(Type::Boxed, 0), &[]), program.parameters.clone());
    let mixed = inputs.into_iter().fold(data, |a, b| program.emit(Op::CallHelper(&world::MIX), &[a, b]));
    let code = rig.load(program.finish(mixed))?.entry();
    let link = rig.world.cell(CellKind::FIRST_FREE, 0, &[code, 0, 0, Value::int32(99).bits()]) + WORD as u64;
    *rig.world.word(link + StubLink::NEXT_OFFSET as u64) = link;
    Ok(link)
}

/// Stores its second input in an object of a known shape, and perhaps calls helpers around that.
fn setter(calls: bool) -> Module {
    let mut program = Program::new(Convention::Stub, &[Type::Boxed; 3]);
    let inputs = program.parameters.clone();
    let object = program.emit(Op::Unbox(Type::Object), &inputs[..1]);
    let first = if calls { program.emit(Op::CallHelper(&world::MIX), &inputs[1..]) } else { inputs[2] };
    let (shape, slot) =
        (program.emit(Op::StubData(Type::Shape, 0), &[]), program.emit(Op::StubData(Type::Int32, 1), &[]));
    let object = program.emit(Op::GuardShape, &[object, shape]);
    program.emit(Op::StoreAt(fields::INLINE_SLOT, Barrier::Needed), &[object, slot, inputs[1]]);
    let result =
        if calls { program.emit(Op::CallHelper(&world::MIX_OR_THROW), &[first, inputs[1]]) } else { first };
    program.finish(result)
}

pub(crate) fn a_stub_counts_its_hits_and_hands_on_its_misses(rig: &mut Rig) -> Checked {
    let (values, site) = (rig.world.values(), site(rig)?);
    let object = rig.world.cell(CellKind::OBJECT, SHAPE, &[0; 4]);
    rig.world.set_flags(object, BarrierFlags::UNLOGGED);
    for calls in [false, true] {
        let code = rig.load(setter(calls))?.entry();
        let words = [code, site, 0, 0xABCD << 32 | u64::from(SHAPE), 1];
        let link = rig.world.cell(CellKind::FIRST_FREE, 0, &words) + WORD as u64;
        rig.world.link = link;

        let receivers = values[1..].iter().copied().chain([Value::tagged(Tag::Object, object)]);
        for (receiver, value) in
            receivers.flat_map(|receiver| values.iter().map(move |&value| (receiver, value)))
        {
            let inputs = [receiver, value, Value::TRUE];
            let [a, b, c] = inputs.map(Value::bits);
            let (ending, mut after) = rig.evaluate(&[a, b, c]);
            let result = match ending {
                Ending::Returned(result) => Some(result),
                Ending::Exited(Reason::Thrown, _) => Some(Value::THROWN),
                Ending::Exited(..) => None,
            };
            result.inspect(|_| after.count_hit(link));
            let result = result.unwrap_or_else(|| Value::from_bits(after.run_site(site, &[a, b, c])));
            rig.expect([link, a, b, c], &inputs, Ending::Returned(result), after);
        }
    }
    Ok(())
}

pub(crate) fn optimised_code_runs_a_site(rig: &mut Rig) -> Checked {
    let site = site(rig)?;
    let (mut program, inputs) = Program::function(2);
    let link = program.constant(Type::Pointer, site);
    program.captured = inputs.clone();
    let result = program.emit(Op::CallSite, &[link, inputs[1], inputs[0], inputs[1]]);
    rig.load(program.finish(result))?;
    assert!(matches!(rig.check_arguments(&[Value::TRUE, Value::int32(4)]), Ending::Returned(_)));
    Ok(())
}
