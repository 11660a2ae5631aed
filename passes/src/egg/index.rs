//! Finds the rules that are worth trying. Most loops hold nothing that any rule starts from, and so need no e-graph.

use patas_mir::{Graph, Node};

use super::expression::is_pin;
use super::{Operator, Rule, Term};

/// The rules, sorted by the operator at the top of their left sides.
pub(super) struct Index<'a>(Vec<(Operator, &'a Rule)>);

impl<'a> Index<'a> {
    pub fn new(rules: impl Iterator<Item = &'a Rule>) -> Self {
        let mut rules: Vec<_> = rules.filter_map(|rule| Some((rule.operator()?, rule))).collect();
        rules.sort_by_key(|&(operator, _)| operator);
        Self(rules)
    }

    pub fn starting_with(&self, operator: Operator) -> impl Iterator<Item = &'a Rule> {
        let first = self.0.partition_point(|&(key, _)| key < operator);
        self.0[first..].iter().take_while(move |&&(key, _)| key == operator).map(|&(_, rule)| rule)
    }

    /// Whether the node has the shape of some left side, whatever its names and constants turn out to be.
    pub fn may_apply(&self, graph: &Graph, node: Node) -> bool {
        Operator::of(graph.op(node)).is_some_and(|operator| {
            self.starting_with(operator).any(|rule| has_shape(graph, node, rule, &rule.left))
        })
    }
}

fn has_shape(graph: &Graph, node: Node, rule: &Rule, term: &Term) -> bool {
    let mut node = graph.resolve(node);
    while is_pin(graph, node) {
        node = graph.resolve(graph.operands(node)[0]);
    }
    match *term {
        Term::Name(name) if rule.constant_type(name).is_none() => true,
        Term::Name(_) | Term::Computed(_) => graph.constant(node).is_some(),
        Term::Apply(operator, terms) => {
            let fits = |turn: usize| {
                let operand = |index: usize| graph.operands(node)[index ^ turn];
                terms.iter().enumerate().all(|(index, term)| has_shape(graph, operand(index), rule, term))
            };
            Operator::of(graph.op(node)) == Some(operator) && (fits(0) || (operator.commutes() && fits(1)))
        }
    }
}
