//! `x * 8` becomes `x << 3`.
//!
//! `mir.graph` has `op`, `operands` and `int32_constant`; `mir` has `int32` and `wrapping`.

use patas::mir::{Builder, IntOp, Node, Op};

/// Emits a replacement for `node` and gives it, or gives nothing to leave the node alone.
pub fn rule(mir: &mut Builder, node: Node) -> Option<Node> {
    // Your code.
    None
}
