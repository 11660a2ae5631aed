//! Stubs, in a chain that ends in a link which digests its inputs.

use patas_layout::cell::{BarrierFlags, CellKind};
use patas_layout::{Tag, Value};
use patas_lir::Emit;
use patas_mir::{Barrier, Convention, Module, Op, Reason, Type, fields};

use crate::program::Program;
use crate::rig::{Ending, Rig};
use crate::world::{self, SHAPE, World, digest};

extern "C" fn fallback(_: &mut World, link: u64, a: u64, b: u64, c: u64) -> u64 {
    digest(&[link, a, b, c])
}

/// The link of a site with no stubs.
fn site(rig: &mut Rig) -> u64 {
    let code = rig.assemble(|asm| {
        asm.enter_frame(0);
        asm.call_leaf(fallback as *const () as u64);
        asm.leave_frame();
        asm.ret();
    });
    let link = rig.world.cell(CellKind::FIRST_FREE, 0, &[code, 0, 0]) + 8;
    *word(rig, link + 8) = link;
    link
}

fn word(rig: &mut Rig, address: u64) -> &mut u64 {
    let index = (address - rig.world.memory.as_ptr() as u64) as usize / 8;
    &mut rig.world.memory[index]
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

#[test]
fn a_stub_counts_its_hits_and_hands_on_its_misses() {
    for (mut rig, calls) in [false, true].into_iter().flat_map(|calls| Rig::all().map(|rig| (rig, calls))) {
        let (values, site) = (rig.world.values(), site(&mut rig));
        let object = rig.world.cell(CellKind::OBJECT, SHAPE, &[0; 4]);
        let (compiled, code) = rig.load(&setter(calls));
        assert!(compiled.exits.is_empty());
        rig.world.stub_data = vec![0xABCD << 32 | u64::from(SHAPE), 1];
        let link = rig.world.cell(CellKind::FIRST_FREE, 0, &[code, site, 0, rig.world.stub_data[0], 1]) + 8;

        let receivers = values[1..].iter().copied().chain([Value::tagged(Tag::Object, object)]);
        for (receiver, value) in
            receivers.flat_map(|receiver| values.iter().map(move |&value| (receiver, value)))
        {
            rig.world.set_flags(object, BarrierFlags::UNLOGGED);
            *word(&mut rig, link + 16) = 0;
            let [a, b, c] = [receiver, value, Value::TRUE].map(Value::bits);
            let (expected, memory) = rig.expect(&[a, b, c]);
            let (result, hits) = match expected {
                Ending::Returned(result) => (result, 1),
                Ending::Exited(Reason::Thrown, _) => (Value::THROWN, 1),
                Ending::Exited(..) => (Value::from_bits(digest(&[site, a, b, c])), 0),
            };
            assert_eq!(rig.call(code, [link, a, b, c]), Ending::Returned(result));
            assert_eq!(std::mem::take(word(&mut rig, link + 16)), hits);
            assert!(rig.world.memory == memory);
        }
    }
}

#[test]
fn optimised_code_runs_a_site() {
    let mut rig = Rig::host();
    let site = site(&mut rig);
    let (mut program, inputs) = Program::function(2);
    let link = program.constant(Type::Pointer, site);
    program.captured = inputs.clone();
    let result = program.emit(Op::CallSite, &[link, inputs[1], inputs[0], inputs[1]]);
    rig.load(&program.finish(result));
    assert!(matches!(rig.check_arguments(&[Value::TRUE, Value::int32(4)]), Ending::Returned(_)));
}
