//! One walk down the dominator tree, which gives each int32 its interval and lists what can be simplified.
//!
//! A loop's parameters are met before their back edges, so the walk starts from a [`Guess`] about each and
//! checks it at the back edges. Its findings stand only if no guess had to be widened.

use cranelift_entity::SecondaryMap;
use patas_mir::{Block, Cfg, Checks, Condition, Constant, Edge, Graph, IntOp, Node, Op, Storage, Type};

use super::facts::{Facts, Term};
use super::interval::Interval;
use crate::analysis::{condition_on_entry, dominator_preorder, is_loop_header};

/// What a loop does to one of its parameters. The default is the boldest guess: nothing.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Guess {
    /// How far back edges may take it below, and above, the interval that it has on entry.
    floor: Option<i64>,
    ceiling: Option<i64>,
    may_rise: bool,
    pub may_fall: bool,
}

impl Guess {
    /// The guess that is always right.
    pub const ANYTHING: Self = Self {
        floor: Some(Interval::INT32.low),
        ceiling: Some(Interval::INT32.high),
        may_rise: true,
        may_fall: true,
    };

    /// Makes room for a value that a back edge brings, `step` away from the parameter if that is known.
    /// Bounds move in a few big jumps, so that few walks are needed.
    fn widen(&mut self, guessed: Interval, brought: Interval, step: Option<i64>) {
        self.may_rise |= step.is_none_or(|step| step > 0);
        self.may_fall |= step.is_none_or(|step| step < 0);
        if brought.low < guessed.low {
            // A count down usually ends one below zero.
            let floors = if step.is_some() { [-1, -1] } else { [0, -1] };
            self.floor = floors.into_iter().find(|&floor| floor <= brought.low).or(Self::ANYTHING.floor);
        }
        if brought.high > guessed.high {
            let may_settle = step.is_none() && self.ceiling.is_none();
            self.ceiling = if may_settle { Some(brought.high) } else { Self::ANYTHING.ceiling };
        }
    }
}

pub(super) type Guesses = SecondaryMap<Node, Guess>;

/// What may be done to a node.
#[derive(Clone, Copy)]
pub(super) enum Verdict {
    /// These checks cannot fail.
    Needless(Checks),
    /// This strict op neither overflows nor divides by zero.
    AlwaysFits(IntOp),
    /// A remainder of a natural number by a power of two is this mask.
    Mask(i32),
    InBounds,
    /// The index is below the length, and would be in bounds if this base of it were not negative.
    InBoundsUnlessNegative(Node),
    Decided(bool),
}

pub(super) struct Finding {
    pub node: Node,
    pub verdict: Verdict,
    /// The intervals of the node's two operands, where it stands.
    pub operands: [Interval; 2],
}

pub(super) struct Walk<'a> {
    graph: &'a Graph,
    cfg: &'a Cfg,
    guesses: &'a mut Guesses,
    pub facts: Facts<'a>,
    /// For each parameter, what the forward edges so far bring; and the argument, if there is only one edge.
    arrivals: SecondaryMap<Node, Option<(Interval, Option<Node>)>>,
    pub findings: Vec<Finding>,
    pub guesses_held: bool,
}

impl<'a> Walk<'a> {
    pub fn run(graph: &'a Graph, cfg: &'a Cfg, guesses: &'a mut Guesses) -> Self {
        let (facts, arrivals) = (Facts::new(graph), SecondaryMap::new());
        let mut walk =
            Self { graph, cfg, guesses, facts, arrivals, findings: Vec::new(), guesses_held: true };
        for (block, depth) in dominator_preorder(cfg) {
            walk.facts.enter(depth);
            let data = &graph.blocks[block];
            data.parameters.iter().for_each(|&parameter| walk.parameter(block, parameter));
            if let Some((condition, holds)) = condition_on_entry(graph, cfg, block) {
                walk.learn(condition, holds);
            }
            data.nodes.iter().for_each(|&node| walk.node(node));
            data.terminator.edges().iter().for_each(|edge| walk.edge(block, edge));
        }
        walk
    }

    fn parameter(&mut self, block: Block, parameter: Node) {
        let Some((arrived, start)) = self.arrivals[parameter] else { return };
        let guess = if is_loop_header(self.cfg, block) { self.guesses[parameter] } else { Guess::default() };
        let reach = Interval::new(guess.floor.unwrap_or(arrived.low), guess.ceiling.unwrap_or(arrived.high));
        self.facts.defined[parameter] = arrived.union(reach);
        if let Some(start) = start.filter(|_| !guess.may_rise) {
            self.facts.learn_at_most(parameter, start, 0);
        }
    }

