//! Choosing between values and between labels.

use patas_layout::WORD;
use patas_lir::Width::{I32, Pointer};
use patas_lir::{Condition, Emit, IntOp, Label, Operand, Register, Test, Width};

use super::Assembler;

/// Up to this many comparisons are quicker than a jump through a table.
const MAX_COMPARED_CASES: usize = 3;

impl Assembler<'_> {
    pub(super) fn expand_set(&mut self, to: Register, test: Test) {
        self.choose(I32, to, test, 1.into(), 0.into());
    }

    pub(super) fn expand_select(&mut self, width: Width, to: Register, test: Test, arms: [Register; 2]) {
        self.choose(width, to, test, arms[0].into(), arms[1].into());
        // An arm that is in place already has not been zero-extended.
        if width == I32 && arms.contains(&to) && !self.conventions.splits_words() {
            self.mov(I32, to, to);
        }
    }

    pub(super) fn choose(
        &mut self,
        width: Width,
        to: Register,
        test: Test,
        if_true: Operand,
        if_false: Operand,
    ) {
        let done = self.new_label();
        if if_true == to.into() {
            self.branch(test, done);
            self.mov(width, to, if_false);
        } else if if_false == to.into() {
            self.branch(!test, done);
            self.mov(width, to, if_true);
        } else {
            let otherwise = self.new_label();
            self.branch(!test, otherwise);
            self.mov(width, to, if_true);
            self.jump(done);
            self.bind(otherwise);
            self.mov(width, to, if_false);
        }
        self.bind(done);
    }

    pub(super) fn expand_switch(&mut self, index: Register, cases: &[Label], otherwise: Label) {
        if cases.len() <= MAX_COMPARED_CASES {
            cases
                .iter()
                .enumerate()
                .for_each(|(case, &label)| self.branch(Test::equal(I32, index, case), label));
            return self.jump(otherwise);
        }
        let (table, entry) = (self.code.jump_table(cases), self.scratch());
        self.branch(Test::compare(I32, index, Condition::AboveOrEqual, cases.len()), otherwise);
        self.address_of_label(entry, table);
        self.address_of(entry, entry.at(0).indexed(index, WORD));
        self.int(IntOp::Add, Pointer, entry, entry, entry.at(0));
        self.jump_to(entry);
    }
}
