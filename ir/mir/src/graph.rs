//! The graph itself: arenas of nodes, blocks and resume points, and the edits that passes share.
//!
//! Nothing is ever removed from an arena. A node is in the graph while a reachable block lists it.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use patas_bytecode::Register;
use patas_layout::Kinds;
use patas_layout::frame::FIRST_ARGUMENT;
use patas_layout::function::MAX_SITE_INPUTS;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{
    Constant, Effects, Exit, Exits, FunctionId, Gives, InlineFrame, InlineId, Op, Origin, ResumeId,
    ResumePoint, Type,
};

/// An instruction or block parameter, and the value that it gives.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(u32);
entity_impl!(Node, "v");

/// Names a basic block in its graph.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// What the graph holds for a [`Node`].
#[derive(Clone, Debug, Hash)]
pub struct NodeData {
    /// Change it with [`Graph::rewrite`], which keeps `ty` and `exit` in step.
    pub op: Op,
    /// The type of the result, if there is one.
    pub ty: Option<Type>,
    /// As the op's [`signature`](Op::signature) asks. Each must dominate this node.
    pub operands: SmallVec<[Node; 4]>,
    /// The bytecode instruction that it was made for.
    pub origin: Origin,
    /// Present if and only if the op can exit, except in a stub, which has no resume points.
    pub exit: Option<Exit>,
    /// A check that a pass made for this instruction has failed before, so passes must not speculate on it
    /// again: neither hoist it if it can exit, nor add a check for its sake.
    pub distrusted: bool,
    /// A pass has drawn conclusions from this node's passing its checks, so they must stay, whatever
    /// becomes of its uses.
    pub relied_on: bool,
}

/// A jump to a block, with a value for each of its parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    /// Never the entry block.
    pub target: Block,
    /// In the order of the target's parameters, and of their types.
    pub arguments: Vec<Node>,
}

impl From<Block> for Edge {
    fn from(target: Block) -> Self {
        Self { target, arguments: Vec::new() }
    }
}

/// How a block ends.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Terminator {
    /// Always takes the edge.
    Jump(Edge),
    /// Takes the first edge if the `Bool` is true, and the second if not.
    Branch(Node, [Edge; 2]),
    /// Takes the edge that the `Int32` indexes, or the last edge if there is no such.
    Switch(Node, Vec<Edge>),
    /// Returns a boxed value.
    Return(Node),
    /// Control never gets here, as after a `Bail`. A new block ends so.
    #[default]
    Unreachable,
}

impl Terminator {
    /// As MIR text has it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Jump(_) => "jump",
            Self::Branch(..) => "branch",
            Self::Switch(..) => "switch",
            Self::Return(_) => "return",
            Self::Unreachable => "unreachable",
        }
    }

    /// The ways out, in order. Two may have the same target.
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            Self::Switch(_, edges) => edges,
            Self::Return(_) | Self::Unreachable => &[],
        }
    }

    /// For retargeting, or for changing arguments. A new target makes any [`Cfg`](crate::Cfg) stale.
    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
            Self::Switch(_, edges) => edges,
            Self::Return(_) | Self::Unreachable => &mut [],
        }
    }

    /// The value that is tested or returned.
    pub fn operand(&self) -> Option<Node> {
        match *self {
            Self::Branch(node, _) | Self::Switch(node, _) | Self::Return(node) => Some(node),
            Self::Jump(_) | Self::Unreachable => None,
        }
    }

    /// The operand and all edge arguments.
    pub fn uses(&self) -> impl Iterator<Item = Node> + '_ {
        self.operand().into_iter().chain(self.edges().iter().flat_map(|edge| edge.arguments.iter().copied()))
    }

    /// Rewrites the operand and all edge arguments.
    pub fn map_uses(&mut self, mut map: impl FnMut(Node) -> Node) {
        if let Self::Branch(node, _) | Self::Switch(node, _) | Self::Return(node) = self {
            *node = map(*node);
        }
        self.edges_mut().iter_mut().flat_map(|edge| &mut edge.arguments).for_each(|node| *node = map(*node));
    }
}

