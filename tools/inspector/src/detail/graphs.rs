//! MIR after each pass. A pass changes little, so each form of a node or a block is listed once.

use std::hash::{DefaultHasher, Hash, Hasher};

use indexmap::IndexSet;
use patas::mir::{self, Cfg, Constant, Heap, Loops, Module, Op};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::report::{Block, Edge, Node, Pass};

#[derive(Default)]
pub struct Graphs {
    passes: Vec<Pass>,
    blocks: IndexSet<Block, FxBuildHasher>,
    nodes: Vec<Node>,
    /// By id, a hash of each node's latest form, and its index.
    latest: FxHashMap<mir::Node, (u64, usize)>,
    /// What each node and each end of a block used after the last pass.
    uses: FxHashMap<User, Vec<mir::Node>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum User {
    Node(mir::Node),
    End(mir::Block),
}

fn ids(nodes: impl IntoIterator<Item = mir::Node>) -> Vec<u32> {
    nodes.into_iter().map(mir::Node::as_u32).collect()
}

impl Graphs {
    pub fn add(&mut self, name: &'static str, module: &Module) {
        let (graph, cfg) = (&module.graph, Cfg::new(&module.graph));
        let (loops, mut blocks, mut uses) = (Loops::new(&cfg), Vec::new(), FxHashMap::default());
        for id in loops.contiguous_order(&cfg) {
            let data = &graph.blocks[id];
            let [parameters, nodes] = [&data.parameters, &data.nodes]
                .map(|all| all.iter().map(|&it| self.node(module, it)).collect());
            let edge = |edge: &mir::Edge| Edge {
                to: edge.target.as_u32(),
                arguments: ids(edge.arguments.iter().copied()),
            };
            let block = Block {
                id: id.as_u32(),
                parameters,
                nodes,
                end: data.terminator.name(),
                operand: data.terminator.operand().map(mir::Node::as_u32),
                edges: data.terminator.edges().iter().map(edge).collect(),
                loops: loops.around(id).map(|around| loops.all[around].header.as_u32()).collect(),
                is_cold: data.cold,
            };
            blocks.push(self.blocks.insert_full(block).0);
            uses.extend(
                data.parameters
                    .iter()
                    .chain(&data.nodes)
                    .map(|&it| (User::Node(it), graph.operands(it).to_vec())),
            );
            uses.insert(User::End(id), data.terminator.uses().collect());
        }
        let replaced = replacements(&std::mem::replace(&mut self.uses, uses), &self.uses);
        self.passes.push(Pass { name, blocks, replaced });
    }

    fn node(&mut self, module: &Module, id: mir::Node) -> usize {
        let (graph, mut hasher) = (&module.graph, DefaultHasher::new());
        let data = &graph.nodes[id];
        let exit = data.exit.map(|_| ids(graph.resume_values(id).collect::<IndexSet<_, FxBuildHasher>>()));
        (data.op, data.ty, &data.operands, data.origin, &exit, graph.notes.get(&id)).hash(&mut hasher);
        if let Some(&(_, index)) = self.latest.get(&id).filter(|&&(hash, _)| hash == hasher.finish()) {
            return index;
        }

        let label = match data.op {
            Op::Const(Constant::External(_, id)) => Some(module.externals[id].label.clone()),
            Op::CallKnown(id, _) => Some(module.functions[id].name.to_string()),
            _ => None,
        };
        // In a note, `{v7}` stands for a node.
        let notes = label.into_iter().chain(graph.notes.get(&id).map(|note| note.replace(['{', '}'], "")));
        let range = |heap: Heap| (!heap.is_empty()).then(|| [heap.range().start, heap.range().end]);
        self.latest.insert(id, (hasher.finish(), self.nodes.len()));
        self.nodes.push(Node {
            id: id.as_u32(),
            op: data.op.to_string(),
            ty: data.ty.map(|ty| ty.to_string()),
            operands: ids(data.operands.iter().copied()),
            origin: data.origin.into(),
            exit,
            reads: range(graph.effects(id).reads),
            writes: range(graph.effects(id).writes),
            note: notes.filter(|note| !note.is_empty()).collect::<Vec<_>>().join("; "),
        });
        self.nodes.len() - 1
    }

    pub fn finish(self) -> (Vec<Pass>, Vec<Block>, Vec<Node>) {
        (self.passes, self.blocks.into_iter().collect(), self.nodes)
    }
}

/// Where a user has another operand than it had, and the old one is gone, the new one has replaced it.
fn replacements(
    before: &FxHashMap<User, Vec<mir::Node>>,
    after: &FxHashMap<User, Vec<mir::Node>>,
) -> Vec<(u32, u32)> {
    let alike = after
        .iter()
        .filter_map(|(user, new)| Some((before.get(user).filter(|old| old.len() == new.len())?, new)));
    let pairs = alike
        .flat_map(|(old, new)| old.iter().zip(new))
        .filter(|&(&old, _)| !after.contains_key(&User::Node(old)));
    let mut replaced: Vec<_> = pairs.map(|(old, new)| (old.as_u32(), new.as_u32())).collect();
    replaced.sort_unstable();
    replaced.dedup_by_key(|&mut (old, _)| old);
    replaced
}
