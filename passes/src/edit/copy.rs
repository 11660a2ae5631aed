//! Copying blocks, within a graph or from another.

use patas_mir::{Block, BlockData, Graph, Node, ResumeId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Makes one copy of some code, and remembers what each value, block and resume point has become. What it
/// has no new name for keeps its old one, so a copy still uses what the original took from outside.
#[derive(Default)]
pub struct Copier<'a> {
    /// Where the originals are, if not in the graph that gets the copies.
    source: Option<&'a Graph>,
    values: FxHashMap<Node, Node>,
    targets: FxHashMap<Block, Block>,
    points: FxHashMap<ResumeId, ResumeId>,
}

impl<'a> Copier<'a> {
    /// Copies out of another graph. Origins are left as they are, and still name the frames of `source`.
    pub fn out_of(source: &'a Graph) -> Self {
        Self { source: Some(source), ..Self::default() }
    }

    /// Has the copies use `to` in place of `value`. A parameter that is renamed is not copied.
    pub fn rename(&mut self, value: Node, to: Node) {
        self.values.insert(value, to);
    }

    /// Has the copies jump to `to` in place of `target`, or of its copy.
    pub fn redirect(&mut self, target: Block, to: Block) {
        self.targets.insert(target, to);
    }

    /// What the copies use for `value`: itself, unless it was copied or renamed.
    pub fn renamed(&self, value: Node) -> Node {
        self.values.get(&value).copied().unwrap_or(value)
    }

    /// Copies blocks, each of which must come after its dominators among them, and gives the copies.
    pub fn copy_blocks(&mut self, graph: &mut Graph, blocks: &[Block]) -> Vec<Block> {
        let copies: Vec<_> = blocks.iter().map(|_| graph.new_block()).collect();
        for (&block, &copy) in blocks.iter().zip(&copies) {
            self.targets.entry(block).or_insert(copy);
        }
        for (&block, &copy) in blocks.iter().zip(&copies) {
            let mut data: BlockData = self.source.unwrap_or(graph).blocks[block].clone();
            data.parameters.retain(|parameter| !self.values.contains_key(parameter));
            for node in data.parameters.iter_mut().chain(&mut data.nodes) {
                *node = self.copy_node(graph, *node);
            }
            data.terminator.map_uses(|value| self.renamed(value));
            for edge in data.terminator.edges_mut() {
                edge.target = self.targets.get(&edge.target).copied().unwrap_or(edge.target);
            }
            graph.blocks[copy] = data;
        }
        copies
    }

    /// Gives a copy that is in no block yet.
    pub fn copy_node(&mut self, graph: &mut Graph, node: Node) -> Node {
        let data = self.source.unwrap_or(graph).nodes[node].clone();
        let copy = graph.nodes.push(data);
        self.rename_uses(graph, copy);
        self.rename(node, copy);
        copy
    }

    /// Renames a node's operands and what its exit captures. Other nodes that share the exit are not touched.
    pub fn rename_uses(&mut self, graph: &mut Graph, node: Node) {
        graph.nodes[node].operands.iter_mut().for_each(|operand| *operand = self.renamed(*operand));
        if let Some(mut exit) = graph.nodes[node].exit {
            exit.resume = self.copy_resume_chain(graph, exit.resume);
            graph.nodes[node].exit = Some(exit);
        }
    }

    fn copy_resume_chain(&mut self, graph: &mut Graph, innermost: ResumeId) -> ResumeId {
        let originals = &self.source.unwrap_or(graph).resume_points;
        let chain = std::iter::successors(Some(innermost), |&id| originals[id].parent);
        let missing: SmallVec<[_; 4]> = chain.take_while(|id| !self.points.contains_key(id)).collect();
        for &id in missing.iter().rev() {
            let mut point = self.source.unwrap_or(graph).resume_points[id].clone();
            point.values.iter_mut().for_each(|(_, value)| *value = self.renamed(*value));
            point.parent = point.parent.map(|parent| self.points[&parent]);
            let can_share = self.source.is_none() && point == graph.resume_points[id];
            self.points.insert(id, if can_share { id } else { graph.resume_points.push(point) });
        }
        self.points[&innermost]
    }
}
