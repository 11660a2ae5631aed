//! Inlining: replaces a call to a known function with a copy of that function's graph.
//!
//! ```text
//!     v4 = call_known<fn1> v0, v1, v2, v3     jump block1
//!     return v4                           block1:
//!                                     ─▶      v5 = unbox<int32> v3    exit at fn1@0 after fn0@7
//!                                             jump block2(v3)
//!                                         block2(v4):
//! ```
//!
//! The copy's resume points get the call's as their parent, so a bailout inside it rebuilds both frames. That
//! is all it takes to be legal; the rest is choosing. Calls are taken hottest first, and the calls in a copy
//! join the queue with their frequency multiplied by that of the call it replaced. Small functions are taken
//! however seldom they run, since they cost no more than the call.
//!
//! A call of a closure that the graph has made is known whatever its feedback says (see `closures`).
//!
//! Calls in cold blocks stay, and so does whatever passes a limit. Each such call gets a remark.

mod closures;
mod splice;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use patas_layout::cell::MAX_INLINE_WORDS;
use patas_mir::{Block, Cfg, Constant, Frequency, FunctionId, FunctionInfo, Graph, Loops, Module, Node, Op};
use patas_settings::{Setting, Tunable, settings};

use crate::{Context, Pass};
use closures::{closure_allocation, new_closure};
use splice::Splicer;

settings! {
    /// The pass `inline`: replaces a call to a known function with a copy of that function's graph.
    ///
    /// Sizes count the nodes that do work: not constants, boxes or hints.
    #[derive(Copy)]
    pub struct Inline {
        /// A function up to this size is small.
        small_size: usize = 40,
        /// The largest function to inline.
        max_size: usize = 600,
        /// The largest to inline if it has a loop, beside which the call costs little. A constant number or a
        /// new closure among the arguments lifts this limit, since it may fold into the loop.
        max_size_with_loop: usize = 80,
        /// How much may be inlined into one graph. Small functions may go on to twice this.
        budget: usize = 2400,
        /// A function that is not small must be called this often for each hundred runs of the graph.
        min_frequency: u32 = 10,
        /// How deep inlined calls may nest.
        max_depth: usize = 12,
        /// How many times a function may be inlined into itself along one chain of calls.
        max_recursion: usize = 1,
    }
}

type Functions = PrimaryMap<FunctionId, FunctionInfo>;

/// Hottest first, and then in the order of the graph.
#[derive(Default)]
struct Queue {
    calls: BinaryHeap<(Frequency, Reverse<usize>, Node, FunctionId)>,
    pushed: usize,
}

impl Queue {
    fn push(&mut self, frequency: Frequency, call: Node, callee: FunctionId) {
        self.calls.push((frequency, Reverse(self.pushed), call, callee));
        self.pushed += 1;
    }
}

impl Pass for Inline {
    fn name(&self) -> &'static str {
        "inline"
    }

    fn description(&self) -> &'static str {
        "Replaces hot calls to known functions with their bodies"
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        Tunable::settings(self)
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let Module { graph, functions, padding, .. } = module;
        let mut queue = Queue::default();
        let cfg = context.analysis::<Cfg>(graph);
        identify_callees(graph, functions, cfg.order(), Frequency(100));
        enqueue_calls(graph, cfg.order(), &mut queue, context);
        let mut sizes: SecondaryMap<FunctionId, Option<Size>> = SecondaryMap::new();
        let mut splicer = Splicer::new(*padding);
        let mut spent = 0;
        while let Some((frequency, _, call, id)) = queue.calls.pop() {
            let (origin, name) = (graph.nodes[call].origin, &functions[id].name);
            let Some(body) = &functions[id].body else {
                context.remark(origin, format_args!("{name} not inlined: its body was not offered"));
                continue;
            };
            let size = *sizes[id].get_or_insert_with(|| Size::of(body));
            if let Some(objection) = self.objection(graph, call, id, frequency, size, spent) {
                context.remark(origin, format_args!("{name} not inlined: {objection}"));
                continue;
            }
            context.remark(
                origin,
                format_args!("{name} inlined: size {}, frequency {}%", size.nodes, frequency.0),
            );
            spent += size.nodes;
            let blocks = splicer.copy(graph, call, body, frequency);
            identify_callees(graph, functions, &blocks, frequency);
            enqueue_calls(graph, &blocks, &mut queue, context);
        }
        splicer.finish(graph);
    }
}

