//! Identities of arithmetic. Each holds for NaN, negative zero and overflow, which is why `x + 0.0`,
//! `x * 0` and `x - x` are not here.

use patas_layout::number;
use patas_mir::{Checks, Condition, Constant, Exits, FloatOp, FloatUnary, IntOp, Node, Op, Type};

use super::{Folded, Folder};

impl Folder<'_> {
    pub(super) fn fold_number(&mut self, node: Node) -> Option<Folded> {
        let first = *self.graph.operands(node).first()?;
        match self.graph.op(node) {
            Op::Int(op, checks) => self.int_identity(node, op, checks, |op| Op::Int(op, checks)),
            Op::StrictInt(op) => self.int_identity(node, op, op.strict_checks(), Op::StrictInt),
            Op::Float(op) => self.float_identity(node, op),
            Op::CompareFloat(condition) => self.compare_as_ints(node, condition),
            Op::FloatToInt32(_) => self.undo(Op::Int32ToFloat, first).map(Folded::Value),
            Op::TruncateToInt32 => {
                let int = self.undo(Op::Int32ToFloat, first).or(self.undo(Op::Uint32ToFloat, first))?;
                // As `| 0`, it still tells truncation that it does not mind if `int` wraps.
                let zero = self.constant(node, Constant::Int32(0));
                Some(Folded::node(Op::Int(IntOp::Or, Checks::empty()), &[int, zero]))
            }
            Op::FloatUnary(FloatUnary::Floor | FloatUnary::Ceil) => {
                // The `assume` keeps a later truncation from seeming to be all that rounds a checked quotient.
                let int = self.undo(Op::Int32ToFloat, first)?;
                let whole = self.emit(node, Op::Assume(Type::Int32), &[int]);
                Some(Folded::node(Op::Int32ToFloat, &[whole]))
            }
            op @ Op::FloatUnary(FloatUnary::Negate) => self.undo(op, first).map(Folded::Value),
            _ => None,
        }
    }

    /// `checked_alike` makes an op with the same checks as the node's.
    fn int_identity(
        &mut self,
        node: Node,
        op: IntOp,
        checks: Checks,
        checked_alike: impl Fn(IntOp) -> Op,
    ) -> Option<Folded> {
        use IntOp::{Add, Div, Mul, ShiftRightUnsigned, Sub};
        let [left, right] = self.operands(node);
        let Some(constant) = self.graph.int32_constant(right) else {
            let swaps = op.commutes() && self.graph.constant(left).is_some();
            return swaps.then(|| Folded::node(checked_alike(op), &[right, left]));
        };
        // `(a + b) | 0` stays until it is settled whether the sum keeps its check.
        let is_settled = self.graph.effects(left).exits != Exits::ToConvert;
        let may_go = match op {
            Add | Sub | Mul | Div => true,
            ShiftRightUnsigned => is_settled && checks.is_empty(),
            _ => is_settled,
        };
        match (op, constant) {
            _ if may_go && op.identity() == Some(constant) => Some(Folded::Value(left)),
            (Mul, -1) if !checks.contains(Checks::NEGATIVE_ZERO) => {
                let zero = self.constant(node, Constant::Int32(0));
                Some(Folded::node(checked_alike(Sub), &[zero, left]))
            }
            _ => None,
        }
    }

    fn float_constant(&self, node: Node) -> Option<f64> {
        if let Constant::Float64(bits) = self.graph.constant(node)? {
            Some(f64::from_bits(bits))
        } else {
            None
        }
    }

    fn float_identity(&mut self, node: Node, op: FloatOp) -> Option<Folded> {
        use FloatOp::{Add, Div, Mul, Sub};
        let [left, right] = self.operands(node);
        let Some(constant) = self.float_constant(right) else {
            let swaps = matches!(op, Add | Mul) && self.graph.constant(left).is_some();
            return swaps.then(|| Folded::node(Op::Float(op), &[right, left]));
        };
        let is = |value: f64| constant.to_bits() == value.to_bits();
        match op {
            Add if is(-0.0) => Some(Folded::Value(left)),
            Sub if is(0.0) => Some(Folded::Value(left)),
            Mul if is(1.0) => Some(Folded::Value(left)),
            Mul if is(-1.0) => Some(Folded::node(Op::FloatUnary(FloatUnary::Negate), &[left])),
            Div if has_exact_reciprocal(constant) => {
                let reciprocal = self.constant(node, Constant::float64(constant.recip()));
                Some(Folded::node(Op::Float(Mul), &[left, reciprocal]))
            }
            _ => None,
        }
    }

    /// Doubles that were int32s compare as those did.
    fn compare_as_ints(&mut self, node: Node, condition: Condition) -> Option<Folded> {
        let mut ints = self.operands::<2>(node);
        let whole = |value| self.float_constant(value).and_then(number::exact_int32);
        let sources = ints.map(|value| (self.undo(Op::Int32ToFloat, value), whole(value)));
        if sources.contains(&(None, None)) {
            return None;
        }
        for (int, (converted, whole)) in ints.iter_mut().zip(sources) {
            *int = converted.or_else(|| Some(self.constant(node, Constant::Int32(whole?))))?;
        }
        Some(Folded::node(Op::CompareInt(condition), &ints))
    }
}

/// Only powers of two have one.
fn has_exact_reciprocal(value: f64) -> bool {
    const FRACTION: u64 = (1 << (f64::MANTISSA_DIGITS - 1)) - 1;
    value.to_bits() & FRACTION == 0 && value.is_normal() && value.recip().is_normal()
}
