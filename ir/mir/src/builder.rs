//! Appends nodes to a block.

use patas_layout::Value;

use crate::{Block, Constant, Edge, Exit, Graph, Node, Op, Origin, Terminator, Type};

/// A place at the end of a block, with the origin and exit that new nodes get.
pub struct Builder<'a> {
    pub graph: &'a mut Graph,
    pub block: Block,
    pub origin: Origin,
    pub exit: Option<Exit>,
}

impl<'a> Builder<'a> {
    pub fn new(graph: &'a mut Graph, block: Block) -> Self {
        Self { graph, block, origin: Origin::default(), exit: None }
    }

    pub fn emit(&mut self, op: Op, operands: &[Node]) -> Node {
        let node = self.graph.new_node(op, operands, self.origin, self.exit);
        self.graph.blocks[self.block].nodes.push(node);
        node
    }

    pub fn constant(&mut self, constant: Constant) -> Node {
        self.emit(Op::Const(constant), &[])
    }

    pub fn int32(&mut self, value: i32) -> Node {
        self.constant(Constant::Int32(value))
    }

    /// A boxed constant that is not a cell.
    pub fn value(&mut self, value: Value) -> Node {
        self.constant(Constant::Boxed(value))
    }

    /// The value boxed, if it is not already.
    pub fn boxed(&mut self, node: Node) -> Node {
        match self.graph.ty(node) {
            Type::Boxed => node,
            ty => self.emit(Op::Box(ty), &[node]),
        }
    }

    /// Adds a parameter to the current block.
    pub fn parameter(&mut self, ty: Type) -> Node {
        self.graph.add_parameter(self.block, ty, self.origin)
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        self.graph.blocks[self.block].terminator = terminator;
    }

    pub fn jump(&mut self, target: Block, arguments: &[Node]) {
        self.terminate(Terminator::Jump(Edge { target, arguments: arguments.to_vec() }));
    }

    /// Ends the block with a branch to two new blocks, and gives them: first the one for true.
    pub fn branch(&mut self, condition: Node) -> [Block; 2] {
        let blocks = [self.graph.new_block(), self.graph.new_block()];
        self.terminate(Terminator::Branch(condition, blocks.map(Edge::from)));
        blocks
    }
}
