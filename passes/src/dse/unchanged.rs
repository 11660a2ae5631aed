//! Stores of the value that their place already holds: from a load, an earlier store or the allocation.

use cranelift_entity::SecondaryMap;
use patas_mir::{Cfg, Graph, Loops, Node};

use super::Place;
use crate::Context;
use crate::analysis::{History, Moment, Places, Scoped, dominator_preorder, initial_word, is_allocation};

pub(super) fn remove(graph: &mut Graph, cfg: &Cfg, loops: &Loops, context: &mut Context) {
    let places = Places::new(graph, cfg);
    let mut history = History::new(graph, cfg, loops, &places);
    let mut contents: Scoped<Place, (Node, Moment)> = Scoped::default();
    let mut births: SecondaryMap<Node, Moment> = SecondaryMap::new();
    for (block, depth) in dominator_preorder(cfg) {
        contents.enter(depth);
        history.enter(graph, block);
        let mut nodes = std::mem::take(&mut graph.blocks[block].nodes);
        nodes.retain(|&node| {
            let mut content = node;
            if let Some(place) = Place::written_by(graph, node) {
                content = graph.unchecked(*graph.operands(node).last().expect("a store has a value"));
                let initial = initial_word(graph, node)
                    .map(|word| (graph.unchecked(graph.operands(place.cell)[word]), births[place.cell]));
                let held = contents.get(&place).copied().or(initial);
                if held.is_some_and(|(old, since)| old == content && history.is_unchanged(graph, since, node))
                {
                    context
                        .remark(graph.nodes[node].origin, format_args!("{} changes nothing", graph.op(node)));
                    return false;
                }
            }
            if !graph.effects(node).writes.is_empty() {
                history.write(graph, node);
            }
            if let Some(place) = Place::of(graph, node) {
                contents.insert(place, (content, history.now()));
            } else if is_allocation(graph, node) {
                births[node] = history.now();
            }
            true
        });
        graph.blocks[block].nodes = nodes;
        history.leave(block);
    }
}
