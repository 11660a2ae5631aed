//! The walk over the blocks. It reads a copy of the old graph and overwrites the new, so it can go back to a
//! loop's header and write the loop again.

use std::rc::Rc;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use patas_mir::{
    Block, BlockData, Cfg, Edge, Graph, Loops, Node, NodeData, Op, Origin, ResumeId, Terminator, Type,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Escape;
use super::access::Answer;
use super::cells::{CellId, Cells, Value};
use super::cycle::Header;
use super::describe::PointCopy;
use super::fates::{Fates, Need};
use super::known::Known;
use super::liveness::Liveness;
use super::merge::Arrival;
use crate::analysis::is_loop_header;
use crate::{Context, edit};

pub(super) struct Walk<'a> {
    pub settings: Escape,
    pub graph: &'a mut Graph,
    pub old_nodes: PrimaryMap<Node, NodeData>,
    pub old_blocks: PrimaryMap<Block, BlockData>,
    cfg: &'a Cfg,
    loops: &'a Loops,
    liveness: Liveness<'a>,
    /// For the old nodes that no longer stand for themselves.
    values: SecondaryMap<Node, Option<Value>>,
    /// The names of cells that hang on a branch or on a check that is still made. An address that is loaded
    /// through one must not move above it.
    pub pinned: EntitySet<Node>,
    pub known: Known,
    arrivals: SecondaryMap<Block, Vec<Arrival>>,
    pub headers: FxHashMap<Block, Header>,
    /// The `Virtual` of each cell that has been described.
    pub identities: FxHashMap<CellId, Node>,
    pub named_by: FxHashMap<ResumeId, Rc<[CellId]>>,
    pub is_last_walk: bool,
    pub fates: Fates,
}

/// The end of a block or one of its edges, where code can be added, and the cells as they are there.
#[derive(Clone)]
pub(super) struct Path {
    /// The block of the old graph. It differs from `block` once the edge has been split.
    pub source: Block,
    pub block: Block,
    pub edge: usize,
    pub cells: Cells,
    /// What has been made here that may serve again.
    pub boxes: FxHashMap<Node, Node>,
    pub descriptions: FxHashMap<CellId, Node>,
    pub resume_points: FxHashMap<ResumeId, PointCopy>,
}

impl Path {
    fn new(block: Block, edge: usize, cells: Cells) -> Self {
        let (boxes, descriptions, resume_points) = Default::default();
        Self { source: block, block, edge, cells, boxes, descriptions, resume_points }
    }
}

/// A back edge has disproved what was assumed at this header.
struct WalkAgain(Block);

impl<'a> Walk<'a> {
    pub fn new(settings: Escape, graph: &'a mut Graph, cfg: &'a Cfg, loops: &'a Loops) -> Self {
        Self {
            settings,
            old_nodes: graph.nodes.clone(),
            old_blocks: graph.blocks.clone(),
            liveness: Liveness::new(graph, cfg),
            graph,
            cfg,
            loops,
            values: SecondaryMap::new(),
            pinned: EntitySet::new(),
            known: Known::default(),
            arrivals: SecondaryMap::new(),
            headers: FxHashMap::default(),
            identities: FxHashMap::default(),
            named_by: FxHashMap::default(),
            is_last_walk: false,
            fates: Fates::default(),
        }
    }

    pub fn run(mut self, context: &mut Context) {
        let order = self.loops.contiguous_order(self.cfg);
        self.walk(&order);
        for (node, value) in self.values.iter() {
            if let Some(Value::Plain(value)) = *value {
                self.graph.replace(node, value);
            }
        }
        let mut identities: Vec<_> = self.identities.into_values().collect();
        identities.sort_unstable();
        edit::add_constants(self.graph, identities);
        self.graph.apply_replacements();
        self.fates.remark(self.graph, &order, context);
    }

    fn walk(&mut self, order: &[Block]) {
        let sizes: Vec<_> = order.iter().map(|&block| 1 + self.old_blocks[block].nodes.len()).collect();
        let mut budget = self.settings.max_walks.saturating_mul(sizes.iter().sum());
        let mut position = 0;
        while let Some(&block) = order.get(position) {
            budget = budget.saturating_sub(sizes[position]);
            let Err(WalkAgain(header)) = self.block(block) else {
                position += 1;
                continue;
            };
            self.is_last_walk = budget == 0;
            let mut start = header;
            if self.is_last_walk {
                start = Graph::ENTRY;
                self.identities.clear();
            }
            self.withdraw_arrivals_from(block);
            while order[position] != start {
                position -= 1;
                self.withdraw_arrivals_from(order[position]);
            }
            self.named_by = FxHashMap::default();
        }
    }

    fn withdraw_arrivals_from(&mut self, block: Block) {
        for edge in self.old_blocks[block].terminator.edges() {
            self.arrivals[edge.target].retain(|arrival| arrival.path.source != block);
        }
    }

