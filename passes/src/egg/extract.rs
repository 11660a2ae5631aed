//! Picks the best way to compute an expression from its e-graph, if any beats what is there.
//!
//! A plan has two costs: the work that it adds to each turn of the loop, and when its result is ready. Nodes that
//! others need anyway cost no work, and neither do operations on invariants, which go before the loop. A plan must
//! be no worse on either count. It must do less work, or shorten a chain that the next turn waits for.
//!
//! Each class chooses for itself, which is quick but counts twice what a plan uses twice. So the whole plan is
//! measured again before it is believed.

use egg::Id;
use patas_mir::Constant;
use smallvec::SmallVec;

use super::egraph::{EGraph, ENode, Head};
use super::expression::{Expression, PartId};
use super::{Operator, Ready};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Score {
    pub work: u32,
    pub ready: Ready,
    /// The work that is done once, before the loop. It only breaks ties.
    hoisted: u32,
}

/// The index of a step.
#[derive(Clone, Copy)]
pub(super) struct StepId(pub usize);

pub(super) enum Action {
    Reuse(PartId),
    Constant(Constant),
    Compute(Operator, SmallVec<[StepId; 2]>),
}

pub(super) struct Step {
    pub action: Action,
    pub ready: Ready,
    pub class: Id,
    /// What it computes, in the e-graph's terms.
    pub node: Option<ENode>,
}

/// Each step comes after its operands, and the result is last.
pub(super) struct Plan {
    pub steps: Vec<Step>,
    pub work: u32,
}

impl Plan {
    pub fn ready(&self) -> Ready {
        self.steps.last().expect("a plan has a result").ready
    }

    pub fn reused(&self) -> impl Iterator<Item = PartId> {
        self.steps
            .iter()
            .filter_map(|step| if let Action::Reuse(part) = step.action { Some(part) } else { None })
    }
}

#[derive(Clone, Copy)]
enum Choice<'a> {
    Reuse(PartId),
    Constant(Constant),
    Compute(Operator, &'a ENode),
}

/// Ranks scores. The least wins.
type Preference = fn(Score) -> [u32; 3];

const LEAST_WORK: Preference = |score| [score.work, score.ready.0, score.hoisted];
const SOONEST: Preference = |score| [score.ready.0, score.work, score.hoisted];

/// `classes` has the class of each part of the expression.
pub(super) fn better_plan(egraph: &EGraph, expression: &Expression, classes: &[Id]) -> Option<Plan> {
    let (old, root) = (expression.root(), *classes.last()?);
    let plan = |preference| {
        let mut extraction = Extraction { egraph, expression, best: vec![None; egraph.nodes().len()] };
        extraction.choose(classes, preference);
        let mut plan = Plan { steps: Vec::new(), work: 0 };
        extraction.add_step(&mut plan, root);
        plan
    };
    let is_better = |plan: &Plan| {
        let gains = plan.work < old.work || (plan.ready() < old.ready && old.ready.is_carried());
        gains && plan.work <= old.work && plan.ready() <= old.ready
    };
    let preferences = if old.ready.is_carried() { [SOONEST, LEAST_WORK] } else { [LEAST_WORK, SOONEST] };
    preferences.into_iter().map(plan).find(is_better)
}

struct Extraction<'a> {
    egraph: &'a EGraph,
    expression: &'a Expression,
    /// By class.
    best: Vec<Option<(Choice<'a>, Score)>>,
}

impl<'a> Extraction<'a> {
    /// An operation scores worse than its operands, and scores only fall. So the choices form no cycle.
    fn choose(&mut self, classes: &[Id], preference: Preference) {
        let egraph = self.egraph;
        for class in egraph.classes() {
            if let Some(constant) = class.data.constant {
                self.offer(class.id, Choice::Constant(constant), Score::default(), preference);
            }
        }
        // Of equal parts the last wins, which keeps any pin that is around another.
        for (index, part) in self.expression.parts.iter().enumerate().rev() {
            let score = Score { work: part.work, ready: part.ready, hoisted: 0 };
            self.offer(classes[index], Choice::Reuse(PartId(index)), score, preference);
        }
        let mut improved = true;
        while std::mem::take(&mut improved) {
            for (index, node) in egraph.nodes().iter().enumerate() {
                if let Head::Apply(operator) = node.head
                    && !operator.op().can_exit()
                    && let Some(score) = self.score(operator, node)
                {
                    improved |=
                        self.offer(Id::from(index), Choice::Compute(operator, node), score, preference);
                }
            }
        }
    }

    fn offer(&mut self, class: Id, choice: Choice<'a>, score: Score, preference: Preference) -> bool {
        let best = &mut self.best[usize::from(self.egraph.find(class))];
        let wins = best.is_none_or(|(_, best)| preference(score) < preference(best));
        if wins {
            *best = Some((choice, score));
        }
        wins
    }

    fn chosen(&self, class: Id) -> Option<(Choice<'a>, Score)> {
        self.best[usize::from(self.egraph.find(class))]
    }

    fn score(&self, operator: Operator, node: &ENode) -> Option<Score> {
        let mut below = Score::default();
        for &operand in &node.operands {
            let (_, score) = self.chosen(operand)?;
            below.work = below.work.saturating_add(score.work);
            below.hoisted = below.hoisted.saturating_add(score.hoisted);
            below.ready = below.ready.max(score.ready);
        }
        let own = self.own_score(operator, node, below.ready);
        let (work, hoisted) = (below.work.checked_add(own.work)?, below.hoisted.checked_add(own.hoisted)?);
        Some(Score { work, hoisted, ..own })
    }

    /// The score of one operation whose operands are all ready at `start`.
    fn own_score(&self, operator: Operator, node: &ENode, start: Ready) -> Score {
        let constants = node.operands.iter().map(|&operand| self.egraph[operand].data.constant);
        let cost = operator.cost_on(constants, self.egraph.analysis.costs);
        let ready = self.egraph.analysis.ready_after(start, cost.latency);
        let (work, hoisted) = if ready.is_invariant() { (0, cost.work) } else { (cost.work, 0) };
        Score { work, ready, hoisted }
    }

    fn add_step(&self, plan: &mut Plan, class: Id) -> StepId {
        let class = self.egraph.find(class);
        if let Some(index) = plan.steps.iter().position(|step| step.class == class) {
            return StepId(index);
        }
        let (action, node, score) = match self.chosen(class).expect("only what can be computed is chosen") {
            (Choice::Reuse(part), score) => (Action::Reuse(part), None, score),
            (Choice::Constant(constant), score) => (Action::Constant(constant), None, score),
            (Choice::Compute(operator, node), _) => {
                let operands: SmallVec<_> = node.operands.iter().map(|&it| self.add_step(plan, it)).collect();
                let start = operands.iter().map(|&StepId(it)| plan.steps[it].ready).max().unwrap_or_default();
                (
                    Action::Compute(operator, operands),
                    Some(node.clone()),
                    self.own_score(operator, node, start),
                )
            }
        };
        plan.work += score.work;
        plan.steps.push(Step { action, ready: score.ready, class, node });
        StepId(plan.steps.len() - 1)
    }
}