/// What the graph holds for a [`Block`].
#[derive(Clone, Debug, Default, Hash)]
pub struct BlockData {
    /// The values that incoming edges supply. They stand in for phi nodes.
    pub parameters: Vec<Node>,
    /// In the order in which they run.
    pub nodes: Vec<Node>,
    /// Runs after the last node.
    pub terminator: Terminator,
    /// Seldom run, so best placed out of line.
    pub cold: bool,
}

/// How a graph is entered, which gives meaning to the entry block's parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Convention {
    /// By a guest call. The parameters are the callee as an `Object`, and then the boxed receiver, extra
    /// value and declared parameters.
    Function,
    /// From a loop header, to replace the frame that lies at the top of the register stack as if it were
    /// an outgoing call's. The boxed parameters are these registers of it.
    Replacement(Vec<Register>),
    /// As a link of an inline cache. The parameters are the site's boxed inputs. A node that fails goes on
    /// to the next link, and one that throws returns `Value::THROWN`.
    Stub,
    /// As a C function, with no runtime at hand. The parameters are unboxed, and those that are not doubles
    /// fill a register each, zero-extended. A node that fails returns a value that names its exit.
    Standalone,
}

/// The code of one function or stub, in SSA form. Nothing is ever removed from its arenas: a node is in the
/// graph while a reachable block lists it. Add to it with a [`Builder`](crate::Builder).
#[derive(Clone, Debug)]
pub struct Graph {
    /// What the entry block's parameters mean.
    pub convention: Convention,
    /// Dead ones too. To visit the live ones, go through the blocks of [`Cfg::order`](crate::Cfg::order).
    pub nodes: PrimaryMap<Node, NodeData>,
    /// Unreachable ones too, in no useful order.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// What the nodes' exits name.
    pub resume_points: PrimaryMap<ResumeId, ResumePoint>,
    /// Empty in a stub.
    pub frames: PrimaryMap<InlineId, InlineFrame>,
    /// What passes have found out about nodes, printed beside them.
    pub notes: FxHashMap<Node, String>,
    replacements: SecondaryMap<Node, PackedOption<Node>>,
}

impl Graph {
    /// No edge leads to it.
    pub const ENTRY: Block = Block(0);

    /// A graph with an empty entry block. Only a stub has no `function`.
    pub fn new(convention: Convention, function: Option<FunctionId>) -> Self {
        Self {
            convention,
            nodes: PrimaryMap::new(),
            blocks: [BlockData::default()].into_iter().collect(),
            resume_points: PrimaryMap::new(),
            frames: function.into_iter().map(|function| InlineFrame { function, caller: None }).collect(),
            notes: FxHashMap::default(),
            replacements: SecondaryMap::new(),
        }
    }

    /// The function that this graph is the code of.
    pub fn function(&self) -> Option<FunctionId> {
        self.frames.get(InlineId::OUTERMOST).map(|frame| frame.function)
    }

    /// Whether the entry block has the parameters that the convention passes. Most passes do not care, but
    /// inlining and lowering do.
    pub fn follows_its_convention(&self) -> bool {
        let parameters = &self.blocks[Self::ENTRY].parameters;
        let are_boxed = |nodes: &[Node]| nodes.iter().all(|&node| self.ty(node) == Type::Boxed);
        match &self.convention {
            Convention::Function => {
                parameters.len() >= FIRST_ARGUMENT
                    && self.ty(parameters[0]) == Type::Object
                    && are_boxed(&parameters[1..])
            }
            Convention::Replacement(registers) => {
                parameters.len() == registers.len() && are_boxed(parameters)
            }
            Convention::Standalone => {
                parameters.iter().all(|&node| self.ty(node).is_scalar() || self.ty(node) == Type::Pointer)
            }
            Convention::Stub => parameters.len() <= MAX_SITE_INPUTS && are_boxed(parameters),
        }
    }

