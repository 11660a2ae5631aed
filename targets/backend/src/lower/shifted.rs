//! Folding a shift by a constant into the arithmetic that uses it, where the machine does both at once.
//!
//! ```text
//! v2 = int<shift_left> v1, 5
//! v3 = int<xor> v2, v0              v3 = shifted<xor, shift_left, 5> v0, v1
//! ```

use patas_lir::{Emit, IntOp};
use patas_mir::{Checks, Node, Op};

use super::Lowering;

/// The operands of `left op (right shift count)`.
pub(super) struct Folded {
    left: Node,
    right: Node,
    shift: IntOp,
    count: u32,
}

impl Lowering<'_> {
    pub(super) fn shifted_operand(&self, node: Node, op: IntOp, checks: Checks) -> Option<Folded> {
        use IntOp::{Add, And, Or, Sub, Xor};
        let wraps =
            matches!(op, And | Or | Xor) || (matches!(op, Add | Sub) && !checks.contains(Checks::OVERFLOW));
        if !wraps || !self.backend.has_shifted_operands() {
            return None;
        }
        let [left, right] = self.ordered(node, false);
        self.fold(left, right).or_else(|| self.fold(right, left).filter(|_| op.commutes()))
    }

    fn fold(&self, left: Node, shifted: Node) -> Option<Folded> {
        use IntOp::{ShiftLeft, ShiftRight, ShiftRightUnsigned};
        // A shift by 1 to 31 bits fails no check.
        let Op::Int(shift @ (ShiftLeft | ShiftRight | ShiftRightUnsigned), _) = self.graph.op(shifted) else {
            return None;
        };
        let [right, count] = self.ordered(shifted, false);
        let count = self.constant(count)? as u32 % i32::BITS;
        // A constant on the left is better off as an immediate.
        let pays = self.constant(left).is_none()
            && self.uses.is_used_once(shifted)
            && self.uses.can_sink(shifted, self.block);
        (count > 0 && pays).then_some(Folded { left, right, shift, count })
    }

    pub(super) fn shifted_op(&mut self, node: Node, op: IntOp, Folded { left, right, shift, count }: Folded) {
        let (left, right, to) = (self.register(left), self.register(right), self.result(node));
        self.shifted(op, shift, count, to, left, right);
    }
}
