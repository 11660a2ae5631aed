//! What lowering needs to know of each node's uses before it starts.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use patas_mir::{Block, Cfg, Graph, LoopId, Loops, Node, Op, Type};
use rustc_hash::FxHashSet;

/// A stretch of one block in which no memory changes, so that a load in it can be done anywhere in it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Epoch(u32);

#[derive(Clone, Default)]
struct Facts {
    block: PackedOption<Block>,
    /// The node's index in the whole order.
    position: u32,
    epoch: Epoch,
    /// The value that a guard hands on, from before all guards.
    source: PackedOption<Node>,
    /// Uses by instructions.
    reads: u32,
    /// Uses by exits.
    captures: u32,
    /// An `Unbox` of it from which it can be rebuilt exactly.
    unboxed: PackedOption<Node>,
}

pub(super) struct Uses<'a> {
    graph: &'a Graph,
    cfg: &'a Cfg,
    loops: &'a Loops,
    facts: SecondaryMap<Node, Facts>,
    last_epochs: SecondaryMap<Block, Epoch>,
    /// Each value, with the innermost loop of each instruction that reads it.
    read_in: FxHashSet<(Node, LoopId)>,
}

impl<'a> Uses<'a> {
    pub fn new(graph: &'a Graph, cfg: &'a Cfg, loops: &'a Loops) -> Self {
        let facts = SecondaryMap::with_capacity(graph.nodes.len());
        let mut this = Self {
            graph,
            cfg,
            loops,
            facts,
            last_epochs: SecondaryMap::new(),
            read_in: FxHashSet::default(),
        };
        let (mut position, mut epoch) = (0, 0);
        for &block in cfg.order() {
            let data = &graph.blocks[block];
            epoch += 1;
            for &node in data.parameters.iter().chain(&data.nodes) {
                position += 1;
                this.visit(
                    node,
                    Facts { block: block.into(), position, epoch: Epoch(epoch), ..Facts::default() },
                );
                let effects = graph.op(node).effects();
                epoch += u32::from(effects.allocates || !effects.writes.is_empty());
            }
            this.last_epochs[block] = Epoch(epoch);
            data.terminator.uses().for_each(|value| this.read(value, block));
        }
        for &node in cfg.order().iter().flat_map(|&block| &graph.blocks[block].nodes) {
            for value in graph.exit_inputs(node) {
                let captured = this.captured(value, node);
                this.facts[captured].captures += 1;
            }
        }
        this
    }

    fn visit(&mut self, node: Node, facts: Facts) {
        let (op, operands, block) = (self.graph.op(node), self.graph.operands(node), facts.block.unwrap());
        let handed_on =
            if op == Op::Box(Type::Boxed) { Some(operands[0]) } else { self.graph.checked_operand(node) };
        let source = handed_on.map(|operand| self.source(operand));
        self.facts[node] = Facts { source: source.into(), ..facts };

        let only_hands_on = source.is_some() && matches!(op, Op::Guard(_) | Op::Assume(_));
        match op {
            // The exits that capture it are what use its operands.
            Op::Describe => {}
            Op::Box(ty) if ty != Type::Boxed => _ = self.count_read(operands[0]),
            _ => operands[usize::from(only_hands_on)..].iter().for_each(|&operand| self.read(operand, block)),
        }
        if matches!(op, Op::Unbox(ty) if ty.tag().is_some()) {
            let boxed = self.source(operands[0]);
            self.facts[boxed].unboxed = node.into();
        }
    }

    /// Gives the value's source.
    fn count_read(&mut self, value: Node) -> Node {
        let value = self.source(value);
        self.facts[value].reads += 1;
        value
    }

    fn read(&mut self, value: Node, block: Block) {
        let value = self.count_read(value);
        if let Some(id) = self.loops.innermost(block) {
            // A box is made where it is used, so that is where its content is read.
            self.read_in.insert((self.content(value), id));
        }
    }

    /// The value itself, with no guard around it. Guards thus cost no move.
    pub fn source(&self, node: Node) -> Node {
        self.facts[node].source.expand().unwrap_or(node)
    }

    /// What a `Box` holds; or else the value itself.
    pub fn content(&self, node: Node) -> Node {
        let node = self.source(node);
        match self.graph.op(node) {
            Op::Box(_) => self.source(self.graph.operands(node)[0]),
            _ => node,
        }
    }

    /// What the exit of `at` should keep alive for one of its resume values. A bailout can box for itself,
    /// and so a box need not outlive its unboxing.
    pub fn captured(&self, value: Node, at: Node) -> Node {
        let value = self.content(value);
        let stands_in = |&unboxed: &Node| {
            self.facts[value].reads == 1
                && self.facts[unboxed].position < self.facts[at].position
                && self.cfg.dominates(self.block(unboxed), self.block(at))
        };
        self.facts[value].unboxed.expand().filter(stands_in).unwrap_or(value)
    }

    /// Whether `block` is in a loop that only carries the value through, and never reads it.
    pub fn is_idle_in(&self, value: Node, block: Block) -> bool {
        let Some(id) = self.loops.innermost(block) else { return false };
        let comes_from_outside = self
            .loops
            .innermost(self.block(value))
            .is_none_or(|home| home != id && self.loops.contains(home, block));
        comes_from_outside && !self.read_in.contains(&(value, id))
    }

    /// Whether doing the node's work in `block` would do it no more often.
    pub fn can_sink(&self, node: Node, block: Block) -> bool {
        self.block(node) == block || (self.is_used_once(node) && self.is_in_loop_of(node, block))
    }

    pub fn is_in_loop_of(&self, node: Node, block: Block) -> bool {
        self.loops.innermost(self.block(node)) == self.loops.innermost(block)
    }

    pub fn is_used_once(&self, node: Node) -> bool {
        self.facts[node].reads + self.facts[node].captures == 1
    }

    pub fn reads(&self, node: Node) -> u32 {
        self.facts[node].reads
    }

    pub fn epoch(&self, node: Node) -> Epoch {
        self.facts[node].epoch
    }

    /// The epoch of a block's terminator.
    pub fn last_epoch(&self, block: Block) -> Epoch {
        self.last_epochs[block]
    }

    fn block(&self, node: Node) -> Block {
        self.facts[node].block.unwrap()
    }
}
