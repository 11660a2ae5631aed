//! The values that are constant, now that loads give what was stored.
//!
//! They give indices, and they decide branches: a test of a virtual cell's shape must not let the arms for other
//! shapes make it escape. The nodes themselves are left for `fold`.

use cranelift_entity::{EntityRef, SecondaryMap};
use patas_layout::WORD;
use patas_mir::eval::{self, Machine};
use patas_mir::{ExternalId, Graph, Node};
use smallvec::SmallVec;

/// Bits, in the evaluator's form.
#[derive(Default)]
pub(super) struct Known(SecondaryMap<Node, Option<u64>>);

/// Gives each external an address of its own, which is all that comparing them takes. It has no memory.
struct MadeUpAddresses;

impl Machine for MadeUpAddresses {
    fn external(&mut self, id: ExternalId) -> eval::Result<u64> {
        Ok(((id.index() + 1) * WORD) as u64)
    }
}

impl Known {
    pub fn bits(&self, node: Node) -> Option<u64> {
        self.0[node]
    }

    pub fn set(&mut self, node: Node, bits: Option<u64>) {
        self.0[node] = bits;
    }

    /// Whether two values of one type are sure to have the same bits.
    pub fn are_same(&self, a: Node, b: Node) -> bool {
        a == b || (self.bits(a).is_some() && self.bits(a) == self.bits(b))
    }

    pub fn evaluate(&mut self, graph: &Graph, node: Node) {
        let operands: Option<SmallVec<[u64; 4]>> =
            graph.operands(node).iter().map(|&operand| self.bits(operand)).collect();
        let is_run = graph.nodes[node].ty.is_some() && graph.as_virtual(node).is_none();
        self.0[node] = operands
            .filter(|_| is_run)
            .and_then(|operands| eval::evaluate(graph.op(node), &operands, &mut MadeUpAddresses).ok());
    }
}
