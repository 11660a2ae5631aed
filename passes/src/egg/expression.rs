//! Reads one expression out of the graph, and says what each of its parts would cost to keep.

use cranelift_entity::EntitySet;
use patas_mir::{Constant, Graph, LoopId, Node, Op};
use smallvec::SmallVec;

use super::timing::Timing;
use super::uses::Uses;
use super::{Costs, Operator, Ready};

/// How far an expression is followed into nodes that others need anyway. Rules match only so deep.
const SHARED_DEPTH: u32 = 2;

/// An expression is cut off where it has this many operations.
pub(super) const MAX_OPERATIONS: u32 = 24;

/// Rewriting can join expressions that were apart, so reading needs a bound of its own.
const MAX_PARTS: usize = 128;

/// The index of a part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct PartId(pub usize);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// A value that no rule can see into.
    Opaque,
    Constant(Constant),
    /// An `assume` that hands on its operand.
    Pin,
    Apply(Operator),
}

pub(super) struct Part {
    pub node: Node,
    pub form: Form,
    pub operands: SmallVec<[PartId; 2]>,
    /// The work, here and below, that is done for this expression alone. What others need too is free.
    pub work: u32,
    pub ready: Ready,
}

/// Each part comes after its operands, and the root is last.
pub(super) struct Expression {
    pub parts: Vec<Part>,
}

impl Expression {
    pub fn root(&self) -> &Part {
        self.parts.last().expect("an expression has a root")
    }

    /// Whether a value made from just these parts still depends on all that the root did. If not, it may have
    /// lost its tie to a guard.
    pub fn is_tied_by(&self, used: impl Iterator<Item = PartId>) -> bool {
        let mut is_kept = vec![false; self.parts.len()];
        used.for_each(|PartId(index)| is_kept[index] = true);
        self.parts.iter().enumerate().rev().all(|(index, part)| {
            if is_kept[index] {
                part.operands.iter().for_each(|&PartId(operand)| is_kept[operand] = true);
            }
            is_kept[index] || matches!(part.form, Form::Constant(_) | Form::Apply(_))
        })
    }
}

pub(super) struct Reader<'a> {
    pub graph: &'a Graph,
    pub uses: &'a Uses,
    pub timing: &'a Timing<'a>,
    pub costs: Costs,
    pub within: Option<LoopId>,
    pub root: Node,
    /// The nodes at which an expression that grew too large was cut off.
    pub cuts: &'a EntitySet<Node>,
}

impl Reader<'_> {
    pub fn read(&self) -> Expression {
        let mut parts = Vec::new();
        self.part(self.root, 0, 0, &mut parts);
        Expression { parts }
    }

    /// `depth` counts the nodes above this one, and `shared_depth` those of them that would stay without the root.
    fn part(&self, node: Node, depth: u32, shared_depth: u32, parts: &mut Vec<Part>) -> PartId {
        if let Some(index) = parts.iter().position(|part| part.node == node) {
            return PartId(index);
        }
        let has_room = depth <= MAX_OPERATIONS && parts.len() < MAX_PARTS;
        let is_own = depth == 0 || (has_room && shared_depth == 0 && self.is_own(node));
        let form = if is_own || shared_depth < SHARED_DEPTH { self.form(node) } else { self.leaf(node) };
        let mut operands = SmallVec::new();
        if let Form::Pin | Form::Apply(_) = form {
            for &operand in self.graph.operands(node) {
                let operand = self.graph.resolve(operand);
                operands.push(self.part(operand, depth + 1, shared_depth + u32::from(!is_own), parts));
            }
        }
        let below = operands.iter().map(|&PartId(operand)| parts[operand].work).sum::<u32>();
        let work = match form {
            Form::Apply(operator) if is_own => below + operator.cost_at(self.graph, node, self.costs).work,
            _ => below,
        };
        parts.push(Part {
            node,
            form,
            operands,
            work,
            ready: self.timing.ready(self.graph, node, self.within),
        });
        PartId(parts.len() - 1)
    }

    /// Whether the node would go if the root did.
    fn is_own(&self, node: Node) -> bool {
        self.timing.block(node) == self.timing.block(self.root)
            && self.uses.is_used_once_under(self.graph, node, self.root)
            && !self.cuts.contains(node)
    }

    fn form(&self, node: Node) -> Form {
        let op = self.graph.op(node);
        match Operator::of(op) {
            // To reach into an invariant would keep its operands alive throughout the loop.
            _ if self.timing.ready(self.graph, node, self.within).is_invariant() => self.leaf(node),
            Some(operator) if node == self.root || !op.can_exit() => Form::Apply(operator),
            _ if is_pin(self.graph, node) => Form::Pin,
            _ => Form::Opaque,
        }
    }

    fn leaf(&self, node: Node) -> Form {
        self.graph.constant(node).map_or(Form::Opaque, Form::Constant)
    }
}

pub(super) fn is_pin(graph: &Graph, node: Node) -> bool {
    matches!(graph.op(node), Op::Assume(_)) && graph.checked_operand(node).is_some()
}
