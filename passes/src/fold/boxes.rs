//! Rules for looking inside a box, and for guards that a value's kinds decide.
//!
//! `unbox(box x)` is `x`. The reverse, `box(unbox x)`, stays: for a double it would not give the same bits,
//! since an int32 unboxes to a double too, and for the other types the box is what tells later passes the kind.

use patas_layout::Kinds;
use patas_mir::{Constant, Node, Op, Type};

use super::{Folded, Folder};

impl Folder<'_> {
    pub(super) fn fold_box(&mut self, node: Node) -> Option<Folded> {
        let op = self.graph.op(node);
        let value = *self.graph.operands(node).first()?;
        match op {
            Op::Unbox(ty) if !self.kinds(value).intersects(ty.unboxes_from()) => {
                op.reason().map(Folded::Fails)
            }
            Op::GuardKinds(kinds) if !self.kinds(value).intersects(kinds) => op.reason().map(Folded::Fails),
            Op::GuardKinds(kinds) => kinds.contains(self.graph.kinds(value)).then_some(Folded::Value(value)),
            Op::Observed(_) => {
                matches!(self.graph.op(value), Op::Box(_) | Op::Const(_)).then_some(Folded::Value(value))
            }
            Op::Unbox(ty) => self.contents_as(node, value, ty).map(Folded::Value),
            // The box moves outward, to where the next `unbox` can meet it.
            Op::Assume(Type::Boxed) | Op::Guard(_) => {
                let (ty, contents) = self.contents(value)?;
                let mut operands = self.graph.nodes[node].operands.clone();
                operands[0] = contents;
                let inner = self.emit(node, if op.can_exit() { op } else { Op::Assume(ty) }, &operands);
                Some(Folded::node(Op::Box(ty), &[inner]))
            }
            Op::Assume(ty) => self.contents_as(node, value, ty).map(|contents| Folded::node(op, &[contents])),
            _ => None,
        }
    }

    /// What a `Box` holds.
    pub(super) fn contents(&self, boxed: Node) -> Option<(Type, Node)> {
        if let Op::Box(ty) = self.graph.op(boxed) { Some((ty, self.graph.operands(boxed)[0])) } else { None }
    }

    /// What unboxing to `wanted` would give, if that is plain to see and cannot fail.
    pub(super) fn contents_as(&mut self, user: Node, boxed: Node, wanted: Type) -> Option<Node> {
        if let Some(Constant::Boxed(value)) = self.graph.constant(boxed) {
            return crate::edit::unboxed_constant(value, wanted)
                .map(|constant| self.constant(user, constant));
        }
        match self.contents(boxed)? {
            (ty, contents) if ty == wanted => Some(contents),
            (Type::Int32, int) if wanted == Type::Float64 => Some(self.emit(user, Op::Int32ToFloat, &[int])),
            _ => None,
        }
    }

    /// The kinds that a value can have here, given the branches and guards above.
    pub(super) fn kinds(&self, value: Node) -> Kinds {
        let narrowed = self.narrowed.get(&self.graph.unchecked(value));
        self.graph.kinds(value) & narrowed.copied().unwrap_or(Kinds::ANY)
    }

    pub(super) fn narrow(&mut self, value: Node, kinds: Kinds) {
        self.narrowed.insert(self.graph.unchecked(value), self.kinds(value) & kinds);
    }

    pub(super) fn learn_from_guard(&mut self, node: Node) {
        match self.graph.op(node) {
            Op::Unbox(ty) => self.narrow(self.graph.operands(node)[0], ty.unboxes_from()),
            Op::GuardKinds(kinds) => self.narrow(self.graph.operands(node)[0], kinds),
            _ => {}
        }
    }
}