    /// An empty block that nothing leads to yet, and that ends in `Unreachable`.
    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// Adds a last parameter. The caller must give each incoming edge an argument for it.
    pub fn add_parameter(&mut self, block: Block, ty: Type, origin: Origin) -> Node {
        let parameter = self.new_node(Op::Parameter(ty), &[], origin, None);
        self.blocks[block].parameters.push(parameter);
        parameter
    }

    /// Makes a node that is in no block yet. It keeps `exit` only if the op can exit.
    pub fn new_node(&mut self, op: Op, operands: &[Node], origin: Origin, exit: Option<Exit>) -> Node {
        let node = self.nodes.push(NodeData {
            op,
            ty: None,
            operands: SmallVec::new(),
            origin,
            exit,
            distrusted: false,
            relied_on: false,
        });
        self.rewrite(node, op, operands);
        node
    }

    /// Turns a node into another where it stands. It keeps its exit only if the new op can exit.
    pub fn rewrite(&mut self, node: Node, op: Op, operands: &[Node]) {
        let ty = op.gives().resolve(|index| self.nodes[operands[index]].ty);
        let data = &mut self.nodes[node];
        (data.op, data.ty, data.operands) = (op, ty, operands.into());
        data.exit = data.exit.filter(|_| op.can_exit());
    }

    /// What the node does.
    #[inline]
    pub fn op(&self, node: Node) -> Op {
        self.nodes[node].op
    }

    /// Its inputs, without the values that its exit captures.
    #[inline]
    pub fn operands(&self, node: Node) -> &[Node] {
        &self.nodes[node].operands
    }

    /// How its result is represented.
    ///
    /// # Panics
    /// If the node gives no value.
    #[inline]
    pub fn ty(&self, node: Node) -> Type {
        self.nodes[node].ty.expect("the node gives a value")
    }

    /// `None` unless the node itself is a `Const`. It does not look through guards.
    #[inline]
    pub fn constant(&self, node: Node) -> Option<Constant> {
        if let Op::Const(constant) = self.op(node) { Some(constant) } else { None }
    }

    /// `None` unless the node itself is an unboxed int32 constant.
    pub fn int32_constant(&self, node: Node) -> Option<i32> {
        if let Op::Const(Constant::Int32(int)) = self.op(node) { Some(int) } else { None }
    }

    /// The op's effects, narrowed to one entry if it indexes an array with a constant. A conversion that
    /// is relied on counts as a check.
    pub fn effects(&self, node: Node) -> Effects {
        let NodeData { op, operands, relied_on, .. } = &self.nodes[node];
        let effects = op.effects();
        if *relied_on && effects.exits == Exits::ToConvert {
            return effects.exiting(Exits::ToCheck);
        }
        let index = matches!(op, Op::LoadAt(_) | Op::StoreAt(..)).then(|| self.unchecked(operands[1]));
        match index.and_then(|index| self.int32_constant(index)) {
            Some(index) => Effects {
                reads: effects.reads.at(index as u32),
                writes: effects.writes.at(index as u32),
                ..effects
            },
            None => effects,
        }
    }

    /// The value that a guard hands on unchanged, if `node` is such a guard.
    pub fn checked_operand(&self, node: Node) -> Option<Node> {
        let NodeData { op, operands, ty, .. } = &self.nodes[node];
        let hands_on = match op {
            Op::Assume(_) => self.nodes[operands[0]].ty == *ty,
            _ => op.gives() == Gives::Checked,
        };
        hands_on.then(|| operands[0])
    }

    /// The same value from before any guard. Good for comparing values, but never use it as an operand
    /// in place of `node`: that would cut the tie to the guards.
    pub fn unchecked(&self, mut node: Node) -> Node {
        while let Some(operand) = self.checked_operand(node) {
            node = operand;
        }
        node
    }

