//! Applies rules to an e-graph until they add nothing, or the budget is spent.
//!
//! egg keeps the classes and their congruence. Its `Runner` and patterns are not used: the one stops by the
//! clock, and the others cannot count their steps or match operands both ways round. Classes are visited in the
//! order in which they were made, operands first, and a match is applied at once. So one sweep carries a result
//! all the way up an expression, and nothing depends on a hash or an address.

use egg::{EClass, Id};
use patas_mir::Constant;
use smallvec::SmallVec;

use super::egraph::{EGraph, ENode, Head, add_constant, add_operation};
use super::index::Index;
use super::rule::Name;
use super::{Bindings, Compute, Facts, Rule, Term};

/// A rule that taught the e-graph something.
pub(super) struct Firing<'a> {
    pub rule: &'a Rule,
    pub class: Id,
    /// The operation that it put in the class. With none, it showed the class to be a simpler one.
    pub made: Option<ENode>,
}

pub(super) struct Saturation<'a, 'g> {
    pub egraph: &'g mut EGraph,
    pub rules: &'a Index<'a>,
    pub max_nodes: usize,
    /// How many more times a node may be tried against a pattern.
    pub steps: u32,
}

/// A way in which a left side, or as much of it as has been seen, fits.
#[derive(Clone, Default)]
struct Match {
    classes: SmallVec<[(Name, Id); 4]>,
    /// The constants that stand where the rule computes one. They are compared once all names are bound.
    found: SmallVec<[(Compute, Constant); 2]>,
}

impl Match {
    fn class(&self, name: Name) -> Option<Id> {
        self.classes.iter().find(|(bound, _)| *bound == name).map(|&(_, class)| class)
    }
}

impl<'a> Saturation<'a, '_> {
    pub fn run(&mut self) -> Vec<Firing<'a>> {
        let mut firings = Vec::new();
        loop {
            let before = firings.len();
            self.sweep(&mut firings);
            if firings.len() == before {
                return firings;
            }
            rebuild(self.egraph);
        }
    }

    pub fn is_spent(&self) -> bool {
        self.steps == 0 || self.egraph.nodes().len() >= self.max_nodes
    }

    fn sweep(&mut self, firings: &mut Vec<Firing<'a>>) {
        let mut matches = Vec::new();
        for class in (0..self.egraph.nodes().len()).map(Id::from) {
            if self.egraph.find(class) != class || is_simplest(&self.egraph[class]) {
                continue;
            }
            // What a rule adds to the class is offered to the rules in its turn.
            let mut index = 0;
            while let Some(node) = self.egraph[class].nodes.get(index).cloned() {
                index += 1;
                let Head::Apply(operator) = node.head else { continue };
                for rule in self.rules.starting_with(operator) {
                    if self.is_spent() {
                        return;
                    }
                    let mut search = Search { egraph: self.egraph, rule, steps: self.steps };
                    search.node(&rule.left, &node, &mut Pending::new(), &mut Match::default(), &mut matches);
                    self.steps = search.steps;
                    firings.extend(matches.drain(..).filter_map(|found| self.apply(rule, class, found)));
                }
            }
        }
    }

    fn apply(
        &mut self,
        rule: &'a Rule,
        class: Id,
        (found, bindings): (Match, Bindings),
    ) -> Option<Firing<'a>> {
        if self.egraph.nodes().len() >= self.max_nodes {
            return None;
        }
        let (right, made) = self.instantiate(&rule.right, &found, &bindings);
        self.egraph.union(class, right).then_some(Firing { rule, class, made })
    }

    fn instantiate(&mut self, term: &Term, found: &Match, bindings: &Bindings) -> (Id, Option<ENode>) {
        match *term {
            Term::Name(name) => (found.class(name).expect("the left side binds each name"), None),
            Term::Computed(compute) => (add_constant(self.egraph, compute(bindings)), None),
            Term::Apply(operator, terms) => {
                let operands: SmallVec<[Id; 2]> =
                    terms.iter().map(|term| self.instantiate(term, found, bindings).0).collect();
                let class = add_operation(self.egraph, operator, &operands);
                let is_identity = class == self.egraph.find(operands[0]);
                (class, (!is_identity).then_some(ENode { head: Head::Apply(operator), operands }))
            }
        }
    }
}

/// Whether the class is a constant or an opaque value. Its other forms, such as `x + y - y`, would never end.
fn is_simplest(class: &EClass<ENode, Facts>) -> bool {
    class.leaves().next().is_some()
}

/// egg times each rebuild for its log, and the first reading of its clock spins for up to 200 ms to calibrate it.
fn rebuild(egraph: &mut EGraph) {
    let (stopped, _) = quanta::Clock::mock();
    quanta::with_clock(&stopped, || egraph.rebuild());
}

/// The terms that have yet to be matched, each with its class.
type Pending<'a> = SmallVec<[(&'a Term, Id); 8]>;

/// A backtracking search for one rule. Each method leaves `pending` and `partial` as it found them.
struct Search<'a> {
    egraph: &'a EGraph,
    rule: &'a Rule,
    steps: u32,
}

type Matches = Vec<(Match, Bindings)>;

impl<'a> Search<'a> {
    fn node(
        &mut self,
        term: &'a Term,
        node: &ENode,
        pending: &mut Pending<'a>,
        partial: &mut Match,
        all: &mut Matches,
    ) {
        let Term::Apply(operator, terms) = *term else { return };
        if node.head != Head::Apply(operator) || self.steps == 0 {
            return;
        }
        self.steps -= 1;
        let swaps = operator.commutes() && node.operands[0] != node.operands[1];
        for turn in 0..=usize::from(swaps) {
            let depth = pending.len();
            pending.extend(
                terms.iter().enumerate().rev().map(|(index, term)| (term, node.operands[index ^ turn])),
            );
            self.next(pending, partial, all);
            pending.truncate(depth);
        }
    }

    fn next(&mut self, pending: &mut Pending<'a>, partial: &mut Match, all: &mut Matches) {
        let Some((term, id)) = pending.pop() else { return all.extend(self.confirm(partial)) };
        let class = &self.egraph[id];
        match (*term, class.data.constant) {
            (Term::Name(name), _) if partial.class(name) == Some(class.id) => {
                self.next(pending, partial, all)
            }
            (Term::Name(name), _) if partial.class(name).is_some() => {}
            (Term::Name(name), constant) if constant.is_some() || self.rule.constant_type(name).is_none() => {
                partial.classes.push((name, class.id));
                self.next(pending, partial, all);
                partial.classes.pop();
            }
            (Term::Computed(compute), Some(constant)) => {
                partial.found.push((compute, constant));
                self.next(pending, partial, all);
                partial.found.pop();
            }
            (Term::Apply(..), _) if !is_simplest(class) => {
                class.iter().for_each(|node| self.node(term, node, pending, partial, all))
            }
            _ => {}
        }
        pending.push((term, id));
    }

    fn confirm(&self, found: &Match) -> Option<(Match, Bindings)> {
        let facts = |&(name, class): &(Name, Id)| (name, self.egraph[class].data);
        let bindings = Bindings(found.classes.iter().map(facts).collect());
        let holds = (self.rule.condition)(&bindings)
            && found.found.iter().all(|&(compute, constant)| compute(&bindings) == constant);
        holds.then(|| (found.clone(), bindings))
    }
}
