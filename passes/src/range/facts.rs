//! What is known about int32s at one point of the walk: an interval for each, and differences between pairs.
//!
//! Values that differ by a constant, such as `i` and `i + 1`, are one [`Term`] apart, and share their facts.

use cranelift_entity::SecondaryMap;
use patas_mir::{Condition, Graph, Node};

use super::interval::Interval;
use crate::analysis::Scoped;

/// `base + offset`, with no wrapping.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Term {
    pub base: Node,
    pub offset: i64,
}

pub(super) struct Facts<'a> {
    graph: &'a Graph,
    /// Each node's interval where it is defined.
    pub defined: SecondaryMap<Node, Interval>,
    pub terms: SecondaryMap<Node, Option<Term>>,
    /// What branches and guards have narrowed a base to.
    narrowed: Scoped<Node, Interval>,
    /// For two bases, the most that the first can exceed the second by.
    differences: Scoped<(Node, Node), i64>,
}

impl<'a> Facts<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            defined: SecondaryMap::with_capacity(graph.nodes.len()),
            terms: SecondaryMap::new(),
            narrowed: Scoped::default(),
            differences: Scoped::default(),
        }
    }

    pub fn enter(&mut self, depth: usize) {
        self.narrowed.enter(depth);
        self.differences.enter(depth);
    }

    pub fn term(&self, value: Node) -> Term {
        let base = self.graph.unchecked(value);
        self.terms[base].unwrap_or(Term { base, offset: 0 })
    }

    pub fn interval(&self, value: Node) -> Interval {
        let (defined, Term { base, offset }) = (self.defined[self.graph.unchecked(value)], self.term(value));
        self.narrowed.get(&base).map_or(defined, |narrowed| defined.within(narrowed.shifted(offset)))
    }

    pub fn narrow(&mut self, value: Node, to: Interval) {
        let Term { base, offset } = self.term(value);
        let (before, after) = (self.interval(base), self.interval(base).within(to.shifted(-offset)));
        if after != before {
            self.narrowed.insert(base, after);
        }
    }

    /// Whether `left <= right + slack` is sure.
    fn is_at_most(&self, left: Node, right: Node, slack: i64) -> bool {
        let (a, b) = (self.term(left), self.term(right));
        let difference = if a.base == b.base { Some(&0) } else { self.differences.get(&(a.base, b.base)) };
        self.interval(left).high <= self.interval(right).low + slack
            || difference.is_some_and(|difference| difference + a.offset - b.offset <= slack)
    }

    /// Records that `left <= right + slack`.
    pub fn learn_at_most(&mut self, left: Node, right: Node, slack: i64) {
        if self.is_at_most(left, right, slack) {
            return;
        }
        let (a, b) = (self.term(left), self.term(right));
        self.differences.insert((a.base, b.base), slack - a.offset + b.offset);
        self.narrow(left, Interval { high: self.interval(right).high + slack, ..Interval::INT32 });
        self.narrow(right, Interval { low: self.interval(left).low - slack, ..Interval::INT32 });
    }

    pub fn is_less(&self, left: Node, right: Node) -> bool {
        self.is_at_most(left, right, -1)
    }

    pub fn is_natural(&self, value: Node) -> bool {
        self.interval(value).low >= 0
    }

    /// The outcome of a comparison, if it is sure.
    pub fn decide(&self, condition: Condition, left: Node, right: Node) -> Option<bool> {
        let less =
            |a, b| if self.is_less(a, b) { Some(true) } else { self.is_at_most(b, a, 0).then_some(false) };
        let differ = || match (less(left, right), less(right, left)) {
            (Some(true), _) | (_, Some(true)) => Some(true),
            (one_way, other_way) => one_way.and(other_way),
        };
        match condition {
            Condition::Less => less(left, right),
            Condition::Greater => less(right, left),
            Condition::GreaterOrEqual => less(left, right).map(|holds| !holds),
            Condition::LessOrEqual => less(right, left).map(|holds| !holds),
            Condition::NotEqual => differ(),
            Condition::Equal => differ().map(|holds| !holds),
            Condition::Below => less(left, right).filter(|_| self.is_natural(left) && self.is_natural(right)),
        }
    }

    /// Records the outcome of a comparison.
    pub fn learn(&mut self, condition: Condition, left: Node, right: Node, holds: bool) {
        use Condition::{Below, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        match (condition, holds) {
            (Less, true) | (GreaterOrEqual, false) => self.learn_at_most(left, right, -1),
            (LessOrEqual, true) | (Greater, false) => self.learn_at_most(left, right, 0),
            (Greater, true) | (LessOrEqual, false) => self.learn_at_most(right, left, -1),
            (GreaterOrEqual, true) | (Less, false) => self.learn_at_most(right, left, 0),
            (Equal, true) | (NotEqual, false) => {
                self.learn_at_most(left, right, 0);
                self.learn_at_most(right, left, 0);
            }
            (NotEqual, true) | (Equal, false) => {
                for (a, b) in [(left, right), (right, left)] {
                    if self.is_at_most(a, b, 0) {
                        self.learn_at_most(a, b, -1);
                    }
                }
            }
            (Below, true) if self.is_natural(right) => {
                self.narrow(left, Interval::COUNT);
                self.learn_at_most(left, right, -1);
            }
            (Below, _) => {}
        }
    }
}
