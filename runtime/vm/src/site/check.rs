//! Under `verify`, checks stubs against their sites' generic functions.
//!
//! No lower tier runs a *checked* stub, so its inputs end up at [`Vm::miss`]. There the stub is rehearsed:
//! evaluated with its writes held back. Then the generic function does the real work, which must give a like
//! result and leave in memory what the stub would have written. So nothing happens twice, and a wrong stub does
//! no harm. What Warp has copied runs unchecked.
//!
//! A stub is checked if its site is deterministic and its effects can all be held back: it calls no guest code
//! and no helper that writes, and it writes nothing outside the heap. A write that the stub leaves out goes unnoticed.

use patas_cache::Program;
use patas_layout::cell::{CellKind, TAG_OFFSET};
use patas_layout::{Address, Integers, Value};
use patas_mir::eval::{self, Machine};
use patas_mir::{Barrier, Exits, Heap, Op};
use smallvec::SmallVec;

use super::machine::{StubMachine, cell_at, evaluate};
use crate::{
    Closure, Elements, Environment, Generic, Inputs, Object, Result, Site, Slot, Str, Vm, describe_value,
};

/// How far into new cells the comparison of results looks.
const MAX_DEPTH: usize = 3;
/// Longer strings are compared by their lengths, or else a loop that appends would take quadratic time.
const MAX_COMPARED_UNITS: u32 = 256;

/// Whether rehearsing the program has no effects, and gives what running it would.
pub(super) fn can_rehearse(program: &Program) -> bool {
    let (mut written, mut helper_allocates) = (Heap::NONE, false);
    for op in program.steps.iter().map(|step| step.op) {
        let (effects, is_helper) = (op.effects(), matches!(op, Op::CallHelper(_)));
        let helper_writes = is_helper && !effects.writes.is_empty();
        if effects.exits == Exits::Afterwards || helper_writes || effects.reads.overlaps(written) {
            return false;
        }
        written = written.union(effects.writes);
        helper_allocates |= is_helper && effects.allocates;
    }
    // A write might be to the helper's new cell, which the generic function never sees.
    !written.overlaps(Heap::RAW) && (written.is_empty() || !helper_allocates)
}

/// Why a stub is checked. Either way the feedback comes out as it would without `verify`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occasion {
    /// It would have run.
    Hit,
    /// It has just been made from these inputs.
    Example,
}

#[derive(Clone, Copy)]
struct Write {
    cell: Address,
    offset: usize,
    size: usize,
    bits: u64,
}

/// A list that stays on the native stack, where it keeps the cells that it names in place.
type PerStep<T> = SmallVec<[T; Program::MAX_LOCALS]>;

struct Rehearsal<'vm> {
    machine: StubMachine<'vm>,
    held_back: PerStep<Write>,
    allocated: PerStep<Address>,
}

impl Machine for Rehearsal<'_> {
    fn stub_data(&mut self, index: u8) -> eval::Result<u64> {
        self.machine.stub_data(index)
    }

    fn read(&mut self, cell: Address, offset: usize, size: usize) -> eval::Result<u64> {
        self.machine.read(cell, offset, size)
    }

    fn read_raw(&mut self, array: Address, offset: usize, size: usize) -> eval::Result<u64> {
        self.machine.read_raw(array, offset, size)
    }

    fn write(
        &mut self,
        cell: Address,
        offset: usize,
        size: usize,
        bits: u64,
        barrier: Barrier,
    ) -> eval::Result<()> {
        if self.allocated.contains(&cell) {
            return self.machine.write(cell, offset, size, bits, barrier);
        }
        self.held_back.retain(|earlier| (earlier.cell, earlier.offset) != (cell, offset));
        // The generic function makes cells of its own, so a pointer to a new one cannot be compared.
        if !self.allocated.contains(&(bits & Value::PAYLOAD_MASK)) {
            self.held_back.push(Write { cell, offset, size, bits });
        }
        Ok(())
    }

    fn allocate(&mut self, kind: CellKind, tag: u32, words: &[u64]) -> eval::Result<Address> {
        self.machine.allocate(kind, tag, words).inspect(|&cell| self.allocated.push(cell))
    }

    fn call(&mut self, op: Op, operands: &[u64]) -> eval::Result<u64> {
        self.machine.call(op, operands)
    }
}

