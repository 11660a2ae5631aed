//! Range analysis, with each of its claims checked where the code relies on it.
//!
//! ```text
//! v5 = int<add, overflow> v2, 1    ─▶    v5 = int<add> v2, 1
//!                                        call_helper<check_within> v5, 1, 100
//!                                        call_helper<check_passes> v2, 1, ...
//! ```
//!
//! A wrong interval mostly does no harm, or does it far away. Here it is a [fault](patas_vm::Vm::report_fault) the
//! first time that a value falls outside it.

use cranelift_entity::SecondaryMap;
use patas_mir::eval::{checked_int, compare_int};
use patas_mir::{Cfg, Checks, Condition, IntOp, Module, Node};
use patas_passes::{Claim, Context, Fact, Pass, Range};
use patas_settings::Setting;
use patas_vm::Vm;
use strum::VariantArray;

use super::{Inserter, OBSERVES};

/// The pass `checked-range`, which takes the place of `range`: it does the same, and has the code check each claim.
#[derive(Clone, Copy, Debug, Default)]
pub struct CheckedRange(pub Range);

fn refute(vm: &mut Vm, claim: String) {
    vm.report_fault(format!("range analysis claimed that {claim}"));
}

patas_vm::helper! {
    static CHECK_WITHIN: OBSERVES => fn check_within(vm, value: i32, low: i32, high: i32) -> () {
        if !(low..=high).contains(&value) {
            refute(vm, format!("{value} is in [{low}, {high}]"));
        }
    }

    static CHECK_COMPARES: OBSERVES => fn check_compares(vm, left: i32, right: i32, condition: u32, holds: u32) -> () {
        let (condition, holds) = (Condition::VARIANTS[condition as usize], holds != 0);
        if compare_int(condition, left, right) != holds {
            refute(vm, format!("{condition:?} is {holds} of {left} and {right}"));
        }
    }

    static CHECK_PASSES: OBSERVES => fn check_passes(vm, left: i32, right: i32, op: u32, checks: u32) -> () {
        let op = IntOp::VARIANTS[op as usize];
        if let Err(reason) = checked_int(op, Checks::from_bits_truncate(checks as u8), left, right) {
            refute(vm, format!("{op:?} of {left} and {right} needs no check, but {reason}"));
        }
    }
}

impl Pass for CheckedRange {
    fn name(&self) -> &'static str {
        "checked-range"
    }

    fn description(&self) -> &'static str {
        "Does what `range` does, and has the code check each of its claims"
    }

    fn settings(&mut self) -> Vec<Setting<'_>> {
        self.0.settings()
    }

    fn run(&self, module: &mut Module, context: &mut Context) {
        let mut facts = SecondaryMap::<Node, Vec<Fact>>::new();
        for Claim { at, fact } in self.0.run_claiming(module, context) {
            facts[at].push(fact);
        }
        let graph = &mut module.graph;
        for &block in context.analysis::<Cfg>(graph).order() {
            let data = &mut graph.blocks[block];
            let (parameters, nodes) = (data.parameters.clone(), std::mem::take(&mut data.nodes));
            let mut list = Vec::new();
            for (index, &node) in parameters.iter().chain(&nodes).enumerate() {
                list.extend((index >= parameters.len()).then_some(node));
                let mut checks = Inserter { graph, list: &mut list, beside: node };
                facts[node].iter().for_each(|&fact| check(&mut checks, fact));
            }
            graph.blocks[block].nodes = list;
        }
    }
}

fn check(checks: &mut Inserter, fact: Fact) {
    match fact {
        Fact::Within(value, low, high) => checks.call(&CHECK_WITHIN, &[value], &[low, high]),
        Fact::Compares(condition, values, holds) => {
            checks.call(&CHECK_COMPARES, &values, &[condition as i32, holds.into()])
        }
        Fact::Passes(op, passed, values) => {
            checks.call(&CHECK_PASSES, &values, &[op as i32, passed.bits().into()])
        }
    };
}
