//! Says which rules made a plan, and what it gains.

use std::fmt;

use patas_mir::Op;

use super::egraph::{EGraph, ENode, Head, operation};
use super::expression::Part;
use super::extract::Plan;
use super::saturate::Firing;

pub(super) struct Rewritten<'a> {
    pub op: Op,
    pub old: &'a Part,
    pub plan: &'a Plan,
    pub egraph: &'a EGraph,
    pub firings: &'a [Firing<'a>],
}

impl Rewritten<'_> {
    /// Whether the plan has the very form that the rule made. Rules that only led up to it are not told.
    fn uses(&self, firing: &Firing<'_>) -> bool {
        let plain = |node: &ENode| match node.head {
            Head::Apply(operator) => Some(operation(self.egraph, operator, node.operands.iter().copied())),
            _ => None,
        };
        let step = self.plan.steps.iter().find(|step| step.class == self.egraph.find(firing.class));
        step.is_some_and(|step| {
            firing.made.as_ref().is_none_or(|made| plain(made) == step.node.as_ref().and_then(plain))
        })
    }
}

impl fmt::Display for Rewritten<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rewritten", self.op)?;
        let mut names = Vec::new();
        for firing in self.firings.iter().filter(|firing| self.uses(firing)) {
            if !names.contains(&firing.rule.name) {
                write!(f, "{} {}", if names.is_empty() { " by" } else { "," }, firing.rule.name)?;
                names.push(firing.rule.name);
            }
        }
        write!(f, ": work {} to {}", self.old.work, self.plan.work)?;
        let (old, new) = (self.old.ready, self.plan.ready());
        match old.0 - new.0 {
            _ if new.is_invariant() => f.write_str(", now invariant"),
            _ if old.is_carried() != new.is_carried() => f.write_str(", no longer waits for the last turn"),
            0 => Ok(()),
            1 => f.write_str(", 1 cycle sooner"),
            cycles => write!(f, ", {cycles} cycles sooner"),
        }
    }
}
