//! From a pattern's tree to its program. Loops count and are never unrolled, so the program's size is linear
//! in the pattern's.
//!
//! ```text
//! (a|bc)\d+      @0 MarkForGood r2   @4 Unit b          @7 Run \d, 1 or more
//!                @1 Fork @4 needs a  @5 Unit c          @8 Match
//!                @2 Unit a           @6 MarkForGood r3
//!                @3 Jump @6
//! ```

use cranelift_entity::packed_option::ReservedValue;
use cranelift_entity::{EntityRef, PrimaryMap};
use memchr::memmem::Finder;

use crate::node::Node;
use crate::program::{Direction, Group, GroupRange, Inst, Label, Quantifier, Register, SetId, Step};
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
    compiler.node(tree, true);
    compiler.emit(Inst::Match);
    let Compiler { code, sets, registers, .. } = compiler;
    let (anchored, first_units) = (tree.is_anchored(), tree.first_units());
    let (prefix, progress) = Default::default();
    let mut regex = Regex { flags, code, sets, groups, registers, anchored, first_units, prefix, progress };
    if regex.has_back_references() {
        for inst in regex.code.values_mut() {
            if let Inst::MarkForGood(register) = *inst {
                *inst = Inst::Mark(register);
            }
        }
    }
    regex.prefix = find_prefix(&regex);
    regex
}

fn find_prefix(regex: &Regex) -> Option<Box<Finder<'static>>> {
    let consuming = regex
        .code
        .values()
        .filter(|inst| !matches!(inst, Inst::Mark(_) | Inst::MarkForGood(_) | Inst::Assert(_)));
    let units =
        consuming.map_while(|inst| if let Inst::Unit(unit) = *inst { u8::try_from(unit).ok() } else { None });
    let prefix: Vec<_> = units.collect();
    (!prefix.is_empty() && !regex.has_one_attempt()).then(|| Box::new(Finder::new(&prefix).into_owned()))
}

struct Compiler {
    code: PrimaryMap<Label, Inst>,
    sets: PrimaryMap<SetId, CharSet>,
    registers: usize,
    direction: Direction,
}

impl Compiler {
    /// `is_certain` if every match passes through the node exactly once.
    fn node(&mut self, node: &Node, is_certain: bool) {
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
            Node::Sequence(nodes) if forward => nodes.iter().for_each(|node| self.node(node, is_certain)),
            Node::Sequence(nodes) => nodes.iter().rev().for_each(|node| self.node(node, is_certain)),
            Node::Choice(nodes) => self.choice(nodes),
            Node::Repeat { body, quantifier, groups } => self.repeat(body, *quantifier, *groups),
            Node::Capture { body, group } => {
                let (before, after) =
                    if forward { (group.start(), group.end()) } else { (group.end(), group.start()) };
                let mark = if is_certain { Inst::MarkForGood } else { Inst::Mark };
                self.emit(mark(before));
                self.node(body, is_certain);
                self.emit(mark(after));
            }
            Node::Look { body, direction, negated, groups } => self.look(body, *direction, *negated, *groups),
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
            self.node(node, false);
            jumps.push(self.emit(Inst::Jump(Label::reserved_value())));
            self.land(fork);
        }
        self.node(last, false);
        jumps.into_iter().for_each(|jump| self.land(jump));
    }

    fn repeat(&mut self, body: &Node, quantifier: Quantifier, groups: GroupRange) {
        match (body, quantifier.min, quantifier.max) {
            (Node::Set(set, step), ..) if self.direction == Direction::Forward => {
                let set = self.sets.push(set.clone());
                self.emit(match step {
                    Step::Unit => Inst::Run(set, quantifier),
                    Step::Point => Inst::PointRun(set, quantifier),
                });
            }
            // `?`, `*` and `+` need no count, and a body that always consumes needs no check that it did.
            (_, 0, 1) if !body.may_be_empty() => {
                let head = self.offer_round(body, quantifier);
                // With one round, there is nothing to forget.
                self.node(body, false);
                self.land(head);
            }
            (_, 0, u32::MAX) if !body.may_be_empty() => {
                let head = self.offer_round(body, quantifier);
                self.round(body, groups);
                self.emit(Inst::Jump(head));
                self.land(head);
            }
            (_, 1, u32::MAX) if !body.may_be_empty() => {
                let head = self.code.next_key();
                self.round(body, groups);
                let again = self.offer_round(body, quantifier);
                self.emit(Inst::Jump(head));
                self.land(again);
            }
            _ => self.counted_loop(body, quantifier, groups),
        }
    }

    /// A choice between going on into `body`, and wherever the branch lands.
    fn offer_round(&mut self, body: &Node, quantifier: Quantifier) -> Label {
        if quantifier.greedy {
            self.fork_into(body)
        } else {
            self.emit(Inst::JumpFirst(Label::reserved_value()))
        }
    }

    fn counted_loop(&mut self, body: &Node, quantifier: Quantifier, groups: GroupRange) {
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

    fn round(&mut self, body: &Node, groups: GroupRange) {
        if !groups.is_empty() {
            self.emit(Inst::Forget(groups));
        }
        self.node(body, false);
    }

    fn look(&mut self, body: &Node, direction: Direction, negated: bool, groups: GroupRange) {
        let outer = std::mem::replace(&mut self.direction, direction);
        let (position, depth) = (self.register(), self.register());
        if !groups.is_empty() {
            self.emit(Inst::Save(groups));
        }
        self.emit(Inst::BeginLook { position, depth });
        if negated {
            let fork = self.fork_into(body);
            self.node(body, false);
            self.emit(Inst::RejectLook { depth });
            self.land(fork);
        } else {
            self.node(body, false);
            self.emit(Inst::AcceptLook { position, depth });
        }
        self.direction = outer;
    }

    /// A fork that tries `node`, which must come next.
    fn fork_into(&mut self, node: &Node) -> Label {
        let first_units = if self.direction == Direction::Forward { node.first_units() } else { None };
        let needs = first_units.map(|set| self.sets.push(set));
        self.emit(Inst::Fork { other: Label::reserved_value(), needs })
    }

    /// Points the branch at the next instruction.
    fn land(&mut self, branch: Label) {
        let here = self.code.next_key();
        *self.code[branch].target_mut().expect("it branches") = here;
    }

    fn emit(&mut self, inst: Inst) -> Label {
        self.code.push(inst)
    }

    fn register(&mut self) -> Register {
        self.registers += 1;
        Register::new(self.registers - 1)
    }
}
