//! Recording the kinds of results and parameters.
//!
//! A record only ever grows, so a value of a kind that it held at compile time needs no mark. The main line
//! just tests for those kinds, and marks any other out of line.

use patas_bytecode::Register;
use patas_layout::{Kinds, KindsSeen, Tag, WORD, frame};
use patas_lir::Width::{I8, I32, I64, Pointer};
use patas_lir::{Condition, Emit, IntOp, Operand, Test};
use smallvec::SmallVec;

use crate::compiler::Compiler;

/// Feedback never moves, so code holds its address.
pub fn address_of<T>(feedback: &T) -> u64 {
    std::ptr::from_ref(feedback).expose_provenance() as u64
}

impl Compiler<'_> {
    pub fn record_parameters(&mut self) {
        let (records, first) = (&self.body.parameters[frame::RECEIVER..], self.slot(Register::RECEIVER));
        let values: SmallVec<[Operand; 8]> =
            (0..records.len()).map(|index| first.plus(index * WORD).into()).collect();
        self.if_any_is_new(records, &values, |this| this.mark(records, &values));
    }

    /// Takes the status in the accumulator: goes to the handler, or records the result.
    pub fn check_and_record_result(&mut self, record: &KindsSeen) {
        // A thrown status reads as an object. If objects are new here, one test finds both.
        let is_checked_first = record.get().contains(Kinds::OBJECT);
        if is_checked_first {
            self.check_status();
        }
        let (records, values) = (std::slice::from_ref(record), [self.registers.accumulator.into()]);
        self.if_any_is_new(records, &values, |this| {
            if !is_checked_first {
                this.check_status();
            }
            this.mark(records, &values);
        });
    }

    fn if_any_is_new(&mut self, records: &[KindsSeen], values: &[Operand], then: impl FnOnce(&mut Self)) {
        if records.iter().any(|record| record.get().is_empty()) {
            return then(self);
        }
        let new = self.asm.new_label();
        for (record, &value) in records.iter().zip(values) {
            self.asm.branch(!Test::has_kind(value, record.get()), new);
        }
        let done = self.asm.here();
        self.out_of_line(new, |this| {
            then(this);
            this.asm.jump(done);
        });
    }

    /// Does [`KindsSeen::record`] for each value.
    fn mark(&mut self, records: &[KindsSeen], values: &[Operand]) {
        let ([tag, least, _], table) = (self.registers.temporaries, self.registers.link);
        self.asm.mov(I32, least, u32::from(Tag::LAST_DOUBLE));
        let biased = address_of(&records[0]).wrapping_sub(Tag::LAST_DOUBLE.into());
        self.asm.mov(Pointer, table, self.address(biased, "kinds seen, less the first tag"));
        for (index, &value) in values.iter().enumerate() {
            let value = self.in_register(I64, value, tag);
            self.asm.int(IntOp::ShiftRightUnsigned, I64, tag, value, Tag::SHIFT);
            self.asm.select(I32, tag, Test::compare(I32, tag, Condition::Below, least), least, tag);
            self.asm.store(I8, table.at(index * size_of::<KindsSeen>()).indexed(tag, 1), 1);
        }
    }
}
