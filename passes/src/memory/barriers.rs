//! Chooses the barrier of each store.

use cranelift_entity::{EntitySet, SecondaryMap};
use patas_layout::Kinds;
use patas_mir::collection::{Room, Step, covered_stores, may_have_cards};
use patas_mir::{Barrier, Block, Cfg, Graph, Node, Op};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Context;

pub(super) fn drop_needless(graph: &mut Graph, cfg: &Cfg, context: &mut Context) {
    let nodes = cfg.order().iter().flat_map(|&block| &graph.blocks[block].nodes).copied();
    let mut stores: Vec<_> = nodes.filter(|&node| runs_barrier(graph, node)).collect();
    if stores.iter().any(|&store| is_choice(graph, stored_value(graph, store))) {
        let cells = choices_that_may_be_cells(graph, cfg);
        let is_never_cell = |value| is_choice(graph, value) && !cells.contains(value);
        let needless: Vec<_> =
            stores.extract_if(.., |store| is_never_cell(stored_value(graph, *store))).collect();
        for store in needless {
            context.remark(graph.nodes[store].origin, "no barrier: the value is never a cell");
            set_barrier(graph, store, Barrier::Omitted);
        }
    }
    if stores.is_empty() {
        return;
    }
    for &block in cfg.order() {
        force_first_of_several(graph, block);
    }
    let covered = covered_stores(graph, cfg);
    for store in stores.into_iter().filter(|&store| covered.contains(store)) {
        context.remark(graph.nodes[store].origin, "no barrier: the cell is young or already remembered");
        set_barrier(graph, store, Barrier::Covered);
    }
}

fn stored_value(graph: &Graph, store: Node) -> Node {
    graph.unchecked(*graph.operands(store).last().expect("a store has a value"))
}

/// Whether the node is a store that lowering would give an ordinary barrier.
fn runs_barrier(graph: &Graph, node: Node) -> bool {
    matches!(graph.op(node), Op::Store(_, Barrier::Needed) | Op::StoreAt(_, Barrier::Needed))
        && graph.operands(node).last().is_some_and(|&value| graph.kinds(value).intersects(Kinds::HEAP))
}

fn set_barrier(graph: &mut Graph, store: Node, to: Barrier) {
    if let Op::Store(_, barrier) | Op::StoreAt(_, barrier) = &mut graph.nodes[store].op {
        *barrier = to;
    }
}

/// Forces each barrier that another on the same cell follows, with no collection between.
fn force_first_of_several(graph: &mut Graph, block: Block) {
    let mut first_stores: FxHashMap<Node, Node> = FxHashMap::default();
    let mut room = Room::default();
    for index in 0..graph.blocks[block].nodes.len() {
        let node = graph.blocks[block].nodes[index];
        if room.step(graph, node) == Step::MayCollect {
            first_stores = FxHashMap::default();
        } else if runs_barrier(graph, node) && !may_have_cards(graph.op(node)) {
            let first = *first_stores.entry(graph.unchecked(graph.operands(node)[0])).or_insert(node);
            if first != node {
                set_barrier(graph, first, Barrier::Forced);
            }
        }
    }
}

/// Whether the value is always one of several others.
fn is_choice(graph: &Graph, value: Node) -> bool {
    matches!(graph.op(value), Op::Parameter(_) | Op::Select)
}

/// The parameters and selects that a cell can reach. It starts from none, so that it works round loops.
fn choices_that_may_be_cells(graph: &Graph, cfg: &Cfg) -> EntitySet<Node> {
    let mut feeds: SecondaryMap<Node, SmallVec<[Node; 2]>> = SecondaryMap::new();
    let mut pending = graph.blocks[Graph::ENTRY].parameters.clone();
    let mut flows = |value: Node, into: Node| match graph.unchecked(value) {
        _ if !graph.kinds(value).intersects(Kinds::HEAP) => {}
        choice if is_choice(graph, choice) => feeds[choice].push(into),
        _ => pending.push(into),
    };
    for data in cfg.order().iter().map(|&block| &graph.blocks[block]) {
        for &select in data.nodes.iter().filter(|&&node| graph.op(node) == Op::Select) {
            graph.operands(select)[1..].iter().for_each(|&value| flows(value, select));
        }
        for edge in data.terminator.edges() {
            let parameters = &graph.blocks[edge.target].parameters;
            edge.arguments.iter().zip(parameters).for_each(|(&value, &parameter)| flows(value, parameter));
        }
    }
    let mut cells = EntitySet::new();
    while let Some(choice) = pending.pop() {
        if cells.insert(choice) {
            pending.extend(&feeds[choice]);
        }
    }
    cells
}
