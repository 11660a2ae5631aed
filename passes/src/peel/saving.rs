//! How many nodes each turn of a loop can expect to lose once the first is peeled.
//!
//! What `licm` and `unbox` can do by themselves does not count, so the answer is the same before them and after.

use patas_layout::Kinds;
use patas_mir::{Block, Cfg, Graph, LoopId, Loops, Node, Op, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Places, Preheader, Writes, accessed_cell, is_allocation, unconditional_blocks};

/// What a branch is worth that goes the same way on every later turn: itself, and at least part of one arm.
const DECIDED_BRANCH: usize = 2;

pub(super) struct Estimate<'a> {
    pub graph: &'a Graph,
    pub cfg: &'a Cfg,
    pub loops: &'a Loops,
    pub places: &'a Places,
    pub id: LoopId,
    pub preheader: Preheader,
    pub writes: &'a Writes,
}

/// Since when a value is the same on every turn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Steady {
    /// `licm` can hoist it as the loop is.
    Already,
    OncePeeled,
}

impl Estimate<'_> {
    pub fn saving(&self) -> usize {
        let graph = self.graph;
        let (mut steady, mut saving) = (FxHashMap::default(), 0);
        let entering = &graph.blocks[self.preheader.block].terminator.edges()[0].arguments;
        for (&parameter, &first) in graph.blocks[self.header()].parameters.iter().zip(entering) {
            let later = self.later_values(parameter);
            match later[..] {
                [only] if self.is_from_outside(only) && only != graph.unchecked(first) => {
                    steady.insert(parameter, Steady::OncePeeled);
                }
                _ => {
                    saving +=
                        self.type_checks(parameter, first, &later) + self.cell_words(parameter, first, &later)
                }
            }
        }
        saving + self.steady_work(steady)
    }

    fn since(&self, steady: &FxHashMap<Node, Steady>, value: Node) -> Option<Steady> {
        steady.get(&value).copied().or_else(|| self.is_from_outside(value).then_some(Steady::Already))
    }

    fn header(&self) -> Block {
        self.loops.all[self.id].header
    }

    fn blocks(&self) -> &[Block] {
        &self.loops.all[self.id].blocks
    }

    fn is_from_outside(&self, value: Node) -> bool {
        self.graph.constant(value).is_some() || !self.loops.contains(self.id, self.places.block(value))
    }

    /// The values that can come round to a parameter of the header, through any merges on the way.
    fn later_values(&self, parameter: Node) -> Vec<Node> {
        let (mut values, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![parameter]);
        while let Some(merged) = pending.pop() {
            let block = self.places.block(merged);
            let index = self.graph.blocks[block].parameters.iter().position(|&it| it == merged);
            let index = index.expect("only parameters are pending");
            let sources = self.cfg.predecessors(block).iter().filter(|&&from| from != self.preheader.block);
            let edges = sources.flat_map(|&from| self.graph.blocks[from].terminator.edges());
            for edge in edges.filter(|edge| edge.target == block) {
                let value = self.graph.unchecked(edge.arguments[index]);
                let is_merge = matches!(self.graph.op(value), Op::Parameter(_))
                    && !self.is_from_outside(value)
                    && self.places.block(value) != self.header();
                if seen.insert(value) {
                    if is_merge { &mut pending } else { &mut values }.push(value);
                }
            }
        }
        values
    }

    /// The nodes of the loop that use a value, boxed or not.
    fn users(&self, value: Node) -> impl Iterator<Item = Node> {
        let graph = self.graph;
        let nodes = self.blocks().iter().flat_map(|&block| &graph.blocks[block].nodes).copied();
        nodes.filter(move |&node| graph.operands(node).iter().any(|&it| content(graph, it) == value))
    }

    /// If only its first value keeps a parameter in a box: how many nodes check or unbox it.
    fn type_checks(&self, parameter: Node, first: Node, later: &[Node]) -> usize {
        let graph = self.graph;
        let ty = Type::holding(later.iter().fold(Kinds::empty(), |kinds, &value| kinds | graph.kinds(value)));
        if graph.ty(parameter) != Type::Boxed || ty.unboxes_from().contains(graph.kinds(first)) {
            return 0;
        }
        // `unbox` checks an unknown first value before the loop, unless the loop seems to expect several kinds.
        let is_test = |&node: &Node| matches!(graph.op(node), Op::HasKind(_) | Op::Same);
        let tests = self.users(parameter).filter(is_test).count();
        if tests == 0 && ty.unboxes_from().intersects(graph.kinds(first)) {
            return 0;
        }
        let unboxings =
            self.users(parameter).filter(|&node| matches!(graph.op(node), Op::Unbox(_) | Op::Truthy(_)));
        unboxings.count() + tests * DECIDED_BRANCH
    }

    /// If each turn makes a cell only to hand it to the next, and only the first turn gets one from elsewhere:
    /// the size of that cell, which `escape` may then keep in registers.
    fn cell_words(&self, parameter: Node, first: Node, later: &[Node]) -> usize {
        let graph = self.graph;
        let &[only] = later else { return 0 };
        let cell = content(graph, only);
        let is_only_accessed = |value: Node| {
            self.users(value).all(|user| {
                let is_stored = graph.operands(user).iter().skip(1).any(|&it| content(graph, it) == value);
                graph.effects(user).is_movable()
                    || graph.checked_operand(user).is_some()
                    || (accessed_cell(graph, user).is_some() && !is_stored)
            })
        };
        let is_handed_on = is_allocation(graph, cell)
            && !is_allocation(graph, content(graph, first))
            && is_only_accessed(cell)
            && is_only_accessed(parameter);
        // Each word is written by one turn and read by the next.
        if is_handed_on { 2 * graph.operands(cell).len() } else { 0 }
    }

    /// How many nodes and branches give the same on every later turn, and cannot be hoisted without peeling.
    fn steady_work(&self, mut steady: FxHashMap<Node, Steady>) -> usize {
        let graph = self.graph;
        let unconditional = unconditional_blocks(self.cfg, self.header());
        let mut work = 0;
        for &block in self.blocks().iter().filter(|&&block| !graph.blocks[block].cold) {
            for &node in &graph.blocks[block].nodes {
                let effects = graph.effects(node);
                if let Op::Observed(_) = graph.op(node) {
                    let hinted = graph.operands(node)[0];
                    steady.extend(self.since(&steady, hinted).map(|since| (node, since)));
                }
                if !effects.is_movable() || self.writes.overlaps(effects.reads) {
                    continue;
                }
                let is_stuck = graph.op(node).can_exit()
                    && (graph.nodes[node].distrusted || self.preheader.checkpoint.is_none());
                // The copy answers for a check only if every way to the next turn passes it.
                if is_stuck && !unconditional.contains(&block) {
                    continue;
                }
                let own = if is_stuck { Steady::OncePeeled } else { Steady::Already };
                if let Some(since) = graph
                    .operands(node)
                    .iter()
                    .try_fold(own, |own, it| Some(own.max(self.since(&steady, *it)?)))
                {
                    steady.insert(node, since);
                    work += usize::from(since == Steady::OncePeeled);
                }
            }
            let tested = graph.blocks[block].terminator.operand().and_then(|it| steady.get(&it));
            work += if tested == Some(&Steady::OncePeeled) { DECIDED_BRANCH } else { 0 };
        }
        work
    }
}

/// A value from before any guard, boxing or unboxing.
fn content(graph: &Graph, value: Node) -> Node {
    let mut value = graph.unchecked(value);
    while let Op::Box(_) | Op::Unbox(_) | Op::Assume(_) = graph.op(value) {
        value = graph.unchecked(graph.operands(value)[0]);
    }
    value
}
