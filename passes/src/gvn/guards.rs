//! Guards that an earlier guard, a store, an allocation or a branch has already answered.

use patas_layout::Kinds;
use patas_mir::{Constant, KindTest, Node, Op, Reason, Type, fields};

use super::{Key, Known, Numbering};

/// Of two guards with one key, whether passing the first means passing the second.
fn implies(first: Op, second: Op) -> bool {
    match (first, second) {
        (Op::GuardKinds(first), Op::GuardKinds(second)) => second.contains(first),
        (Op::GuardCellKind(first), Op::GuardCellKind(second)) => first.implies(second),
        _ => true,
    }
}

impl Numbering<'_> {
    pub(super) fn number_guard(&mut self, node: Node) -> Option<Node> {
        let (op, key, value) = (self.graph.op(node), self.key(node), self.graph.operands(node)[0]);
        let mut is_assumed = false;
        for known in self.answers(&key, node).filter(|known| implies(known.op, op)) {
            match known.value {
                Some(checked) if self.has_passed(checked, value) => return Some(checked),
                Some(checked) if self.has_passed(value, checked) => return Some(value),
                // No one value hangs on both the answer and the guards of `value`; only a place does.
                _ => is_assumed |= self.may_pin(value, known),
            }
        }
        self.table.insert(key, self.answer(op, node, node));
        if op == Op::GuardShape {
            let (load, shape) = (Op::Load(fields::SHAPE), self.graph.operands(node)[1]);
            self.table.insert(Key::new(self.graph, load, &[value]), self.answer(load, shape, node));
        }
        if is_assumed {
            self.graph.rewrite(node, Op::Assume(self.graph.ty(value)), &[value]);
        }
        None
    }

    /// An `Assume` is free but cannot leave a loop, and nor can what uses it. A guard that might is better kept.
    fn may_pin(&self, value: Node, known: Known) -> bool {
        let here = self.loops.innermost(self.block);
        let follows_branch =
            known.value.is_none() && self.loops.innermost(self.memory.places.block(known.source)) == here;
        here.is_none() || follows_branch || matches!(self.graph.op(value), Op::Assume(_))
    }

    pub(super) fn number_unbox(&mut self, node: Node, ty: Type) -> Option<Node> {
        // An unbox checks the kind itself, so it needs no tie to another check of that. But one that knows
        // it has a double need not look for an int32.
        let mut value = self.graph.operands(node)[0];
        let is_exact = |op| ty == Type::Float64 && op == Op::GuardKinds(Kinds::DOUBLE);
        while let op @ (Op::GuardKinds(_) | Op::Observed(_)) = self.graph.op(value)
            && !is_exact(op)
        {
            value = self.graph.operands(value)[0];
        }
        self.graph.nodes[node].operands[0] = value;
        if let Some(earlier) = self.number_value(node) {
            return Some(earlier);
        }
        if is_exact(self.graph.op(value)) {
            return None;
        }
        let needed = Op::GuardKinds(ty.unboxes_from());
        let key = Key::new(self.graph, needed, &[value]);
        if self.answers(&key, node).any(|known| implies(known.op, needed) && self.may_pin(value, known)) {
            self.graph.rewrite(node, Op::Assume(ty), &[value]);
        }
        None
    }

    /// An `Assume` that unboxes stays where it is, but shares the unboxing, so that its uses can be compared.
    pub(super) fn number_assumed_unbox(&mut self, node: Node, ty: Type) {
        let key = Key::new(self.graph, Op::Unbox(ty), self.graph.operands(node));
        match self.table.get(&key).and_then(|known| known.value) {
            Some(earlier) => self.graph.rewrite(node, Op::Assume(ty), &[earlier]),
            None => self.table.insert(key, self.answer(Op::Unbox(ty), node, node)),
        }
    }

    pub(super) fn number_kind_test(&mut self, node: Node, test: KindTest) -> Option<Node> {
        let key = Key::new(self.graph, Op::GuardCellKind(test), self.graph.operands(node));
        let verdict = self.answers(&key, node).find_map(|known| match known.op {
            Op::GuardCellKind(passed) if passed.implies(test) => Some(true),
            Op::GuardCellKind(passed) if (passed.expected ^ test.expected) & passed.mask & test.mask != 0 => {
                Some(false)
            }
            _ => None,
        });
        if let Some(holds) = verdict {
            self.graph.rewrite(node, Op::Const(Constant::Bool(holds)), &[]);
        }
        self.number_value(node)
    }

    /// Records the guards that cannot fail on this side of a branch.
    pub(super) fn learn_from_branch(&mut self, condition: Node, holds: bool) {
        let graph = &*self.graph;
        // `reader` is the node that looked at memory, if any did.
        let mut passes = |op: Op, operands: &[Node], reader: Node| {
            let known = Known { op, value: None, source: condition, since: self.moments[reader] };
            self.table.insert(Key::new(graph, op, operands), known);
        };
        match (graph.op(condition), graph.operands(condition)) {
            (Op::HasKind(kinds), value) => {
                passes(Op::GuardKinds(if holds { kinds } else { Kinds::ANY - kinds }), value, condition);
            }
            (Op::HasCellKind(test), cell) if holds => passes(Op::GuardCellKind(test), cell, condition),
            (Op::Same, &[loaded, shape]) if holds && graph.op(loaded) == Op::Load(fields::SHAPE) => {
                passes(Op::GuardShape, &[graph.operands(loaded)[0], shape], loaded);
            }
            (Op::Same, operands) if holds => passes(Op::GuardSame(Reason::Identity), operands, condition),
            _ => {}
        }
    }
}
