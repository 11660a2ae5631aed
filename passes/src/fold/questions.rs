//! Rules for nodes that ask a question: of kind, of identity or of truth.

use patas_layout::{Kinds, Truthiness};
use patas_mir::{Condition, Constant, FloatUnary, Node, Op, Type, fields};

use super::{Folded, Folder};
use crate::analysis::is_allocation;

impl Folder<'_> {
    pub(super) fn fold_test(&mut self, node: Node) -> Option<Folded> {
        let first = *self.graph.operands(node).first()?;
        match self.graph.op(node) {
            Op::HasKind(kinds) if kinds.contains(self.kinds(first)) => Some(Folded::bool(true)),
            Op::HasKind(kinds) if !kinds.intersects(self.kinds(first)) => Some(Folded::bool(false)),
            Op::Truthy(rules) => self.truthiness(node, first, rules),
            Op::Not => self.undo(Op::Not, first).map(Folded::Value),
            Op::Select => {
                let [condition, yes, no] = self.operands(node);
                let holds = if yes == no { true } else { self.truth(condition)? };
                Some(Folded::Value(if holds { yes } else { no }))
            }
            Op::Same => self.fold_same(node),
            op @ Op::GuardSame(reason) => match self.are_same(self.operands(node)) {
                Some(true) => Some(Folded::Value(first)),
                Some(false) => Some(Folded::Fails(reason)),
                None => {
                    let (ty, contents) = self.unboxed_operands(node)?;
                    Some(Folded::node(Op::Box(ty), &[self.emit(node, op, &contents)]))
                }
            },
            Op::Guard(reason) => Some(match self.graph.constant(self.graph.operands(node)[1])? {
                Constant::Bool(false) => Folded::Fails(reason),
                // The condition may have been decided by a branch, so what relied on it must stay here.
                _ => Folded::node(Op::Assume(self.graph.ty(first)), &[first]),
            }),
            _ => None,
        }
    }

    /// The value of a `Bool` here, if it is known.
    pub(super) fn truth(&self, condition: Node) -> Option<bool> {
        let condition = self.graph.unchecked(condition);
        match self.graph.constant(condition) {
            Some(constant) => Some(constant == Constant::Bool(true)),
            None => self.conditions.get(&condition).copied(),
        }
    }

    pub(super) fn learn_condition(&mut self, condition: Node, holds: bool) {
        self.conditions.insert(self.graph.unchecked(condition), holds);
        let Some(&value) = self.graph.operands(condition).first() else { return };
        match self.graph.op(condition) {
            Op::HasKind(kinds) => self.narrow(value, if holds { kinds } else { kinds.complement() }),
            Op::Truthy(rules) if holds => self.narrow(value, rules.false_immediates.complement()),
            _ => {}
        }
    }

    fn fold_same(&mut self, node: Node) -> Option<Folded> {
        let [left, right] = self.operands(node);
        if let Some(same) = self.are_same([left, right]) {
            return Some(Folded::bool(same));
        }
        match self.graph.constant(right) {
            Some(Constant::Bool(true)) => Some(Folded::Value(left)),
            Some(Constant::Bool(false)) => Some(Folded::node(Op::Not, &[left])),
            _ => self.unboxed_operands(node).map(|(_, contents)| Folded::node(Op::Same, &contents)),
        }
    }

    fn are_same(&self, values: [Node; 2]) -> Option<bool> {
        let graph = &*self.graph;
        let [left, right] = values;
        if graph.ty(left) == Type::Boxed && !self.kinds(left).intersects(self.kinds(right)) {
            return Some(false);
        }
        let [left, right] = values.map(|value| {
            let value = graph.unchecked(value);
            self.contents(value).map_or(value, |(_, contents)| graph.unchecked(contents))
        });
        // An unused int32 loses its checks, and without them it might stand for a NaN.
        if left == right && graph.ty(left) != Type::Int32 {
            return Some(true);
        }
        let has_own_identity = |node| is_allocation(graph, node) || graph.constant(node).is_some();
        match (graph.constant(left), graph.constant(right)) {
            _ if graph.ty(left) != graph.ty(right) => None,
            (Some(left), Some(right)) => Some(left == right),
            _ => (has_own_identity(left) && has_own_identity(right)).then_some(false),
        }
    }

    /// Two operands out of their boxes, if they are of one type whose bits can be compared.
    fn unboxed_operands(&mut self, node: Node) -> Option<(Type, [Node; 2])> {
        let [left, right] = self.operands(node);
        let (ty, _) = self.contents(left).or(self.contents(right)).filter(|&(ty, _)| ty != Type::Float64)?;
        Some((ty, [self.contents_as(node, left, ty)?, self.contents_as(node, right, ty)?]))
    }

    fn truthiness(&mut self, node: Node, value: Node, rules: Truthiness) -> Option<Folded> {
        let mut either = Kinds::BOOL;
        either.set(Kinds::NUMBER, rules.zero_and_nan_are_false);
        either.set(Kinds::STRING, rules.empty_string_is_false);
        if !self.kinds(value).intersects(either) {
            return Some(Folded::node(Op::HasKind(self.kinds(value) - rules.false_immediates), &[value]));
        }
        let (ty, contents) = self.contents(value)?;
        let (comparison, measure, zero) = match ty {
            Type::Bool => return Some(Folded::Value(contents)),
            Type::Int32 => (Op::CompareInt(Condition::NotEqual), contents, Constant::Int32(0)),
            Type::String => {
                let length = self.emit(node, Op::Load(fields::STRING_LENGTH), &[contents]);
                (Op::CompareInt(Condition::NotEqual), length, Constant::Int32(0))
            }
            // One comparison rejects both zeros and NaN.
            Type::Float64 => {
                let magnitude = self.emit(node, Op::FloatUnary(FloatUnary::Abs), &[contents]);
                (Op::CompareFloat(Condition::Greater), magnitude, Constant::float64(0.0))
            }
            _ => return None,
        };
        Some(Folded::node(comparison, &[measure, self.constant(node, zero)]))
    }
}
