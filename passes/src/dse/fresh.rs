//! Stores into a cell that nothing has seen yet.
//!
//! An allocation is *held back* until something uses its cell, or the block ends; so are the boxes of the
//! cell. Meanwhile a store to one of its words just changes that operand. To be put in another cell that is
//! held back is no use, so a whole tree of new cells is finished before any is made, and then they are made
//! side by side, which suits `memory`.

use cranelift_entity::EntitySet;
use patas_mir::{Block, Graph, Node, Op, Storage, Terminator};

use super::Place;
use crate::analysis::{initial_word, is_allocation};
use crate::{Context, edit};

/// How many held nodes are searched for a cycle before one is assumed. This keeps the pass linear.
const PATIENCE: usize = 32;

pub(super) fn fold_into_allocations(graph: &mut Graph, block: Block, context: &mut Context) {
    let nodes = &graph.blocks[block].nodes;
    let initialises = |&node: &Node| Place::written_by(graph, node).and(initial_word(graph, node)).is_some();
    if !nodes.iter().any(initialises) {
        return;
    }
    let original = nodes.clone();
    let mut holder = Holder { graph, held: EntitySet::new(), order: Vec::new(), placed: Vec::new() };
    let mut has_folded = false;
    for &node in &original {
        if holder.fold(node) {
            let graph = &*holder.graph;
            context.remark(
                graph.nodes[node].origin,
                format_args!("{} folded into its allocation", graph.op(node)),
            );
            has_folded = true;
        } else if holder.can_wait(node) {
            holder.hold(node);
        } else {
            holder.place(node);
        }
    }
    if has_folded {
        let (placed, rest) = holder.finish();
        graph.blocks[block].nodes = placed;
        // Nothing can use them after a dead end, whose `bail` must stay last.
        if graph.blocks[block].terminator != Terminator::Unreachable {
            edit::append(graph, block, rest);
        }
    }
}

struct Holder<'a> {
    graph: &'a mut Graph,
    held: EntitySet<Node>,
    /// All that was ever held.
    order: Vec<Node>,
    /// The block's new list so far.
    placed: Vec<Node>,
}

impl Holder<'_> {
    fn can_wait(&self, node: Node) -> bool {
        let is_box = matches!(self.graph.op(node), Op::Box(_));
        is_allocation(self.graph, node) || (is_box && self.held.contains(self.graph.operands(node)[0]))
    }

    fn hold(&mut self, node: Node) {
        self.held.insert(node);
        self.order.push(node);
    }

    /// Makes a store part of its cell's allocation, if it can.
    fn fold(&mut self, store: Node) -> bool {
        let Some(Place { field, cell, .. }) = Place::written_by(self.graph, store) else { return false };
        let mut value = *self.graph.operands(store).last().expect("a store has a value");
        let Some(word) = initial_word(self.graph, store) else { return false };
        // The first operand is only the tag, which is the low half of its word; any other is a whole word.
        let is_tag = matches!(field.storage, Storage::Shape | Storage::Count);
        if is_tag != (word == 0) || !self.held.contains(cell) || self.may_need(value, cell) {
            return false;
        }
        if let Storage::BoxedInt32 | Storage::Float64 = field.storage {
            value = self.graph.new_node(
                Op::Box(field.storage.ty()),
                &[value],
                self.graph.nodes[store].origin,
                None,
            );
            self.hold(value);
        }
        self.graph.nodes[cell].operands[word] = value;
        true
    }

    /// Whether `value` may be impossible to make before `cell`.
    fn may_need(&self, value: Node, cell: Node) -> bool {
        let mut pending = vec![value];
        for _ in 0..PATIENCE {
            match pending.pop() {
                None => return false,
                Some(node) if node == cell => return true,
                Some(node) if self.held.contains(node) => {
                    pending.extend(self.graph.operands(node).iter().filter(|&&it| self.held.contains(it)));
                }
                Some(_) => {}
            }
        }
        true
    }

    /// Puts a node in the block, after the held nodes that it uses.
    fn place(&mut self, node: Node) {
        let uses = self.graph.operands(node).iter().copied().chain(self.graph.resume_values(node));
        for value in uses.filter(|&value| self.held.contains(value)).collect::<Vec<_>>() {
            self.release(value);
        }
        self.placed.push(node);
    }

    /// Puts a held node in the block, after the held nodes that it needs.
    fn release(&mut self, node: Node) {
        let mut pending = vec![node];
        while let Some(&node) = pending.last() {
            if let Some(&needed) = self.graph.operands(node).iter().find(|&&it| self.held.contains(it)) {
                pending.push(needed);
                continue;
            }
            pending.pop();
            if self.held.remove(node) {
                self.placed.push(node);
            }
        }
    }

    /// Gives the nodes that were placed, and those that were still held, in an order that they can run in.
    fn finish(mut self) -> (Vec<Node>, Vec<Node>) {
        let placed = std::mem::take(&mut self.placed);
        std::mem::take(&mut self.order).into_iter().for_each(|node| self.release(node));
        (placed, self.placed)
    }
}
