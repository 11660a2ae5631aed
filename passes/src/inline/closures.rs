//! Calls of closures that the graph itself has made.
//!
//! A function that takes a callback sees many, so its feedback names none. But once it is inlined into a caller
//! that makes the callback, the allocation says which function that is.

use patas_layout::WORD;
use patas_layout::cell::{CellKind, closure};
use patas_mir::{Constant, FunctionId, Graph, Node, Op, Type};

use super::Functions;

pub(super) fn closure_allocation(graph: &Graph, value: Node) -> Option<Node> {
    Some(origin_of(graph, value))
        .filter(|&node| graph.op(node) == Op::Allocate(CellKind::CLOSURE, Type::Object))
}

/// The allocation that a value is, and its function, if it is a closure of one that the module lists.
pub(super) fn new_closure(graph: &Graph, functions: &Functions, value: Node) -> Option<(Node, FunctionId)> {
    let allocation = closure_allocation(graph, value)?;
    let function = *graph.operands(allocation).get(closure::FUNCTION_OFFSET / WORD)?;
    let Constant::External(_, cell) = graph.constant(origin_of(graph, function))? else { return None };
    Some((allocation, functions.iter().find(|(_, info)| info.cell == cell)?.0))
}

/// The value from before any guard or box, and before it was passed to an inlined call.
fn origin_of(graph: &Graph, mut value: Node) -> Node {
    loop {
        value = graph.resolve(value);
        value = match (graph.op(value), graph.checked_operand(value)) {
            (Op::Box(_), _) => graph.operands(value)[0],
            (_, Some(checked)) => checked,
            _ => return value,
        };
    }
}
