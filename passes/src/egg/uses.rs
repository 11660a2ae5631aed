//! Counts each value's uses, and keeps the counts right while expressions are replaced.

use cranelift_entity::{EntitySet, SecondaryMap};
use patas_mir::{Cfg, Graph, Node, Op, ResumeId};

use super::Operator;

pub(super) struct Uses {
    /// A resume point counts once for each value that it holds, however many exits share it.
    values: SecondaryMap<Node, u32>,
    points: SecondaryMap<ResumeId, u32>,
    /// The last node that was seen to read each value, if it still does.
    readers: SecondaryMap<Node, Option<Node>>,
    released: EntitySet<Node>,
}

impl Uses {
    pub fn new(graph: &Graph, cfg: &Cfg) -> Self {
        let mut this = Self {
            values: SecondaryMap::with_capacity(graph.nodes.len()),
            points: SecondaryMap::new(),
            readers: SecondaryMap::with_capacity(graph.nodes.len()),
            released: EntitySet::new(),
        };
        for &block in cfg.order() {
            graph.blocks[block].nodes.iter().for_each(|&node| this.add_user(graph, node));
            graph.blocks[block].terminator.uses().for_each(|value| this.values[value] += 1);
        }
        this
    }

    pub fn add_user(&mut self, graph: &Graph, user: Node) {
        for &operand in graph.operands(user) {
            self.values[operand] += 1;
            self.readers[operand] = Some(user);
        }
        let mut next = graph.nodes[user].exit.map(|exit| exit.resume);
        while let Some(id) = next {
            self.points[id] += 1;
            if self.points[id] > 1 {
                break;
            }
            graph.resume_points[id].values.iter().for_each(|&(_, value)| self.values[value] += 1);
            next = graph.resume_points[id].parent;
        }
    }

    pub fn is_used(&self, value: Node) -> bool {
        self.values[value] > 0
    }

    /// The node that uses the value, if nothing else does.
    pub fn only_user(&self, value: Node) -> Option<Node> {
        self.readers[value].filter(|_| self.values[value] == 1)
    }

    /// Whether the value has one use, apart from any in the exit of `root`, which would go with `root`.
    pub fn is_used_once_under(&self, graph: &Graph, value: Node, root: Node) -> bool {
        let captures = self.held_only_for(graph, root).filter(|&held| held == value).count();
        self.values[value] as usize == 1 + captures
    }

    fn held_only_for(&self, graph: &Graph, node: Node) -> impl Iterator<Item = Node> {
        let point = graph.nodes[node].exit.map(|exit| exit.resume).filter(|&id| self.points[id] == 1);
        point.into_iter().flat_map(|id| &graph.resume_points[id].values).map(|&(_, it)| graph.resolve(it))
    }

    /// Hands the uses of `old` to `new`, and lets go of the arithmetic that only `old` needed.
    pub fn replace(&mut self, graph: &Graph, old: Node, new: Node) {
        self.values[new] += std::mem::take(&mut self.values[old]);
        self.readers[new] = None;
        let mut unused = vec![old];
        while let Some(node) = unused.pop() {
            self.released.insert(node);
            let operands = graph.operands(node).iter().map(|&operand| graph.resolve(operand));
            for value in operands.chain(self.held_only_for(graph, node)).collect::<Vec<_>>() {
                self.values[value] -= 1;
                self.readers[value] = None;
                let op = graph.op(value);
                let is_arithmetic = Operator::of(op).is_some() || matches!(op, Op::Const(_) | Op::Assume(_));
                if !self.is_used(value) && is_arithmetic && !op.can_exit() {
                    unused.push(value);
                }
            }
        }
    }

    /// Whether a replacement took the node's last use.
    pub fn is_orphan(&self, node: Node) -> bool {
        self.released.contains(node) && !self.is_used(node)
    }
}
