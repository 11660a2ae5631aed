//! The passes that test the compiler: each must be able to show a fault.

mod support;

use std::collections::BTreeSet;

use patas::mir::{Checks, IntOp, Module, Op, Reason};
use patas::passes::Context;
use patas::{Builder, Event, Pass, Place};
use support::{Run, eager, failing_guards};

/// Edits each node, as a faulty pass might.
#[derive(Clone)]
struct Faulty(fn(&mut Module));

impl Pass for Faulty {
    fn name(&self) -> &'static str {
        "faulty"
    }

    fn description(&self) -> &'static str {
        "Miscompiles"
    }

    fn run(&self, module: &mut Module, _: &mut Context) {
        self.0(module);
    }
}

const DIFFERENCE: &str = "
    function difference(a, b, o) { return o.x + a - b; }
    var sum = 0;
    for (var i = 0; i < 60; i++) sum += difference.apply(null, [i, 1, { x: 2 }]);
    print(sum);";

/// The columns at which checks of `difference` were made to fail.
fn forced_columns(run: &Run) -> BTreeSet<usize> {
    let column = |event: &Event| match event {
        Event::Bailout { function, at, cause, .. }
            if cause.reason == Reason::Forced && function.name() == "difference" =>
        {
            Some(at.source.line_and_column(at.position).1)
        }
        _ => None,
    };
    run.events.iter().filter_map(column).collect()
}

#[test]
fn each_guard_can_be_chosen_to_fail_and_the_code_is_kept() {
    let mut columns = BTreeSet::new();
    for only in 1..12 {
        let run = Run::of(&eager(failing_guards(1).set("fail-guards.only", only).unwrap()), DIFFERENCE);
        assert_eq!(run.output, "1830\n");
        assert!(forced_columns(&run).len() <= 1);
        assert!(
            !run.events
                .iter()
                .any(|it| matches!(it, Event::Discarded { function, .. } if function.name() == "difference"))
        );
        columns.extend(forced_columns(&run));
    }
    assert_eq!(columns.len(), 3, "the load, the sum and the difference are at {columns:?}");
}

#[test]
fn a_wrong_resume_point_shows_only_when_its_guard_is_made_to_fail() {
    let swap_values = Faulty(|module| {
        let is_difference = module.to_string().contains("int<sub");
        for point in module.graph.resume_points.values_mut().filter(|_| is_difference) {
            if let [.., (_, first), (_, second)] = &mut point.values[..] {
                std::mem::swap(first, second);
            }
        }
    });
    let output = |builder: Builder| {
        Run::of(&eager(builder.add_pass(swap_values.clone(), Place::after("strip")).unwrap()), DIFFERENCE)
            .output
    };
    assert_eq!(output(Builder::standard()), "1830\n");
    assert_ne!(output(failing_guards(3)), "1830\n");
}

#[test]
fn a_value_outside_its_claimed_range_is_a_fault() {
    let widen_masks = Faulty(|module| {
        let masks =
            module.graph.nodes.values_mut().filter(|node| node.op == Op::Int(IntOp::And, Checks::empty()));
        masks.for_each(|node| node.op = Op::Int(IntOp::Or, Checks::empty()));
    });
    let checked = Builder::standard().edit_passes(|passes| passes.replace("range", "checked-range")).unwrap();
    let script = "function low(x) { return x & 7; } for (var i = 0; i < 20; i++) low.apply(null, [8]);";
    assert_eq!(Run::of(&eager(checked.clone()), script).report, None);

    let faulty = checked.add_pass(widen_masks, Place::after("checked-range")).unwrap();
    let message = Run::of(&eager(faulty), script).report.unwrap().message;
    assert_eq!(message, "verification failed: range analysis claimed that 15 is in [0, 7]");
}
