//! Folding: does now what need not wait for run time.
//!
//! ```text
//!     v1 = box<int32> v0                  v3 = compare_int<not_equal> v0, 0
//!     v2 = has_kind<int32> v1             jump block1
//!     v3 = truthy v1              ─▶  block1:
//!     branch v2, block1, block2           v5 = int<add> v0, v0
//! block1:
//!     v4 = unbox<int32> v1
//!     v5 = int<add> v4, v4
//! ```
//!
//! One walk down the dominator tree offers each node to the rules, after its operands have had their turn.
//! A node whose operands are all constants goes to the reference evaluator, so no op gets a second meaning
//! here. The other rules are in `numbers`, `boxes` and `questions`. A branch on a known condition becomes a
//! jump, a check that must fail becomes a `Bail`, and what lay behind either is never visited. Each constant
//! ends up once, in the entry block.
//!
//! The law for rules: the result has the same bits, and is tied to the same guards. So the constant behind a
//! guard is good enough to decide a test, but not to compute an index. Nothing here looks at memory, or
//! replaces one guard with another: that is for `gvn`.

mod boxes;
mod numbers;
mod questions;

use cranelift_entity::SecondaryMap;
use patas_layout::Kinds;
use patas_mir::eval::{self, NoMachine, Stop};
use patas_mir::{Block, Cfg, Constant, Graph, Module, Node, Op, Reason, Terminator};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::{Scoped, condition_on_entry, dominator_preorder, is_loop_header};
use crate::{Context, Pass, edit};

/// The pass `fold`: does now what need not wait for run time, by rules that always help.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fold;

impl Pass for Fold {
    fn name(&self) -> &'static str {
        "fold"
    }

    fn description(&self) -> &'static str {
        "Folds constants, identities, boxes, decided checks and branches"
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let cfg = context.analysis::<Cfg>(&module.graph);
        let mut folder = Folder {
            graph: &mut module.graph,
            context,
            pool: Vec::new(),
            constants: FxHashMap::default(),
            narrowed: Scoped::default(),
            conditions: Scoped::default(),
            kept: Vec::new(),
        };
        // For each block that is still reached: the argument that all edges so far agree on, if any.
        let mut arrivals: SecondaryMap<Block, Option<Vec<Option<Node>>>> = SecondaryMap::new();
        arrivals[Graph::ENTRY] = Some(Vec::new());
        for (block, depth) in dominator_preorder(&cfg) {
            folder.narrowed.enter(depth);
            folder.conditions.enter(depth);
            let Some(arguments) = arrivals[block].take() else { continue };
            if !is_loop_header(&cfg, block) {
                folder.bind_parameters(block, &arguments);
            }
            if let Some((condition, holds)) = condition_on_entry(folder.graph, &cfg, block) {
                folder.learn_condition(condition, holds);
            }
            folder.fold_block(block);
            for edge in folder.graph.blocks[block].terminator.edges() {
                let agreed = arrivals[edge.target]
                    .get_or_insert_with(|| edge.arguments.iter().copied().map(Some).collect());
                agreed
                    .iter_mut()
                    .zip(&edge.arguments)
                    .for_each(|(old, &new)| *old = old.filter(|&old| old == new));
            }
        }
        edit::add_constants(folder.graph, folder.pool);
        module.graph.apply_replacements();
    }
}

/// What a rule makes of a node.
enum Folded {
    /// It is this other value.
    Value(Node),
    Constant(Constant),
    /// It is this simpler node, which is offered to the rules in turn.
    Node(Op, SmallVec<[Node; 3]>),
    /// It always exits.
    Fails(Reason),
}

impl Folded {
    fn node(op: Op, operands: &[Node]) -> Self {
        Self::Node(op, operands.into())
    }

    fn bool(value: bool) -> Self {
        Self::Constant(Constant::Bool(value))
    }
}

struct Folder<'a> {
    graph: &'a mut Graph,
    context: &'a mut Context,
    /// The constants, in the order that they were met.
    pool: Vec<Node>,
    constants: FxHashMap<Constant, Node>,
    /// The kinds that dominating branches and guards leave to a value.
    narrowed: Scoped<Node, Kinds>,
    /// The conditions that dominating branches have tested.
    conditions: Scoped<Node, bool>,
    /// The nodes of the current block so far.
    kept: Vec<Node>,
}

