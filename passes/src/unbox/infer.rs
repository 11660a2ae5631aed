//! Chooses a type for each boxed block parameter.
//!
//! Two things flow along the edges until nothing changes. What the [`Uses`] of a value want flows backward,
//! from a parameter to the parameters that feed it. What a value can be, its [`Supply`], flows forward, and
//! starts from nothing: that optimism is what lets a loop's counter be an int32 because it is an int32.

use cranelift_entity::EntitySet;
use patas_layout::{Integers, Kinds};
use patas_mir::{Block, Cfg, Graph, Node, Op, Type};
use rustc_hash::FxHashMap;

use crate::analysis::Preheader;

/// Where an argument comes from, and where a check of its kind could go.
#[derive(Clone, Copy)]
pub(super) struct Source {
    /// The value from before any guard or hint.
    pub plain: Node,
    /// A trusted `Observed` of it, whose kinds fit one type.
    pub observed: Option<(Node, Kinds)>,
    /// A trusted `Checkpoint` just before the edge.
    pub checkpoint: Option<Node>,
}

impl Source {
    pub fn of(graph: &Graph, from: Block, argument: Node) -> Self {
        let is_trusted = |node: &Node| !graph.nodes[*node].distrusted;
        let chain = std::iter::successors(Some(argument), |&node| graph.checked_operand(node));
        let observed = chain.filter(is_trusted).find_map(|node| match graph.op(node) {
            Op::Observed(kinds) if Type::holding(kinds) != Type::Boxed => Some((node, kinds)),
            _ => None,
        });
        let checkpoint =
            Preheader::at(graph, from).and_then(|preheader| preheader.checkpoint).filter(is_trusted);
        Self { plain: graph.unchecked(argument), observed, checkpoint }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Uses {
    /// The kinds of the types that it is unboxed to.
    unboxed_to: Kinds,
    /// Its truth is asked, which is cheaper unboxed.
    branched_on: bool,
    /// Its kind or identity is tested, so it is not expected to be of one kind.
    tested: bool,
    /// Something would notice if an int32 turned into a double.
    tells_forms_apart: bool,
}

impl Uses {
    fn by(op: Op) -> Self {
        let splits_numbers = |kinds: Kinds| kinds.contains(Kinds::INT32) != kinds.contains(Kinds::DOUBLE);
        let none = Self::default();
        match op {
            Op::Unbox(ty) => Self { unboxed_to: ty.kinds(), tells_forms_apart: ty == Type::Int32, ..none },
            Op::Assume(ty) => Self { tells_forms_apart: ty == Type::Int32, ..none },
            Op::GuardKinds(kinds) => Self { tells_forms_apart: splits_numbers(kinds), ..none },
            Op::HasKind(kinds) => Self { tested: true, tells_forms_apart: splits_numbers(kinds), ..none },
            Op::Same | Op::GuardSame(_) => Self { tested: true, tells_forms_apart: true, ..none },
            Op::Truthy(_) => Self { branched_on: true, ..none },
            _ => none,
        }
    }

    fn join(self, other: Self) -> Self {
        Self {
            unboxed_to: self.unboxed_to | other.unboxed_to,
            branched_on: self.branched_on | other.branched_on,
            tested: self.tested | other.tested,
            tells_forms_apart: self.tells_forms_apart | other.tells_forms_apart,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Supply {
    /// The kinds that are known or expected to arrive.
    kinds: Kinds,
    /// Others may arrive too, and nothing will stop them.
    open: bool,
}

#[derive(Default)]
struct Candidate {
    uses: Uses,
    supply: Supply,
    arguments: Vec<(Node, Source)>,
    /// The candidates that this one is an argument of.
    feeds: Vec<Node>,
}

impl Candidate {
    fn ty(&self, integers: Integers) -> Type {
        let Supply { kinds, open } = self.supply;
        let converts = kinds == Kinds::NUMBER;
        match Type::holding(kinds) {
            _ if open => Type::Boxed,
            Type::Float64 if integers == Integers::OwnType => {
                if converts {
                    Type::Boxed
                } else {
                    Type::Float64
                }
            }
            Type::Float64 if self.uses.tells_forms_apart => Type::Boxed,
            Type::Float64 if converts && !self.uses.unboxed_to.contains(Kinds::DOUBLE) => Type::Boxed,
            ty => ty,
        }
    }
}

type Candidates = FxHashMap<Node, Candidate>;

/// The parameters that can do without a box, with their new types.
pub(super) fn choose_types(graph: &Graph, cfg: &Cfg, integers: Integers) -> FxHashMap<Node, Type> {
    let parameters = cfg.order()[1..].iter().flat_map(|&block| &graph.blocks[block].parameters).copied();
    let order: Vec<_> = parameters.filter(|&parameter| graph.ty(parameter) == Type::Boxed).collect();
    let mut candidates = order.iter().map(|&parameter| (parameter, Candidate::default())).collect();
    connect(graph, cfg, &mut candidates);
    spread_uses(&mut candidates, order.clone());
    spread_supplies(graph, integers, &mut candidates, order.into_iter().rev().collect());
    let types = candidates.into_iter().map(|(parameter, candidate)| (parameter, candidate.ty(integers)));
    types.filter(|&(_, ty)| ty != Type::Boxed).collect()
}

fn connect(graph: &Graph, cfg: &Cfg, candidates: &mut Candidates) {
    for &block in cfg.order() {
        for &node in &graph.blocks[block].nodes {
            let uses = Uses::by(graph.op(node));
            for &operand in graph.operands(node).iter().filter(|_| uses != Uses::default()) {
                candidates
                    .entry(graph.unchecked(operand))
                    .and_modify(|used| used.uses = used.uses.join(uses));
            }
        }
        for edge in graph.blocks[block].terminator.edges() {
            for (&parameter, &argument) in graph.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                let Some(candidate) = candidates.get_mut(&parameter) else { continue };
                let source = Source::of(graph, block, argument);
                candidate.arguments.push((argument, source));
                candidates.entry(source.plain).and_modify(|feeder| feeder.feeds.push(parameter));
            }
        }
    }
}

fn spread_uses(candidates: &mut Candidates, mut pending: Vec<Node>) {
    while let Some(parameter) = pending.pop() {
        let uses = candidates[&parameter].uses;
        for index in 0..candidates[&parameter].arguments.len() {
            let plain = candidates[&parameter].arguments[index].1.plain;
            if let Some(feeder) = candidates.get_mut(&plain).filter(|it| it.uses.join(uses) != it.uses) {
                feeder.uses = feeder.uses.join(uses);
                pending.push(plain);
            }
        }
    }
}

fn spread_supplies(graph: &Graph, integers: Integers, candidates: &mut Candidates, mut pending: Vec<Node>) {
    let mut queued = EntitySet::new();
    queued.extend(pending.iter().copied());
    while let Some(parameter) = pending.pop() {
        queued.remove(parameter);
        let Candidate { uses, supply: before, ref arguments, .. } = candidates[&parameter];
        let supplies =
            arguments.iter().map(|&(argument, source)| supply(graph, candidates, argument, source, uses));
        let joined = supplies.fold(before, |a, b| Supply { kinds: a.kinds | b.kinds, open: a.open | b.open });

        let candidate = candidates.get_mut(&parameter).expect("only candidates are pending");
        candidate.supply = joined;
        // A parameter that stays boxed gets no checks, so its expected kinds are no promise.
        candidate.supply.open |= !joined.kinds.is_empty() && candidate.ty(integers) == Type::Boxed;
        if candidate.supply != before {
            pending.extend(candidate.feeds.iter().copied().filter(|&fed| queued.insert(fed)));
        }
    }
}

/// What one argument brings to a parameter with these uses.
fn supply(graph: &Graph, candidates: &Candidates, argument: Node, source: Source, uses: Uses) -> Supply {
    let proven = graph.kinds(argument);
    let unchecked = match candidates.get(&source.plain) {
        _ if Type::holding(proven) != Type::Boxed => Supply { kinds: proven, open: false },
        Some(feeder) => feeder.supply,
        None if graph.constant(source.plain).is_some() => {
            Supply { kinds: graph.kinds(source.plain), open: true }
        }
        None => Supply { kinds: Kinds::empty(), open: true },
    };
    let is_unboxed = !uses.unboxed_to.is_empty();
    let expected = match source {
        _ if !unchecked.open => return unchecked,
        Source { observed: Some((_, kinds)), .. } if is_unboxed || uses.branched_on => kinds,
        Source { observed: None, checkpoint: Some(_), .. } if is_unboxed && !uses.tested => uses.unboxed_to,
        _ => return unchecked,
    };
    Supply { kinds: unchecked.kinds | expected, open: false }
}
