//! Stores that are written over before anything can see them.
//!
//! A walk backward keeps the places that every path from here writes before it looks at them. None is carried
//! over a back edge, where the same node stands for another cell.

use cranelift_entity::SecondaryMap;
use patas_mir::{Block, Cfg, Exits, Graph, Heap, Node};

use super::Place;
use crate::Context;

/// Places that are about to be overwritten, each with the heap that it is in.
type Doomed = Vec<(Place, Heap)>;

pub(super) fn remove(graph: &mut Graph, cfg: &Cfg, max_places: usize, context: &mut Context) {
    // A loop's header is walked after its latches, which so find nothing here.
    let mut at_start: SecondaryMap<Block, Doomed> = SecondaryMap::new();
    for &block in cfg.order().iter().rev() {
        let mut successors = graph.blocks[block].terminator.edges().iter().map(|edge| &at_start[edge.target]);
        let mut doomed = successors.next().cloned().unwrap_or_default();
        successors.for_each(|other| doomed.retain(|place| other.contains(place)));

        let mut nodes = std::mem::take(&mut graph.blocks[block].nodes);
        nodes.reverse();
        nodes.retain(|&node| {
            let is_dead = step_back(graph, node, &mut doomed);
            if is_dead {
                context.remark(graph.nodes[node].origin, format_args!("{} is overwritten", graph.op(node)));
            }
            if doomed.len() > max_places {
                doomed.remove(0);
            }
            !is_dead
        });
        nodes.reverse();
        graph.blocks[block].nodes = nodes;
        at_start[block] = doomed;
    }
}

/// Moves `doomed` from after the node to before it, and says whether the node is a dead store.
fn step_back(graph: &Graph, node: Node, doomed: &mut Doomed) -> bool {
    let effects = graph.effects(node);
    if let Some(place) = Place::written_by(graph, node) {
        let is_dead = doomed.iter().any(|&(later, _)| later == place);
        doomed.extend((!is_dead).then_some((place, effects.writes)));
        return is_dead;
    }
    // A helper that writes may copy what it finds, as one that grows an array does.
    if effects.exits != Exits::Never || effects.allocates || !effects.writes.is_empty() {
        doomed.clear();
    } else {
        doomed.retain(|&(_, heap)| !heap.overlaps(effects.reads));
    }
    false
}
