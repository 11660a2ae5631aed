//! Passes that test the compiler while its code runs. An engine knows them, and runs them only on request.
//!
//! They are here and not with the other passes because the code that they add calls the runtime.

mod guards;
mod ranges;

pub use guards::FailGuards;
use patas_mir::{Constant, Effects, Graph, Heap, Helper, Node, Op};
pub use ranges::CheckedRange;

/// The effects of a helper that only keeps count or complains. No pass may drop, move or share its calls.
const OBSERVES: Effects = Effects::PURE.writing(Heap::language(u16::MAX)).pin();

/// Adds nodes to the end of a block's new list, on behalf of one of the old nodes.
struct Inserter<'a> {
    graph: &'a mut Graph,
    list: &'a mut Vec<Node>,
    beside: Node,
}

impl Inserter<'_> {
    /// If the op can exit, it does so to where the old node would.
    fn emit(&mut self, op: Op, operands: &[Node]) -> Node {
        let (origin, exit) = (self.graph.nodes[self.beside].origin, self.graph.nodes[self.beside].exit);
        *self.list.push_mut(self.graph.new_node(op, operands, origin, exit))
    }

    /// The helper takes the `values` first, and then the `constants`.
    fn call(&mut self, helper: &'static Helper, values: &[Node], constants: &[i32]) -> Node {
        let mut operands = values.to_vec();
        operands.extend(constants.iter().map(|&it| self.emit(Op::Const(Constant::Int32(it)), &[])));
        self.emit(Op::CallHelper(helper), &operands)
    }
}
