//! Finds the expressions of a block, and puts better plans in their places.

use cranelift_entity::{EntitySet, SecondaryMap};
use patas_mir::{Block, Cfg, Constant, Graph, LoopId, Node, Op, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::egraph::{EGraph, Knowledge, add_expression};
use super::expression::{Expression, MAX_OPERATIONS, Part, PartId, Reader, is_pin};
use super::extract::{Action, Plan, StepId, better_plan};
use super::index::Index;
use super::remark::Rewritten;
use super::saturate::Saturation;
use super::timing::Timing;
use super::uses::Uses;
use super::{Egg, Operator};
use crate::{Context, edit};

/// A block to work on.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub block: Block,
    pub within: Option<LoopId>,
    /// Where operations on invariants go, if it pays to move them.
    pub preheader: Option<Block>,
}

pub(super) struct Rewriter<'a> {
    egg: &'a Egg,
    graph: &'a mut Graph,
    context: &'a mut Context,
    rules: Index<'a>,
    uses: Uses,
    timing: Timing<'a>,
    steps: u32,
    /// The order of the nodes within a block. A new node shares the rank of the one that it follows.
    ranks: SecondaryMap<Node, usize>,
    /// For a node that is part of its user's expression, how many operations it brings.
    sizes: SecondaryMap<Node, u32>,
    cuts: EntitySet<Node>,
    constants: FxHashMap<Constant, Node>,
    new_constants: Vec<Node>,
    has_changed: bool,
}

impl<'a> Rewriter<'a> {
    pub fn new(
        egg: &'a Egg,
        rules: Index<'a>,
        graph: &'a mut Graph,
        cfg: &Cfg,
        timing: Timing<'a>,
        context: &'a mut Context,
    ) -> Self {
        let first_nodes = graph.blocks[Graph::ENTRY].nodes.iter();
        Self {
            uses: Uses::new(graph, cfg),
            steps: egg.limits.budget,
            ranks: SecondaryMap::new(),
            sizes: SecondaryMap::new(),
            cuts: EntitySet::new(),
            constants: first_nodes.map_while(|&node| Some((graph.constant(node)?, node))).collect(),
            new_constants: Vec::new(),
            has_changed: false,
            egg,
            rules,
            graph,
            context,
            timing,
        }
    }

    pub fn visit(&mut self, site: Site) {
        let count = self.graph.blocks[site.block].nodes.len();
        for rank in 0..count {
            let node = self.graph.blocks[site.block].nodes[rank];
            self.ranks[node] = rank;
            if self.has_changed {
                self.timing.estimate(self.graph, node, site.block);
            }
            if !self.is_operation(node) || !self.uses.is_used(node) || self.steps == 0 {
                continue;
            }
            let size = 1 + self.graph.operands(node).iter().map(|&operand| self.sizes[operand]).sum::<u32>();
            let is_inner = !self.graph.op(node).can_exit()
                && (self.uses.only_user(node))
                    .is_some_and(|user| self.is_operation(user) && self.timing.block(user) == site.block);
            if is_inner && size < MAX_OPERATIONS {
                self.sizes[node] = size;
            } else {
                self.improve(site, node);
                self.cuts.extend(is_inner.then(|| self.graph.resolve(node)));
            }
        }
        if self.graph.blocks[site.block].nodes.len() > count {
            self.graph.blocks[site.block].nodes.sort_by_key(|&node| self.ranks[node]);
        }
    }

    fn is_operation(&self, node: Node) -> bool {
        Operator::of(self.graph.op(node)).is_some() || is_pin(self.graph, node)
    }

