//! Inline allocation and the write barrier.

use patas_layout::Kinds;
use patas_layout::cell::{self, BarrierFlags};
use patas_layout::context::{Context, Routine};
use patas_lir::Width::{I8, Pointer};
use patas_lir::{Address, Condition, Emit, IntOp, Operand, Register, Test};

use super::Assembler;

impl Assembler<'_> {
    // ANCHOR: allocate
    pub(super) fn expand_allocate(&mut self, to: Register, bytes: u32) {
        let (full, end, cursor) = (self.new_label(), self.scratch(), self.context(Context::CURSOR_OFFSET));
        self.mov(Pointer, to, cursor);
        self.int(IntOp::Add, Pointer, end, to, bytes);
        self.branch(Test::compare(Pointer, end, Condition::Above, self.context(Context::LIMIT_OFFSET)), full);
        self.store(Pointer, cursor, end);
        let done = self.here();
        self.out_of_line(full, |asm| {
            asm.call_routine_on(Routine::Allocate, bytes.into());
            asm.mov(Pointer, to, asm.conventions.routine);
            asm.jump(done);
        });
    }
    // ANCHOR_END: allocate

    /// The main line tests only the flags, since most stores are into cells that are young or remembered.
    pub(super) fn expand_write_barrier(
        &mut self,
        cell: Register,
        value: Option<Operand>,
        entry: Option<Address>,
    ) {
        let has =
            |flags: BarrierFlags| Test::any_bits(I8, cell.at(cell::FLAGS_OFFSET), u32::from(flags.bits()));
        let slow = self.new_label();
        self.branch(has(if entry.is_some() { BarrierFlags::all() } else { BarrierFlags::UNLOGGED }), slow);
        let done = self.here();
        self.out_of_line(slow, |asm| {
            if let Some(value) = value {
                asm.branch(!Test::has_kind(value, Kinds::HEAP), done);
            }
            if let Some(entry) = entry {
                let (remember, card) = (asm.new_label(), asm.scratch());
                asm.branch(!has(BarrierFlags::CARDED), remember);
                asm.address_of(card, entry);
                asm.int(IntOp::ShiftRightUnsigned, Pointer, card, card, cell::CARD_SHIFT);
                asm.int(IntOp::Add, Pointer, card, card, asm.context(Context::CARD_BIAS_OFFSET));
                asm.store(I8, card.at(0), 1);
                asm.branch(!has(BarrierFlags::UNLOGGED), done);
                asm.bind(remember);
            }
            asm.call_routine_on(Routine::Remember, cell.into());
            asm.jump(done);
        });
    }

    fn call_routine_on(&mut self, routine: Routine, argument: Operand) {
        if !self.has_frame {
            self.enter_frame(0);
        }
        self.mov(Pointer, self.conventions.routine, argument);
        self.call_routine(routine);
        if !self.has_frame {
            self.leave_frame();
        }
    }
}
