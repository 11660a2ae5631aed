//! A loop in SSA form.
//!
//! ```text
//! a, b = 0, 1
//! for (i = 0; i < n; i++) a, b = b, a + b
//! return a
//! ```
//!
//! `mir.block` is where nodes go, and you may set it. Use `mir.graph.new_block`, and the builder's `parameter`,
//! `jump`, `branch`, `compare` and `wrapping`. Its `while_loop` would do the exercise for you.

use patas::mir::{Builder, Condition, IntOp, Node, Type};

/// Gives the `n`th Fibonacci number, wrapped to an int32. The caller returns it from the block that `mir` is left in.
pub fn fibonacci(mir: &mut Builder, n: Node) -> Node {
    let (zero, one) = (mir.int32(0), mir.int32(1));
    // Your code.
    zero
}
