//! Edits that several passes make.

mod copy;

use patas_layout::Value;
use patas_mir::eval::{self, NoMachine};
use patas_mir::{Block, Cfg, Constant, Exit, Graph, Node, Op, Speculator, Type};

pub use copy::Copier;

/// Puts nodes at the end of a block, but before a `Checkpoint`, which must stay last.
pub fn append(graph: &mut Graph, block: Block, nodes: impl IntoIterator<Item = Node>) {
    let list = &mut graph.blocks[block].nodes;
    let checkpoint = list.pop_if(|last| graph.nodes[*last].op == Op::Checkpoint);
    list.extend(nodes.into_iter().chain(checkpoint));
}

/// An exit to where `node` would exit to, for a check that a pass answers for.
pub fn borrow_exit(graph: &Graph, node: Node, by: Speculator) -> Option<Exit> {
    graph.nodes[node].exit.map(|exit| Exit { by, ..exit })
}

/// Drops the block parameters that `keep` rejects, and their arguments. The entry's all stay.
pub fn retain_parameters(graph: &mut Graph, cfg: &Cfg, keep: impl Fn(Node) -> bool) {
    for &block in cfg.order() {
        let mut terminator = std::mem::take(&mut graph.blocks[block].terminator);
        for edge in terminator.edges_mut() {
            let mut parameters = graph.blocks[edge.target].parameters.iter();
            edge.arguments.retain(|_| parameters.next().is_some_and(|&parameter| keep(parameter)));
        }
        graph.blocks[block].terminator = terminator;
    }
    for &block in &cfg.order()[1..] {
        graph.blocks[block].parameters.retain(|&parameter| keep(parameter));
    }
}

/// Has resume points capture what is inside a box, since a bailout can do the boxing.
pub fn capture_unboxed(graph: &mut Graph) {
    let mut points = std::mem::take(&mut graph.resume_points);
    for (_, value) in points.values_mut().flat_map(|point| &mut point.values) {
        let plain = graph.unchecked(*value);
        if let Op::Box(_) = graph.op(plain) {
            *value = graph.operands(plain)[0];
        }
    }
    graph.resume_points = points;
}

/// The constant that `value` unboxes to, if it does.
pub fn unboxed_constant(value: Value, ty: Type) -> Option<Constant> {
    Constant::from_bits(ty, eval::evaluate(Op::Unbox(ty), &[value.bits()], &mut NoMachine).ok()?)
}

/// Puts constants where they dominate everything: as early in the entry block as is allowed.
pub fn add_constants(graph: &mut Graph, constants: Vec<Node>) {
    let entry = &mut graph.blocks[Graph::ENTRY].nodes;
    let start = usize::from(entry.first().is_some_and(|&first| graph.nodes[first].op == Op::ActualArguments));
    entry.splice(start..start, constants);
}
