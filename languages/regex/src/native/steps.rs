//! The MIR of each instruction.

use patas_mir::{Condition, Edge, Node};

use super::memory::{self, index_of};
use super::shorthand::edge;
use super::writer::Writer;
use crate::program::{Assertion, Direction, Group, Inst, Label, Register, Step, Width};
use crate::search::UNSET;
use crate::set::{self, CharSet};

impl Writer<'_> {
    /// Writes the instruction, and perhaps some that follow it. Gives the next to write.
    pub fn instruction(&mut self, label: Label) -> Label {
        let (regex, miss, position) = (self.regex, self.failure(), self.state.position);
        if let Some(after) = self.require_text(label, &miss) {
            return after;
        }
        match regex.code[label] {
            Inst::Unit(_) | Inst::Set(_) => unreachable!("it is text"),
            Inst::SetBehind(set) => self.consume((&regex.sets[set], Step::Unit), Direction::Backward, &miss),
            Inst::Point(set, direction) => self.consume((&regex.sets[set], Step::Point), direction, &miss),
            Inst::Run(set, count) => self.run(label, (&regex.sets[set], Step::Unit), count),
            Inst::PointRun(set, count) => self.run(label, (&regex.sets[set], Step::Point), count),
            Inst::BackReference(..) => self.ask_caller(label),
            Inst::Assert(assertion) => self.assert(assertion, &miss),
            Inst::Jump(target) if target.as_u32() <= label.as_u32() => self.loop_back(target),
            Inst::Jump(target) => self.jump(target),
            Inst::Fork { other, .. } => return self.fork(label.next(), other),
            Inst::JumpFirst(target) => {
                self.prefer(target, label.next());
                self.jump(target);
            }
            Inst::Mark(register) => self.write(register, position),
            Inst::MarkForGood(register) => self.store(index_of(register), position),
            Inst::Save(groups) => self.save(groups.registers()),
            Inst::Forget(groups) => {
                self.save(groups.registers());
                let unset = self.mir.int32(UNSET as i32);
                groups.registers().for_each(|register| self.store(index_of(register), unset));
            }
            Inst::ResetCount(count) => {
                let zero = self.mir.int32(0);
                self.write(count, zero);
            }
            Inst::Round { count, quantifier, exit } => self.round(count, quantifier, label.next(), exit),
            Inst::EndRound { count, start, min } => self.end_round(count, start, min),
            Inst::BeginLook { position: saved, depth } => {
                self.store(index_of(saved), position);
                self.store(index_of(depth), self.state.top);
            }
            Inst::AcceptLook { position, depth } => {
                [self.state.position, self.state.top] = [position, depth].map(|it| self.load(index_of(it)));
            }
            Inst::RejectLook { depth } => {
                self.state.top = self.load(index_of(depth));
                self.go(&self.failure());
            }
            Inst::Match => {
                self.store(index_of(Group::WHOLE_MATCH.end()), position);
                self.return_status(memory::FOUND);
            }
        }
        label.next()
    }

    /// Moves over the units that the instructions from `label` on ask for one by one, with one check of the length.
    /// Gives the instruction after them, if there are any.
    pub fn require_text(&mut self, label: Label, miss: &Edge) -> Option<Label> {
        let (mut sets, mut after) = (Vec::new(), label);
        while sets.is_empty() || !self.targets.contains(after) {
            sets.push(match self.regex.code[after] {
                Inst::Unit(unit) => CharSet::single(unit.into()),
                Inst::Set(set) => self.regex.sets[set].clone(),
                Inst::Point(set, Direction::Forward) if self.width == Width::Latin1 => {
                    self.regex.sets[set].clone()
                }
                _ => break,
            });
            after = after.next();
        }
        let last = self.add(self.state.position, sets.len().checked_sub(1)? as i32);
        self.require_inside(last, miss);
        for (offset, set) in (0..).zip(&sets) {
            let at = self.add(self.state.position, offset);
            self.require_unit(at, set, miss);
        }
        self.state.position = self.add(last, 1);
        Some(after)
    }

    pub fn jump(&mut self, target: Label) {
        let way = self.edge_to(target);
        self.go(&way);
    }

    /// Backtracking restores what the register held.
    pub fn write(&mut self, register: Register, value: Node) {
        self.save([register].into_iter());
        self.store(index_of(register), value);
    }

    fn save(&mut self, registers: impl DoubleEndedIterator<Item = Register> + Clone) {
        let values: Vec<_> = registers.clone().map(|register| self.load(index_of(register))).collect();
        let restore = self.case(|this| {
            let mut last = Some(this.state.position);
            for register in registers.rev() {
                let old = last.take().unwrap_or_else(|| this.pop());
                this.store(index_of(register), old);
            }
            this.go(&this.failure());
        });
        self.push(&values, restore);
    }

    fn assert(&mut self, assertion: Assertion, miss: &Edge) {
        let position = self.state.position;
        let (before, terminators) = (self.add(position, -1), CharSet::of(set::LINE_TERMINATORS));
        let (left, condition, right) = match assertion {
            Assertion::InputStart => (position, Condition::Equal, self.mir.int32(0)),
            Assertion::InputEnd => (position, Condition::Equal, self.length),
            Assertion::LineStart => {
                (self.membership(before, &terminators, true), Condition::NotEqual, self.mir.int32(0))
            }
            Assertion::LineEnd => {
                (self.membership(position, &terminators, true), Condition::NotEqual, self.mir.int32(0))
            }
            Assertion::WordBoundary(case) | Assertion::NoWordBoundary(case) => {
                let word = CharSet::of(case.word_units());
                let [left, right] = [before, position].map(|at| self.membership(at, &word, false));
                let differ = matches!(assertion, Assertion::WordBoundary(_));
                (left, if differ { Condition::NotEqual } else { Condition::Equal }, right)
            }
        };
        let holds = self.mir.compare(left, condition, right);
        self.leave_unless(holds, miss);
    }

    /// One if the unit at `position` is in the set, and else zero.
    fn membership(&mut self, position: Node, set: &CharSet, if_outside: bool) -> Node {
        let known = self.mir.graph.new_block();
        let answers = [0, 1].map(|answer| edge(known, [self.mir.int32(answer)]));
        self.require_inside(position, &answers[usize::from(if_outside)]);
        self.require_unit(position, set, &answers[0]);
        self.go(&answers[1]);
        let [answer] = self.start(known);
        answer
    }
}