    fn improve(&mut self, site: Site, root: Node) {
        let (limits, costs, origin) = (&self.egg.limits, self.egg.costs, self.graph.nodes[root].origin);
        let Self { graph, uses, timing, cuts, .. } = &*self;
        let expression = Reader { graph, uses, timing, costs, within: site.within, root, cuts }.read();
        let may_change = |part: &Part| !part.operands.is_empty() && self.rules.may_apply(graph, part.node);
        if expression.root().work == 0 || !expression.parts.iter().any(may_change) {
            return;
        }

        let mut egraph = EGraph::new(Knowledge { costs, hoists: site.preheader.is_some() });
        let classes = add_expression(&mut egraph, &expression);
        let (allowed, max_nodes) = (self.steps.min(limits.max_steps), limits.max_nodes);
        let mut saturation =
            Saturation { egraph: &mut egraph, rules: &self.rules, max_nodes, steps: allowed };
        let firings = saturation.run();
        self.steps -= allowed - saturation.steps;
        if self.steps == 0 {
            self.context.remark(origin, "the budget is spent");
        } else if saturation.is_spent() {
            self.context
                .remark(origin, format_args!("{} has more forms than were tried", self.graph.op(root)));
        }

        if firings.is_empty() {
            return;
        }
        let Some(plan) = better_plan(&egraph, &expression, &classes) else { return };
        let (op, old) = (self.graph.op(root), expression.root());
        self.context.remark(origin, Rewritten { op, old, plan: &plan, egraph: &egraph, firings: &firings });
        let result = self.carry_out(site, &expression, &plan);
        self.uses.replace(self.graph, root, result);
        self.graph.replace(root, result);
        self.has_changed = true;
    }

    fn carry_out(&mut self, site: Site, expression: &Expression, plan: &Plan) -> Node {
        let root = expression.root().node;
        let own_parts = expression.parts.iter().filter(|part| part.work > 0);
        let first_rank = own_parts.map(|part| self.ranks[part.node]).min().unwrap_or(self.ranks[root]);
        let mut values: Vec<Node> = Vec::new();
        for step in &plan.steps {
            values.push(match &step.action {
                Action::Reuse(PartId(index)) => expression.parts[*index].node,
                Action::Constant(constant) => self.constant(*constant, root),
                Action::Compute(operator, operands) => {
                    let operands: SmallVec<[Node; 2]> =
                        operands.iter().map(|&StepId(it)| values[it]).collect();
                    let node = self.new_node(operator.op(), &operands, root);
                    match site.preheader.filter(|_| step.ready.is_invariant()) {
                        Some(preheader) => {
                            edit::append(self.graph, preheader, [node]);
                            self.timing.estimate(self.graph, node, preheader);
                        }
                        None => {
                            // As early as it can go, so that its operands need not stay in registers.
                            let is_local = |&it: &Node| self.timing.block(it) == site.block;
                            let local = operands.iter().copied().filter(is_local);
                            self.ranks[node] = local.map(|it| self.ranks[it]).fold(first_rank, usize::max);
                            self.graph.blocks[site.block].nodes.push(node);
                            self.timing.estimate(self.graph, node, site.block);
                        }
                    }
                    node
                }
            });
        }
        let result = values[values.len() - 1];
        if expression.is_tied_by(plan.reused()) {
            return result;
        }
        let pin = self.new_node(Op::Assume(self.graph.ty(result)), &[result], root);
        self.ranks[pin] = self.ranks[root];
        self.graph.blocks[site.block].nodes.push(pin);
        self.timing.estimate(self.graph, pin, site.block);
        pin
    }

    fn new_node(&mut self, op: Op, operands: &[Node], root: Node) -> Node {
        let node = self.graph.new_node(op, operands, self.graph.nodes[root].origin, None);
        self.uses.add_user(self.graph, node);
        node
    }

    fn constant(&mut self, constant: Constant, root: Node) -> Node {
        *self.constants.entry(constant).or_insert_with(|| {
            let node = self.graph.new_node(Op::Const(constant), &[], self.graph.nodes[root].origin, None);
            self.new_constants.push(node);
            node
        })
    }

    pub fn finish(self, cfg: &Cfg) {
        if !self.has_changed {
            return;
        }
        let graph = self.graph;
        edit::add_constants(graph, self.new_constants);
        graph.apply_replacements();
        for &block in cfg.order() {
            graph.blocks[block].nodes.retain(|&node| !self.uses.is_orphan(node));
            // A rule takes its operands to be int32s. Where it has left only uses that truncate, or none, the
            // checks that make them so would seem needless.
            for &node in &graph.blocks[block].nodes {
                let data = &mut graph.nodes[node];
                data.relied_on |= data.ty == Some(Type::Int32) && data.op.can_exit();
            }
        }
    }
}
