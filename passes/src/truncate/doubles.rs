//! Brings back to int32s the sums and products that once overflowed into doubles, only to be truncated.
//!
//! ```text
//!     v2 = int32_to_float v0
//!     v3 = int32_to_float v1      ─▶      v5 = int<add> v0, v1
//!     v4 = float<add> v2, v3
//!     v5 = truncate_to_int32 v4
//! ```
//!
//! Each exact double that a truncation needs gets a wrapping int32 twin. The doubles stay for any other uses.

use cranelift_entity::{EntitySet, SecondaryMap};
use patas_layout::number;
use patas_mir::{Cfg, Checks, Constant, FloatOp, Graph, IntOp, Node, Op};

use super::width::Widths;

/// Says whether it changed anything.
pub(super) fn compute_in_int32(graph: &mut Graph, cfg: &Cfg, widths: &Widths) -> bool {
    let mut wanted = EntitySet::new();
    for &node in cfg.order().iter().flat_map(|&block| &graph.blocks[block].nodes).rev() {
        match graph.op(node) {
            Op::TruncateToInt32 => {
                let value = graph.operands(node)[0];
                wanted.extend(
                    (widths.is_exact(value) || is_quotient_by_constant(graph, value)).then_some(value),
                );
            }
            Op::Float(_) if wanted.contains(node) => wanted.extend(graph.operands(node).iter().copied()),
            _ => {}
        }
    }
    if wanted.is_empty() {
        return false;
    }

    let mut twins: SecondaryMap<Node, Option<Node>> = SecondaryMap::new();
    for &block in cfg.order() {
        for node in std::mem::take(&mut graph.blocks[block].nodes) {
            graph.blocks[block].nodes.push(node);
            let operands: Option<Vec<_>> =
                graph.operands(node).iter().map(|&operand| twins[operand]).collect();
            let op = match (graph.op(node), &operands) {
                (Op::TruncateToInt32, Some(twin)) => {
                    graph.replace(node, twin[0]);
                    continue;
                }
                _ if !wanted.contains(node) => continue,
                (Op::Const(Constant::Float64(bits)), _) => {
                    Op::Const(Constant::Int32(number::truncate_to_int32(f64::from_bits(bits))))
                }
                (Op::Float(op), _) => Op::Int(int_op(op), Checks::empty()),
                _ => {
                    twins[node] = Some(graph.operands(node)[0]);
                    continue;
                }
            };
            let operands = operands.expect("the operands of a wanted node are wanted");
            let twin = graph.new_node(op, &operands, graph.nodes[node].origin, None);
            graph.blocks[block].nodes.push(twin);
            twins[node] = Some(twin);
        }
    }
    graph.apply_replacements();
    true
}

/// Such a quotient is not exact, but it is never rounded as far as the next whole number. A divisor that
/// varies is left alone, because dividing integers is then no faster.
fn is_quotient_by_constant(graph: &Graph, node: Node) -> bool {
    let (Op::Float(FloatOp::Div), &[dividend, divisor]) = (graph.op(node), graph.operands(node)) else {
        return false;
    };
    let Some(Constant::Float64(divisor)) = graph.constant(divisor) else { return false };
    graph.op(dividend) == Op::Int32ToFloat && number::exact_int32(f64::from_bits(divisor)).is_some()
}

fn int_op(op: FloatOp) -> IntOp {
    match op {
        FloatOp::Add => IntOp::Add,
        FloatOp::Sub => IntOp::Sub,
        FloatOp::Mul => IntOp::Mul,
        FloatOp::Div => IntOp::Div,
    }
}
