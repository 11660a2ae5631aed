//! Global value numbering: a node that repeats one above it is replaced with that one.
//!
//! ```text
//!     v2 = guard_shape v0, v1             v2 = guard_shape v0, v1
//!     store_at<inline_slot> v2, 0, v3     store_at<inline_slot> v2, 0, v3
//!     v4 = guard_shape v0, v1     ─▶      return v3
//!     v5 = load_at<inline_slot> v4, 0
//!     return v5
//! ```
//!
//! A walk down the dominator tree keeps a table of what is already [`Known`], keyed by op and operands. Nodes
//! add to it, and so do stores, allocations and branches, which answer loads and guards that were never run.
//! An entry that depends on memory is good until something may have written there (see [`History`]).
//!
//! Operands are compared from before their guards, but no use may lose its tie to a guard, or `licm` could
//! lift it above that guard. So an address or index is shared only if the older node hangs on all the guards
//! that the newer one does.

mod guards;
mod loads;

use cranelift_entity::SecondaryMap;
use patas_layout::Kinds;
use patas_mir::{Block, Cfg, FloatOp, Gives, Graph, KindTest, Loops, Module, Node, Op, Reason, Type};
use smallvec::SmallVec;

use crate::analysis::{History, Moment, Places, Scoped, condition_on_entry, dominator_preorder};
use crate::{Context, Pass};

/// The pass `gvn`: replaces a node that repeats one above it with that one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gvn;

impl Pass for Gvn {
    fn name(&self) -> &'static str {
        "gvn"
    }

    fn description(&self) -> &'static str {
        "Shares repeated computations, guards and loads"
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let graph = &mut module.graph;
        let cfg = context.analysis::<Cfg>(graph);
        let loops = context.analysis::<Loops>(graph);
        let places = Places::new(graph, &cfg);
        let memory = History::new(graph, &cfg, &loops, &places);
        let mut numbering = Numbering {
            graph,
            loops: &loops,
            memory,
            table: Scoped::default(),
            moments: SecondaryMap::new(),
            block: Graph::ENTRY,
        };
        for (block, depth) in dominator_preorder(&cfg) {
            numbering.table.enter(depth);
            numbering.number_block(&cfg, block);
        }
        graph.apply_replacements();
    }
}

/// A question, such as "what is `a + b`?" or "has this value's kind been checked?".
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key(Op, SmallVec<[Node; 3]>);

impl Key {
    fn new(graph: &Graph, op: Op, operands: &[Node]) -> Self {
        let mut operands: SmallVec<_> = operands.iter().map(|&operand| graph.unchecked(operand)).collect();
        let commutes = match op {
            Op::Int(op, _) | Op::StrictInt(op) => op.commutes(),
            _ => matches!(op, Op::Float(FloatOp::Add | FloatOp::Mul) | Op::Same),
        };
        if commutes {
            operands.sort_unstable();
        }
        // Guards that differ only in strength, or in the reason that they give, share a key.
        let op = match op {
            Op::GuardKinds(_) => Op::GuardKinds(Kinds::ANY),
            Op::GuardCellKind(_) => Op::GuardCellKind(KindTest { mask: 0, expected: 0 }),
            Op::GuardSame(_) => Op::GuardSame(Reason::Identity),
            Op::Guard(_) => Op::Guard(Reason::Identity),
            op => op,
        };
        Self(op, operands)
    }
}

/// An answer.
#[derive(Clone, Copy)]
struct Known {
    /// The op as it was, before its key blurred it.
    op: Op,
    /// The result. A guard that a branch has answered has none.
    value: Option<Node>,
    /// The node whose operands the answer was reached through.
    source: Node,
    since: Moment,
}

struct Numbering<'a> {
    graph: &'a mut Graph,
    loops: &'a Loops,
    memory: History<'a>,
    table: Scoped<Key, Known>,
    /// When each node ran.
    moments: SecondaryMap<Node, Moment>,
    block: Block,
}

