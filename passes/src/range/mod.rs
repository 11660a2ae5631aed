//! Range analysis: drops the checks that an int32's bounds show cannot fail.
//!
//! ```text
//! block1(v2):                         block1(v2):             ; v2 in [0, max]
//!     v3 = compare_int<less> v2, v1       v3 = compare_int<less> v2, v1
//!     branch v3, block2, block3           branch v3, block2, block3
//! block2:                         ─▶  block2:
//!     v4 = guard_bounds v2, v1            v4 = assume v2      ; in bounds: v2 in [0, max-1], below v1
//!     v5 = int<add, overflow> v2, 1       v5 = int<add> v2, 1 ; no overflow: v2 in [0, max-1]
//! ```
//!
//! Each int32 gets an interval from its operands. Branches and guards narrow it further down, and relate it
//! to other values, as in `i < length`. Loops are guessed at and walked again until the guesses hold.
//!
//! What is proved holds only where the node stands. So a bounds check leaves an `Assume` behind to keep its
//! load there. Arithmetic needs no such pin: without its checks it wraps, which is harmless wherever it is
//! moved to and exact wherever it is used. The proofs lean on the checks that remain, so those are marked as
//! relied on, and no later pass may drop them.
//!
//! A counter that only rises but starts at an unknown value, as after on-stack replacement, is checked once
//! before its loop if that settles a bounds check inside. Doubles are left alone.

mod claims;
mod facts;
mod interval;
mod walk;

use cranelift_entity::{EntitySet, SecondaryMap};
use patas_mir::{Cfg, Checks, Constant, Graph, IntOp, Loops, Module, Node, Op, Speculator, Type};
use patas_settings::{Setting, Tunable, settings};

use crate::analysis::{Places, Preheader};
use crate::{Context, Pass, edit};
pub use claims::{Claim, Fact};
use interval::Interval;
use walk::{Finding, Guess, Guesses, Verdict, Walk};

settings! {
    /// The pass `range`: drops the checks that an int32's bounds show cannot fail.
    #[derive(Copy)]
    pub struct Range {
        /// How many walks may fail to confirm their guesses before nothing is assumed about any loop.
        max_walks: usize = 8,
    }
}

impl Pass for Range {
    fn name(&self) -> &'static str {
        "range"
    }

    fn description(&self) -> &'static str {
        "Removes overflow, negative-zero and bounds checks that cannot fail"
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        Tunable::settings(self)
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        self.optimise(&mut module.graph, context, None);
    }
}

impl Range {
    /// Runs the pass, and gives all that it took to be true.
    pub fn run_claiming(&self, module: &mut Module, context: &mut Context) -> Vec<Claim> {
        let mut claims = Vec::new();
        self.optimise(&mut module.graph, context, Some(&mut claims));
        claims
    }

    fn optimise(&self, graph: &mut Graph, context: &mut Context, claims: Option<&mut Vec<Claim>>) {
        let cfg = context.analysis::<Cfg>(graph);
        let mut guesses = Guesses::new();
        let (mut findings, mut intervals) = self.analyse(graph, &cfg, &mut guesses);
        if check_counters(graph, &cfg, &guesses, &findings) {
            (findings, intervals) = self.analyse(graph, &cfg, &mut guesses);
        }
        if let Some(claims) = claims {
            *claims = claims::list(graph, &cfg, &findings, &intervals);
        }

        for &block in cfg.order() {
            let data = &graph.blocks[block];
            for &node in data.parameters.iter().chain(&data.nodes) {
                let data = &mut graph.nodes[node];
                data.relied_on |= data.ty == Some(Type::Int32) && data.op.can_exit();
                if context.wants_notes()
                    && intervals[node] != Interval::INT32
                    && !matches!(data.op, Op::Const(_))
                {
                    graph.notes.insert(node, format!("in {}", intervals[node]));
                }
            }
        }
        let mut masks = Vec::new();
        for finding in &findings {
            if context.wants_notes() {
                explain(graph, finding);
            }
            simplify(graph, finding, &mut masks);
        }
        edit::add_constants(graph, masks);
    }

