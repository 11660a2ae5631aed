//! A loop in SSA form.

use patas::mir::{Builder, Condition, IntOp, Node, Type};

/// Gives the `n`th Fibonacci number, wrapped to an int32. The caller returns it from the block that `mir` is left in.
pub fn fibonacci(mir: &mut Builder, n: Node) -> Node {
    let (zero, one) = (mir.int32(0), mir.int32(1));
    let header = mir.graph.new_block();
    mir.jump(header, &[zero, zero, one]);

    mir.block = header;
    let [i, a, b] = [Type::Int32; 3].map(|ty| mir.parameter(ty));
    let goes_on = mir.compare(i, Condition::Less, n);
    let [body, done] = mir.branch(goes_on);

    mir.block = body;
    let (next, sum) = (mir.wrapping(IntOp::Add, i, one), mir.wrapping(IntOp::Add, a, b));
    mir.jump(header, &[next, b, sum]);

    mir.block = done;
    a
}