    fn edge(&mut self, from: Block, edge: &Edge) {
        let pairs = self.graph.blocks[edge.target].parameters.iter().zip(&edge.arguments);
        for (&parameter, &argument) in
            pairs.filter(|&(&parameter, _)| self.graph.ty(parameter) == Type::Int32)
        {
            let brought = self.facts.interval(argument);
            if self.cfg.is_back_edge(from, edge.target) {
                let (before, Term { base, offset }) = (self.guesses[parameter], self.facts.term(argument));
                let guess = &mut self.guesses[parameter];
                guess.widen(self.facts.defined[parameter], brought, (base == parameter).then_some(offset));
                self.guesses_held &= *guess == before;
            } else {
                self.arrivals[parameter] = Some(match self.arrivals[parameter] {
                    Some((others, _)) => (others.union(brought), None),
                    None => (brought, Some(argument)),
                });
            }
        }
    }

    fn learn(&mut self, condition: Node, holds: bool) {
        if let (Op::CompareInt(comparison), &[left, right]) =
            (self.graph.op(condition), self.graph.operands(condition))
        {
            self.facts.learn(comparison, left, right, holds);
        }
    }

    fn node(&mut self, node: Node) {
        match (self.graph.op(node), self.graph.operands(node)) {
            (Op::Const(Constant::Int32(value)), _) => {
                self.facts.defined[node] = Interval::exactly(value.into())
            }
            (Op::Load(field) | Op::LoadAt(field), _) => {
                self.facts.defined[node] = match field.storage {
                    Storage::U8 => Interval::new(0, u8::MAX.into()),
                    Storage::U16 => Interval::new(0, u16::MAX.into()),
                    Storage::Count => Interval::COUNT,
                    _ => Interval::INT32,
                }
            }
            (Op::LoadRaw(scalar), _) if let Some(range) = scalar.range() => {
                self.facts.defined[node] = Interval::new((*range.start()).into(), (*range.end()).into())
            }
            (Op::Select, &[_, yes, no]) => {
                self.facts.defined[node] = self.facts.interval(yes).union(self.facts.interval(no))
            }
            (Op::Int(op, checks), &[left, right]) => self.arithmetic(node, op, checks, left, right),
            (Op::StrictInt(op), &[left, right]) => self.arithmetic(node, op, op.strict_checks(), left, right),
            (Op::CompareInt(condition), &[left, right]) => {
                if let Some(holds) = self.facts.decide(condition, left, right) {
                    self.find(node, Verdict::Decided(holds));
                }
            }
            (Op::GuardBounds, &[index, length]) => self.bounds(node, index, length),
            (Op::Guard(_), &[_, condition]) => self.learn(condition, true),
            _ => {}
        }
    }

    fn arithmetic(&mut self, node: Node, op: IntOp, checks: Checks, left: Node, right: Node) {
        let (a, b) = (self.facts.interval(left), self.facts.interval(right));
        let exact = Interval::apply(op, a, b);
        let may_wrap = !Interval::INT32.includes(exact) && !checks.contains(Checks::OVERFLOW);
        self.facts.defined[node] = if may_wrap { Interval::INT32 } else { Interval::INT32.within(exact) };

        let constant = self.graph.int32_constant(right);
        let step = match (op, constant.map(i64::from)) {
            (IntOp::Add, step) | (IntOp::Or, step @ Some(0)) => step,
            (IntOp::Sub, step) => step.map(|step| -step),
            _ => None,
        };
        if let Some(step) = step.filter(|_| !may_wrap) {
            let Term { base, offset } = self.facts.term(left);
            self.facts.terms[node] = Some(Term { base, offset: offset + step });
        }
        let is_strict = self.graph.op(node) == Op::StrictInt(op);
        let refuses_zero = is_strict || checks.contains(Checks::INEXACT);
        if op == IntOp::Rem && (b.low > 0 || (b.low == 0 && refuses_zero)) {
            self.facts.learn_at_most(node, right, -1);
        }

        let needless = checks - Interval::possible_failures(op, a, b);
        match constant {
            Some(divisor @ 1..) if op == IntOp::Rem && a.low >= 0 && divisor.count_ones() == 1 => {
                self.find(node, Verdict::Mask(divisor - 1));
            }
            _ if is_strict => {
                let may_divide_by_zero = op.divides() && b.has_zero();
                if needless == checks && !may_divide_by_zero {
                    self.find(node, Verdict::AlwaysFits(op));
                }
            }
            _ if !needless.is_empty() => self.find(node, Verdict::Needless(needless)),
            _ => {}
        }
    }

    fn bounds(&mut self, node: Node, index: Node, length: Node) {
        self.facts.narrow(length, Interval::COUNT);
        if self.facts.is_less(index, length) {
            let Term { base, offset } = self.facts.term(index);
            if self.facts.is_natural(index) {
                self.find(node, Verdict::InBounds);
            } else if offset >= 0 {
                self.find(node, Verdict::InBoundsUnlessNegative(base));
            }
        }
        self.facts.learn(Condition::Below, index, length, true);
    }

    fn find(&mut self, node: Node, verdict: Verdict) {
        let operands = [0, 1].map(|index| self.facts.interval(self.graph.operands(node)[index]));
        self.findings.push(Finding { node, verdict, operands });
    }
}
