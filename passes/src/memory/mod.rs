//! Memory optimisation: neighbouring allocations share one limit check, and needless write barriers go.
//!
//! ```text
//!                                         reserve<7>
//!     v2 = allocate v8, v8, v0, v1        v2 = allocate v8, v8, v0, v1
//!     v3 = allocate v9, v7, v2    ─▶      v3 = allocate v9, v7, v2
//!     store_at<element> v2, v6, v4        store_at<element, covered> v2, v6, v4
//!     store_at<captured> v5, v6, v0       store_at<captured, forced_barrier> v5, v6, v0
//!     store_at<captured> v5, v10, v1      store_at<captured, covered> v5, v10, v1
//! ```
//!
//! Allocations of one block with no exit or call between them get a `reserve` in front. It bumps the
//! allocator once for all, and is the only one of them that can collect, so they are all young together.
//!
//! A store needs no barrier if its value is never a cell, or if its cell is young or already remembered. An
//! ordinary barrier does nothing when the value turns out not to be a cell, so the first of several on one cell
//! is forced to run, and covers the rest. The collector's side of this is in [`patas_mir::collection`].
//!
//! All that the pass concludes is written in the graph, and the verifier proves each `covered` again, so a later
//! pass that breaks one is caught. Nothing is carried into a loop, and nothing is moved.

mod barriers;

use patas_layout::cell::MAX_INLINE_WORDS;
use patas_mir::collection::{Room, Step};
use patas_mir::{Block, Cfg, Graph, Module, Node, Op};
use patas_settings::{Setting, Tunable, settings};

use crate::analysis::is_allocation;
use crate::{Context, Order, Pass};

settings! {
    /// The pass `memory`: has neighbouring allocations share one limit check, and drops needless write
    /// barriers.
    #[derive(Copy)]
    pub struct Memory {
        /// The most words that allocations reserve together, up to 128. Larger groups skip more of the
        /// nursery's small holes.
        max_words: usize = 64,
    }
}

impl Pass for Memory {
    fn name(&self) -> &'static str {
        "memory"
    }

    fn description(&self) -> &'static str {
        "Folds neighbouring allocations into one, and drops needless write barriers"
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        Tunable::settings(self)
    }

    fn order(&self) -> &'static [Order] {
        &[
            Order::After("escape", "`escape` moves allocations, and so where a collection can happen"),
            Order::After("dse", "`dse` moves allocations, and may drop a store whose barrier covers others"),
            Order::After("peel", "`peel` passes cells through parameters, which hides that they are covered"),
        ]
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let graph = &mut module.graph;
        let cfg = context.analysis::<Cfg>(graph);
        for &block in cfg.order() {
            self.fold_allocations(graph, block, context);
        }
        barriers::drop_needless(graph, &cfg, context);
    }
}

/// Allocations that can share a `reserve`.
struct Group {
    /// The index of the first in its block.
    start: usize,
    count: usize,
    words: usize,
}

impl Memory {
    fn fold_allocations(&self, graph: &mut Graph, block: Block, context: &mut Context) {
        let mut groups = self.groups(graph, &graph.blocks[block].nodes).peekable();
        if groups.peek().is_none() {
            return;
        }
        for (index, node) in std::mem::take(&mut graph.blocks[block].nodes).into_iter().enumerate() {
            if let Some(Group { count, words, .. }) = groups.next_if(|group| group.start == index) {
                let origin = graph.nodes[node].origin;
                context.remark(origin, format_args!("{count} allocations folded into one of {words} words"));
                let words = u8::try_from(words).expect("a group is no larger than an inline cell");
                let reserve = graph.new_node(Op::Reserve(words), &[], origin, None);
                graph.blocks[block].nodes.push(reserve);
            }
            graph.blocks[block].nodes.push(node);
        }
    }

    fn groups(&self, graph: &Graph, nodes: &[Node]) -> impl Iterator<Item = Group> + use<> {
        let limit = self.max_words.min(MAX_INLINE_WORDS);
        let (mut groups, mut is_open) = (Vec::<Group>::new(), false);
        let mut earlier_room = Room::default();
        for (index, &node) in nodes.iter().enumerate() {
            if earlier_room.step(graph, node) != Step::MayCollect || !is_allocation(graph, node) {
                is_open &= !Room::ends_at(graph.op(node));
                continue;
            }
            let words = graph.operands(node).len();
            match groups.last_mut().filter(|group| is_open && group.words + words <= limit) {
                Some(group) => (group.count, group.words) = (group.count + 1, group.words + words),
                None => groups.push(Group { start: index, count: 1, words }),
            }
            is_open = true;
        }
        groups.into_iter().filter(|group| group.count > 1)
    }
}
