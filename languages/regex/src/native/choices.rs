//! Alternatives and counted loops. A choice is left on the stack only if the next unit allows both ways.

use patas_mir::{Condition, Node};

use super::memory::index_of;
use super::writer::Writer;
use crate::program::{Label, Quantifier, Register};

impl Writer<'_> {
    /// Gives the next instruction to write. Text at the start of `first` is compared before anything is pushed.
    pub fn fork(&mut self, first: Label, second: Label) -> Label {
        let (position, miss) = (self.state.position, self.edge_to(second));
        let after = if self.targets.contains(first) { None } else { self.require_text(first, &miss) };
        if after.is_none() {
            self.require_outlook(self.outlooks[first], &miss);
        }
        self.leave_choice(first, second, position);
        after.unwrap_or(first)
    }

    /// Goes on if `first` is to be tried now.
    pub fn prefer(&mut self, first: Label, second: Label) {
        let miss = self.edge_to(second);
        self.require_outlook(self.outlooks[first], &miss);
        self.leave_choice(first, second, self.state.position);
    }

    fn leave_choice(&mut self, first: Label, second: Label, position: Node) {
        if self.outlooks[first].overlaps(self.outlooks[second]) {
            let case = self.case_at(second);
            self.push(&[position], case);
        }
    }

    pub fn round(&mut self, count: Register, quantifier: Quantifier, body: Label, exit: Label) {
        let rounds = self.load(index_of(count));
        if quantifier.min > 0 {
            let (is_owed, way) =
                (self.compare_with(rounds, Condition::Below, quantifier.min as i32), self.edge_to(body));
            self.leave_if(is_owed, &way);
        }
        if quantifier.max != u32::MAX {
            let (is_done, way) =
                (self.compare_with(rounds, Condition::Equal, quantifier.max as i32), self.edge_to(exit));
            self.leave_if(is_done, &way);
        }
        let (first, second) = if quantifier.greedy { (body, exit) } else { (exit, body) };
        self.prefer(first, second);
        self.jump(first);
    }

    pub fn end_round(&mut self, count: Register, start: Option<Register>, min: u32) {
        let rounds = self.load(index_of(count));
        if let Some(start) = start {
            let allowed = self.mir.graph.new_block();
            let is_owed = self.compare_with(rounds, Condition::Below, min as i32);
            self.leave_if(is_owed, &allowed.into());
            let start = self.load(index_of(start));
            let was_empty = self.mir.compare(start, Condition::Equal, self.state.position);
            self.leave_if(was_empty, &self.failure());
            self.mir.jump(allowed, &[]);
            self.mir.block = allowed;
        }
        let rounds = self.add(rounds, 1);
        self.write(count, rounds);
    }
}