impl Vm {
    /// Runs `generic`, if one of the site's checked stubs takes these inputs.
    #[cold]
    #[inline(never)]
    pub(super) fn run_checked(
        &mut self,
        site: &Site,
        generic: Generic,
        inputs: Inputs,
        occasion: Occasion,
    ) -> Option<Result<Value>> {
        let given = &inputs[..site.input_count()];
        let (stub, promised, writes) = site.stubs().filter(|stub| stub.is_checked()).find_map(|stub| {
            let machine = StubMachine { vm: self, stub };
            let mut rehearsal = Rehearsal { machine, held_back: PerStep::new(), allocated: PerStep::new() };
            evaluate(stub, given, &mut rehearsal).map(|result| (stub, result, rehearsal.held_back))
        })?;
        let (is_hit, numbers) = (occasion == Occasion::Hit, site.numbers.get());
        let outcome = generic(self, site, inputs);
        if is_hit {
            stub.link.hits.update(|hits| hits.wrapping_add(1));
            site.numbers.set(numbers);
        }

        let allocates = stub.program().steps.iter().any(|step| step.op.effects().allocates);
        let is_alike = |result| self.are_alike(promised, result, if allocates { MAX_DEPTH } else { 0 });
        let stray = writes.iter().find(|it| cell_at(it.cell).bits(it.offset, it.size) != it.bits);
        if outcome.is_ok_and(is_alike) && stray.is_none() {
            // Feedback must show a number in the form that compiled code will get from the stub.
            return Some(if is_hit && promised.is_number() { Ok(promised) } else { outcome });
        }
        let inputs: Vec<_> = given.iter().map(|&input| describe_in_full(input)).collect();
        let message = format!(
            "a stub of the site `{}` at {} disagrees with its generic function\ninputs: {}\n\
             the stub gives: {}\nthe generic function gives: {}{}{}",
            self.site_name(site),
            site.function.location_at(site.pc),
            if inputs.is_empty() { "none".to_owned() } else { inputs.join(", ") },
            describe_in_full(promised),
            outcome.map_or_else(|_| "an exception".to_owned(), describe_in_full),
            stray.map(Write::describe).unwrap_or_default(),
            stub.describe(),
        );
        self.report_fault(message);
        site.had_wrong_stub.set(true);
        self.detach(stub, &"it disagrees with the generic function");
        Some(outcome)
    }

    /// Whether two results mean the same. Down to `depth`, cells may differ as long as their contents do not.
    fn are_alike(&self, left: Value, right: Value, depth: usize) -> bool {
        let kinds_agree = left.kind() == right.kind() || self.conventions.integers == Integers::FormOfDouble;
        if let Some((left, right)) = left.as_number().zip(right.as_number()) {
            return kinds_agree && (left.to_bits() == right.to_bits() || (left.is_nan() && right.is_nan()));
        }
        if let Some((left, right)) = Str::from_value(left).zip(Str::from_value(right)) {
            let is_long = left.len() > MAX_COMPARED_UNITS;
            return left.len() == right.len() && (is_long || left.to_string() == right.to_string());
        }
        let have_like_parts = || {
            let (left, right) = self.parts(left).zip(self.parts(right))?;
            let is_alike = |(&left, &right)| self.are_alike(left, right, depth - 1);
            Some(left.len() == right.len() && left.iter().zip(&right).all(is_alike))
        };
        left == right || (depth > 0 && have_like_parts() == Some(true))
    }

    /// What is in a cell that a stub can make. The list is good until the next collection.
    fn parts(&self, value: Value) -> Option<Vec<Value>> {
        if let Some(elements) = Elements::from_value(value) {
            return Some(elements.values(self).collect());
        }
        if let Some(environment) = Environment::from_value(value) {
            let variables = (0..environment.size()).map(|index| environment.get(index));
            return Some(variables.chain(environment.parent().map(Value::from)).collect());
        }
        let object = Object::from_value(value)?;
        let shape = object.shape();
        let reserved = (0..shape.spec().reserved).map(|index| Slot::Inline(index.into()));
        let slots = reserved.chain(shape.properties().into_iter().map(|property| property.slot));
        let code = Closure::from_value(value).map(|it| [it.function().value(), it.environment().into()]);
        let head = [shape.into(), object.elements().into()].into_iter().chain(code.into_iter().flatten());
        Some(head.chain(slots.map(|slot| object.get(slot))).collect())
    }
}

impl Write {
    fn describe(&self) -> String {
        if self.offset == TAG_OFFSET {
            return "\nthe stub writes a shape or a length that the generic function does not".to_owned();
        }
        let (value, offset) = (Value::from_bits(self.bits), self.offset);
        // The bits may be anything at all, so nothing follows them as a pointer.
        let value = if value.is_cell() { value.kind().to_string() } else { describe_value(value) };
        format!("\nthe stub writes {value} at byte {offset} of a cell, and the generic function does not")
    }
}

fn describe_in_full(value: Value) -> String {
    match Object::from_value(value).filter(|object| !object.is_closure()) {
        Some(object) => format!("object of {}", describe_value(object.shape().into())),
        None => describe_value(value),
    }
}
