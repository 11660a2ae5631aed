//! Joining two loads, or two stores, of neighbouring words into one instruction.
//!
//! It is done as they are emitted, and so serves spills, frames and new cells in every tier alike:
//!
//! ```text
//! store<i64> [r0 + 16], r1          store_pair<i64> [r0 + 8], r2, r1
//! store<i64> [r0 + 8], r2
//! ```
//!
//! Nothing may come between the two, not even a label.

use patas_layout::WORD;
use patas_lir::{Address, Inst, Operand, Register, Width};

use super::Assembler;
use crate::{Pair, Transfer};

#[derive(Clone, Copy)]
pub(super) struct Access {
    transfer: Transfer,
    width: Width,
    register: Register,
    address: Address,
    /// How many plain bytes came before it.
    start: usize,
}

impl Assembler<'_> {
    /// Follows the emission of `inst` at `start`. If that and the instruction before it make a pair, the
    /// pair replaces both.
    pub(super) fn pair_with_last(&mut self, inst: &Inst, start: usize) {
        let this = self.access(inst, start);
        let last = std::mem::replace(&mut self.unpaired, this);
        let Some((last, this)) = last.zip(this) else { return };
        let Some(pair) = pair(last, this) else { return };
        let end = self.code.plain_bytes();
        if self.backend.emit_pair(pair, &mut self.code) {
            self.code.remove(last.start..end);
            self.unpaired = None;
        }
    }

    fn access(&self, inst: &Inst, start: usize) -> Option<Access> {
        let (transfer, width, register, address) = match *inst {
            Inst::Move { width, to, from: Operand::Memory(address) } => (Transfer::Load, width, to, address),
            Inst::Store { width, address, value: Operand::Register(value) } => {
                (Transfer::Store, width, value, address)
            }
            _ => return None,
        };
        let width = match (width, self.conventions.pointer_bytes) {
            (Width::I8 | Width::I16, _) => return None,
            (Width::Pointer, WORD) => Width::I64,
            (Width::Pointer, _) => Width::I32,
            _ => width,
        };
        address.index.is_none().then_some(Access { transfer, width, register, address, start })
    }
}

fn pair(first: Access, second: Access) -> Option<Pair> {
    let Access { transfer, width, address, .. } = first;
    let alike = (transfer, width, address.base) == (second.transfer, second.width, second.address.base);
    let independent =
        transfer == Transfer::Store || ![address.base, second.register].contains(&first.register);
    let [low, high] = if address.offset < second.address.offset { [first, second] } else { [second, first] };
    let size = if width == Width::I32 { size_of::<u32>() } else { WORD };
    let adjacent = high.address.offset.abs_diff(low.address.offset) as usize == size;
    let pair = Pair { transfer, width, registers: [low.register, high.register], address: low.address };
    (alike && independent && adjacent).then_some(pair)
}
