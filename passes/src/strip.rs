//! Takes out the hints that are there only for other passes, so that no backend has to know them.
//!
//! ```text
//! v1 = load_at<inline_slot> v0, v9             v1 = load_at<inline_slot> v0, v9
//! v2 = observed<int32> v1              ─▶      jump block1(v1)
//! checkpoint
//! jump block1(v2)
//! ```
//!
//! Neither hint does anything when it runs, so this is always legal. What only their resume points kept alive
//! is left for `dce`.

use patas_mir::{Module, Op};

use crate::{Context, Order, Pass};

/// The required pass `strip`: takes out the hints that only passes read, so that no backend has to know them.
#[derive(Clone, Copy, Debug)]
pub struct Strip;

impl Pass for Strip {
    fn name(&self) -> &'static str {
        "strip"
    }

    fn description(&self) -> &'static str {
        "Removes the hints that only passes read"
    }

    fn is_required(&self) -> bool {
        true
    }

    fn order(&self) -> &'static [Order] {
        &[
            Order::After("inline", "an inlined body brings hints of its own"),
            Order::After("unbox", "`unbox` chooses types by the `observed` hints"),
            Order::After("licm", "a guard can be hoisted only to a `checkpoint`"),
        ]
    }

    fn run(&self, module: &mut Module, _: &mut Context) {
        let graph = &mut module.graph;
        for block in graph.blocks.keys() {
            let mut nodes = std::mem::take(&mut graph.blocks[block].nodes);
            nodes.retain(|&node| graph.op(node) != Op::Checkpoint);
            for &node in &nodes {
                if let Op::Observed(_) = graph.op(node) {
                    graph.replace(node, graph.operands(node)[0]);
                }
            }
            graph.blocks[block].nodes = nodes;
        }
        graph.apply_replacements();
    }
}
