//! Which allocations escape. The starting point gives the rules.

use std::collections::HashSet;

use patas::mir::{Cfg, Graph, Node, Op};

/// The `Allocate` nodes that escape.
pub fn escaping(graph: &Graph) -> HashSet<Node> {
    let allocation = |&value: &Node| allocation_behind(graph, value);
    let (mut escaped, mut read, mut holds) = (HashSet::new(), HashSet::new(), Vec::new());
    for &block in Cfg::new(graph).order() {
        let data = &graph.blocks[block];
        escaped.extend(data.terminator.uses().filter_map(|value| allocation(&value)));
        for &node in &data.nodes {
            let operands = graph.operands(node);
            let used = operands.iter().filter_map(allocation);
            match graph.op(node) {
                Op::Allocate(..) => holds.extend(used.map(|held| (node, held))),
                Op::Load(_) | Op::LoadAt(_) => read.extend(used),
                Op::Store(..) | Op::StoreAt(..) => {
                    let held = operands.last().and_then(allocation);
                    match allocation(&operands[0]) {
                        Some(holder) => holds.extend(held.map(|held| (holder, held))),
                        None => escaped.extend(held),
                    }
                }
                _ if allocation(&node).is_some() => {}
                _ => escaped.extend(used),
            }
        }
    }
    while let Some(index) =
        holds.iter().position(|(holder, _)| escaped.contains(holder) || read.contains(holder))
    {
        escaped.insert(holds.swap_remove(index).1);
    }
    escaped
}

fn allocation_behind(graph: &Graph, mut value: Node) -> Option<Node> {
    loop {
        value = graph.unchecked(value);
        match graph.op(value) {
            Op::Allocate(..) => return Some(value),
            Op::Box(_) | Op::Unbox(_) => value = graph.operands(value)[0],
            _ => return None,
        }
    }
}
