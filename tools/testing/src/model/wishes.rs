//! What a module's checks would like its inputs to be. Inputs drawn blindly would seldom pass two guards.

use patas::layout::Kinds;
use patas::mir::{Cfg, Constant, FunctionId, Graph, KindTest, Module, Node, Op};
use rustc_hash::{FxHashMap, FxHashSet};

/// A node of a function's body, or of the graph that is being compiled.
pub type Site = (Option<FunctionId>, Node);

/// The tests that a value may meet.
#[derive(Clone, Default)]
pub struct Wish {
    pub kinds: Vec<Kinds>,
    /// What it is compared with for identity.
    pub identities: Vec<Constant>,
}

#[derive(Default)]
pub struct Wishes {
    direct: FxHashMap<Site, Wish>,
    /// Where each value goes on to, unchanged but for its box.
    flows: FxHashMap<Site, Vec<Site>>,
    /// The tests of the whole module, for a value that goes by way of memory.
    pub general: Wish,
    pub cell_kinds: Vec<KindTest>,
    pub constants: Vec<Constant>,
}

impl Wish {
    fn add(&mut self, more: &Self) {
        self.kinds.extend(&more.kinds);
        self.identities.extend(&more.identities);
    }
}

impl Wishes {
    pub fn new(module: &Module) -> Self {
        let mut wishes = Self::default();
        let bodies = module.functions.iter().filter_map(|(id, info)| Some((Some(id), info.body.as_ref()?)));
        for (function, graph) in bodies.chain([(None, &module.graph)]) {
            for &block in Cfg::new(graph).order() {
                let data = &graph.blocks[block];
                data.nodes.iter().for_each(|&node| wishes.note(module, graph, (function, node)));
                for edge in data.terminator.edges() {
                    wishes
                        .pass((function, &edge.arguments), (function, &graph.blocks[edge.target].parameters));
                }
            }
        }
        wishes
    }

    pub fn of(&self, site: Site) -> Wish {
        let (mut wish, mut pending, mut seen) = (Wish::default(), vec![site], FxHashSet::default());
        while let Some(site) = pending.pop() {
            if seen.insert(site) {
                self.direct.get(&site).inspect(|direct| wish.add(direct));
                pending.extend(self.flows.get(&site).into_iter().flatten());
            }
        }
        wish
    }

    fn pass(&mut self, from: (Option<FunctionId>, &[Node]), to: (Option<FunctionId>, &[Node])) {
        for (&source, &target) in from.1.iter().zip(to.1) {
            self.flows.entry((from.0, source)).or_default().push((to.0, target));
        }
    }

    fn note(&mut self, module: &Module, graph: &Graph, (function, node): Site) {
        let (op, operands, mut wish) = (graph.op(node), graph.operands(node), Wish::default());
        match op {
            Op::Const(constant) => self.constants.push(constant),
            Op::Unbox(ty) => wish.kinds.push(ty.unboxes_from()),
            Op::GuardKinds(kinds) | Op::HasKind(kinds) | Op::Observed(kinds) => wish.kinds.push(kinds),
            Op::GuardCellKind(test) | Op::HasCellKind(test) if !self.cell_kinds.contains(&test) => {
                self.cell_kinds.push(test)
            }
            Op::GuardSame(_) | Op::Same => wish.identities.extend(constant_in(graph, operands[1])),
            Op::Select => self.pass((function, &operands[1..]), (function, &[node; 2])),
            Op::CallKnown(callee, _) => {
                if let Some(body) = module.functions.get(callee).and_then(|info| info.body.as_ref()) {
                    self.pass((function, operands), (Some(callee), &body.blocks[Graph::ENTRY].parameters));
                }
            }
            _ => {}
        }
        if matches!(op, Op::Box(_) | Op::Unbox(_) | Op::Assume(_)) || graph.checked_operand(node).is_some() {
            self.pass((function, operands), (function, &[node]));
        }
        if let Some(&tested) = operands.first() {
            self.general.add(&wish);
            self.direct.entry((function, tested)).or_default().add(&wish);
        }
    }
}

fn constant_in(graph: &Graph, node: Node) -> Option<Constant> {
    graph.constant(if let Op::Box(_) = graph.op(node) { graph.operands(node)[0] } else { node })
}
