//! What the analysis believes, in a form that can be checked while the code runs.

use cranelift_entity::SecondaryMap;
use patas_mir::{Cfg, Checks, Condition, Graph, IntOp, Node, Op};

use super::interval::Interval;
use super::walk::{Finding, Verdict};

/// Something that [`Range`](super::Range) takes to be true whenever control passes `at`.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    /// A node or a block parameter. The values that the claim is about are all defined once this is.
    pub at: Node,
    /// What is claimed.
    pub fact: Fact,
}

/// A statement about int32s.
#[derive(Clone, Copy, Debug)]
pub enum Fact {
    /// The value lies between these two, which are included.
    Within(Node, i32, i32),
    /// The comparison of the two values has this outcome.
    Compares(Condition, [Node; 2], bool),
    /// The operation on the two values fails none of these checks.
    Passes(IntOp, Checks, [Node; 2]),
}

/// The claims of one analysis, before anything has been simplified by them.
pub(super) fn list(
    graph: &Graph,
    cfg: &Cfg,
    findings: &[Finding],
    intervals: &SecondaryMap<Node, Interval>,
) -> Vec<Claim> {
    let within = |at, value, interval: Interval| {
        let fact = Fact::Within(value, interval.low as i32, interval.high as i32);
        (interval != Interval::INT32 && graph.constant(value).is_none()).then_some(Claim { at, fact })
    };
    let blocks = cfg.order().iter().map(|&block| &graph.blocks[block]);
    let nodes = blocks.flat_map(|block| block.parameters.iter().chain(&block.nodes));
    let mut claims: Vec<_> = nodes.filter_map(|&node| within(node, node, intervals[node])).collect();
    for &Finding { node: at, verdict, operands: narrowed } in findings {
        let operands = [0, 1].map(|index| graph.operands(at)[index]);
        claims.extend([0, 1].into_iter().filter_map(|index| within(at, operands[index], narrowed[index])));
        let fact = match (verdict, graph.op(at)) {
            (Verdict::Needless(checks), Op::Int(op, _)) => Fact::Passes(op, checks, operands),
            (Verdict::AlwaysFits(op), _) => Fact::Passes(op, op.strict_checks(), operands),
            (Verdict::InBounds, _) => Fact::Compares(Condition::Below, operands, true),
            (Verdict::Decided(holds), Op::CompareInt(condition)) => {
                Fact::Compares(condition, operands, holds)
            }
            _ => continue,
        };
        claims.push(Claim { at, fact });
    }
    claims
}
