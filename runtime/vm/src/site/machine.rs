//! Lets the reference evaluator run a stub on the real heap.

use patas_heap::Cell;
use patas_layout::cell::{CellKind, TAG_OFFSET};
use patas_layout::{Address, Value, WORD};
use patas_mir::eval::{self, Machine, Stop};
use patas_mir::{Barrier, Op};

use crate::{Result, Stub, Thrown, Vm, entry, raw};

impl Vm {
    /// Runs a stub's program. `None` means that a guard failed.
    pub fn evaluate_stub(&mut self, stub: Stub, inputs: &[Value]) -> Option<Result<Value>> {
        let result = evaluate(stub, inputs, &mut StubMachine { vm: self, stub })?;
        stub.link.hits.update(|hits| hits.wrapping_add(1));
        Some(if result == Value::THROWN { Err(Thrown) } else { Ok(result) })
    }
}

#[inline]
pub(super) fn evaluate(stub: Stub, inputs: &[Value], machine: &mut impl Machine) -> Option<Value> {
    match stub.program().evaluate(inputs, machine) {
        Ok(result) => Some(result),
        Err(Stop::Exit(_)) => None,
        Err(Stop::Unsupported) => panic!("this stub has an op that no stub may have:\n{}", stub.program()),
    }
}

pub(super) struct StubMachine<'vm> {
    pub vm: &'vm mut Vm,
    pub stub: Stub,
}

#[inline]
pub(super) fn cell_at(address: Address) -> Cell {
    // SAFETY: a stub's guards make sure that it reaches only into cells that have the fields it names.
    unsafe { Cell::from_address(address) }
}

#[inline]
fn entry_at(array: Address, offset: usize) -> *mut u8 {
    std::ptr::with_exposed_provenance_mut(array as usize + offset)
}

impl Machine for StubMachine<'_> {
    #[inline]
    fn stub_data(&mut self, index: u8) -> eval::Result<u64> {
        Ok(self.stub.data(index.into()))
    }

    #[inline]
    fn read(&mut self, cell: Address, offset: usize, size: usize) -> eval::Result<u64> {
        Ok(cell_at(cell).bits(offset, size))
    }

    #[inline]
    fn write(
        &mut self,
        cell: Address,
        offset: usize,
        size: usize,
        bits: u64,
        barrier: Barrier,
    ) -> eval::Result<()> {
        let cell = cell_at(cell);
        match (size, barrier) {
            (WORD, Barrier::Needed) => cell.set_reference(&self.vm.heap, offset, bits),
            (WORD, _) => cell.set_word(offset, bits),
            (4, _) if offset == TAG_OFFSET => cell.set_tag(bits as u32),
            _ => return Err(Stop::Unsupported),
        }
        Ok(())
    }

    #[inline]
    fn read_raw(&mut self, array: Address, offset: usize, size: usize) -> eval::Result<u64> {
        // SAFETY: the operands of `LoadRaw` name an aligned entry of a live array.
        Ok(unsafe { raw::read(entry_at(array, offset), size) })
    }

    #[inline]
    fn write_raw(&mut self, array: Address, offset: usize, size: usize, bits: u64) -> eval::Result<()> {
        // SAFETY: so do those of `StoreRaw`.
        unsafe { raw::write(entry_at(array, offset), size, bits) };
        Ok(())
    }

    #[inline]
    fn allocate(&mut self, kind: CellKind, tag: u32, words: &[u64]) -> eval::Result<Address> {
        // SAFETY: `Allocate` has an operand for every word of a small cell, and they are all written next.
        let cell = unsafe { self.vm.allocate_uninit(kind, tag, 1 + words.len()) };
        words.iter().zip(1..).for_each(|(&bits, word)| cell.set_word(word * WORD, bits));
        Ok(cell.address())
    }

    fn call(&mut self, op: Op, operands: &[u64]) -> eval::Result<u64> {
        let value = |index: usize| Value::from_bits(operands[index]);
        match op {
            Op::CallHelper(helper) | Op::CallSpread(helper, _) => {
                // SAFETY: a verified stub passes the types that the helper takes.
                Ok(unsafe { self.vm.call_helper(helper, operands) })
            }
            Op::Call => {
                let result = self.vm.call_with(value(0), value(1), value(2), (3..operands.len()).map(value));
                Ok(entry::status(result).bits())
            }
            _ => Err(Stop::Unsupported),
        }
    }
}