    fn analyse(
        &self,
        graph: &Graph,
        cfg: &Cfg,
        guesses: &mut Guesses,
    ) -> (Vec<Finding>, SecondaryMap<Node, Interval>) {
        for _ in 0..self.max_walks {
            let walk = Walk::run(graph, cfg, guesses);
            if walk.guesses_held {
                return (walk.findings, walk.facts.defined);
            }
        }
        *guesses = Guesses::with_default(Guess::ANYTHING);
        let walk = Walk::run(graph, cfg, guesses);
        (walk.findings, walk.facts.defined)
    }
}

/// Checks before its loop that a rising counter is not negative, where a bounds check hangs on only that.
/// Says whether it added any check.
fn check_counters(graph: &mut Graph, cfg: &Cfg, guesses: &Guesses, findings: &[Finding]) -> bool {
    let wishes = findings.iter().filter_map(|finding| match finding.verdict {
        Verdict::InBoundsUnlessNegative(base) if !guesses[base].may_fall => Some((finding.node, base)),
        _ => None,
    });
    let wishes: Vec<_> = wishes.filter(|&(guard, _)| !graph.nodes[guard].distrusted).collect();
    if wishes.is_empty() {
        return false;
    }
    let (loops, places) = (Loops::new(cfg), Places::new(graph, cfg));
    let mut checked = EntitySet::new();
    for (guard, counter) in wishes {
        let header = places.block(counter);
        if let Some(id) = loops.innermost(header).filter(|&id| loops.all[id].header == header)
            && let Some(index) = graph.blocks[header].parameters.iter().position(|&it| it == counter)
            && let Some(Preheader { block, checkpoint: Some(checkpoint) }) =
                Preheader::of(graph, cfg, &loops, id)
            && checked.insert(counter)
        {
            let start = graph.blocks[block].terminator.edges()[0].arguments[index];
            let (origin, exit) =
                (graph.nodes[guard].origin, edit::borrow_exit(graph, checkpoint, Speculator::Hoisting));
            let limit = graph.new_node(Op::Const(Constant::Int32(i32::MAX)), &[], origin, None);
            let check = graph.new_node(Op::GuardBounds, &[start, limit], origin, exit);
            edit::append(graph, block, [limit, check]);
        }
    }
    !checked.is_empty()
}

fn simplify(graph: &mut Graph, &Finding { node, verdict, .. }: &Finding, masks: &mut Vec<Node>) {
    let [left, right] = [0, 1].map(|index| graph.operands(node)[index]);
    match (verdict, graph.op(node)) {
        (Verdict::Needless(needless), Op::Int(op, checks)) => {
            graph.rewrite(node, Op::Int(op, checks - needless), &[left, right])
        }
        (Verdict::AlwaysFits(op), _) => graph.rewrite(node, Op::Int(op, Checks::empty()), &[left, right]),
        (Verdict::Mask(mask), _) => {
            let mask = graph.new_node(Op::Const(Constant::Int32(mask)), &[], graph.nodes[node].origin, None);
            masks.push(mask);
            graph.rewrite(node, Op::Int(IntOp::And, Checks::empty()), &[left, mask]);
        }
        (Verdict::InBounds, _) => graph.rewrite(node, Op::Assume(Type::Int32), &[left]),
        (Verdict::Decided(holds), _) => graph.rewrite(node, Op::Const(Constant::Bool(holds)), &[]),
        _ => {}
    }
}

/// Adds the reason for a finding to its node's note.
fn explain(graph: &mut Graph, &Finding { node, verdict, operands }: &Finding) {
    let [left, right] = [0, 1].map(|index| {
        let operand = graph.operands(node)[index];
        graph
            .int32_constant(operand)
            .map_or_else(|| format!("{{{operand}}} in {}", operands[index]), |it| it.to_string())
    });
    let reason = match verdict {
        Verdict::Needless(checks) => {
            let names: Vec<_> = checks.iter_names().map(|(name, _)| name.to_lowercase()).collect();
            format!("no {}: {left} and {right}", names.join(" or "))
        }
        Verdict::AlwaysFits(_) => format!("always an int32: {left} and {right}"),
        Verdict::Mask(_) => format!("a remainder of {left} by {right}"),
        Verdict::InBounds => format!("in bounds: {left} is below {right}"),
        Verdict::InBoundsUnlessNegative(_) => format!("kept: {left} may be negative"),
        Verdict::Decided(holds) => format!("always {holds}: {left} against {right}"),
    };
    graph.notes.entry(node).and_modify(|note| *note = format!("{note}; {reason}")).or_insert(reason);
}
