//! Dead-store elimination: drops the stores that nothing can see, or that change nothing.
//!
//! ```text
//!     v4 = allocate v1, v8, v9, v7, v7
//!     store_at<inline_slot> v4, 0, v5
//!     store<shape> v4, v2         ─▶      v4 = allocate v3, v8, v9, v5, v6
//!     store_at<inline_slot> v4, 1, v6     return v4
//!     store<shape> v4, v3
//!     return v4
//! ```
//!
//! There are three kinds, and a file for each:
//!
//! - `unchanged`: the place already holds the value.
//! - `fresh`: the cell is new and nothing has seen it, so its `allocate` can write the value.
//! - `overwritten`: on every path, the place is written again before anything can see it.
//!
//! A load that may alias sees a store, and so does whatever lets other code at the heap: an exit, a call, a
//! return, and a collection. So at each of those the heap is just as it would have been, but for cells that
//! nothing can reach yet. No shape is ever seen to promise a slot that is not filled, nor a length to cover
//! an element that is not there, and the pass need not know what any field means.

mod fresh;
mod overwritten;
mod unchanged;

use patas_mir::{Cfg, Field, Graph, Loops, Module, Node, Op};
use patas_settings::{Setting, Tunable, settings};

use crate::{Context, Pass};

settings! {
    /// The pass `dse`: drops the stores that nothing can see, or that change nothing.
    #[derive(Copy)]
    pub struct Dse {
        /// The most places that are kept in mind as about to be overwritten.
        max_places: usize = 16,
    }
}

impl Pass for Dse {
    fn name(&self) -> &'static str {
        "dse"
    }

    fn description(&self) -> &'static str {
        "Removes stores that nothing sees, and folds those into a new cell into its allocation"
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        Tunable::settings(self)
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let graph = &mut module.graph;
        let cfg = context.analysis::<Cfg>(graph);
        let mut nodes = cfg.order().iter().flat_map(|&block| &graph.blocks[block].nodes);
        if !nodes.any(|&node| Place::written_by(graph, node).is_some()) {
            return;
        }
        for &block in cfg.order() {
            fresh::fold_into_allocations(graph, block, context);
        }
        // First, because a store that changes nothing must not count as overwriting the one that it repeats.
        let loops = context.analysis::<Loops>(graph);
        unchanged::remove(graph, &cfg, &loops, context);
        overwritten::remove(graph, &cfg, self.max_places, context);
    }
}

/// A field of a cell, or an entry of its array. Equal places are the same memory; others may be too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    field: &'static Field,
    cell: Node,
    index: Index,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Index {
    Known(i32),
    Value(Node),
}

impl Place {
    fn of(graph: &Graph, access: Node) -> Option<Self> {
        let operand = |index: usize| graph.unchecked(graph.operands(access)[index]);
        let (field, index) = match graph.op(access) {
            Op::Load(field) | Op::Store(field, _) => (field, Index::Known(0)),
            Op::LoadAt(field) | Op::StoreAt(field, _) => {
                (field, graph.int32_constant(operand(1)).map_or(Index::Value(operand(1)), Index::Known))
            }
            _ => return None,
        };
        Some(Self { field, cell: operand(0), index })
    }

    fn written_by(graph: &Graph, node: Node) -> Option<Self> {
        Self::of(graph, node).filter(|_| !graph.op(node).effects().writes.is_empty())
    }
}
