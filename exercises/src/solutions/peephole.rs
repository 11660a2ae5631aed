//! `x * 8` becomes `x << 3`.

use patas::mir::{Builder, IntOp, Node, Op};

/// Emits a replacement for `node` and gives it, or gives nothing to leave the node alone.
pub fn rule(mir: &mut Builder, node: Node) -> Option<Node> {
    let (Op::Int(IntOp::Mul, checks), &[left, right]) = (mir.graph.op(node), mir.graph.operands(node)) else {
        return None;
    };
    // A checked multiplication must exit where a shift would lose bits.
    if !checks.is_empty() {
        return None;
    }
    let (value, factor) = [(left, right), (right, left)].into_iter().find_map(|(value, factor)| {
        let factor = mir.graph.int32_constant(factor)?.cast_unsigned();
        factor.is_power_of_two().then_some((value, factor))
    })?;
    let count = mir.int32(factor.ilog2().cast_signed());
    Some(mir.wrapping(IntOp::ShiftLeft, value, count))
}
