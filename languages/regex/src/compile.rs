//! From a pattern's tree to its program. Loops count and are never unrolled, so the program's size is linear
//! in the pattern's.
//!
//! ```text
//! (a|bc)\d+      @0 Mark r2          @4 Unit b      @7 Run \d, 1 or more
//!                @1 Fork @4 needs a  @5 Unit c      @8 Match
//!                @2 Unit a           @6 Mark r3
//!                @3 Jump @6
//! ```

use std::ops::Range;

use cranelift_entity::packed_option::ReservedValue;
use cranelift_entity::{EntityRef, PrimaryMap};

use crate::node::Node;
use crate::program::{Direction, Group, Inst, Label, Quantifier, Register, SetId, Step};
use crate::set::CharSet;
use crate::text::Groups;
use crate::{Flags, Regex};

pub(crate) fn compile(tree: &Node, groups: Groups, flags: Flags) -> Regex {
    let mut compiler = Compiler {
        code: PrimaryMap::new(),
        sets: PrimaryMap::new(),
        registers: Group(groups.count + 1).start().index(),
        direction: Direction::Forward,
    };
    compiler.node(tree);
    compiler.emit(Inst::Match);
    let Compiler { code, sets, registers, .. } = compiler;
    Regex {
        flags,
        code,
        sets,
        groups,
        registers,
        anchored: tree.is_anchored(),
        first_units: tree.first_units(),
    }
}

struct Compiler {
    code: PrimaryMap<Label, Inst>,
    sets: PrimaryMap<SetId, CharSet>,
    registers: usize,
    direction: Direction,
}

impl Compiler {
    fn node(&mut self, node: &Node) {
        let forward = self.direction == Direction::Forward;
        match node {
            Node::Set(set, Step::Point) => {
                let set = self.sets.push(set.clone());
                self.emit(Inst::Point(set, self.direction));
            }
            Node::Set(set, Step::Unit) => {
                let inst = match set.only_member().and_then(|unit| u16::try_from(unit).ok()) {
                    Some(unit) if forward => Inst::Unit(unit),
                    _ if forward => Inst::Set(self.sets.push(set.clone())),
                    _ => Inst::SetBehind(self.sets.push(set.clone())),
                };
                self.emit(inst);
            }
            Node::Sequence(nodes) if forward => nodes.iter().for_each(|node| self.node(node)),
            Node::Sequence(nodes) => nodes.iter().rev().for_each(|node| self.node(node)),
            Node::Choice(nodes) => self.choice(nodes),
            Node::Repeat { body, quantifier, groups } => self.repeat(body, *quantifier, groups),
            Node::Capture { body, group } => {
                let (before, after) =
                    if forward { (group.start(), group.end()) } else { (group.end(), group.start()) };
                self.emit(Inst::Mark(before));
                self.node(body);
                self.emit(Inst::Mark(after));
            }
            Node::Look { body, direction, negated } => self.look(body, *direction, *negated),
            Node::Assert(assertion) => _ = self.emit(Inst::Assert(*assertion)),
            Node::BackReference(group, case) => {
                _ = self.emit(Inst::BackReference(*group, self.direction, *case))
            }
        }
    }

    fn choice(&mut self, nodes: &[Node]) {
        let (last, others) = nodes.split_last().expect("a choice has alternatives");
        let mut jumps = Vec::new();
        for node in others {
            let fork = self.fork_into(node);
            self.node(node);
            jumps.push(self.emit(Inst::Jump(Label::reserved_value())));
            self.land(fork);
        }
        self.node(last);
        jumps.into_iter().for_each(|jump| self.land(jump));
    }

    fn repeat(&mut self, body: &Node, quantifier: Quantifier, groups: &Range<Group>) {
        match (body, quantifier.min, quantifier.max) {
            (Node::Set(set, step), ..) if self.direction == Direction::Forward => {
                let set = self.sets.push(set.clone());
                self.emit(match step {
                    Step::Unit => Inst::Run(set, quantifier),
                    Step::Point => Inst::PointRun(set, quantifier),
                });
            }
            // `?` and `*` need no count, and a body that always consumes needs no check that it did.
            (_, 0, max @ (1 | u32::MAX)) if !body.may_be_empty() => {
                let head = if quantifier.greedy {
                    self.fork_into(body)
                } else {
                    self.emit(Inst::JumpFirst(Label::reserved_value()))
                };
                self.round(body, groups);
                if max > 1 {
                    self.emit(Inst::Jump(head));
                }
                self.land(head);
            }
            _ => self.counted_loop(body, quantifier, groups),
        }
    }

    fn counted_loop(&mut self, body: &Node, quantifier: Quantifier, groups: &Range<Group>) {
        let count = self.register();
        let start = body.may_be_empty().then(|| self.register());
        self.emit(Inst::ResetCount(count));
        let head = self.emit(Inst::Round { count, quantifier, exit: Label::reserved_value() });
        self.code.extend(start.map(Inst::Mark));
        self.round(body, groups);
        self.emit(Inst::EndRound { count, start, min: quantifier.min });
        self.emit(Inst::Jump(head));
        self.land(head);
    }

    fn round(&mut self, body: &Node, groups: &Range<Group>) {
        if groups.start != groups.end {
            self.emit(Inst::Forget(groups.start, groups.end));
        }
        self.node(body);
    }

    fn look(&mut self, body: &Node, direction: Direction, negated: bool) {
        let outer = std::mem::replace(&mut self.direction, direction);
        let (position, depth) = (self.register(), self.register());
        self.emit(Inst::BeginLook { position, depth });
        if negated {
            let fork = self.fork_into(body);
            self.node(body);
            self.emit(Inst::RejectLook { depth });
            self.land(fork);
        } else {
            self.node(body);
            self.emit(Inst::AcceptLook { position, depth });
        }
        self.direction = outer;
    }

    /// A fork that tries `node`, which must be compiled next.
    fn fork_into(&mut self, node: &Node) -> Label {
        let first_units = if self.direction == Direction::Forward { node.first_units() } else { None };
        let needs = first_units.map(|set| self.sets.push(set));
        self.emit(Inst::Fork { other: Label::reserved_value(), needs })
    }

    /// Points the branch at the next instruction.
    fn land(&mut self, branch: Label) {
        let here = self.code.next_key();
        match &mut self.code[branch] {
            Inst::Jump(target)
            | Inst::JumpFirst(target)
            | Inst::Fork { other: target, .. }
            | Inst::Round { exit: target, .. } => *target = here,
            inst => unreachable!("{inst:?} does not branch"),
        }
    }

    fn emit(&mut self, inst: Inst) -> Label {
        self.code.push(inst)
    }

    fn register(&mut self) -> Register {
        self.registers += 1;
        Register::new(self.registers - 1)
    }
}
