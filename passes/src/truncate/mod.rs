//! Truncation: arithmetic need be no more exact than its uses can tell.
//!
//! ```text
//!     v2 = int<mul, overflow|negative_zero> v0, 31        v2 = int<mul> v0, 31
//!     v3 = int<add, overflow> v2, v1                  ─▶  v3 = int<add> v2, v1
//!     v4 = int<and> v3, 0xffff                            v4 = int<and> v3, 0xffff
//! ```
//!
//! A checked int32 op stands for the same op on doubles. While doubles are exact, below 2⁵³, their low 32 bits
//! are what wrapping arithmetic gives; so if no use wants more than those bits, the check can go. Likewise a
//! check for negative zero can go if no use tells the zeros apart. One backward sweep finds each value's
//! [`Demand`]. Before it, arithmetic that had already moved to doubles is brought back (see `doubles`).
//!
//! A value that an exit captures must stay exact, since the interpreter may do anything with it; but an exit
//! that goes with its check captures nothing. Checks that `range` has relied on stay, so this pass does more
//! when it runs first. A `strict_int` stands for no double, and is left alone.

mod doubles;
mod width;

use cranelift_entity::{EntitySet, SecondaryMap};
use patas_mir::{Block, Cfg, Checks, Graph, IntOp, Module, Node, Op, ResumeId, Type};

use crate::{Context, Pass};
use width::Widths;

/// The pass `truncate`: makes arithmetic no more exact than its uses can tell.
#[derive(Clone, Copy, Debug, Default)]
pub struct Truncate;

impl Pass for Truncate {
    fn name(&self) -> &'static str {
        "truncate"
    }

    fn description(&self) -> &'static str {
        "Lets arithmetic wrap, and ignore negative zero, where no use can tell"
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let graph = &mut module.graph;
        let cfg = context.analysis::<Cfg>(graph);
        let mut widths = Widths::new(graph, &cfg);
        if doubles::compute_in_int32(graph, &cfg, &widths) {
            widths = Widths::new(graph, &cfg);
        }
        let mut sweep = Sweep { graph, widths, demands: SecondaryMap::new(), captured: EntitySet::new() };
        for &block in cfg.order().iter().rev() {
            sweep.terminator(&cfg, block);
            for index in (0..sweep.graph.blocks[block].nodes.len()).rev() {
                sweep.node(sweep.graph.blocks[block].nodes[index], context);
            }
        }
    }
}

// ANCHOR: demand
/// How much of a number its uses can see, from least to most.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Demand {
    #[default]
    Nothing,
    /// The low 32 bits of its whole part.
    Truncated,
    /// Its low 32 bits. It goes into further arithmetic, where a fraction would count.
    Wrapped,
    /// All but the sign of a zero.
    Magnitude,
    Exact,
}

impl Demand {
    /// The checks whose failure such uses would not notice.
    fn overlooks(self) -> Checks {
        match self {
            Self::Nothing | Self::Truncated => Checks::all(),
            Self::Wrapped => Checks::OVERFLOW | Checks::NEGATIVE_ZERO,
            Self::Magnitude => Checks::NEGATIVE_ZERO,
            Self::Exact => Checks::empty(),
        }
    }
}
// ANCHOR_END: demand

struct Sweep<'a> {
    graph: &'a mut Graph,
    widths: Widths,
    demands: SecondaryMap<Node, Demand>,
    captured: EntitySet<ResumeId>,
}

impl Sweep<'_> {
    fn demand(&mut self, value: Node, demand: Demand) {
        self.demands[value] = self.demands[value].max(demand);
    }

    fn terminator(&mut self, cfg: &Cfg, block: Block) {
        let terminator = &self.graph.blocks[block].terminator;
        terminator.operand().into_iter().for_each(|operand| self.demands[operand] = Demand::Exact);
        for edge in terminator.edges() {
            for (&parameter, &argument) in
                self.graph.blocks[edge.target].parameters.iter().zip(&edge.arguments)
            {
                // A parameter's width is taken to be an int32's, so arithmetic on it must not get more. And
                // the sweep has yet to see the uses of a loop's parameters.
                let demand = match self.demands[parameter] {
                    _ if cfg.is_back_edge(block, edge.target) => Demand::Exact,
                    Demand::Wrapped => Demand::Magnitude,
                    demand => demand.max(Demand::Truncated),
                };
                self.demands[argument] = self.demands[argument].max(demand);
            }
        }
    }

    fn node(&mut self, node: Node, context: &mut Context) {
        let is_dead = self.demands[node] == Demand::Nothing && self.graph.effects(node).is_removable();
        if is_dead && !self.graph.op(node).can_exit() {
            return;
        }
        let demand = match self.demands[node] {
            _ if self.graph.nodes[node].relied_on && self.graph.op(node).can_exit() => Demand::Exact,
            demand if !self.widths.is_exact(node) => demand.max(Demand::Magnitude),
            demand => demand,
        };
        let before = self.graph.op(node);
        let after = match before {
            Op::Int(op, checks) => Op::Int(op, checks - demand.overlooks()),
            Op::FloatToInt32(checks) => {
                Op::FloatToInt32(checks - (demand.overlooks() & Checks::NEGATIVE_ZERO))
            }
            op => op,
        };
        if after != before {
            self.graph.rewrite(node, after, &self.graph.nodes[node].operands.clone());
            context.remark(
                self.graph.nodes[node].origin,
                format_args!("{before} became {after}: no use can tell"),
            );
        }
        // Its uses may have come to wrap on the ground that it is whole. Once they are folded away, a later run
        // could not tell that.
        if matches!(after, Op::Int(_, checks) if checks.contains(Checks::INEXACT)) {
            self.graph.nodes[node].relied_on = true;
        }
        for index in 0..self.graph.operands(node).len() {
            self.demand(self.graph.operands(node)[index], self.operand_demand(node, index, demand));
        }
        let mut next = self.graph.nodes[node].exit.map(|exit| exit.resume);
        while let Some(id) = next.filter(|&id| self.captured.insert(id)) {
            let point = &self.graph.resume_points[id];
            point.values.iter().for_each(|&(_, value)| self.demands[value] = Demand::Exact);
            next = point.parent;
        }
    }

    /// What a node whose own uses make this demand asks of one of its operands.
    fn operand_demand(&self, node: Node, index: usize, demand: Demand) -> Demand {
        use IntOp::{Add, Div, Mul, Rem, Sub};
        let by_constant = || self.graph.constant(self.graph.operands(node)[1]).is_some();
        match self.graph.op(node) {
            Op::Int(Add | Sub | Mul, _) if demand <= Demand::Wrapped => Demand::Wrapped,
            // Only -0 + -0 and -0 - 0 give -0. So it is enough that the left operand is exact.
            Op::Int(Add | Sub, _) if index == 1 => Demand::Magnitude,
            Op::Int(Add, _) if by_constant() => Demand::Magnitude,
            Op::Int(Add | Sub | Mul | Div | Rem, _) | Op::GuardBounds => demand.max(Demand::Magnitude),
            Op::Int(..) => Demand::Truncated,
            Op::CompareInt(_) | Op::LoadAt(_) => Demand::Magnitude,
            Op::StoreAt(..) if index == 1 => Demand::Magnitude,
            Op::LoadRaw(_) | Op::StoreRaw(_) if index == 2 => Demand::Magnitude,
            Op::StoreRaw(scalar) if scalar.ty() == Type::Int32 => Demand::Truncated,
            _ => Demand::Exact,
        }
    }
}
