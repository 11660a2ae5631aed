//! The e-graph of one expression: its nodes, and what is known of each class of equal values.

use egg::{Analysis, DidMerge, Id, Language};
use patas_mir::{Constant, Type};
use smallvec::SmallVec;

use super::expression::{Expression, Form, PartId};
use super::{Costs, Facts, Operator, Ready};

pub(super) type EGraph = egg::EGraph<ENode, Knowledge>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Head {
    Opaque(PartId, Ready),
    Int32(i32),
    Float64(u64),
    Bool(bool),
    Apply(Operator),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct ENode {
    pub head: Head,
    pub operands: SmallVec<[Id; 2]>,
}

impl Language for ENode {
    type Discriminant = Head;

    fn discriminant(&self) -> Head {
        self.head
    }

    fn matches(&self, other: &Self) -> bool {
        self.head == other.head
    }

    fn children(&self) -> &[Id] {
        &self.operands
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.operands
    }
}

/// Works out the [`Facts`] of each class.
pub(super) struct Knowledge {
    pub costs: Costs,
    /// Whether an operation on invariants can be done before the loop.
    pub hoists: bool,
}

impl Knowledge {
    /// When a new operation is ready, if its latest operand is ready at `start`.
    pub fn ready_after(&self, start: Ready, latency: u32) -> Ready {
        if self.hoists && start.is_invariant() { start } else { start.after(latency) }
    }
}

impl Analysis<ENode> for Knowledge {
    type Data = Facts;

    fn make(egraph: &mut EGraph, node: &ENode, _: Id) -> Facts {
        let operator = match node.head {
            Head::Opaque(_, ready) => return Facts { constant: None, ready },
            Head::Int32(int) => return Facts::of(Constant::Int32(int)),
            Head::Float64(bits) => return Facts::of(Constant::Float64(bits)),
            Head::Bool(bool) => return Facts::of(Constant::Bool(bool)),
            Head::Apply(operator) => operator,
        };
        let facts = || node.operands.iter().map(|&operand| egraph[operand].data);
        let constants = || facts().map(|facts| facts.constant);
        // The sign of a computed NaN depends on the host.
        let is_nan = |value| matches!(value, Constant::Float64(bits) if f64::from_bits(bits).is_nan());
        if let Some(constant) = operator.evaluate(constants()).filter(|&value| !is_nan(value)) {
            return Facts::of(constant);
        }
        let start = facts().map(|facts| facts.ready).max().unwrap_or_default();
        let latency = operator.cost_on(constants(), egraph.analysis.costs).latency;
        Facts { constant: None, ready: egraph.analysis.ready_after(start, latency) }
    }

    fn merge(&mut self, into: &mut Facts, other: Facts) -> DidMerge {
        let merged = Facts { constant: into.constant.or(other.constant), ready: into.ready.min(other.ready) };
        DidMerge(std::mem::replace(into, merged) != merged, other != merged)
    }

    fn modify(egraph: &mut EGraph, class: Id) {
        if let Some(constant) = egraph[class].data.constant {
            let literal = add_constant(egraph, constant);
            egraph.union(class, literal);
        }
    }
}

pub(super) fn add_constant(egraph: &mut EGraph, constant: Constant) -> Id {
    let bits = constant.bits().unwrap_or_default();
    let head = match constant.ty() {
        Type::Int32 => Head::Int32(bits as i32),
        Type::Float64 => Head::Float64(bits),
        _ => Head::Bool(bits != 0),
    };
    egraph.add(ENode { head, operands: SmallVec::new() })
}

/// The one form of an operation, whichever way round operands that commute are given. Constants come last.
pub(super) fn operation(egraph: &EGraph, operator: Operator, operands: impl Iterator<Item = Id>) -> ENode {
    let mut operands: SmallVec<[Id; 2]> = operands.map(|operand| egraph.find(operand)).collect();
    if operator.commutes() {
        operands.sort_unstable_by_key(|&operand| (egraph[operand].data.constant.is_some(), operand));
    }
    ENode { head: Head::Apply(operator), operands }
}

pub(super) fn add_operation(egraph: &mut EGraph, operator: Operator, operands: &[Id]) -> Id {
    let node = operation(egraph, operator, operands.iter().copied());
    match node.operands[..] {
        [first, last] if operator.identity().is_some_and(|it| egraph[last].data.constant == Some(it)) => {
            first
        }
        _ => egraph.add(node),
    }
}

/// Adds an expression, and gives the class of each of its parts.
pub(super) fn add_expression(egraph: &mut EGraph, expression: &Expression) -> Vec<Id> {
    let mut classes: Vec<Id> = Vec::with_capacity(expression.parts.len());
    for (index, part) in expression.parts.iter().enumerate() {
        let operands: SmallVec<[Id; 2]> = part.operands.iter().map(|&PartId(it)| classes[it]).collect();
        classes.push(match part.form {
            Form::Opaque => egraph.add(ENode { head: Head::Opaque(PartId(index), part.ready), operands }),
            Form::Constant(constant) => add_constant(egraph, constant),
            Form::Pin => operands[0],
            Form::Apply(operator) => add_operation(egraph, operator, &operands),
        });
    }
    classes
}