    fn block(&mut self, block: Block) -> Result<(), WalkAgain> {
        self.fates.forget(block);
        let mut arrivals = std::mem::take(&mut self.arrivals[block]);
        let cells = match block {
            Graph::ENTRY => Cells::default(),
            _ if arrivals.is_empty() => return Ok(()),
            _ if is_loop_header(self.cfg, block) => {
                let cells = self.enter_loop(block, &mut arrivals);
                self.arrivals[block] = arrivals;
                cells
            }
            _ if arrivals.len() == 1 => self.carry_on(block, arrivals.remove(0)),
            _ => self.merge(block, &mut arrivals, None).cells,
        };
        let mut path = Path::new(block, 0, cells);
        let data = &mut self.graph.blocks[block];
        (data.nodes, data.terminator) = (Vec::new(), Terminator::Unreachable);
        for index in 0..self.old_blocks[block].nodes.len() {
            let node = self.old_blocks[block].nodes[index];
            self.node(&mut path, node);
            if let Op::Bail(_) = self.graph.op(node) {
                return Ok(());
            }
        }
        self.terminator(path)
    }

    fn node(&mut self, path: &mut Path, node: Node) {
        self.graph.nodes[node] = self.old_nodes[node].clone();
        self.unbind(node);
        let operands: SmallVec<[Value; 4]> =
            self.graph.operands(node).iter().map(|&operand| self.value(operand)).collect();
        match self.answer(path, node, &operands) {
            Some(Answer::Done) => return,
            Some(Answer::Is(value)) => return self.bind(node, value),
            Some(Answer::Becomes(op, operands)) => self.graph.rewrite(node, op, &operands),
            None => {
                let need = Need::UsedBy(self.graph.op(node));
                self.graph.nodes[node].operands =
                    operands.iter().map(|&operand| self.make_plain(path, operand, need)).collect();
            }
        }
        self.describe_exit(path, node);
        self.known.evaluate(self.graph, node);
        self.graph.blocks[path.block].nodes.push(node);
    }

    fn terminator(&mut self, mut path: Path) -> Result<(), WalkAgain> {
        let (block, mut terminator) = (path.block, self.old_blocks[path.block].terminator.clone());
        if let Terminator::Branch(operand, _) | Terminator::Switch(operand, _) | Terminator::Return(operand) =
            &mut terminator
        {
            *operand = self.make_plain(&mut path, self.value(*operand), Need::Returned);
        }
        if let Some(edge) = self.edge_taken(&terminator) {
            terminator = Terminator::Jump(edge.clone());
        }
        let edges = terminator.edges().to_vec();
        let is_only_edge = edges.len() == 1;
        self.graph.blocks[block].terminator = terminator;
        for (index, Edge { target, arguments }) in edges.into_iter().enumerate() {
            let arguments: Vec<_> = arguments.into_iter().map(|argument| self.value(argument)).collect();
            // Inlining leaves long chains of blocks, along which the cells are simply handed on.
            let path = if is_only_edge && self.cfg.predecessors(target).len() == 1 {
                Path::new(block, index, std::mem::take(&mut path.cells))
            } else {
                let mut roots = self.named_cells(target);
                roots.extend(arguments.iter().filter_map(|argument| argument.cell()));
                let mut path = Path::new(block, index, path.cells.pruned(&roots));
                self.virtual_within_limit(&mut path, &roots);
                path
            };
            let arrival = Arrival { path, arguments };
            if !self.cfg.is_back_edge(block, target) {
                self.arrivals[target].push(arrival);
            } else if !self.close_loop(target, arrival) {
                return Err(WalkAgain(target));
            }
        }
        Ok(())
    }

    fn edge_taken<'t>(&self, terminator: &'t Terminator) -> Option<&'t Edge> {
        let bits = self.known.bits(terminator.operand()?)?;
        match terminator {
            Terminator::Branch(_, edges) => Some(&edges[usize::from(bits == 0)]),
            Terminator::Switch(_, edges) => edges.get(bits as usize).or(edges.last()),
            _ => None,
        }
    }

    /// What a node of the old graph stands for.
    pub fn value(&self, node: Node) -> Value {
        self.values[node].unwrap_or(Value::Plain(node))
    }

    pub fn bind(&mut self, name: Node, value: Value) {
        self.values[name] = Some(value);
        if value.cell().is_some() {
            self.liveness.track(name);
        }
    }

    /// Forgets what an earlier walk found of a node.
    pub fn unbind(&mut self, name: Node) {
        self.values[name] = None;
        self.pinned.remove(name);
        self.known.set(name, None);
    }

    /// The cells that a block or its successors reach by names from above it.
    pub fn named_cells(&self, block: Block) -> Vec<CellId> {
        self.liveness.live_in(block).iter().filter_map(|&name| self.value(name).cell()).collect()
    }

    pub fn type_of(&self, value: Value) -> Type {
        match value {
            Value::Plain(node) => self.graph.ty(node),
            Value::Cell(reference) if reference.boxed => Type::Boxed,
            Value::Cell(reference) => reference.cell.ty,
        }
    }

    pub fn origin_of(&self, cell: CellId) -> Origin {
        self.graph.nodes[cell.allocation].origin
    }

    /// Adds a node that cannot exit, on behalf of a cell.
    pub fn emit(&mut self, path: &mut Path, cell: CellId, op: Op, operands: &[Node]) -> Node {
        if self.graph.blocks[path.block].terminator.edges().len() > 1 {
            (path.block, path.edge) = (self.graph.split_edge(path.block, path.edge), 0);
        }
        let node = self.graph.new_node(op, operands, self.origin_of(cell), None);
        self.known.evaluate(self.graph, node);
        edit::append(self.graph, path.block, [node]);
        node
    }
}
