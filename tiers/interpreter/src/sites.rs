//! Runs a site's chain of stubs without any machine code.

use patas_bytecode::{Register, SiteId};
use patas_layout::Value;
use patas_layout::WORD;
use patas_layout::cell::{ElementsForm, elements};
use patas_vm::{Elements, Inputs, Object, Pattern, Result, Site, Slot, Stub, Vm};

use crate::cursor::Cursor;

/// Runs a `Site` instruction. Only the first stub's pattern is tried inline.
#[inline(always)]
pub fn run_site<const N: usize>(
    vm: &mut Vm,
    mut at: Cursor,
    dst: Register,
    site: SiteId,
    given: [Value; N],
) -> Result<Cursor> {
    let site = at.site(site);
    let inputs: Inputs = std::array::from_fn(|index| given.get(index).copied().unwrap_or(Value::HOLE));
    let result = match site.stub_after(&site.link).and_then(|stub| run_pattern(vm, stub, N, inputs)) {
        Some(result) => result,
        None => run_any_site(vm, at, site, inputs)?,
    };
    site.results.record(result);
    at.finish(dst, result);
    Ok(at)
}

#[inline(always)]
pub fn run_any_site(vm: &mut Vm, at: Cursor, site: &Site, [a, b, c]: Inputs) -> Result<Value> {
    at.save();
    run_chain(vm, site, a, b, c)
}

// ANCHOR: chain
#[inline(never)]
fn run_chain(vm: &mut Vm, site: &Site, a: Value, b: Value, c: Value) -> Result<Value> {
    let (inputs, count) = ([a, b, c], site.input_count());
    let mut next = site.stub_after(&site.link);
    while let Some(stub) = next {
        let outcome = match stub.pattern {
            Pattern::Other => vm.evaluate_stub(stub, &inputs[..count]),
            _ => run_pattern(vm, stub, count, inputs).map(Ok),
        };
        if let Some(outcome) = outcome {
            return outcome;
        }
        next = site.stub_after(&stub.link);
    }
    vm.miss(site, inputs)
}
// ANCHOR_END: chain

/// Does just what the stub's program does, if its pattern is known and its guards hold. Where `count` is a
/// constant, only the patterns with that many inputs are compiled.
#[inline(always)]
fn run_pattern(vm: &mut Vm, stub: Stub, count: usize, [first, second, third]: Inputs) -> Option<Value> {
    let shaped = || Object::from_value(first).filter(|object| object.cell().tag() == stub.data(0) as u32);
    let index = || stub.data(1) as u32;
    let result = match (count, stub.pattern) {
        (1, Pattern::LoadInline) => shaped()?.get(Slot::Inline(index())),
        (1, Pattern::ConstantForShape) => shaped().map(|_| Value::from_bits(stub.data(1)))?,
        (1, Pattern::LoadOutline) => shaped()?.get(Slot::Outline(index())),
        (1, Pattern::Length) => {
            Value::int32(Some(shaped()?.elements()).filter(|it| !it.is_sparse())?.len() as i32)
        }
        (_, Pattern::Constant) => Value::from_bits(stub.data(0)),
        (0, Pattern::LoadHeld) => holder(stub).get(Slot::Outline(index())),
        (1, Pattern::StoreHeld) => store(vm, holder(stub), Slot::Outline(index()), first),
        (2, Pattern::StoreInline) => store(vm, shaped()?, Slot::Inline(index()), second),
        (2, Pattern::StoreOutline) => store(vm, shaped()?, Slot::Outline(index()), second),
        (2, Pattern::AddInline) => {
            let object = shaped()?;
            object.cell().set_tag(stub.data(2) as u32);
            store(vm, object, Slot::Inline(index()), second)
        }
        (2, Pattern::LoadElement(_)) => {
            let (elements, offset) = element(stub.pattern, first, second)?;
            Some(elements.cell().value(offset)).filter(|&value| value != Value::HOLE)?
        }
        (3, Pattern::StoreElement(form)) => {
            let (elements, offset) = element(stub.pattern, first, second)?;
            let value = match form {
                ElementsForm::INT32 => Some(third).filter(|value| value.is_int32())?,
                ElementsForm::DOUBLE => Value::double(third.as_number()?),
                _ => third,
            };
            elements.cell().set_value(&vm.heap, offset, value);
            third
        }
        _ => return None,
    };
    stub.link.hits.update(|hits| hits.wrapping_add(1));
    Some(result)
}

#[inline(always)]
fn holder(stub: Stub) -> Object {
    // SAFETY: the first word of these patterns' data is an object, which the stub keeps alive.
    Object::from_cell(unsafe { patas_heap::Cell::from_address(stub.data(0)) })
}

#[inline(always)]
fn store(vm: &Vm, object: Object, slot: Slot, value: Value) -> Value {
    object.set_slot(vm, slot, value);
    value
}

/// The elements and the offset in them, if the pattern accepts their form and the index is in bounds.
#[inline(always)]
fn element(pattern: Pattern, object: Value, index: Value) -> Option<(Elements, usize)> {
    let (elements, index) = (Object::from_value(object)?.elements(), index.as_int32()? as u32);
    let fits = pattern.form_test()?.accepts(elements.cell().kind()) && index < elements.len();
    fits.then(|| (elements, elements::VALUES_OFFSET + index as usize * WORD))
}
