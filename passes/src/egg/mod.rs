//! Algebra by equality saturation: finds a cheaper form for each expression in a hot loop.
//!
//! ```text
//! block1(v1):                             block1(v1):
//!     v2 = load_at<latin1> ...                v2 = load_at<latin1> ...
//!     v3 = int<mul> v1, 31        ─▶          v3 = int<shift_left> v1, 5
//!     v4 = int<add> v3, v2                    v4 = int<sub> v2, v1
//!     jump block1(v4)                         v5 = int<add> v3, v4
//!                                             jump block1(v5)
//! ```
//!
//! `fold` can use only rules that always help. Here neither splitting the product nor regrouping the sum helps
//! alone, but together they halve the time from one `v1` to the next. An e-graph holds all forms that the
//! [`RULES`] can reach at once, and costs choose among them afterwards.
//!
//! Each expression is read (`expression`), saturated (`saturate`), and replaced (`rewrite`) if a better plan is
//! found (`extract`). It is legal because every rule is an equality, which `check` tests, and every new node is
//! pure. A result that no longer depends on all its operands is pinned where the old one stood, since one of them
//! may have been its tie to a guard.
//!
//! Left alone are cold blocks, code outside loops, and arithmetic that still has checks. So it does most after
//! `truncate`, `range` and `dce`. The budget counts steps and nodes, so the result is the same on every run.

mod check;
mod edges;
mod egraph;
mod expression;
mod extract;
mod index;
mod operator;
mod remark;
mod rewrite;
mod rule;
mod rules;
mod saturate;
mod timing;
mod uses;

use patas_mir::{Block, Cfg, Exits, Graph, Loops, Module};
use patas_settings::{Setting, Tunable, settings};

pub use check::{CounterExample, WrongRule};
pub use operator::{Cost, Costs, Operator};
#[doc(hidden)]
pub use rule::{Bindings, Compute, Facts, Number, Term, View};
pub use rule::{Name, Ready, Rule};
pub use rules::RULES;

use crate::analysis::Preheader;
use crate::{Context, Order, Pass};
use index::Index;
use rewrite::{Rewriter, Site};
use timing::Timing;

settings! {
    /// How much work [`Egg`] may do, and where. These are the pass's settings.
    pub struct Limits {
        /// The steps for one compile, where a step tries one node against one pattern. Inner loops go first.
        budget: u32 = 30_000,
        /// The steps for one expression.
        max_steps: u32 = 2_000,
        /// The size at which an expression's e-graph stops growing.
        max_nodes: usize = 200,
        /// Whether to leave alone the code that is in no loop.
        loops_only: bool = true,
    }
}

/// The pass `egg`: rewrites arithmetic in hot loops by the built-in [`RULES`], and by any that are added.
///
/// ```
/// use patas_passes::{Egg, rules};
///
/// let egg = Egg::default().with_rules(rules! { absorb: (And x (Or x y)) => x; })?;
/// assert_eq!(egg.rules().next().map(|rule| rule.name), Some("absorb"));
///
/// // Wrong for negative odd numbers.
/// assert!(Egg::default().with_rules(rules! { halve: (Div x 2) => (Shr x 1); }).is_err());
/// # Ok::<(), patas_passes::egg::WrongRule>(())
/// ```
#[derive(Clone, Debug)]
pub struct Egg {
    /// Also set by name, as in `egg.budget`.
    pub limits: Limits,
    /// Decides which of the equal forms is best. The default is [`Operator::cost`].
    pub costs: Costs,
    /// Private, so that none gets in unchecked.
    added: Vec<Rule>,
}

impl Default for Egg {
    fn default() -> Self {
        Self { limits: Limits::default(), costs: Operator::cost, added: Vec::new() }
    }
}

impl Egg {
    /// Adds rules of your own, once each has passed its [check](Rule::check).
    pub fn with_rules(mut self, rules: impl IntoIterator<Item = Rule>) -> Result<Self, WrongRule> {
        for rule in rules {
            rule.check()?;
            self.added.push(rule);
        }
        Ok(self)
    }

    /// The added rules come first, so that they get their turn however small the budget.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.added.iter().chain(RULES)
    }

    /// The blocks to work on, those of inner loops first.
    fn sites(&self, graph: &Graph, cfg: &Cfg, loops: &Loops) -> Vec<Site> {
        let is_warm = |block: &Block| !graph.blocks[*block].cold;
        let mut sites = Vec::new();
        for (id, data) in loops.all.iter() {
            let warm = || data.blocks.iter().copied().filter(is_warm);
            // Across a call, a hoisted value would only be spilled and reloaded.
            let mut nodes = warm().flat_map(|block| &graph.blocks[block].nodes);
            let makes_calls = nodes.any(|&node| graph.op(node).effects().exits == Exits::Afterwards);
            let preheader = Preheader::of(graph, cfg, loops, id).filter(|_| !makes_calls).map(|it| it.block);
            let own = warm().filter(|&block| loops.innermost(block) == Some(id));
            sites.extend(own.map(|block| Site { block, within: Some(id), preheader }));
        }
        if !self.limits.loops_only {
            let outside =
                cfg.order().iter().copied().filter(|it| is_warm(it) && loops.innermost(*it).is_none());
            sites.extend(outside.map(|block| Site { block, within: None, preheader: None }));
        }
        sites
    }
}

impl Pass for Egg {
    fn name(&self) -> &'static str {
        "egg"
    }

    fn description(&self) -> &'static str {
        "Rewrites arithmetic in hot loops by algebraic rules"
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        self.limits.settings()
    }

    fn order(&self) -> &'static [Order] {
        &[Order::After("inline", "it must see each overflow check that its rules rely on, to keep it")]
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let graph = &mut module.graph;
        let (cfg, loops) = (context.analysis::<Cfg>(graph), context.analysis::<Loops>(graph));
        let sites = self.sites(graph, &cfg, &loops);
        if sites.is_empty() {
            return;
        }
        let rules = Index::new(self.rules());
        let mut nodes = sites.iter().flat_map(|site| &graph.blocks[site.block].nodes);
        if !nodes.any(|&node| rules.may_apply(graph, node)) {
            return;
        }
        let timing = Timing::new(graph, &cfg, &loops, self.costs);
        let mut rewriter = Rewriter::new(self, rules, graph, &cfg, timing, context);
        sites.into_iter().for_each(|site| rewriter.visit(site));
        rewriter.finish(&cfg);
    }
}
