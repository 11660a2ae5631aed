//! Checks a graph. For each reachable block:
//!
//! - its nodes and parameters are listed once, and only parameters have the `Parameter` op;
//! - operands fit the op's signature, and the stored type is the one that the op gives;
//! - every use, in operands, resume points and edges, is dominated by its definition;
//! - a node has an exit if and only if it can take one, in the right mode, and all that it captures can be boxed;
//! - only exits, descriptions and boxes use a virtual cell, and an exit describes each of its own just once;
//! - edges carry the types of their targets' parameters, and none leads to the entry;
//! - every back edge goes to a block that dominates its source, so the graph is reducible;
//! - the cell of a `covered` store is young or remembered for certain.

use cranelift_entity::SecondaryMap;

use crate::collection::covered_stores;
use crate::{Barrier, Block, Cfg, Convention, Exits, Graph, Node, Op, Resume, ResumeId, Terminator, Type};

/// The first fault that [`Graph::verify`] found.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("bad MIR at {place}: {problem}")]
pub struct VerifyError {
    /// A node or a block, by its number in the arena.
    pub place: String,
    /// What is wrong there, in words.
    pub problem: String,
    /// The block that has the fault.
    pub block: Block,
    /// None if the block's terminator is at fault.
    pub node: Option<Node>,
}

type Checked = Result<(), String>;

fn require(holds: bool, problem: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(problem()) }
}

/// A block, and an index among its nodes that is 0 for its parameters and counts nodes from 1.
type Place = (Block, usize);

struct Verifier<'a> {
    graph: &'a Graph,
    cfg: Cfg,
    definitions: SecondaryMap<Node, Option<Place>>,
}

impl Graph {
    /// Checks what passes and backends take on trust, such as operand types, dominance, edge arguments and
    /// resume points. Blocks that cannot be reached are ignored.
    pub fn verify(&self) -> Result<(), VerifyError> {
        let at_node = |block: Block, node: Node| {
            move |problem| {
                let place = format!("{node} = {}", self.op(node));
                VerifyError { place, problem, block, node: Some(node) }
            }
        };
        let mut verifier = Verifier { graph: self, cfg: Cfg::new(self), definitions: SecondaryMap::new() };
        for &block in verifier.cfg.order() {
            let data = &self.blocks[block];
            let parameters = data.parameters.iter().map(|&node| (0, node));
            for (index, node) in parameters.chain((1..).zip(data.nodes.iter().copied())) {
                let is_new = verifier.definitions[node].replace((block, index)).is_none();
                let in_right_list = matches!(self.op(node), Op::Parameter(_)) == (index == 0);
                require(is_new && in_right_list, || format!("it should not be listed in {block}"))
                    .map_err(at_node(block, node))?;
            }
        }
        for &block in verifier.cfg.order() {
            let data = &self.blocks[block];
            let parameters = data.parameters.iter().map(|&node| (0, node));
            for (index, node) in parameters.chain((1..).zip(data.nodes.iter().copied())) {
                verifier.node(node, (block, index)).map_err(at_node(block, node))?;
            }
            verifier.terminator(block).map_err(|problem| VerifyError {
                place: block.to_string(),
                problem,
                block,
                node: None,
            })?;
        }
        verifier.uncovered_store().map_or(Ok(()), |(block, store)| {
            Err(at_node(block, store)("its cell may be old and not remembered, so it needs a barrier".into()))
        })
    }
}

