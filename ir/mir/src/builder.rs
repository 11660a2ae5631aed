//! Appends nodes to a block.

use patas_layout::Value;

use crate::{Block, Constant, Edge, Exit, Graph, Node, Op, Origin, Terminator, Type};

/// A place at the end of a block, with the origin and exit that new nodes get.
///
/// ```
/// use patas_layout::Value;
/// use patas_mir::eval::{self, NoMachine, Outcome};
/// use patas_mir::{Condition, IntOp, Module, Type};
///
/// let module = Module::standalone("abs", [Type::Int32], |mir, [x]| {
///     let zero = mir.int32(0);
///     let is_negative = mir.compare(x, Condition::Less, zero);
///     let [result] = mir.if_else(is_negative, |mir| [mir.strict(IntOp::Sub, zero, x)], |_| [x]);
///     result
/// });
/// assert_eq!(module.graph.verify(), Ok(()));
/// let outcome = eval::run(&module.graph, &[u64::from(-5_i32 as u32)], &mut NoMachine, 10);
/// assert_eq!(outcome, Outcome::Returned(Value::int32(5)));
/// ```
pub struct Builder<'a> {
    /// Free to edit between nodes, as when making blocks.
    pub graph: &'a mut Graph,
    /// Where nodes go. Assign to it to go on in another block.
    pub block: Block,
    /// Given to each new node and parameter.
    pub origin: Origin,
    /// Given to each new node that can exit. Only a stub may do without.
    pub exit: Option<Exit>,
}

impl<'a> Builder<'a> {
    /// Starts with the default origin and no exit.
    pub fn new(graph: &'a mut Graph, block: Block) -> Self {
        Self { graph, block, origin: Origin::default(), exit: None }
    }

    /// Appends any op. Operand types are not checked until [`Graph::verify`].
    pub fn emit(&mut self, op: Op, operands: &[Node]) -> Node {
        let node = self.graph.new_node(op, operands, self.origin, self.exit);
        self.graph.blocks[self.block].nodes.push(node);
        node
    }

    /// Appends a new node, even if an equal constant exists.
    pub fn constant(&mut self, constant: Constant) -> Node {
        self.emit(Op::Const(constant), &[])
    }

    /// An unboxed constant.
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

    /// Sets how the current block ends, in place of any earlier ending. The builder stays in that block.
    pub fn terminate(&mut self, terminator: Terminator) {
        self.graph.blocks[self.block].terminator = terminator;
    }

    /// Ends the block, with an argument for each of the target's parameters.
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