impl Folder<'_> {
    fn bind_parameters(&mut self, block: Block, arguments: &[Option<Node>]) {
        for (index, argument) in arguments.iter().enumerate() {
            if let Some(argument) = *argument {
                self.graph.replace(self.graph.blocks[block].parameters[index], argument);
            }
        }
    }

    fn fold_block(&mut self, block: Block) {
        let mut terminator = std::mem::take(&mut self.graph.blocks[block].terminator);
        for node in std::mem::take(&mut self.graph.blocks[block].nodes) {
            self.fold_node(node);
            if let Op::Bail(_) = self.graph.op(node) {
                terminator = Terminator::Unreachable;
                self.graph.blocks[block].cold |= block != Graph::ENTRY;
                break;
            }
        }
        terminator.map_uses(|value| self.graph.resolve(value));
        self.graph.blocks[block].terminator = self.prune(terminator);
        self.graph.blocks[block].nodes = std::mem::take(&mut self.kept);
    }

    fn fold_node(&mut self, node: Node) {
        self.graph.resolve_operands(node);
        while let Some(folded) = self.apply_rules(node) {
            match folded {
                Folded::Value(value) => return self.graph.replace(node, value),
                Folded::Constant(constant) => self.graph.rewrite(node, Op::Const(constant), &[]),
                Folded::Node(op, operands) => self.graph.rewrite(node, op, &operands),
                Folded::Fails(reason) => {
                    let (origin, op) = (self.graph.nodes[node].origin, self.graph.op(node));
                    self.context.remark(origin, format_args!("{op} always fails: {reason}"));
                    self.graph.rewrite(node, Op::Bail(reason), &[]);
                }
            }
        }
        if let Some(constant) = self.graph.constant(node) {
            let pooled = self.intern(constant, node);
            self.graph.replace(node, pooled);
        } else {
            self.learn_from_guard(node);
            self.kept.push(node);
        }
    }

    // ANCHOR: rules
    fn apply_rules(&mut self, node: Node) -> Option<Folded> {
        self.evaluate(node)
            .or_else(|| self.fold_number(node))
            .or_else(|| self.fold_box(node))
            .or_else(|| self.fold_test(node))
    }

    /// Runs a node whose operands are all plain constants.
    fn evaluate(&self, node: Node) -> Option<Folded> {
        let bits = |&operand: &Node| self.graph.constant(operand).filter(|it| !it.ty().is_cell())?.bits();
        let operands: SmallVec<[u64; 3]> =
            self.graph.operands(node).iter().map(bits).collect::<Option<_>>()?;
        if operands.is_empty() || !self.graph.effects(node).is_movable() {
            return None;
        }
        match eval::evaluate(self.graph.op(node), &operands, &mut NoMachine) {
            Ok(bits) => Constant::from_bits(self.graph.nodes[node].ty?, bits).map(Folded::Constant),
            Err(Stop::Exit(reason)) => Some(Folded::Fails(reason)),
            Err(Stop::Unsupported) => None,
        }
    }
    // ANCHOR_END: rules

    fn prune(&self, terminator: Terminator) -> Terminator {
        match terminator {
            Terminator::Branch(condition, [yes, no]) => match self.truth(condition) {
                Some(holds) => Terminator::Jump(if holds { yes } else { no }),
                None if yes == no => Terminator::Jump(yes),
                None if self.graph.op(condition) == Op::Not => {
                    Terminator::Branch(self.graph.operands(condition)[0], [no, yes])
                }
                None => Terminator::Branch(condition, [yes, no]),
            },
            Terminator::Switch(index, mut edges) => {
                match self.graph.int32_constant(self.graph.unchecked(index)) {
                    Some(index) => {
                        Terminator::Jump(edges.swap_remove((index as u32 as usize).min(edges.len() - 1)))
                    }
                    None => Terminator::Switch(index, edges),
                }
            }
            other => other,
        }
    }

    /// The pool's node for a constant. `spare` becomes that node if there is none yet.
    fn intern(&mut self, constant: Constant, spare: Node) -> Node {
        *self.constants.entry(constant).or_insert_with(|| {
            self.pool.push(spare);
            spare
        })
    }

    /// A constant that a rule needs for `user`.
    fn constant(&mut self, user: Node, constant: Constant) -> Node {
        let spare = self.graph.new_node(Op::Const(constant), &[], self.graph.nodes[user].origin, None);
        self.intern(constant, spare)
    }

    /// A node that a rule needs for `user`. It goes just before it, and exits as it would.
    fn emit(&mut self, user: Node, op: Op, operands: &[Node]) -> Node {
        let node = self.graph.nodes.push(self.graph.nodes[user].clone());
        self.graph.rewrite(node, op, operands);
        self.kept.push(node);
        node
    }

    /// The operands of a node that has `N` of them.
    fn operands<const N: usize>(&self, node: Node) -> [Node; N] {
        self.graph.operands(node).try_into().expect("the op's signature gives the count")
    }

    /// The operand of `node`, if its op is `op`.
    fn undo(&self, op: Op, node: Node) -> Option<Node> {
        (self.graph.op(node) == op).then(|| self.graph.operands(node)[0])
    }
}