impl Verifier<'_> {
    fn value(&self, value: Node, (block, index): Place) -> Result<Type, String> {
        let available = self.definitions[value].is_some_and(|(home, home_index)| {
            if home == block { home_index < index } else { self.cfg.dominates(home, block) }
        });
        require(available, || format!("{value} = {} does not dominate this use", self.graph.op(value)))?;
        self.graph.nodes[value].ty.ok_or_else(|| format!("{value} gives no value"))
    }

    fn types(&self, values: &[Node], place: Place) -> Result<Vec<Type>, String> {
        values.iter().map(|&value| self.value(value, place)).collect()
    }

    fn node(&self, node: Node, place: Place) -> Checked {
        let data = &self.graph.nodes[node];
        let types = self.types(&data.operands, place)?;
        require(data.op.signature().accepts(&types), || format!("it cannot take {types:?}"))?;
        require(data.ty == data.op.gives().resolve(|index| Some(types[index])), || {
            "its type is stale".into()
        })?;

        if let Op::Allocate(_, ty) | Op::Virtual(_, ty) = data.op {
            require(ty.is_cell(), || format!("a cell cannot have type {ty}"))?;
            let has_tag = types.first().is_none_or(|tag| matches!(tag, Type::Shape | Type::Int32));
            require(has_tag, || "a cell's tag is a shape or an int32".into())?;
        }
        self.virtual_operands(node)?;

        let needs_exit = data.op.can_exit() && self.graph.convention != Convention::Stub;
        require(data.exit.is_some() == needs_exit, || "it must have an exit just if it can take one".into())?;
        let Some(exit) = data.exit else { return Ok(()) };
        for (depth, point) in self.graph.resume_chain(exit.resume).enumerate() {
            let after = depth > 0 || data.op.effects().exits == Exits::Afterwards;
            require(after == (point.mode == Resume::After), || format!("it cannot resume {:?}", point.mode))?;
        }
        self.graph.resume_values(node).try_for_each(|value| {
            require(!self.value(value, place)?.kinds().is_empty(), || format!("a bailout cannot box {value}"))
        })?;
        self.descriptions(exit.resume)
    }

    fn exist(&self, mut values: impl Iterator<Item = Node>) -> Checked {
        match values.find(|&value| self.graph.as_virtual(value).is_some()) {
            Some(value) => Err(format!("{value} is virtual, so only an exit can use it")),
            None => Ok(()),
        }
    }

    fn virtual_operands(&self, node: Node) -> Checked {
        let operands = self.graph.operands(node);
        match self.graph.op(node) {
            Op::Box(ty) if ty.is_cell() => Ok(()),
            Op::Describe => {
                let names_cell = matches!(self.graph.op(operands[0]), Op::Virtual(..));
                require(names_cell, || format!("{} is not a `virtual`", operands[0]))?;
                self.exist(std::iter::once(operands[1]))
            }
            _ => self.exist(operands.iter().copied()),
        }
    }

    fn descriptions(&self, resume: ResumeId) -> Checked {
        let (descriptions, identities): (Vec<_>, Vec<_>) =
            self.graph.virtuals(resume).into_iter().partition(|&node| self.graph.op(node) == Op::Describe);
        identities.into_iter().try_for_each(|identity| {
            let count = descriptions.iter().filter(|&&node| self.graph.operands(node)[0] == identity).count();
            require(count == 1, || format!("its exit has {count} descriptions of {identity}"))
        })
    }

    fn uncovered_store(&self) -> Option<(Block, Node)> {
        let covered = covered_stores(self.graph, &self.cfg);
        let is_wrong = |&&node: &&Node| {
            matches!(self.graph.op(node), Op::Store(_, Barrier::Covered) | Op::StoreAt(_, Barrier::Covered))
                && !covered.contains(node)
        };
        self.cfg
            .order()
            .iter()
            .find_map(|&block| Some((block, *self.graph.blocks[block].nodes.iter().find(is_wrong)?)))
    }

    fn terminator(&self, block: Block) -> Checked {
        let terminator = &self.graph.blocks[block].terminator;
        let end = (block, usize::MAX);
        self.exist(terminator.uses())?;
        let wanted = match terminator {
            Terminator::Branch(..) => Type::Bool,
            Terminator::Switch(..) => Type::Int32,
            _ => Type::Boxed,
        };
        if let Some(operand) = terminator.operand() {
            require(self.value(operand, end)? == wanted, || format!("{operand} should be {wanted}"))?;
        }
        for edge in terminator.edges() {
            let target = edge.target;
            let parameters: Vec<_> =
                self.graph.blocks[target].parameters.iter().map(|&p| self.graph.ty(p)).collect();
            let arguments = self.types(&edge.arguments, end)?;
            require(arguments == parameters, || format!("{target} takes {parameters:?}, not {arguments:?}"))?;
            require(target != Graph::ENTRY, || "it jumps to the entry".into())?;
            let reducible = !self.cfg.is_back_edge(block, target) || self.cfg.dominates(target, block);
            require(reducible, || format!("the loop at {target} has a second way in"))?;
        }
        Ok(())
    }
}