impl Inline {
    fn objection(
        &self,
        graph: &Graph,
        call: Node,
        callee: FunctionId,
        frequency: Frequency,
        Size { nodes: size, has_loop }: Size,
        spent: usize,
    ) -> Option<&'static str> {
        let stack =
            || graph.inlining_stack(graph.nodes[call].origin).map(|it| graph.frames[it.frame].function);
        let is_small = size <= self.small_size;
        let budget = if is_small { 2 * self.budget } else { self.budget };
        let may_fold = |&node: &Node| {
            matches!(graph.constant(node), Some(Constant::Boxed(value)) if value.is_number())
                || closure_allocation(graph, node).is_some()
        };
        // ANCHOR: objections
        let objections = [
            (size > self.max_size, "too large"),
            (
                has_loop && size > self.max_size_with_loop && !graph.operands(call).iter().any(may_fold),
                "too large for a function with a loop",
            ),
            (!is_small && frequency < Frequency(self.min_frequency), "too seldom called"),
            (stack().count() > self.max_depth, "too deep"),
            (stack().filter(|&function| function == callee).count() > self.max_recursion, "recursive"),
            (spent + size > budget, "the budget is spent"),
            // Its list of actual arguments would be too long to allocate inline.
            (graph.operands(call).len() > MAX_INLINE_WORDS, "too many arguments"),
        ];
        // ANCHOR_END: objections
        objections.into_iter().find_map(|(holds, objection)| holds.then_some(objection))
    }
}

/// Turns calls of new closures into known calls. Nothing has counted them, so they get their blocks' `frequency`.
fn identify_callees(graph: &mut Graph, functions: &Functions, blocks: &[Block], frequency: Frequency) {
    let nodes = blocks.iter().flat_map(|&block| &graph.blocks[block].nodes).copied();
    for call in nodes.filter(|&node| graph.op(node) == Op::Call).collect::<Vec<_>>() {
        let mut operands = graph.nodes[call].operands.clone();
        if let Some((closure, function)) = new_closure(graph, functions, operands[0]) {
            operands[0] = closure;
            graph.rewrite(call, Op::CallKnown(function, frequency), &operands);
        }
    }
}

fn enqueue_calls(graph: &Graph, blocks: &[Block], queue: &mut Queue, context: &mut Context) {
    for data in blocks.iter().map(|&block| &graph.blocks[block]) {
        // A stub's calls have no exit, and so no frame that a callee's could rest on.
        for &node in data.nodes.iter().filter(|&&node| graph.nodes[node].exit.is_some()) {
            match graph.op(node) {
                Op::CallKnown(..) if data.cold => {
                    context.remark(graph.nodes[node].origin, "not inlined: the call is cold")
                }
                Op::CallKnown(function, frequency) => queue.push(frequency, node, function),
                _ => {}
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Size {
    nodes: usize,
    has_loop: bool,
}

impl Size {
    fn of(body: &Graph) -> Self {
        let cfg = Cfg::new(body);
        Self { nodes: working_nodes(body, &cfg), has_loop: !Loops::new(&cfg).all.is_empty() }
    }
}

/// At least 1, so that the budget bounds the number of copies too.
fn working_nodes(body: &Graph, cfg: &Cfg) -> usize {
    let nodes = cfg.order().iter().flat_map(|&block| &body.blocks[block].nodes);
    let is_free =
        |op| matches!(op, Op::Const(_) | Op::Box(_) | Op::Observed(_) | Op::Assume(_) | Op::Checkpoint);
    let undoes_box = |node| {
        matches!(body.op(node), Op::Unbox(_)) && is_free(body.op(body.unchecked(body.operands(node)[0])))
    };
    nodes.filter(|&&node| !is_free(body.op(node)) && !undoes_box(node)).count().max(1)
}