    /// The kinds that the value can have, as far as its type and its guards tell.
    pub fn kinds(&self, mut node: Node) -> Kinds {
        let mut kinds = Kinds::ANY;
        loop {
            kinds &= match self.op(node) {
                Op::Const(Constant::Boxed(value)) => value.kind(),
                Op::Box(ty) => ty.kinds(),
                Op::GuardKinds(kinds) => kinds,
                _ => self.ty(node).kinds(),
            };
            match self.checked_operand(node) {
                Some(operand) => node = operand,
                None => return kinds,
            }
        }
    }

    /// A resume point and its parents, innermost first.
    pub fn resume_chain(&self, innermost: ResumeId) -> impl Iterator<Item = &ResumePoint> {
        let point = |id: ResumeId| &self.resume_points[id];
        std::iter::successors(Some(point(innermost)), move |inner| inner.parent.map(point))
    }

    /// The values that a node's exit needs, in the order of [`resume_chain`](Self::resume_chain).
    pub fn resume_values(&self, node: Node) -> impl Iterator<Item = Node> + '_ {
        self.nodes[node].exit.into_iter().flat_map(|exit| self.chain_values(exit.resume))
    }

    /// The values of a resume point and of its parents.
    pub(crate) fn chain_values(&self, innermost: ResumeId) -> impl Iterator<Item = Node> + '_ {
        self.resume_chain(innermost).flat_map(|point| point.values.iter().map(|&(_, value)| value))
    }

    /// An origin and the inlined calls that led to it, innermost first.
    pub fn inlining_stack(&self, origin: Origin) -> impl Iterator<Item = Origin> + '_ {
        std::iter::successors(Some(origin), |origin| self.frames.get(origin.frame)?.caller)
    }

    /// Notes that all uses of `node` are to become uses of `with`. See [`apply_replacements`](Self::apply_replacements).
    pub fn replace(&mut self, node: Node, with: Node) {
        let with = self.resolve(with);
        if with != node {
            self.replacements[node] = with.into();
        }
    }

    /// What `node` has been replaced with, or `node` itself.
    #[inline]
    pub fn resolve(&self, node: Node) -> Node {
        resolve(&self.replacements, node)
    }

    /// Brings one node's operands up to date, for a pass that replaces as it goes.
    pub fn resolve_operands(&mut self, node: Node) {
        self.nodes[node]
            .operands
            .iter_mut()
            .for_each(|operand| *operand = resolve(&self.replacements, *operand));
    }

    /// Rewrites every use of a replaced node, and takes replaced nodes out of their blocks. Replaced
    /// parameters stay, unused. A pass that replaces must call this before it ends.
    pub fn apply_replacements(&mut self) {
        let replacements = std::mem::take(&mut self.replacements);
        if replacements.is_empty() {
            return;
        }
        let map = |node| resolve(&replacements, node);
        let operands = self.nodes.values_mut().flat_map(|node| &mut node.operands);
        let captured =
            self.resume_points.values_mut().flat_map(|point| &mut point.values).map(|(_, value)| value);
        operands.chain(captured).for_each(|node| *node = map(*node));
        for block in self.blocks.values_mut() {
            block.nodes.retain(|&node| replacements[node].is_none());
            block.terminator.map_uses(map);
        }
    }

    /// Puts a new block on one of a block's edges, and gives that block.
    pub fn split_edge(&mut self, from: Block, index: usize) -> Block {
        let middle = self.new_block();
        let edge = std::mem::replace(&mut self.blocks[from].terminator.edges_mut()[index], middle.into());
        self.blocks[middle].cold = self.blocks[from].cold || self.blocks[edge.target].cold;
        self.blocks[middle].terminator = Terminator::Jump(edge);
        middle
    }
}

fn resolve(replacements: &SecondaryMap<Node, PackedOption<Node>>, mut node: Node) -> Node {
    while let Some(next) = replacements[node].expand() {
        node = next;
    }
    node
}
