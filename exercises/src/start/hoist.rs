//! Loop-invariant code motion, for nodes that cannot exit.
//!
//! `Graph::effects` says what a node reads and writes, whether it `is_movable`, and whether it `exits`.
//! `Places` gives the block of each value, and `edit::append` adds nodes to a preheader.

use patas::mir::{Cfg, Exits, Graph, Loops};
use patas::passes::analysis::{Places, Preheader, Writes};
use patas::passes::{Context, edit};

/// Moves each invariant node to its loop's preheader.
pub fn run(graph: &mut Graph, context: &mut Context) {
    let (cfg, loops) = (context.analysis::<Cfg>(graph), context.analysis::<Loops>(graph));
    // Your code: for each of `loops.all` that has a `Preheader`.
}
