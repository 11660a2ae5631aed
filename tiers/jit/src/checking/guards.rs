//! Makes checks fail that would have passed, so that resume points are used which programs seldom reach.
//!
//! ```text
//!                                              v8 = call_helper<is_spared> 7, 1
//!                                              guard<forced> v8, v8                   exit at @3
//! v2 = guard_shape v0, v1   exit at @3    ─▶   v2 = guard_shape v0, v1                exit at @3
//! v3 = call v2, v4, v5      exit after @4      v3 = call v2, v4, v5                   exit after @4
//!                                              v9 = call_helper<return_or_exit> v3, 7, 2   exit after @4
//! ```
//!
//! Each exit gets a twin with the same resume point. A call's twin follows it, and leaves as if the code had been
//! invalidated meanwhile. The interpreter must be able to take over at any resume point, so a program does the same
//! whichever twins fail. Their failures teach nothing and discard nothing: the same code runs again at the next call.

use std::cell::Cell;

use patas_mir::{Cfg, Effects, Exits, Module, Op, Reason, Type};
use patas_passes::{Context, Order, Pass};
use patas_settings::{Setting, Tunable, settings};
use patas_vm::{Result, Value};

use super::{Inserter, OBSERVES};

settings! {
    /// The pass `fail-guards`: makes checks fail that would have passed, to test bailouts.
    #[derive(Copy)]
    pub struct FailGuards {
        /// One in this many of the checks that optimised code reaches fails.
        every: u16 = 7,
        /// Only the check with this number in each graph counts, or with 0 all do. Listings show the numbers.
        only: u16 = 0,
    }
}

thread_local!(static SPARED: Cell<u32> = const { Cell::new(0) });

fn spares(every: u32) -> bool {
    SPARED.set(if SPARED.get() + 1 < every { SPARED.get() + 1 } else { 0 });
    SPARED.get() != 0
}

patas_vm::helper! {
    static IS_SPARED: OBSERVES => fn is_spared(_vm, every: u32, _number: u32) -> bool {
        spares(every)
    }

    static RETURN_OR_EXIT: Effects::ANYTHING =>
        fn return_or_exit(vm, result: Value, every: u32, _number: u32) -> Result<Value> {
            if spares(every) { Ok(result) } else { Err(vm.exit_with(result)) }
        }
}

impl Pass for FailGuards {
    fn name(&self) -> &'static str {
        "fail-guards"
    }

    fn description(&self) -> &'static str {
        "Makes checks fail that would have passed, to test bailouts"
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        Tunable::settings(self)
    }

    fn order(&self) -> &'static [Order] {
        &[Order::After("strip", "a hint has a resume point, but is no check")]
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let (graph, mut number) = (&mut module.graph, 0);
        for &block in context.analysis::<Cfg>(graph).order() {
            let mut list = Vec::new();
            for node in std::mem::take(&mut graph.blocks[block].nodes) {
                let (exits, ty) = (graph.effects(node).exits, graph.nodes[node].ty);
                let can_exit = graph.nodes[node].exit.is_some();
                number += i32::from(can_exit);
                let is_chosen = can_exit && (self.only == 0 || number == self.only.into());
                let constants = [self.every.into(), number];
                let mut twin = Inserter { graph, list: &mut list, beside: node };
                if is_chosen && exits != Exits::Afterwards {
                    let is_spared = twin.call(&IS_SPARED, &[], &constants);
                    twin.emit(Op::Guard(Reason::Forced), &[is_spared, is_spared]);
                }
                twin.list.push(node);
                if is_chosen && exits == Exits::Afterwards && ty == Some(Type::Boxed) {
                    twin.call(&RETURN_OR_EXIT, &[node], &constants);
                }
            }
            graph.blocks[block].nodes = list;
        }
    }
}
