//! Short ways to write the MIR that all the parts need: branches, memory, input and arithmetic.

use patas_mir::{Block, Condition, Edge, IntOp, Node, Op, Scalar, Terminator, Type};

use super::memory::Slot;
use super::writer::Writer;
use crate::program::Width;

pub fn edge(target: Block, arguments: impl IntoIterator<Item = Node>) -> Edge {
    Edge { target, arguments: arguments.into_iter().collect() }
}

impl Writer<'_> {
    /// Goes on in a block, and gives it parameters.
    pub fn start<const N: usize>(&mut self, block: Block) -> [Node; N] {
        self.mir.block = block;
        [(); N].map(|()| self.mir.parameter(Type::Int32))
    }

    /// The way to a new block that `write` fills and ends.
    pub fn aside(&mut self, write: impl FnOnce(&mut Self)) -> Edge {
        let (block, state, aside) = (self.mir.block, self.state, self.mir.graph.new_block());
        self.mir.block = aside;
        write(self);
        (self.mir.block, self.state) = (block, state);
        aside.into()
    }

    /// Ends the block. What is written next is never reached.
    pub fn go(&mut self, to: &Edge) {
        self.mir.terminate(Terminator::Jump(to.clone()));
        self.mir.block = self.mir.graph.new_block();
    }

    pub fn leave_if(&mut self, condition: Node, to: &Edge) {
        self.branch(condition, |on| [to.clone(), on]);
    }

    pub fn leave_unless(&mut self, condition: Node, to: &Edge) {
        self.branch(condition, |on| [on, to.clone()]);
    }

    fn branch(&mut self, condition: Node, edges: impl FnOnce(Edge) -> [Edge; 2]) {
        let on = self.mir.graph.new_block();
        self.mir.terminate(Terminator::Branch(condition, edges(on.into())));
        self.mir.block = on;
    }

    pub fn load(&mut self, index: usize) -> Node {
        let index = self.mir.int32(index as i32);
        self.read(Scalar::I32, self.memory, index)
    }

    pub fn store(&mut self, index: usize, value: Node) {
        let index = self.mir.int32(index as i32);
        self.store_at(index, value);
    }

    pub fn load_slot(&mut self, slot: Slot) -> Node {
        self.load(slot as usize)
    }

    pub fn store_slot(&mut self, slot: Slot, value: Node) {
        self.store(slot as usize, value);
    }

    pub fn store_at(&mut self, index: Node, value: Node) {
        self.mir.emit(Op::StoreRaw(Scalar::I32), &[self.no_cell, self.memory, index, value]);
    }

    pub fn read(&mut self, scalar: Scalar, array: Node, index: Node) -> Node {
        self.mir.emit(Op::LoadRaw(scalar), &[self.no_cell, array, index])
    }

    pub fn require_inside(&mut self, position: Node, miss: &Edge) {
        let is_inside = self.mir.compare(position, Condition::Below, self.length);
        self.leave_unless(is_inside, miss);
    }

    /// The position must be inside the input.
    pub fn unit(&mut self, position: Node) -> Node {
        let scalar = if self.width == Width::Latin1 { Scalar::U8 } else { Scalar::U16 };
        self.read(scalar, self.input, position)
    }

    pub fn with(&mut self, left: Node, op: IntOp, right: i32) -> Node {
        let right = self.mir.int32(right);
        self.mir.wrapping(op, left, right)
    }

    pub fn add(&mut self, left: Node, right: i32) -> Node {
        if right == 0 { left } else { self.with(left, IntOp::Add, right) }
    }

    pub fn compare_with(&mut self, left: Node, condition: Condition, right: i32) -> Node {
        let right = self.mir.int32(right);
        self.mir.compare(left, condition, right)
    }
}
