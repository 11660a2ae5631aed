//! Which allocations escape.
//!
//! A value *is* an allocation if it is an `Op::Allocate`, or a `Box`, an `Unbox` or a guard of one:
//! `Graph::unchecked` looks through guards. An allocation escapes if it is
//!
//! 1. used by a terminator;
//! 2. an operand of a node that is none of the above, and no `Load`, `LoadAt`, `Store` or `StoreAt`;
//! 3. stored in a cell that is no allocation of this graph;
//! 4. held by an allocation that escapes, or that anything is loaded from.
//!
//! A cell holds the operands of its `Allocate`, and the last operand of each store into it. An exit is no
//! escape, because a bailout can make the cell.

use std::collections::HashSet;

use patas::mir::{Cfg, Graph, Node, Op};

/// The `Allocate` nodes that escape.
pub fn escaping(graph: &Graph) -> HashSet<Node> {
    let mut escaped = HashSet::new();
    for &block in Cfg::new(graph).order() {
        let data = &graph.blocks[block];
        // Your code: look at `data.nodes` and `data.terminator.uses()`.
    }
    escaped
}
