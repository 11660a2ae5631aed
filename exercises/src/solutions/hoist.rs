//! Loop-invariant code motion, for nodes that cannot exit.

use patas::mir::{Cfg, Exits, Graph, Loops};
use patas::passes::analysis::{Places, Preheader, Writes};
use patas::passes::{Context, edit};

/// Moves each invariant node to its loop's preheader.
pub fn run(graph: &mut Graph, context: &mut Context) {
    let (cfg, loops) = (context.analysis::<Cfg>(graph), context.analysis::<Loops>(graph));
    let mut places = Places::new(graph, &cfg);
    // Inner loops come first, so what leaves one can go on to leave the next.
    for (id, this) in &loops.all {
        let Some(preheader) = Preheader::of(graph, &cfg, &loops, id) else { continue };
        let mut writes = Writes::default();
        for &node in this.blocks.iter().flat_map(|&block| &graph.blocks[block].nodes) {
            writes.add(graph.effects(node).writes);
        }
        // In reverse postorder, a node's operands have had their chance to move before it.
        for &block in &this.blocks {
            for node in std::mem::take(&mut graph.blocks[block].nodes) {
                let effects = graph.effects(node);
                let is_invariant = effects.is_movable()
                    && effects.exits == Exits::Never
                    && !writes.overlaps(effects.reads)
                    && graph.operands(node).iter().all(|&operand| !loops.contains(id, places.block(operand)));
                if is_invariant {
                    places.moved(node, preheader.block);
                    edit::append(graph, preheader.block, [node]);
                } else {
                    graph.blocks[block].nodes.push(node);
                }
            }
        }
    }
}