impl Numbering<'_> {
    fn number_block(&mut self, cfg: &Cfg, block: Block) {
        self.block = block;
        self.memory.enter(self.graph, block);
        if let Some((condition, holds)) = condition_on_entry(self.graph, cfg, block) {
            self.learn_from_branch(condition, holds);
        }
        for index in 0..self.graph.blocks[block].nodes.len() {
            let node = self.graph.blocks[block].nodes[index];
            self.graph.resolve_operands(node);
            self.moments[node] = self.memory.now();
            if let Some(earlier) = self.number(node) {
                self.graph.nodes[earlier].relied_on |= self.graph.nodes[node].relied_on;
                self.graph.replace(node, earlier);
            }
        }
        let mut terminator = std::mem::take(&mut self.graph.blocks[block].terminator);
        terminator.map_uses(|value| self.graph.resolve(value));
        self.graph.blocks[block].terminator = terminator;
        self.memory.leave(block);
    }

    /// Gives the earlier value that can stand for `node`, or else learns what `node` has to teach.
    fn number(&mut self, node: Node) -> Option<Node> {
        let (op, effects) = (self.graph.op(node), self.graph.effects(node));
        if !effects.writes.is_empty() {
            self.memory.write(self.graph, node);
        }
        match op {
            Op::Store(field, _) => self.learn_from_store(node, Op::Load(field), field),
            Op::StoreAt(field, _) => self.learn_from_store(node, Op::LoadAt(field), field),
            Op::Allocate(kind, _) => self.learn_from_allocation(node, kind),
            Op::Assume(ty) if self.graph.checked_operand(node).is_none() => {
                self.number_assumed_unbox(node, ty)
            }
            _ if !effects.is_movable() => {}
            _ if op.gives() == Gives::Checked => return self.number_guard(node),
            Op::Load(field) | Op::LoadAt(field) => return self.number_load(node, field),
            Op::Unbox(ty) => return self.number_unbox(node, ty),
            Op::HasCellKind(test) => return self.number_kind_test(node, test),
            _ => return self.number_value(node),
        }
        None
    }

    // ANCHOR: number_value
    fn number_value(&mut self, node: Node) -> Option<Node> {
        let key = self.key(node);
        let is_tied = matches!(self.graph.nodes[node].ty, Some(ty) if ty.is_cell() || ty == Type::Int32);
        let earlier = self.answers(&key, node).find(|known| !is_tied || self.keeps_ties(known.source, node));
        if earlier.is_none() {
            self.table.insert(key, self.answer(self.graph.op(node), node, node));
        }
        earlier?.value
    }
    // ANCHOR_END: number_value

    fn key(&self, node: Node) -> Key {
        Key::new(self.graph, self.graph.op(node), self.graph.operands(node))
    }

    /// An answer that holds from now on.
    fn answer(&self, op: Op, value: Node, source: Node) -> Known {
        Known { op, value: Some(value), source, since: self.memory.now() }
    }

    /// The latest few answers, less those that a write to what `asker` reads may have spoiled.
    fn answers(&self, key: &Key, asker: Node) -> impl Iterator<Item = Known> {
        const CONSIDERED: usize = 4;
        let latest = self.table.all(key).take(CONSIDERED).copied();
        latest.take_while(move |known| self.memory.is_unchanged(self.graph, known.since, asker))
    }

    /// Whether the operands of `older` have passed all the guards that those of `newer` have.
    fn keeps_ties(&self, older: Node, newer: Node) -> bool {
        let has_passed =
            |&new: &Node| self.graph.operands(older).iter().any(|&old| self.has_passed(old, new));
        self.graph.operands(newer).iter().all(has_passed)
    }

    /// Whether `value` is `checked`, or is the result of further guards on it.
    fn has_passed(&self, value: Node, mut checked: Node) -> bool {
        while let Op::Observed(_) = self.graph.op(checked) {
            checked = self.graph.operands(checked)[0];
        }
        std::iter::successors(Some(value), |&node| self.graph.checked_operand(node))
            .any(|node| node == checked)
    }
}
