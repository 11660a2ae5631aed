//! The `quick` tier: when it is used, and how a function gets out of it.

mod support;

use patas::mir::Reason;
use patas::{Builder, Event};
use support::{Run, hooked, with_quick};

/// Prints each tier that `step` runs in, as it changes.
const CALLED: &str = "var last;
    function step() { return currentTier(); }
    limitTier(main, 'interpreter');
    function main() { for (let i = 0; i < 50000; i++) { const tier = step(); if (tier !== last) print(last = tier); } }
    main();";

const LOOPING: &str = "function spin(count) {
        let last, seen = '';
        for (let i = 0; i < count; i++) { const tier = currentTier(); if (tier !== last) seen += (last = tier) + ' '; }
        return seen;
    }";

fn run(mut builder: Builder, script: &str) -> Run {
    (builder.options.main_thread, builder.options.verify) = (true, true);
    let run = Run::of(&hooked(builder), script);
    assert_eq!(run.report, None);
    run
}

#[test]
fn it_runs_only_when_it_is_named() {
    assert_eq!(run(Builder::standard(), CALLED).output, "interpreter\nbaseline\nwarp\n");
    assert_eq!(run(with_quick("quick"), CALLED).output, "interpreter\nbaseline\nquick\n");
}

#[test]
fn its_code_counts_calls_and_so_gets_to_warp() {
    assert_eq!(run(with_quick("warp"), CALLED).output, "interpreter\nbaseline\nquick\nwarp\n");
}

#[test]
fn a_long_loop_leaves_it_for_warp_with_one_bailout_that_discards_nothing() {
    let run = run(with_quick("warp"), &format!("{LOOPING} print(spin(100000));"));
    assert!(run.output.contains("quick") && run.output.ends_with("warp \n"), "{}", run.output);
    let is_outgrown =
        |event: &&Event| matches!(event, Event::Bailout { cause, .. } if cause.reason == Reason::Outgrown);
    assert_eq!(run.events.iter().filter(is_outgrown).count(), 1);
}

#[test]
fn short_loops_are_compiled_at_the_entry() {
    let run = run(with_quick("warp"), &format!("{LOOPING} for (let i = 0; i < 5000; i++) spin(10);"));
    let is_at_loop = |event: &Event| match event {
        Event::Compiled { function, loop_header, .. } => function.name() == "spin" && loop_header.is_some(),
        _ => false,
    };
    assert!(run.compiled_by("warp") > 0 && !run.events.iter().any(is_at_loop));
}

#[test]
fn it_leaves_out_a_pass_that_the_pipeline_does() {
    let gvn_runs = |builder| run(builder, CALLED).ran_stage("gvn");
    assert_eq!(gvn_runs(with_quick("quick")), 1);
    assert_eq!(gvn_runs(with_quick("quick").edit_passes(|passes| passes.without("gvn")).unwrap()), 0);
}
