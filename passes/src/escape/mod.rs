//! Escape analysis: a cell is not made until something needs its address, and often nothing does.
//!
//! ```text
//!     v3 = allocate<0x01> shape, .., v0       v3 = virtual<0x01>
//!     store_at<inline_slot> v3, 0, v1         v6 = describe v3, shape, .., v1
//!     v4 = unbox<int32> v2    exit (v3)  ─▶   v4 = unbox<int32> v2    exit (v6)
//!     v5 = load_at<inline_slot> v3, 0         return v1
//!     return v5
//! ```
//!
//! One `walk` over the blocks holds each `Allocate` back, and keeps the words of that *virtual* cell in a table.
//! Loads, stores, guards and tests of it are answered from the table (`access`). An exit gets a description,
//! from which a bailout makes the cell (`describe`). Any other use is an escape: the cell is allocated there,
//! with the words that it has by then (`make`). So a cell that escapes on one path is made on that path alone,
//! a constructor's stores become one allocation, and no path allocates more than it did.
//!
//! Where paths meet, cells that play the same part on each stay virtual, even if different nodes allocated
//! them, and words that differ become block parameters (`merge`). A loop is first assumed to change nothing, and
//! is walked again with what its back edge disproves (`cycle`).
//!
//! It is legal because nothing can see a cell whose address nothing has. Only offsets and storage are looked at,
//! so it serves a language's own kinds of cell too.
//!
//! A cell is made if a helper takes it, if it is written at an unknown index, or if it meets a value that is not
//! virtual and is used afterwards. A remark says which. Values in words stay boxed: `fold` and `unbox` see to that.

mod access;
mod cells;
mod cycle;
mod describe;
mod fates;
mod known;
mod liveness;
mod make;
mod merge;
mod walk;

use patas_mir::{Cfg, Loops, Module};
use patas_settings::{Setting, Tunable, settings};

use crate::analysis::is_allocation;
use crate::{Context, Pass};
use walk::Walk;

settings! {
    /// The pass `escape`: puts off making a cell until something needs its address, which often nothing does.
    #[derive(Copy)]
    pub struct Escape {
        /// The largest cell to hold back, in words.
        max_cell_words: usize = 40,
        /// The most virtual words that an exit describes or an edge carries.
        max_words: usize = 160,
        /// A load at an unknown index picks among at most this many words.
        max_choices: usize = 4,
        /// Once loops have cost this many walks of the whole graph, a last walk makes all cells before each loop.
        max_walks: usize = 12,
    }
}

impl Pass for Escape {
    fn name(&self) -> &'static str {
        "escape"
    }

    fn description(&self) -> &'static str {
        "Keeps new cells in registers, and allocates them only where they escape"
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        Tunable::settings(self)
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let graph = &mut module.graph;
        let cfg = context.analysis::<Cfg>(graph);
        let mut nodes = cfg.order().iter().flat_map(|&block| &graph.blocks[block].nodes);
        if nodes.any(|&node| is_allocation(graph, node)) {
            let loops = context.analysis::<Loops>(graph);
            Walk::new(*self, graph, &cfg, &loops).run(context);
        }
    }
}
