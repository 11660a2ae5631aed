//! Loads whose value is at hand: from an earlier load, a store, or the operands of an allocation.

use patas_layout::cell::CellKind;
use patas_mir::{Field, KindTest, Node, Op, Storage, Type, fields};

use super::{Key, Numbering};
use crate::analysis::{holds_whole_value, initial_word};

impl Numbering<'_> {
    pub(super) fn number_load(&mut self, node: Node, field: &Field) -> Option<Node> {
        let (op, key, cell) = (self.graph.op(node), self.key(node), self.graph.operands(node)[0]);
        // Only an address passes its guards' proofs on. Whoever makes one of any other value checks it anew.
        let is_tied = matches!(field.storage, Storage::Address(_));
        let may_use = |through: Node| !is_tied || self.has_passed(through, cell);
        let known = self.answers(&key, node).find(|known| may_use(self.graph.operands(known.source)[0]));
        let found = match known {
            Some(known) => known.value,
            None => self.initial_value(node).filter(|_| may_use(self.graph.unchecked(cell))),
        };
        let wanted = field.storage.ty();
        match found.map(|value| (value, self.graph.ty(value))) {
            Some((value, ty)) if ty == wanted => return Some(value),
            Some((value, Type::Float64)) if wanted == Type::Boxed => {
                self.graph.rewrite(node, Op::Box(Type::Float64), &[value]);
            }
            Some((value, Type::Boxed)) if matches!(field.storage, Storage::BoxedInt32 | Storage::Float64) => {
                self.graph.rewrite(node, Op::Assume(wanted), &[value]);
            }
            _ => self.table.insert(key, self.answer(op, node, node)),
        }
        None
    }

    /// The operand of an allocation that a load reads, if it cannot have been overwritten.
    fn initial_value(&self, load: Node) -> Option<Node> {
        let graph = &*self.graph;
        let (word, cell) = (initial_word(graph, load)?, graph.unchecked(graph.operands(load)[0]));
        self.memory.is_unchanged(graph, self.moments[cell], load).then_some(graph.operands(cell)[word])
    }

    pub(super) fn learn_from_store(&mut self, store: Node, load: Op, field: &Field) {
        let (&value, place) = self.graph.operands(store).split_last().expect("a store has operands");
        if holds_whole_value(field) {
            self.table.insert(Key::new(self.graph, load, place), self.answer(load, value, store));
        }
        if field == fields::SHAPE {
            self.learn_guard(store, Op::GuardShape, &[place[0], value]);
        }
    }

    pub(super) fn learn_from_allocation(&mut self, cell: Node, kind: CellKind) {
        self.learn_guard(cell, Op::GuardCellKind(KindTest::exactly(kind)), &[cell]);
        let tag = self.graph.operands(cell)[0];
        if self.graph.ty(tag) == Type::Shape {
            self.learn_guard(cell, Op::GuardShape, &[cell, tag]);
        }
    }

    fn learn_guard(&mut self, source: Node, op: Op, operands: &[Node]) {
        self.table.insert(Key::new(self.graph, op, operands), self.answer(op, operands[0], source));
    }
}
